//! The terminal and JSON views.

use super::formats::first_format;
use super::story::{HOSTILE, PASSWORD, SESSION, Writer, recorded, text};
use agent_core::*;
use agent_rigs::provider::{Api, Provider, Reply};
use serde_json::{Value, json};
use std::fs;
use std::process::Stdio;

#[test]
fn the_timeline_says_who_allowed_what_and_what_went_wrong() {
    let agent = recorded();
    insta::assert_snapshot!("timeline", agent.run(&["replay"]).ok());
    insta::assert_snapshot!("grants", agent.run(&["replay", "3F", "--grants"]).ok());
    let grants = agent.run(&["replay", "--grants", "--json"]).json_lines();
    let told: Vec<Value> =
        grants.iter().map(|event| json!([event["type"], event["calls"]])).collect();
    let expected =
        json!([["granted", 5], ["revoked", null], ["granted", 1], ["kill_switch", null]]);
    assert_eq!(json!(told), expected);
}

#[test]
fn a_home_in_the_first_format_verifies_reads_and_resumes() {
    const HEAD: &str = "606391a32484a3f4a046b4b25b5d379feac91ddb53aafd576821f0f1678cd534";
    let agent = first_format();
    // Facts came later, as the last field. All else is as that version printed it.
    let without_facts = |line: &str| match line.rsplit_once(r#","facts":"#) {
        Some((before, _)) => format!("{before}}}\n"),
        None => format!("{line}\n"),
    };
    let printed: String =
        agent.run(&["replay", "--json"]).ok().lines().map(without_facts).collect();
    insta::assert_snapshot!("json", printed);
    Writer::begin(&agent, SessionId(1)).say("hello");
    assert!(agent.run(&["replay", "--head", HEAD]).ok().contains("at event 20, with 2 since"));

    let listed = agent.run(&["sessions", "--json"]).json()[1].take();
    assert_eq!(json!([listed["id"], listed["calls"]]), json!([SESSION.to_string(), 6]));
    let provider = Provider::start(Api::Anthropic);
    let agent = provider.script([Reply::text("Done.")]).attach(agent);
    agent.run(&["run", "--resume", "3fa1", "Go on."]).ok();
    assert!(provider.last_request().contains("It is **not** paid."));
    agent.run(&["replay", "--head", HEAD]).ok();
}

#[test]
fn no_view_shows_a_password_or_acts_on_the_terminal() {
    let agent = recorded();
    let views: [&[&str]; 5] = [
        &["replay"],
        &["replay", "--json"],
        &["replay", "--html", "/dev/stdout"],
        &["sessions"],
        &["sessions", "--json"],
    ];
    for view in views {
        let ran = agent.run(view);
        assert!(ran.ok().contains("Sign in with ••••••"), "{view:?}");
        for hidden in [PASSWORD, "perhaps-a-pin", "\x1b", "\u{9b}"] {
            assert!(!ran.stdout.contains(hidden), "{view:?} shows {hidden:?}");
        }
    }
    let mut events = agent.events().into_iter();
    assert!(events.any(|event| event["arguments"]["command"] == format!("ls '{HOSTILE}'")));
}

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set_and_lines_that_fit() {
    for (no_color, coloured) in [("", true), ("1", false)] {
        let mut shown = recorded().env("NO_COLOR", no_color).in_terminal(&["replay"], 72, 100);
        shown.wait_for("new sessions start off");
        assert!(shown.wait_exit().success());
        assert_eq!(shown.output().contains('\x1b'), coloured);
        let screen = shown.terminal();
        assert!((1..100).all(|row| !screen.row_wrapped(row)), "{}", shown.screen());
    }
}

#[test]
fn at_gives_the_grants_that_were_live_just_after_an_event() {
    let agent = recorded();
    let live = |seq: &str| {
        let allowed = agent.run(&["replay", "--at", seq, "--json"]).json();
        json!(allowed["grants"].as_array().unwrap().iter().map(|it| &it["seq"]).collect::<Vec<_>>())
    };
    let found = ["1", "#2", "13", "14", "19", "20"].map(live);
    assert_eq!(json!(found), json!([[], [2], [2], [], [16], []]));
    assert!(
        agent.run(&["replay", "--at", "5"]).ok().contains("capture and control on this computer")
    );
    assert!(
        agent.run(&["replay", "--at", "15"]).ok().contains("nothing, because a call's outcome")
    );
    let beyond = agent.run(&["replay", "--at", "99"]);
    assert!(beyond.status == 1 && beyond.stderr.contains("from 1 to 20"), "{beyond:?}");
}

#[test]
fn a_grant_ends_by_its_clock_by_a_later_kill_switch_or_with_its_process() {
    let agent = crate::agent();
    let mut expiring = Writer::begin(&agent, SessionId(1 << 60));
    expiring.grant(&[Scope::Capture], Source::Command, Some(Time(expiring.time.0 + 400)));
    expiring.say("later");
    let mut suspended = Writer::begin(&agent, SessionId(2 << 60));
    suspended.grant(&[Scope::Capture], Source::UnattendedSetting, None);
    let mut crashed = Writer::begin(&agent, SessionId(3 << 60));
    crashed.time.0 += 60_000;
    crashed.add_to(None, Event::KillSwitch.into());
    crashed.grant(&[Scope::Control], Source::Prompt, None);
    crashed.call(Class::Input, json!({"action": "key"}), Outcome::Done, text(""));
    crashed.start(Class::Input, json!({"action": "click"}));

    let shows = |args: &[&str], wanted: &str| {
        let ran = agent.run(args);
        assert!(ran.ok().contains(wanted), "{}", ran.stdout);
    };
    shows(&["replay", "1"], "its time ran out");
    shows(&["replay", "--at", "3"], "nothing");
    shows(&["replay", "2"], "the kill switch was used (#7)");
    shows(&["replay", "2"], "the setting computer.unattended");
    shows(&["replay"], "with its process");
    shows(&["replay"], "uncertain  1: click #11");
}

#[test]
fn the_list_of_sessions_shows_no_choice_as_on_that_the_kill_switch_has_ended() {
    let agent = crate::agent();
    Writer::begin(&agent, SESSION).grant(&[Scope::Control], Source::Command, None);
    let saved = || agent.run(&["sessions", "--json"]).json()[0]["saved"].clone();
    assert_eq!(saved(), "on");
    agent.run(&["computer", "stop"]).ok();
    assert_eq!(saved(), "off");
}

#[test]
fn a_call_that_is_denied_after_it_started_counts_as_refused() {
    let agent = crate::agent();
    let mut log = Writer::begin(&agent, SESSION);
    log.grant(&[Scope::Control], Source::Prompt, None);
    let denied = Finished::from(ErrorCode::NotAuthorized.because("that tool is not allowed"));
    log.call(Class::Input, json!({"action": "call"}), denied.outcome(), denied.result);
    let shown = agent.run(&["replay"]);
    assert!(shown.ok().contains("refused    1: call #3") && shown.ok().contains("1 more refused"));
    assert_eq!(agent.run(&["replay", "--grants", "--json"]).json()["calls"], 1);
}

#[test]
fn an_export_over_a_readable_file_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;
    let agent = recorded();
    let page = agent.write("page.html", "older");
    fs::set_permissions(&page, PermissionsExt::from_mode(0o644)).unwrap();
    agent.run(&["replay", "--html", "page.html"]).ok();
    assert_eq!(page.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_plugins_install_shows_with_or_without_a_session() {
    let agent = crate::agent();
    let what = Install::Plugin { name: "demo".into(), hash: Hash([1; 32]) };
    let entries = vec![Event::Installed { what, outcome: InstallOutcome::Succeeded }.into()];
    let append = agent_store::Append { session: None, expect: None, time: Time(0), entries };
    agent_store::Store::open(agent.home()).unwrap().append(append).unwrap();
    assert_eq!(agent.events()[0]["type"], "installed");
    Writer::begin(&agent, SESSION);
    assert!(agent.run(&["replay"]).ok().contains("the plugin demo, with hash 0101"));
}

#[test]
fn bad_input_names_the_cause_and_the_next_step() {
    let (empty, agent) = (crate::agent(), recorded());
    Writer::begin(&agent, SessionId(SESSION.0 + 1));
    let log = agent.home().join("log.redb");
    let cases: [(_, &[&str], _, _); 9] = [
        (&empty, &["replay"], 1, "start a session"),
        (&empty, &["sessions", "forget", "ab", "--yes"], 1, "agent sessions"),
        (&agent, &["replay", "zz"], 1, "agent sessions"),
        (&agent, &["replay", "3fa1"], 1, "give more of the id"),
        (&agent, &["replay", "--head", "abc"], 2, "64 hexadecimal digits"),
        (&agent, &["replay", "--grants", "--verify"], 2, "cannot be used with"),
        (&agent, &["replay", "--html", "missing/page.html"], 1, "cannot write missing/page.html"),
        (&agent, &["replay", "--html", log.to_str().unwrap()], 1, "choose another place"),
        (&agent, &["replay", "--flow", "flow.json"], 1, "no desktop step"),
    ];
    for (agent, args, status, advice) in cases {
        let ran = agent.run(args);
        assert!(ran.status == status && ran.stderr.contains(advice), "{args:?}: {ran:?}");
        assert_eq!(ran.stdout, "");
    }
    assert_eq!(empty.run(&["sessions", "--json"]).json(), json!([]));
    assert!(!empty.home().join("log.redb").exists());
    agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let agent = recorded();
    for args in [&["replay"][..], &["replay", "--json"], &["sessions"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = agent.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(ended.status.success() && ended.stderr.is_empty(), "{args:?}: {ended:?}");
    }
}
