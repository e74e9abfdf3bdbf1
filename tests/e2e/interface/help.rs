//! Every command and flag.

use agent_rigs::agent::Agent;

/// The help of a command, then that of each command that it lists.
fn pages(agent: &Agent, command: &[&str]) -> String {
    let args = [command, &["--help"]].concat();
    let page = agent.run(&args).ok().to_owned();
    let listed = page.lines().skip_while(|line| *line != "Commands:").skip(1);
    let rows = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = rows.filter(|name| !matches!(*name, "" | "help"));
    let below: String = names.map(|name| pages(agent, &[command, &[name]].concat())).collect();
    let trimmed: Vec<_> = page.lines().map(str::trim_end).collect();
    format!("$ agent {}\n{}\n\n{below}", args.join(" "), trimmed.join("\n"))
}

#[test]
fn help() {
    insta::assert_snapshot!(pages(&crate::agent(), &[]));
}

#[test]
fn the_man_page_and_each_completion_script_reach_the_deepest_flag() {
    for kind in ["--man", "bash", "fish", "zsh"] {
        let text = crate::agent().run(&["completions", kind]).ok().replace("\\-", "-");
        // The script for fish goes two commands deep.
        let flag = if kind == "fish" { "caller" } else { "arguments-json" };
        assert!(text.contains(flag), "{kind} lacks {flag}");
    }
}
