//! A disk that fills up or turns read-only under a live session.

use super::wrapped;
use crate::consent::{Stage, click};
use agent_rigs::agent::{Agent, Tui};
use agent_rigs::provider::Reply;
use std::process::Command;

/// The binary, in a mount namespace of its own in which `prepare` has been done to the home.
fn confined(folder: &tempfile::TempDir, prepare: &str) -> Agent {
    wrapped(folder, &format!(r#"unshare -rm sh -c '{prepare} && exec "$0" "$@"'"#))
}

/// Runs a shell command that sees the same home as the TUI.
fn beside(tui: &Tui, stage: &Stage, command: &str) -> String {
    let output = Command::new("nsenter")
        .args([
            "--preserve-credentials",
            "-U",
            "-m",
            "-t",
            &tui.pid().to_string(),
            "sh",
            "-c",
            command,
        ])
        .env("AGENT_HOME", stage.agent.home())
        .output()
        .unwrap();
    assert!(output.status.success(), "{command}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn on_a_full_disk_nothing_is_sent_and_revoking_still_works() {
    let folder = tempfile::tempdir().unwrap();
    let small_home = r#"cd "$AGENT_HOME" && mount -t tmpfs -o size=32m,mode=700 home "$AGENT_HOME" \
        && cp --no-dereference config.toml "$AGENT_HOME" && cd "$OLDPWD""#;
    let stage = Stage::with(confined(&folder, small_home), "");
    let replay =
        |tui: &Tui, flag| beside(tui, &stage, &format!("'{}' replay {flag}", crate::BINARY));
    let mut tui = stage.granted();
    let frame = stage.observe(&mut tui);

    beside(&tui, &stage, r#"! cat /dev/zero > "$AGENT_HOME/filler""#);
    // Longer than the slack in the content file's last block.
    let reply = Reply::text("Now I will click. ".repeat(1000)).and_call("computer", click(&frame));
    stage.puppet.reply(&mut tui, reply);
    tui.wait_for("the turn stops here");
    tui.computer_off();
    tui.wait_for("the saved choice may still be on");
    assert!(!replay(&tui, "--json").contains(r#""revoked""#), "the warning is true");
    tui.say("/computer on");
    tui.confirm();
    tui.wait_for("so it is withdrawn");
    assert!(!tui.footer().contains("computer on"));
    let stop = beside(&tui, &stage, &format!("'{}' computer stop 2>&1; true", crate::BINARY));
    assert!(stop.contains(&format!("Stopped session {}", tui.session())), "{stop}");
    // The log may still have a free page.
    let is_saved = replay(&tui, "--json").contains("kill_switch");
    assert_eq!(is_saved, !stop.contains("could not be saved"), "{stop}");

    beside(&tui, &stage, r#"rm "$AGENT_HOME/filler""#);
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    assert!(replay(&tui, "--json").contains(r#""reason":"person""#), "nothing is lost");
    replay(&tui, "--verify");
    assert!(stage.probe.events("press").is_empty());
}

#[test]
fn a_read_only_home_starts_with_access_off_and_sends_nothing() {
    let stage = Stage::new("");
    stage.granted().quit();
    let folder = tempfile::tempdir().unwrap();
    let read_only = confined(&folder, r#"mount --bind -o ro "$AGENT_HOME" "$AGENT_HOME""#);
    let agent = read_only.envs(stage.desktop.env()).envs(stage.puppet.env());
    let agent = agent.env("AGENT_HOME", stage.agent.home());
    let mut tui = agent.tui(&[]);
    tui.wait_for("Access is off");
    tui.say("hello");
    tui.wait_for("Not sent");
    tui.say("/computer on");
    tui.wait_for("Check the permissions");
    assert!(stage.puppet.requests().is_empty() && !tui.footer().contains("computer on"));
    tui.quit();
    let stop = agent.run(&["computer", "stop"]);
    assert!(stop.status == 1 && stop.stderr.contains("may still start with access"), "{stop:?}");
    stage.verify();
    stage.agent.tui(&[]).wait_for_footer("computer on");
}
