//! `agent config` and `agent completions`.

use crate::agent;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

#[test]
fn set_makes_a_private_home_and_get_reads_it_back() {
    let agent = agent();
    let home = agent.root().join("new/home");
    let agent = agent.env("AGENT_HOME", &home);
    let file = home.join("config.toml");
    assert_eq!(agent.run(&["config", "path"]).ok().trim_end(), file.to_str().unwrap());
    assert_eq!(agent.run(&["config", "get", "shell.mode"]).ok(), "none\n");
    assert!(!home.exists());

    agent.run(&["config", "set", "computer_enabled", "true"]).ok();
    assert_eq!(agent.run(&["config", "get", "computer.enabled"]).ok(), "true\n");
    assert!(agent.run(&["config", "get"]).ok().contains("computer.enabled = true\n"));
    assert_eq!(home.metadata().unwrap().permissions().mode() & 0o077, 0);
    agent.run(&["config", "unset", "computer.enabled"]).ok();
    assert_eq!(agent.run(&["config", "get", "computer.enabled"]).ok(), "");
}

#[test]
fn set_takes_only_a_backend_that_there_is() {
    let agent = agent();
    for key in ["computer.backend", "profiles.dev.computer.backend"] {
        let refused = agent.run(&["config", "set", key, "linx"]);
        assert!(refused.status == 2 && refused.stderr.contains("auto, "), "{refused:?}");
        agent.run(&["config", "set", key, "Cua"]).ok();
        assert_eq!(agent.run(&["config", "get", key]).ok(), "cua\n");
    }
}

#[test]
fn a_relative_agent_home_and_a_project_config_count_for_nothing() {
    let agent = agent().env("AGENT_HOME", ".");
    agent.write("config.toml", "[computer]\nenabled = true");
    assert!(
        agent
            .run(&["config", "path"])
            .ok()
            .starts_with(agent.user_home().join(".agent").to_str().unwrap())
    );
    assert_eq!(agent.run(&["config", "get", "computer.enabled"]).ok(), "");
}

#[test]
fn a_bad_key_or_value_is_wrong_usage_and_changes_nothing() {
    let agent = agent().config("# mine\n[shell]\nmode = \"local\" # why");
    let read = || fs::read_to_string(agent.home().join("config.toml")).unwrap();
    let before = read();
    for (key, value, cause) in [
        ("shell.mode", "remote", "\"sandbox\""),
        ("shell.mood", "none", "unknown key `shell.mood`"),
        ("computer.timeout_seconds", "-1", "from 1 to 3600"),
    ] {
        let ran = agent.run(&["config", "set", key, value]);
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
    assert_eq!(read(), before);
    agent.run(&["config", "set", "shell_mode", "none"]).ok();
    assert_eq!(read(), before.replace("local", "none"));
}

#[test]
fn a_broken_config_is_named_with_its_line() {
    let agent = agent().config("[computer]\n\nenabled = \"yes\"");
    for args in [&["config", "get", "shell.mode"][..], &["run", "hello"]] {
        let ran = agent.run(args);
        assert!(ran.status == 1 && ran.stderr.contains("line 3: `computer.enabled`"), "{ran:?}");
    }
    assert!(agent.run(&["config", "set", "shell.mode", "none"]).stderr.contains("line 3"));
}

#[test]
fn bash_completes_a_command_with_the_script() {
    let agent = agent();
    let script = agent.write("agent.bash", agent.run(&["completions", "bash"]).ok());
    let complete = r#"source "$0"; COMP_WORDS=(agent computer sto); COMP_CWORD=2; _agent agent sto computer; echo "${COMPREPLY[@]}""#;
    let output = Command::new("bash").args(["-c", complete]).arg(script).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "stop\n");
    assert_eq!(agent.run(&["completions", "sh?"]).status, 2);
}

#[test]
fn the_manual_page_has_nested_commands() {
    let ran = agent().run(&["completions", "--man"]);
    assert!(
        ran.ok().contains(".SH \"AGENT COMPUTER TOOL CALL\"")
            && ran.ok().contains("arguments\\-json")
    );
}
