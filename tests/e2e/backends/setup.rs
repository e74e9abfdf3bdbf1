//! `/computer setup`, with a local script in place of Cua's installer.

use super::{assert_says, cua_agent, wait_until_gone};
use agent_rigs::agent::{Agent, Tui};
use agent_rigs::cua::{Download, FakeDriver, installed_path};
use agent_rigs::provider::Puppet;
use agent_rigs::wait::wait_for;
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::PermissionsExt;

/// Writes a file, starts a child that leaves its process group, and stays.
const STALLS: &str = "touch ~/half; setsid sleep 600 & echo $$ $! > ~/p; mv ~/p ~/pids; sleep 600";

fn confirm_install(agent: &Agent) -> Tui {
    let mut tui = agent.in_terminal(&[], 200, 50);
    tui.session();
    tui.say("/computer setup");
    tui.confirm();
    tui
}

fn outcome(agent: &Agent, session: &str) -> Value {
    let ended = || agent.events_of(session).into_iter().find(|event| event["type"] == "installed");
    wait_for("the install to end", ended)["outcome"].clone()
}

fn stalled_pids(agent: &Agent) -> Vec<u32> {
    let pids =
        wait_for("the installer", || fs::read_to_string(agent.user_home().join("pids")).ok());
    pids.split_whitespace().map(|pid| pid.parse().unwrap()).collect()
}

fn is_granted(agent: &Agent) -> bool {
    agent.events().iter().any(|event| event["type"] == "granted")
}

#[test]
fn setup_installs_opts_out_and_then_asks_for_access_separately() {
    let script = format!("env; echo \"flags: $*\"; {}", Download::INSTALL_FAKE);
    let agent = cua_agent().env("HTTPS_PROXY", "proxy.invalid").env("SOME_KEY", "secret-key");
    let hook = agent.write("hook.sh", "echo hook-ran");
    let (agent, download) = Download::of(agent.env("BASH_ENV", hook), &script);
    let fake = FakeDriver::stage(&agent, json!({}));
    let mut tui = agent.tui(&[]);
    tui.say("/computer setup");
    let prompt = tui.cancel();
    for wanted in ["https://cua.ai/driver/install.sh", "~/.cua-driver", "~/.local/bin", "daemons"] {
        assert_says(&prompt, wanted);
    }
    assert_eq!(download.count(), 0);

    tui.say("/computer setup");
    tui.confirm();
    assert_eq!(outcome(&agent, &tui.session()), "succeeded");
    tui.wait_for_prompt();
    let ran = || fake.starts().iter().map(|start| start["args"].clone()).collect::<Vec<_>>();
    assert_eq!(ran(), [json!(["telemetry", "disable"])]);
    assert!(!is_granted(&agent));
    tui.confirm();
    wait_for("the handshake", || ran().contains(&json!(["mcp", "--no-overlay"])).then_some(()));

    let log = agent.home().join("logs/cua-install.log");
    assert_eq!(log.metadata().unwrap().permissions().mode() & 0o077, 0);
    let log = fs::read_to_string(log).unwrap();
    for wanted in ["flags: --no-modify-path", "HTTPS_PROXY=proxy", "CUA_TELEMETRY_ENABLED=false"] {
        assert_says(&log, wanted);
    }
    assert!(!log.contains("secret-key") && !log.contains("hook-ran"), "{log}");
}

#[test]
fn setup_cannot_start_mid_turn_or_in_plan_mode() {
    let puppet = Puppet::start();
    let (agent, download) = Download::of(puppet.attach(cua_agent()), "exit 1");
    let mut tui = agent.tui(&[]);
    puppet.request(&mut tui);
    tui.say("/computer setup");
    tui.wait_for("cannot start mid-turn");
    puppet.finish(&mut tui);
    tui.say("/plan");
    tui.say("/computer setup");
    tui.wait_for("Refused: ");
    assert!(download.count() == 0 && !tui.shows("install.sh"));
}

#[test]
fn a_driver_that_is_there_is_never_upgraded() {
    let (agent, download) = Download::of(cua_agent(), "exit 1");
    FakeDriver::install(&agent, json!({}));
    let mut tui = agent.tui(&[]);
    tui.say("/computer setup");
    assert!(!tui.confirm().contains("install.sh"));
    tui.wait_for_footer("computer on");
    assert_eq!(download.count(), 0);
}

#[test]
fn each_step_that_fails_is_named_with_the_log_and_grants_nothing() {
    for (script, is_online, said) in [
        ("", false, "the download failed"),
        ("exit 7", true, "installer failed (exit status: 7)"),
        ("", true, "left no cua-driver"),
        (Download::INSTALL_FAKE, true, "`cua-driver telemetry disable`"),
    ] {
        let (agent, download) = Download::of(cua_agent(), script);
        FakeDriver::stage(&agent, json!({"opt_out_fails": true}));
        if !is_online {
            download.take_offline();
        }
        let tui = confirm_install(&agent);
        let screen = tui.wait_for(said);
        assert_eq!(
            screen.matches("cua-install.log").count(),
            2,
            "at the start, and in the failure"
        );
        assert_eq!(outcome(&agent, &tui.session()), "failed");
        assert!(!is_granted(&agent));
    }
}

#[test]
fn off_a_session_switch_and_plan_mode_each_end_the_installer_s_whole_tree() {
    for command in ["/computer off", "/new", "/plan"] {
        let (agent, _download) = Download::of(cua_agent(), STALLS);
        let mut tui = confirm_install(&agent);
        let (session, pids) = (tui.session(), stalled_pids(&agent));
        tui.say(command);
        wait_until_gone(&pids);
        assert_eq!(outcome(&agent, &session), "cancelled", "{command}");
        assert!(agent.user_home().join("half").exists() && !installed_path(&agent).exists());
    }
}

#[test]
fn no_installer_outlives_agent() {
    for end in [Tui::quit, Tui::kill] {
        let (agent, _download) = Download::of(cua_agent(), STALLS);
        let mut tui = confirm_install(&agent);
        let pids = stalled_pids(&agent);
        end(&mut tui);
        wait_until_gone(&pids);
    }
}

#[test]
fn a_grant_for_a_private_desktop_starts_no_driver_on_the_person_s_own() {
    let agent = crate::agent().config("[computer]\ndesktop = 'private'");
    let fake = FakeDriver::install(&agent, json!({}));
    let mut tui = agent.tui(&[]);
    tui.say("/computer setup");
    tui.confirm();
    tui.wait_for("not tried on your own desktop");
    tui.wait_for_footer("computer on");
    assert!(fake.starts().is_empty());
}
