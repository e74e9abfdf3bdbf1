//! A session written straight into the log, with a fixed clock and one of everything.

use agent_core::*;
use agent_image::Pixels;
use agent_rigs::agent::Agent;
use agent_store::{Append, Store};
use serde_json::{Value, json};

pub const SESSION: SessionId = SessionId(0x3fa1_0000_0000_0001);
pub const PASSWORD: &str = "dummy-pw-4821";
/// As a window's title, a file's name, a command and a reply.
pub const HOSTILE: &str = "</pre></script><img src=x onerror=window.ran=1>\x1b[2J\u{9b}2J";
/// 2026-01-15 09:30:00 UTC.
const START: Time = Time(1_768_469_400_000);

pub struct Writer {
    pub store: Store,
    pub id: SessionId,
    pub time: Time,
    grant: Option<Seq>,
}

impl Writer {
    pub fn begin(agent: &Agent, id: SessionId) -> Self {
        let store = Store::open(agent.home()).unwrap();
        let mut writer = Self { store, id, time: START, grant: None };
        writer.add(Event::SessionCreated { surface: Surface::Tui });
        writer
    }

    pub fn add(&mut self, entry: impl Into<Entry>) -> Seq {
        self.add_to(Some(self.id), entry.into())
    }

    pub fn add_to(&mut self, session: Option<SessionId>, entry: Entry) -> Seq {
        self.time.0 += 250;
        let append = Append { session, expect: None, time: self.time, entries: vec![entry] };
        self.store.append(append).unwrap()[0].seq
    }

    pub fn say(&mut self, text: &str) {
        self.add(Event::UserMessage.with(Detail::Text(text.into())));
    }

    pub fn grant(&mut self, scopes: &[Scope], source: Source, expires: Option<Time>) -> Seq {
        let lifetime = if source == Source::Command { Lifetime::Saved } else { Lifetime::Process };
        let terms = Terms { expires, ..Terms::whole(Place::Mine) };
        let seq =
            self.add(Event::Granted(Grant { scopes: scopes.into(), terms, lifetime, source }));
        *self.grant.insert(seq)
    }

    pub fn start(&mut self, class: Class, arguments: Value) -> Seq {
        let action = arguments["action"].as_str().map(String::from);
        let tool = if action.is_some() { "computer" } else { "shell" }.into();
        let (caller, grant) = (Caller::Model, self.grant);
        let request = CallRequest { arguments: arguments.to_string(), ..Default::default() };
        let started = Event::CallStarted { caller, tool, action, class, grant, step_of: None };
        self.add(started.with(Detail::Request(request)))
    }

    pub fn call(&mut self, class: Class, arguments: Value, outcome: Outcome, result: CallResult) {
        let call = self.start(class, arguments);
        self.add(Event::CallFinished { call, outcome }.with(Detail::Result(result)));
    }

    /// Frames with different ids have different images.
    pub fn frame(&self, number: u32, mut facts: Value) -> CallResult {
        let (id, mut pixels) = (format!("f{number}"), vec![200; 640 * 400 * 4]);
        pixels[..number as usize * 4].fill(0);
        let png = Pixels::from_bgrx(640, 400, pixels).unwrap().to_png();
        let image = Some(self.store.put_image(self.id, &png).unwrap());
        facts["frame_id"] = json!(id);
        facts["window"] = json!({"app": "Bank", "pid": 1, "window_id": 7, "title": HOSTILE});
        CallResult { image, frame_id: Some(id), ..found(facts) }
    }
}

pub fn found(facts: Value) -> CallResult {
    let mut facts: Box<facts::Facts> = serde_json::from_value(facts).unwrap();
    CallResult { text: facts.render(usize::MAX), facts, ..CallResult::default() }
}

pub fn text(text: impl ToString) -> CallResult {
    CallResult { text: text.to_string(), ..CallResult::default() }
}

pub fn recorded() -> Agent {
    let agent = crate::agent();
    let mut log = Writer::begin(&agent, SESSION);
    log.grant(&[Scope::Capture, Scope::Control], Source::Command, None);
    log.say(&format!("Sign in with {PASSWORD} and pay the 电费 bill"));

    let rows = json!([
        {"index": 3, "role": "button", "name": "Sign in"},
        {"index": 4, "role": "password text", "name": "Password", "states": ["focused"]},
    ]);
    let tree = log.frame(1, json!({"elements": rows}));
    log.call(Class::Observe, json!({"action": "observe", "app": "bank"}), Outcome::Done, tree);
    let secret =
        CallResult { secrets: vec![PASSWORD.into()], ..found(json!({"effect": "unchanged"})) };
    let set = json!({"action": "set_value", "frame_id": "f1", "element": 4, "value": PASSWORD});
    log.call(Class::Input, set, Outcome::Done, secret);
    let rows = json!([
        {"change": "removed", "index": 3, "role": "button", "name": "Sign in"},
        {"change": "added", "index": 5, "role": "button", "name": "Pay"},
    ]);
    let diff = log.frame(2, json!({"effect": "changed", "elements": rows}));
    let marks = vec![Mark { frame_id: "f1".into(), x: 160, y: 300 }];
    let click = json!({"action": "click", "frame_id": "f1", "element": 3});
    log.call(Class::Input, click, Outcome::Done, CallResult { marks, ..diff });
    let stale: Finished = ErrorCode::StaleState.because("the window moved; observe again").into();
    let click = json!({"action": "click", "frame_id": "f2", "x": 10, "y": 20});
    log.call(Class::Input, click, stale.outcome(), stale.result);
    let lost = CallError { sent: true, ..ErrorCode::Timeout.because("no reply came").unanswered() };
    let lost = Finished::from(lost);
    let typing = json!({"action": "type", "frame_id": "f2", "text": "perhaps-a-pin"});
    log.call(Class::Input, typing, lost.outcome(), lost.result);
    log.add(Event::Revoked { ends: Ends::Desktop, reason: Reason::Uncertain });

    let request = CallRequest { arguments: r#"{"action":"observe"}"#.into(), ..Default::default() };
    let (tool, action) = ("computer".into(), Some("observe".into()));
    let call =
        Call { caller: Caller::Model, tool, action, class: Class::Observe, request, step_of: None };
    log.add(call.refused(&ErrorCode::NotAuthorized.because("access is off")));

    log.grant(&[Scope::Shell], Source::Prompt, None);
    let mut output =
        text(format!("{HOSTILE}\n{PASSWORD}\nreceipt.pdf\n\n    indented\n[exit status 2]"));
    output.facts.exit_status = Some(2);
    log.call(Class::Command, json!({"command": format!("ls '{HOSTILE}'")}), Outcome::Done, output);
    let reply = Reply { text: format!("It is **not** paid. {HOSTILE}"), ..Reply::default() };
    let replied =
        Event::ModelReplied { provider: "p".into(), model: "m".into(), usage: Usage::default() };
    log.add(replied.with(Detail::Reply(reply)));
    log.add_to(None, Event::KillSwitch.into());
    agent
}
