//! Verifying, forgetting, and a log that is shared or damaged.

use super::story::{PASSWORD, SESSION, Writer, recorded};
use agent_core::SessionId;
use agent_rigs::agent::Agent;
use agent_rigs::provider::{Api, Provider, Puppet, Reply};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};

fn content(agent: &Agent) -> PathBuf {
    agent.home().join(format!("content/{SESSION}.bin"))
}

fn position(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window == wanted)
}

/// Changes every copy, since a database keeps old pages around.
fn replace_in(path: &Path, old: &[u8], new: &[u8]) {
    let mut bytes = fs::read(path).unwrap();
    assert!(position(&bytes, old).is_some());
    while let Some(at) = position(&bytes, old) {
        bytes[at..at + new.len()].copy_from_slice(new);
    }
    fs::write(path, bytes).unwrap();
}

/// The files under `folder` that hold `text`.
pub fn holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().flatten();
    let inside = |entry: fs::DirEntry| match (entry.file_type().unwrap(), entry.path()) {
        (kind, path) if kind.is_dir() => holding(&path, text),
        (kind, path) if kind.is_file() => {
            position(&fs::read(&path).unwrap(), text.as_bytes()).map(|_| path).into_iter().collect()
        }
        _ => Vec::new(),
    };
    entries.flat_map(inside).collect()
}

#[test]
fn an_edited_event_fails_verification_and_is_named() {
    let agent = recorded();
    replace_in(&agent.home().join("log.redb"), b"set_value", b"get_value");
    let ran = agent.run(&["replay", "--verify"]);
    assert!(
        ran.status == 1 && ran.stderr.contains(&format!("event 6 (session {SESSION})")),
        "{ran:?}"
    );
    let verdict = agent.run(&["replay", "--verify", "--json"]);
    assert_eq!((verdict.status, &verdict.json()["seq"]), (1, &json!(6)));
}

#[test]
fn a_kept_head_passes_as_the_log_grows_and_fails_once_its_end_is_gone() {
    let agent = recorded();
    let head =
        || agent.run(&["replay", "--verify"]).ok().split_whitespace().last().unwrap().to_owned();
    let (path, first) = (agent.home().join("log.redb"), head());
    let older = fs::read(&path).unwrap();
    Writer::begin(&agent, SessionId(1));
    let second = head();
    let grown = agent.run(&["replay", "--verify", "--head", &first.to_uppercase()]);
    assert!(grown.ok().contains("matches at event 20, with 1 since"));

    fs::write(&path, older).unwrap();
    assert_eq!(head(), first);
    let cut = agent.run(&["replay", "--head", &second]);
    assert!(cut.status == 1 && cut.stderr.contains("ends at event 20"), "{cut:?}");
}

#[test]
fn damaged_or_missing_content_is_named_and_the_rest_still_shows() {
    let agent = recorded();
    let path = content(&agent);
    let check = |event: &str, still: &str| {
        let (shown, verified) = (agent.run(&["replay"]), agent.run(&["replay", "--verify"]));
        assert!(shown.ok().contains("missing or damaged") && shown.stdout.contains(still));
        assert!(verified.status == 1 && verified.stderr.contains(event), "{verified:?}");
        for ran in [shown, verified, agent.run(&["replay", "--html", "page.html"])] {
            assert!(ran.stderr.contains(path.to_str().unwrap()), "{ran:?}");
        }
    };
    replace_in(&path, b"receipt.pdf", b"nothing.pdf");
    check("event 18 ", "pay the 电费 bill");
    fs::remove_file(&path).unwrap();
    check("event 3 ", "capture and control on this computer");
}

#[test]
fn a_damaged_log_gives_every_command_a_clear_error_and_is_kept() {
    let provider = Provider::start(Api::Chat);
    let agent = recorded().config(provider.config()).envs(provider.env());
    let path = agent.home().join("log.redb");
    let mut bytes = fs::read(&path).unwrap();
    for (index, page) in bytes.chunks_mut(4096).enumerate().skip(1) {
        page.fill(index as u8);
    }
    for damaged in [bytes, b"not a log".to_vec()] {
        fs::write(&path, &damaged).unwrap();
        for args in [&["replay"][..], &["replay", "--verify"], &["sessions"], &["run", "hello"]] {
            let ran = agent.run(args);
            assert!(
                ran.status == 1 && ran.stderr.contains("log.redb is damaged"),
                "{args:?}: {ran:?}"
            );
            assert!(!ran.stderr.contains("panicked"), "{args:?}: {ran:?}");
            assert!(fs::read(&path).unwrap() == damaged, "{args:?} changed the file");
        }
    }
}

#[test]
fn forgetting_erases_the_text_from_every_file_and_keeps_the_grants() {
    let agent = recorded();
    let listed = || agent.run(&["sessions", "--json"]).json()[0].clone();
    assert_eq!(listed()["bytes"], content(&agent).metadata().unwrap().len());
    assert_eq!(agent.run(&["sessions", "forget", "3f"]).status, 2);
    for (answer, erased) in [("\r", false), ("y\r", true)] {
        let mut asking = agent.in_terminal(&["sessions", "forget", "3f"], 120, 24);
        asking.wait_for("[y/N]");
        asking.keys(answer);
        assert_eq!(asking.wait_exit().success(), erased);
        for text in [PASSWORD, "电费", "receipt.pdf", "IHDR"] {
            assert_eq!(holding(agent.home(), text).is_empty(), erased, "{text}");
        }
    }
    assert_eq!((&listed()["bytes"], &listed()["forgotten"]), (&json!(0), &json!(true)));
    assert!(agent.run(&["replay", "--grants"]).ok().contains("5 calls: 3 done"));
    assert!(agent.run(&["replay"]).ok().contains("set_value   (forgotten)"));
    agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn a_real_session_cannot_be_forgotten_while_open_and_can_be_resumed_afterwards() {
    let puppet = Puppet::start();
    let agent = puppet.attach(crate::agent());
    agent.write("notes.txt", "the quarterly figures");
    let mut tui = agent.tui(&[]);
    let session = tui.session();
    puppet.ask(&mut tui, "Read my quarterly notes");
    puppet.call(&mut tui, "read_file", json!({"path": "notes.txt"})).ok();
    puppet.finish(&mut tui);
    let forget = || agent.run(&["sessions", "forget", &session, "--yes"]);
    assert!(forget().stderr.contains("is open in another agent"));
    tui.quit();
    forget().ok();
    assert_eq!(holding(agent.home(), "quarterly"), [""; 0].map(PathBuf::from));

    let mut tui = agent.tui(&["--resume", &session]);
    assert!(!puppet.ask(&mut tui, "Begin again").contains("quarterly"));
    puppet.finish(&mut tui);
    assert!(agent.run(&["replay"]).ok().contains("Begin again"));
    agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn one_agent_waits_at_a_prompt_while_another_runs_a_turn() {
    let puppet = Puppet::start();
    let agent = puppet.attach(crate::agent()).config("[shell]\nmode = 'local'");
    let mut waiting = agent.tui(&[]);
    puppet.send(&mut waiting, "shell", json!({"command": "echo after the prompt"}));
    waiting.wait_for_prompt();

    let other = Provider::start(Api::Chat);
    other.script([Reply::text("the other answer")]);
    let profile = other.config().replace("[model]", "[profiles.other.model]");
    let headless = agent.clone().config(profile).envs(other.env());
    assert_eq!(
        headless.run(&["run", "--profile", "other", "hello"]).ok().trim(),
        "the other answer"
    );
    let ran = agent.events()[0]["session"].as_str().unwrap().to_owned();

    waiting.confirm();
    puppet.result(&mut waiting).ok();
    puppet.finish(&mut waiting);
    assert!(agent.run(&["replay", &ran]).ok().contains("the other answer"));
    assert!(agent.run(&["replay", &waiting.session()]).ok().contains("after the prompt"));
    assert!(agent.run(&["replay", "--verify"]).ok().contains("in 2 sessions"));
}
