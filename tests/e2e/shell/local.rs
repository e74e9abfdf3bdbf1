//! What is particular to the shell on this machine: its prompt, its reach and its end.

use super::commands::DAEMON;
use super::site::{Mode, Site};
use agent_rigs::provider::KEY;
use agent_rigs::wait::wait_until;
use serde_json::json;

#[test]
fn nothing_runs_until_the_prompt_is_confirmed_and_each_session_asks() {
    let mut site = Site::start(crate::agent().config("[shell]\nmode = \"local\""), &[]);
    let touch = json!({"command": "echo >> ran; KEPT=yes"});
    site.puppet.send(&mut site.tui, "shell", touch.clone());
    site.tui.wait_for("After one prompt it can run commands in /");
    assert!(site.tui.cancel().contains("The model asks to run commands in /"));
    assert_eq!(site.result().code(), Some("NOT_AUTHORIZED"));
    site.fails("shell", touch.clone(), "NOT_AUTHORIZED", "declined");
    assert!(!site.has("ran"));
    site.puppet.finish(&mut site.tui);

    site.puppet.send(&mut site.tui, "shell", touch);
    site.tui.confirm();
    site.result().ok();
    site.shell("sleep 600 & echo $! > job");
    site.puppet.finish(&mut site.tui);

    let first = site.tui.session();
    site.tui.say("/new");
    wait_until("the next session", || site.tui.session() != first && !site.is_running("job"));
    site.puppet.send(&mut site.tui, "shell", json!({"command": "echo ${KEPT-fresh}"}));
    site.tui.confirm();
    assert_eq!(site.result().ok(), "fresh\n[exit status 0]");
}

#[test]
fn no_start_up_file_brings_the_key_back() {
    let agent = crate::agent().config("[shell]\nmode = 'local'");
    let hook = agent.write("hook.sh", "export ANTHROPIC_API_KEY=from-the-hook");
    let mut site = Site::start(agent.env("BASH_ENV", hook), &[]);
    site.puppet.send(
        &mut site.tui,
        "shell",
        json!({"command": "bash -c 'echo ${ANTHROPIC_API_KEY-none}'"}),
    );
    site.tui.confirm();
    assert_eq!(site.result().ok(), "none\n[exit status 0]");
}

#[test]
fn the_grant_reaches_the_machine_but_not_the_home_or_the_key() {
    let mut site = Site::open(Mode::Local);
    for path in ["../elsewhere/file", ".git/config"] {
        site.ok("create_file", json!({"path": path, "content": "text"}));
        assert_eq!(site.directly(&format!("cat {path}")), "text");
    }
    site.directly("ln -s ../home/config.toml link");
    for path in ["../home/config.toml", "link", "/proc/self/environ"] {
        site.fails("read_file", json!({"path": path}), "NOT_AUTHORIZED", "agent's own files");
    }
    let write = json!({"path": "link", "content": ""});
    site.fails("write_file", write, "NOT_AUTHORIZED", "agent's own files");

    let variables = site.shell("env");
    assert!(variables.contains("PATH=") && !variables.contains(KEY), "{variables}");
}

#[test]
fn no_process_is_left_after_agent_is_killed() {
    let mut site = Site::open(Mode::Local);
    site.shell(&format!("echo $$ > shell; echo $PPID > supervisor; {DAEMON}"));
    let command = "sh -c 'echo $$ > command; exec sleep 600'";
    site.puppet.send(&mut site.tui, "shell", json!({"command": command}));
    wait_until("the command to start", || site.has("command"));
    let all = ["shell", "supervisor", "daemon", "command"];
    assert!(all.iter().all(|process| site.is_running(process)));

    site.tui.kill();
    wait_until("every process to end", || !all.iter().any(|process| site.is_running(process)));

    // The next shell clears away what this one had saved, and then its own.
    let folders = || site.agent.home().join("shells").read_dir().unwrap().count();
    let agent = site.agent.clone().config("[computer]\nenabled = true\nunattended = true");
    let mut next = agent.tui(&[]);
    site.puppet.call(&mut next, "shell", json!({"command": "true"})).ok();
    assert_eq!(folders(), 1);
    site.puppet.finish(&mut next);
    next.quit();
    assert_eq!(folders(), 0);
}

#[test]
fn a_missing_workspace_or_bash_is_named() {
    let unattended = "[computer]\nenabled = true\nunattended = true\n[shell]\nmode = \"local\"";
    let command = json!({"command": "true"});
    let agent = crate::agent().config(unattended).config("workspace = \"~/missing\"");
    Site::start(agent, &[]).fails("shell", command.clone(), "INVALID_ARGUMENT", "shell.workspace");
    let agent = crate::agent().config(unattended).env("PATH", "/nonexistent");
    Site::start(agent, &[]).fails("shell", command, "HELPER_UNAVAILABLE", "bash is on PATH");
}
