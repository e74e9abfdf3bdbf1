//! Profiles pick where commands run.

use super::site::Site;
use agent_rigs::aio::{INSIDE, Sandbox};
use agent_rigs::wait::wait_until;
use serde_json::json;

fn profiles(sandbox: &Sandbox) -> String {
    format!("[profiles.box.shell]\n{}\n[profiles.here.shell]\nmode = \"local\"", sandbox.settings())
}

#[test]
fn switching_profile_moves_the_shell_and_ends_the_old_one() {
    let sandbox = Sandbox::start();
    let mut site = Site::start(crate::agent().config(profiles(&sandbox)), &["--profile", "box"]);
    let home = sandbox.home().display().to_string();
    let start_job = format!("sleep 600 & echo $! > job; echo ${{{INSIDE}-local}}");

    site.tui.wait_for_footer("sandbox");
    assert_eq!(site.shell(&start_job), home);
    site.puppet.finish(&mut site.tui);
    site.tui.say("/computer");
    site.tui.wait_until("the dashboard to name the sandbox", |screen| {
        screen.contains("Shell") && screen.contains(sandbox.endpoint())
    });
    site.tui.escape();

    site.tui.say("/profile here");
    site.tui.wait_for_footer("local");
    wait_until("the sandbox's job to end", || !site.is_running(&format!("{home}/job")));
    site.puppet.send(&mut site.tui, "shell", json!({"command": start_job}));
    site.tui.confirm();
    assert_eq!(site.result().ok(), "local\n[exit status 0]");

    let events = site.agent.events();
    let of_type = |kind: &str, field: &str| -> Vec<_> {
        events.iter().filter(|it| it["type"] == kind).map(|it| it[field].clone()).collect()
    };
    assert_eq!(of_type("granted", "source"), ["sandbox_setting", "prompt"]);
    assert_eq!(of_type("revoked", "reason"), ["profile_changed"]);
}

#[test]
fn a_profile_cannot_undo_enabled_false() {
    let sandbox = Sandbox::start();
    let config = format!(
        "[computer]\nenabled = false\n[profiles.box.computer]\nenabled = true\n{}",
        profiles(&sandbox)
    );
    let mut site = Site::start(crate::agent().config(config), &["--profile", "box"]);
    assert!(!site.puppet.request(&mut site.tui).offers("shell"));
    site.fails("shell", json!({"command": "true"}), "NOT_AUTHORIZED", "computer.enabled");
    assert!(sandbox.seen("").is_empty());
}

#[test]
fn after_the_kill_switch_a_sandbox_asks() {
    let mut site = Site::stand_in(Sandbox::start(), crate::agent(), "");
    site.shell("sleep 600 & echo $! > job");
    site.puppet.finish(&mut site.tui);
    site.agent.run(&["computer", "stop"]).ok();
    wait_until("the job to end", || !site.is_running("job"));

    site.puppet.send(&mut site.tui, "shell", json!({"command": "echo > ran"}));
    site.tui.cancel();
    assert_eq!(site.result().code(), Some("NOT_AUTHORIZED"));
    assert!(!site.has("ran"));
}

#[test]
fn a_profile_s_output_limit_holds_from_the_switch() {
    let agent = crate::agent().config("[profiles.terse.computer]\nmax_output_bytes = 300");
    agent.write("long.txt", "a line\n".repeat(200));
    let (mut site, read) = (Site::start(agent, &[]), json!({"path": "long.txt"}));
    assert!(site.ok("read_file", read.clone()).len() > 1000);
    site.puppet.finish(&mut site.tui);
    site.tui.say("/profile terse");
    site.tui.wait_for("Profile terse.");
    assert!(site.ok("read_file", read).len() < 500);
}
