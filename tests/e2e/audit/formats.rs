//! What each format of the log holds, in every view.

use super::story::{HOSTILE, PASSWORD, SESSION, Writer, found, recorded};
use agent_core::*;
use agent_rigs::agent::Agent;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

/// `first-format` is the story as version 0.1 stored it. Never regenerate it.
pub fn first_format() -> Agent {
    with_the_home("first-format")
}

fn with_the_home(name: &str) -> Agent {
    let agent = crate::agent();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/e2e/audit").join(name);
    fs::create_dir(agent.home().join("content")).unwrap();
    for file in ["log.redb".into(), format!("content/{SESSION}.bin")] {
        fs::copy(fixture.join(&file), agent.home().join(&file)).unwrap();
    }
    agent
}

#[test]
fn results_of_the_first_format_have_the_facts_that_they_would_be_given_now() {
    let facts = |agent: &Agent| -> Vec<Value> {
        let all = agent.events().into_iter().map(|mut event| event["facts"].take());
        let mut all: Vec<Value> = all.filter(Value::is_object).collect();
        // The old story's text names no pid.
        all.iter_mut().filter_map(|it| it.pointer_mut("/window/pid")).for_each(|it| *it = json!(0));
        all
    };
    let (old, new) = (first_format(), recorded());
    assert_eq!(facts(&old), facts(&new));
    assert_eq!(facts(&old).len(), 7);
    let calls = |agent: &Agent| -> Vec<String> {
        let shown = agent.run(&["replay"]);
        shown.ok().lines().filter(|line| line.contains('→')).map(String::from).collect()
    };
    assert_eq!(calls(&old), calls(&new));

    old.run(&["sessions", "forget", "3f", "--yes"]).ok();
    assert!(facts(&old).is_empty());
    old.run(&["replay", "--verify"]).ok();
}

#[test]
fn only_a_command_that_writes_upgrades_a_log_of_the_first_format() {
    let agent = first_format();
    let log = || fs::read(agent.home().join("log.redb")).unwrap();
    let before = log();
    let readers: [&[&str]; 4] =
        [&["replay", "--verify"], &["sessions"], &["plugin", "list"], &["computer", "status"]];
    readers.iter().for_each(|command| _ = agent.run(command).ok());
    assert!(log() == before);

    let events = agent.events_of(&SESSION.to_string());
    agent.run(&["computer", "stop"]).ok();
    assert!(log() != before);
    assert!(agent.events_of(&SESSION.to_string()).starts_with(&events));
    agent.run(&["replay", "--verify"]).ok();
}

fn grant(terms: Terms) -> Event {
    let (scopes, lifetime) = (vec![Scope::Capture, Scope::Control], Lifetime::Saved);
    Event::Granted(Grant { scopes, terms, lifetime, source: Source::Command })
}

#[test]
fn every_event_that_the_second_format_added_shows_in_each_view() {
    let agent = crate::agent();
    let mut log = Writer::begin(&agent, SESSION);
    let said = |text: &str| Detail::Text(text.into());
    log.add(Event::InstructionsRead { from: InstructionsIn::Workspace }.with(said("Be brief.")));
    log.grant(&[Scope::Capture, Scope::Control], Source::Command, None);
    let flow = log.add(Event::FlowStarted { caller: Caller::Flow }.with(said("pay.json")));
    log.add(Event::FlowRowStarted { flow, row: 1 }.with(said("amount=12")));

    let call = log.start(Class::Input, json!({"action": "click", "x": 1, "y": 2}));
    let [app, window, role, name] = ["Bank", PASSWORD, "button", "Pay"].map(String::from);
    let target = Detail::Target(CallTarget { app, window, role, name }.into());
    let approval = log.add(Event::Approved { call, lasts: Approval::Session }.with(target.clone()));
    log.add(Event::CallAimed { call, approval: Some(approval) }.with(target.clone()));
    log.add(Event::SecretUsed { call, name: "bank".into() });
    log.add(Event::HandoverBegan { call }.with(said(HOSTILE)));
    log.add(Event::HandoverEnded { call, done: true });
    let result =
        CallResult { secrets: vec![PASSWORD.into()], ..found(json!({"effect": "changed"})) };
    log.add(Event::CallFinished { call, outcome: Outcome::Done }.with(Detail::Result(result)));
    log.add(Event::ApprovalsForgotten);

    let call = log.start(Class::Input, json!({"action": "click", "x": 1, "y": 2}));
    log.add(Event::CallDeclined { call }.with(target));
    let declined = Finished::from(ErrorCode::NotAuthorized.because("the person declined"));
    let outcome = declined.outcome();
    log.add(Event::CallFinished { call, outcome }.with(Detail::Result(declined.result)));
    log.add(Event::FlowEnded { flow, how: TurnEnd::Failed }.with(said("step 2 of 2")));
    let summarised = Event::HistorySummarised { messages_before: call, usage: Usage::default() };
    log.add(summarised.with(said("One bill was paid.")));

    let confinement = Confinement { network: true };
    let place = Place::Browser { profile: Some("work".into()), confinement: Some(confinement) };
    let (sites, ask) = (vec!["bank.example".into()], AskBefore::Risky);
    let granted = log.add(grant(Terms { sites, ask, ..Terms::whole(place.clone()) }));
    log.add(Event::SiteAdded { grant: granted, site: "pay.example".into() });
    log.add(Event::TakenOver { place });
    log.add(Event::GivenBack);
    log.add(Event::PlaceClosed { place: Place::ConfinedDesktop(confinement) });

    insta::assert_snapshot!("timeline", agent.run(&["replay"]).ok());
    insta::assert_snapshot!("json", agent.run(&["replay", "--json"]).ok());
    let page = agent.run(&["replay", "--html", "/dev/stdout"]);
    for shown in ["approval #7", "pay.example, to grant #19", "One bill was paid.", "began row 1"] {
        assert!(page.ok().contains(shown), "{shown}");
    }
    assert!(!page.stdout.contains(PASSWORD) && !page.stdout.contains("<img src=x"));
    agent.run(&["replay", "--verify"]).ok();

    // These events as version 0.2 stored them. Never regenerate it.
    let released = with_the_home("second-format");
    assert_eq!(released.run(&["replay"]).ok(), agent.run(&["replay"]).ok());
    released.run(&["computer", "stop"]).ok();
    released.run(&["replay", "--verify"]).ok();
}

#[test]
fn a_saved_grant_with_terms_that_cannot_be_enforced_gives_no_access() {
    let private = Terms::whole(Place::Private);
    for terms in [
        Terms { sites: vec!["bank.example".into()], ..private },
        Terms::whole(Place::Browser {
            profile: None,
            confinement: Some(Confinement { network: true }),
        }),
    ] {
        let puppet = agent_rigs::provider::Puppet::start();
        let settings = "[computer]\nenabled = true\nunattended = true\ndesktop = 'private'";
        let agent = puppet.attach(crate::agent().config(settings));
        Writer::begin(&agent, SESSION).add(grant(terms));
        let mut tui = agent.tui(&["--resume", "3fa1"]);
        let refused = puppet.call(&mut tui, "computer", json!({"action": "windows"}));
        assert_eq!(refused.code(), Some("NOT_AUTHORIZED"));
        assert!(refused.text.contains("cannot keep to the saved terms"), "{}", refused.text);
        assert!(!tui.footer().contains("computer on"));
        assert_eq!(agent.events().iter().filter(|event| event["type"] == "granted").count(), 1);
    }
}
