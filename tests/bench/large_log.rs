//! A log of a million events against a small one. `BENCH_EVENTS` sets another size.

use crate::measure::{Goal, Samples, compare, heading, rounds, row};
use crate::product::{Product, UNATTENDED};
use agent_core::facts::{Change, EffectSeen, ElementRow, Facts, WindowName};
use agent_core::*;
use agent_rigs::agent::Agent;
use agent_rigs::desktop::Desktop;
use agent_store::{Append, Store};
use serde_json::json;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const SESSION_EVENTS: u64 = 1000;

pub fn run() {
    let events: u64 = std::env::var("BENCH_EVENTS").map_or(1_000_000, |n| n.parse().unwrap());
    let sessions = events / SESSION_EVENTS;
    let desktop = Desktop::x11(1920, 1080);
    let homes = [sessions, 1].map(|sessions| {
        let agent = crate::agent().config(UNATTENDED).envs(desktop.env());
        let store = Store::open(agent.home()).unwrap();
        (0..sessions).for_each(|number| add_session(&store, SessionId(number)));
        agent
    });
    let log_bytes = homes[0].home().join("log.redb").metadata().unwrap().len();
    println!("{events} events take {} MB, content aside.\n", log_bytes / 1_000_000);
    let [(took, large_memory), (_, small_memory)] =
        homes.each_ref().map(|agent| watched(agent.command(&["replay", "--verify"])));

    heading(&format!("{events} events"), &format!("{SESSION_EVENTS} events"));
    let in_turn = |work: &str, limit: f64, once: &mut dyn FnMut(usize, &mut Samples)| {
        let mut samples = [Samples::default(), Samples::default()];
        for side in [0, 1].repeat(rounds()) {
            once(side, &mut samples[side]);
        }
        compare(work, &samples[0], &samples[1], Goal::AtMost(limit));
    };
    in_turn("`replay` of a 1,000-event session", 2.0, &mut |side, samples| {
        let output = samples.time(|| homes[side].command(&["replay"]).output()).unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("499 calls: 499 done"));
    });
    in_turn("From start to an open session", 1.2, &mut |side, samples| {
        samples.time(|| homes[side].tui(&[])).quit();
    });
    let mut products = homes.each_ref().map(|agent| Product::start(Agent::clone(agent)));
    in_turn("Ten calls", 1.2, &mut |side, samples| {
        let call = |_| _ = products[side].call(json!({"action": "windows"})).ok();
        samples.time(|| (0..10).for_each(call));
    });

    let memory = |megabytes: f64| format!("{megabytes:.1} MB");
    let (large, small) = (memory(large_memory), memory(small_memory));
    row("Peak memory of `--verify`", large, small, large_memory / small_memory, Goal::AtMost(2.0));
    let rate = events as f64 / took.as_secs_f64();
    row(
        "Events a second of `--verify`, over 100,000",
        rate.round(),
        "",
        rate / 1e5,
        Goal::AtLeast(1.0),
    );
}

/// A grant, and then clicks that each have their arguments and a tree's changes.
fn add_session(store: &Store, id: SessionId) {
    let first = store.last_seq().unwrap().0 + 1;
    let (scopes, terms) = (vec![Scope::Capture, Scope::Control], Terms::whole(Place::Mine));
    let grant = Grant { scopes, terms, lifetime: Lifetime::Process, source: Source::Prompt };
    let mut entries: Vec<Entry> =
        vec![Event::SessionCreated { surface: Surface::Tui }.into(), Event::Granted(grant).into()];
    for call in (first + 2..first + SESSION_EVENTS).step_by(2) {
        let started = Event::CallStarted {
            caller: Caller::Model,
            tool: "computer".into(),
            action: Some("click".into()),
            class: Class::Input,
            grant: Some(Seq(first + 1)),
            step_of: None,
        };
        let arguments = format!(r#"{{"action":"click","frame_id":"f{call}","element":3}}"#);
        entries
            .push(started.with(Detail::Request(CallRequest { arguments, ..Default::default() })));
        let (change, role, name) = (Some(Change::Added), "menu item".into(), "Save As".into());
        let mut facts = Box::new(Facts {
            frame_id: Some(format!("f{call}")),
            window: Some(WindowName { app: "Editor".into(), window_id: 7, ..Default::default() }),
            effect: Some(EffectSeen::Changed),
            elements: vec![ElementRow { change, index: 4, role, name, ..Default::default() }; 6],
            ..Facts::default()
        });
        let text = facts.render(usize::MAX);
        let result = Detail::Result(CallResult { text, facts, ..CallResult::default() });
        entries.push(Event::CallFinished { call: Seq(call), outcome: Outcome::Done }.with(result));
    }
    store.append(Append { session: Some(id), expect: None, time: Time(0), entries }).unwrap();
}

/// How long a command took to succeed, and its peak memory in megabytes.
fn watched(mut command: Command) -> (Duration, f64) {
    let (began, mut peak) = (Instant::now(), 0.0);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let status = format!("/proc/{}/status", child.id());
    while child.try_wait().unwrap().is_none() {
        let text = std::fs::read_to_string(&status).unwrap_or_default();
        let value = text.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak = value.map_or(peak, |value| value.trim().parse::<f64>().unwrap() / 1000.0);
        std::thread::sleep(Duration::from_micros(500));
    }
    assert!(child.wait().unwrap().success());
    (began.elapsed(), peak)
}
