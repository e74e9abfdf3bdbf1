//! Tickets for testing a host crate with no TUI. Only a session makes a permit, so one is played
//! here on a log that is not kept.

use agent_core::backend::Features;
use agent_core::conversation::Limits;
use agent_core::gate::{Gate, Permit, Policy};
use agent_core::session::*;
use agent_core::{Class, Place, Reply, Seq, SessionId, Surface, ToolCall, Usage};
use agent_home::Home;
use agent_ticket::Ticket;
use serde_json::json;
use std::collections::VecDeque;
use std::sync::LazyLock;
use std::time::Duration;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

/// The runtime that every rig shares.
pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A ticket for one call under a fresh grant, and the token that stops it.
pub fn ticket(home: &Home, class: Class, apps: &[&str]) -> (Ticket, CancellationToken) {
    let (stop, time) = (CancellationToken::new(), Duration::from_secs(120));
    let permit = permit(class, apps);
    (Ticket::new(permit, stop.clone(), time, home.prompt_lock(), RUNTIME.handle().clone()), stop)
}

/// The person turns access on and confirms every prompt, and the model makes a call of this class.
fn permit(class: Class, apps: &[&str]) -> Permit {
    let (now, id, mut last) = (Now::default(), SessionId(1), Seq::ZERO);
    let opening = Opening { id, resumed: false, news: None };
    let (mut session, effects) = Session::start(config(), opening, &Options::default(), now);
    let mut effects = VecDeque::from(effects);
    let apps = apps.iter().map(|app| app.to_string()).collect();
    let mut ops = vec![Op::Say("go".into()), Op::On(OnRequest { apps, ..OnRequest::default() })];
    loop {
        if let Some(decision) = session.decide() {
            let records = decision.entries.iter().map(|entry| {
                last = last.next();
                entry.clone().at(last, now.wall, Some(id))
            });
            let commit = Commit::Saved(records.collect());
            effects.extend(session.apply(decision, commit, now));
            continue;
        }
        let cause = match effects.pop_front() {
            Some(Effect::Run { permit, .. }) => return permit,
            Some(Effect::Errand(Errand::ChooseBackend(place))) => {
                let backend = ReadyBackend {
                    name: "test".into(),
                    features: Features::ALL,
                    desktop_warning: None,
                };
                Cause::Found(Findings::ChooseBackend(place, Ok(backend)))
            }
            Some(Effect::Errand(Errand::ReadInstructions)) => {
                Cause::Found(Findings::ReadInstructions(Vec::new()))
            }
            Some(Effect::OpenPrompt(prompt)) => {
                Cause::Op(Op::Answer { prompt: prompt.id, answer: Answer::Confirm })
            }
            Some(Effect::Connect { grant, .. }) => {
                Cause::Connected { grant, result: Ok(Features::ALL) }
            }
            Some(Effect::Request { id, .. }) => {
                let reply = Reply { calls: vec![call_of(class)], ..Reply::default() };
                Cause::Replied { request: id, reply, usage: Usage::default(), warning: None }
            }
            Some(_) => continue,
            None => Cause::Op(ops.pop().expect("the session ran no call")),
        };
        effects.extend(session.receive(cause, now));
    }
}

fn call_of(class: Class) -> ToolCall {
    let (name, arguments) = match class {
        Class::Observe => ("computer", json!({"action": "observe"})),
        Class::Input => ("computer", json!({"action": "type", "frame_id": "f1", "text": "a"})),
        Class::Launch => ("computer", json!({"action": "open", "app": "a"})),
        _ => panic!("no test has needed a permit for {class:?} yet"),
    };
    ToolCall { id: "1".into(), name: name.into(), arguments: arguments.to_string() }
}

fn config() -> Config {
    let policy = Policy {
        bar: None,
        may_ask: false,
        unattended: false,
        place: Place::Mine,
        confinement: Default::default(),
        browser_profile: None,
        backend_ready: true,
        shell: None,
        rules: Default::default(),
    };
    let limits = Limits { tokens: 100_000, images: 1, image_bytes: 1 };
    Config {
        surface: Surface::Tui,
        gate: Gate::interactive(policy),
        model: Ok(ModelInfo {
            provider: "test".into(),
            name: "test".into(),
            limits,
            coordinates: Default::default(),
        }),
        max_turn_calls: None,
        backend: None,
        has_display: true,
        profile: None,
        profiles: Vec::new(),
        shell_mode: "none",
        workspace: String::new(),
        warning: None,
    }
}
