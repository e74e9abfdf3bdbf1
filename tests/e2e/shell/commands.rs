//! The `shell` tool, which behaves the same on this machine and in a sandbox.

use super::site::{Mode, Site};
use agent_rigs::wait::wait_until;
use serde_json::json;

/// Starts a job that ignores TERM in a session of its own, and leaves its id in `daemon`.
pub const DAEMON: &str = r#"(setsid sh -c 'trap "" TERM; echo $$ > daemon; exec sleep 600' &)
    until [ -s daemon ]; do sleep 0.01; done"#;

in_modes! {
    local: Local, confined: Confined, sandbox: Sandbox;
    [
        a_project_is_made_fixed_and_served,
        directory_variables_and_jobs_persist,
        no_command_wedges_the_shell,
        a_trap_does_not_fire_in_a_later_command,
        exporting_every_variable_leaves_a_long_command_out,
        a_timeout_ends_the_command_and_nothing_else,
        endless_output_is_bounded,
        output_streams_and_esc_stops_the_command,
        background_jobs_end_with_the_grant,
    ]
}

fn a_project_is_made_fixed_and_served(site: &mut Site) {
    let test = "from calc import add\nassert add(2, 3) == 5, 'wrong sum'\nprint('all', 'passed')\n";
    let code = "def add(a, b):\n    return a - b\n";
    site.ok("create_file", json!({"path": "app/test.py", "content": test}));
    site.ok("create_file", json!({"path": "app/calc.py", "content": code}));
    let failed = site.ok("shell", json!({"command": "cd app && python3 -B test.py"}));
    assert!(failed.ends_with("AssertionError: wrong sum\n[exit status 1]"), "{failed}");
    site.ok("edit_file", json!({"path": "app/calc.py", "old_text": "a - b", "new_text": "a + b"}));
    assert_eq!(site.shell("python3 -B test.py"), "all passed");

    // The server logs each request to the output of a call that has long ended.
    site.shell("python3 -u -m http.server --bind 127.0.0.1 0 > ../log & echo $! > ../server");
    let fetch = r#"until port=$(grep -oP 'port \K\d+' ../log); do sleep 0.05; done
        python3 -c "from urllib.request import urlopen
print(urlopen('http://127.0.0.1:$port/calc.py').read().decode())""#;
    for _ in 0..2 {
        assert_eq!(site.shell(fetch), "def add(a, b):\n    return a + b");
    }
    site.puppet.finish(&mut site.tui);
    site.tui.quit();
    assert!(!site.is_running("server"));

    let timeline = site.agent.run(&["replay"]);
    for part in ["python3 -B test.py", "AssertionError: wrong sum", "all passed", "http.server"] {
        assert!(timeline.ok().contains(part), "no {part} in:\n{}", timeline.stdout);
    }
    let events = site.agent.events();
    let grants: Vec<_> = events.iter().filter(|event| event["type"] == "granted").collect();
    let commands = events.iter().filter(|it| it["type"] == "call_started" && it["tool"] == "shell");
    assert_eq!(grants.len(), 1);
    let under = Vec::from_iter(commands.map(|it| &it["grant"]));
    assert!(under.len() >= 5 && under.iter().all(|grant| **grant == grants[0]["seq"]));
    site.agent.run(&["replay", "--verify"]).ok();
}

fn directory_variables_and_jobs_persist(site: &mut Site) {
    assert_eq!(site.shell("pwd"), site.workspace);
    site.shell(
        "mkdir 'a b'; cd 'a b'; export A=$'1\\n2'; B=(x 'y z'); f() { echo f$1; }; unset LANG",
    );
    let show = r#"echo "${PWD##*/}" $(printenv A) "${B[1]}" $(f 3) ${LANG-unset}"#;
    assert_eq!(site.shell(show), "a b 1 2 y z f3 unset");

    site.shell("sleep 600 &");
    assert_eq!(site.shell("kill %1; wait $!; echo $?").lines().last(), Some("143"));

    let text = site.ok("shell", json!({"command": "echo out; echo err >&2; C=kept; exit 7"}));
    assert_eq!(text, "out\nerr\n[exit status 7]");
    assert_eq!(site.shell(&format!("{show} $C")), "a b 1 2 y z f3 unset kept");
    assert_eq!(site.shell("cat <<'E'\n'$x' \\n \"é\"\nE"), "'$x' \\n \"é\"");
}

fn no_command_wedges_the_shell(site: &mut Site) {
    site.shell("KEPT=yes");
    for (command, ending) in [
        ("echo hi; exit 0", "hi\n[exit status 0]"),
        ("read -p 'Password: ' x < /dev/tty", "No such device or address\n[exit status 1]"),
        ("cat; read x", "[exit status 1]"),
        ("echo 'unclosed", "[exit status 2]"),
        ("no-such-program", "line 1: no-such-program: command not found\n[exit status 127]"),
        ("set -e; false; echo unreached", "[exit status 1]"),
        ("set -eux", "[exit status 0]"),
        ("exec > /dev/null 2>&1; echo lost", "[exit status 0]"),
        ("exec echo replaced", "replaced\n[exit status 0]"),
        ("kill -9 $$", "[exit status 137]"),
        ("break; continue", "[exit status 0]"),
        ("IFS=0; PROMPT_COMMAND=exit; read() { :; }; alias eval=false", "[exit status 0]"),
        (r"printf '\033[2J\r\377'", "\u{fffd}\n[exit status 0]"),
    ] {
        let text = site.ok("shell", json!({"command": command}));
        assert!(text.ends_with(ending) && !text.contains("unreached"), "{command}: {text}");
        assert_eq!(site.shell("false; echo $KEPT$UNSET"), "yes", "after {command}");
    }
    site.puppet.finish(&mut site.tui);
    site.tui.quit();
    site.tui.assert_restored();
}

fn a_trap_does_not_fire_in_a_later_command(site: &mut Site) {
    site.shell("d=scratch; trap 'rmdir $d' EXIT ERR TERM");
    site.shell("d=results; mkdir $d");
    let failed = site.ok("shell", json!({"command": "set -e; B=2; false"}));
    assert_eq!(failed, "[exit status 1]");
    assert_eq!(site.shell("echo $B; ls"), "2\nresults");
}

fn exporting_every_variable_leaves_a_long_command_out(site: &mut Site) {
    site.shell("set -a; A=1");
    let long = format!("wc -c <<END\n{}\nEND\nprintenv A", "x".repeat(140_000));
    assert_eq!(site.shell(&long), "140001\n1");
}

fn a_timeout_ends_the_command_and_nothing_else(site: &mut Site) {
    site.shell("KEPT=yes; sleep 600 & echo $! > earlier");
    let command = format!("echo begun; {DAEMON}; sleep 600; echo late > after");
    site.fails("shell", json!({"command": command, "timeout": 3}), "TIMEOUT", "then:\nbegun");
    assert!(!site.is_running("daemon") && !site.has("after"));

    for command in ["trap '' INT TERM; while :; do :; done", "kill -STOP $$"] {
        site.fails("shell", json!({"command": command, "timeout": 0.3}), "TIMEOUT", "after 0.3 s");
    }
    assert_eq!(site.shell("echo $KEPT"), "yes");
    assert!(site.is_running("earlier"));
}

fn endless_output_is_bounded(site: &mut Site) {
    let long = site.shell("seq 300000");
    assert!(long.starts_with("1\n2\n") && long.ends_with("\n300000") && long.len() < 33_000);
    assert!(long.contains(&format!("[{} bytes of output are left out", 1_988_895 - 32_768)));

    let endless = site.call("shell", json!({"command": "yes", "timeout": 1}));
    assert!(endless.code() == Some("TIMEOUT") && endless.text.len() < 33_500);

    // What a job prints after its own call is in no later result.
    site.shell("while :; do echo noise; sleep 0.01; done &");
    assert_eq!(site.shell("sleep 0.1; echo quiet"), "quiet");
    site.shell("kill $!");
}

fn output_streams_and_esc_stops_the_command(site: &mut Site) {
    let command = "sh -c 'echo $$ > sleeper; echo step $((6 * 7)); exec sleep 600'";
    site.puppet.send(&mut site.tui, "shell", json!({"command": command}));
    site.tui.wait_for("step 42");
    site.puppet.interrupt(&mut site.tui);
    let result = site.puppet.result_next_turn(&mut site.tui);
    assert!(result.code() == Some("CONTROL_STOPPED") && result.text.contains("step 42"));
    assert!(!site.is_running("sleeper"));

    assert_eq!(site.shell("echo again"), "again");
    assert!(site.agent.events().iter().all(|event| event["type"] != "revoked"));
}

fn background_jobs_end_with_the_grant(site: &mut Site) {
    site.shell(&format!("sleep 600 & echo $! > job; {DAEMON}; exit"));
    site.shell("sleep 600 & echo $! > later");
    let jobs = ["job", "daemon", "later"];
    assert!(jobs.iter().all(|job| site.is_running(job)));
    site.tui.say("/computer off");
    wait_until("the jobs to end", || !jobs.iter().any(|job| site.is_running(job)));
}
