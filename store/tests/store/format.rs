//! The stored bytes are a promise. When a test here fails, undo the change and append a variant.
//!
//! `format.txt` is what release 0.1 wrote, and `format-2.txt` what is written now.

use crate::log::*;
use agent_core::facts::Facts;
use agent_core::*;
use agent_store::{Store, StoreError};
use redb::ReadableTable;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use std::fmt::{Debug, Write};

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// One line for each value. `values` must hold every variant of `T`, in order.
fn pin<T: Serialize + DeserializeOwned + Debug + PartialEq>(lines: &mut String, values: &[T]) {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap();
    for (position, value) in values.iter().enumerate() {
        let bytes = postcard::to_stdvec(value).unwrap();
        assert_eq!(usize::from(bytes[0]), position, "{value:?} has moved");
        assert_eq!(&postcard::from_bytes::<T>(&bytes).unwrap(), value);
        let debug = format!("{value:?}");
        let variant = debug.split([' ', '(']).next().unwrap();
        writeln!(lines, "{name}::{variant} {}", hex(&bytes)).unwrap();
    }
    let next = [&[values.len() as u8][..], &[0; 64]].concat();
    assert!(postcard::from_bytes::<T>(&next).is_err(), "{name} has a variant that is not pinned");
}

fn events() -> Vec<Event> {
    use Event::*;
    let plugin = Install::Plugin { name: "p".into(), hash: Hash([7; 32]) };
    let terms = Terms {
        place: Place::Private,
        apps: vec!["a".into()],
        expires: Some(Time(300)),
        sites: vec!["s".into()],
        ask: AskBefore::Risky,
    };
    let (call, usage) = (Seq(6), Usage { input: 1, cached: 2, output: 3 });
    let (scopes, lifetime) = (vec![Scope::Capture, Scope::Control], Lifetime::Process);
    let (tool, action) = (String::from("t"), Some(String::from("a")));
    vec![
        SessionCreated { surface: Surface::Tui },
        SessionOpened { surface: Surface::Run },
        SessionForgotten,
        SwitchedOn { default: Some(Place::Mine) },
        SwitchedOff,
        KillSwitch,
        InstallStarted { what: Install::CuaDriver { source: "s".into() } },
        Installed { what: plugin, outcome: InstallOutcome::Failed },
        PluginRemoved { name: "p".into() },
        DefaultTaken { place: Place::Private },
        Granted(Grant { scopes, terms, lifetime, source: Source::Default }),
        Declined { scope: Scope::Shell },
        Revoked { ends: Ends::Desktop, reason: Reason::Expired },
        Shared { source: Source::Prompt },
        PlanMode { on: true },
        UserMessage,
        Notice,
        ToolsChanged { names: vec!["n".into()] },
        HistoryTrimmed { images_before: Seq(1), messages_before: Seq(2) },
        ModelReplied { provider: "p".into(), model: "m".into(), usage },
        TurnEnded { how: TurnEnd::Cancelled },
        CallStarted {
            caller: Caller::Flow,
            tool: tool.clone(),
            action: action.clone(),
            class: Class::Launch,
            grant: Some(Seq(4)),
            step_of: Some(Seq(5)),
        },
        CallFinished { call, outcome: Outcome::Done },
        CallRefused {
            caller: Caller::Model,
            tool,
            action,
            code: ErrorCode::Timeout,
            step_of: None,
        },
        PlaceClosed { place: Place::Private },
        CallAimed { call, approval: Some(Seq(7)) },
        Approved { call, lasts: Approval::Session },
        CallDeclined { call },
        ApprovalsForgotten,
        SiteAdded { grant: Seq(4), site: "s".into() },
        TakenOver { place: Place::Private },
        GivenBack,
        HandoverBegan { call },
        HandoverEnded { call, done: true },
        SecretUsed { call, name: "n".into() },
        InstructionsRead { from: InstructionsIn::Workspace },
        HistorySummarised { messages_before: Seq(5), usage },
        FlowStarted { caller: Caller::Flow },
        FlowRowStarted { flow: Seq(8), row: 9 },
        FlowEnded { flow: Seq(8), how: TurnEnd::Failed },
    ]
}

/// The lines that the rows of [`facts`] give. They are part of the model's history.
const ROWS: &str = r#"
app="a" id="i" pid=1 active
app="a" pid=1 window_id=2 title="t\"\n\u2028" hidden
+ [3] r "n" = "v" (4 characters) s actions=a,b
 [5] r
o"#;

fn facts() -> Facts {
    let facts = json!({
        "error": {"code": "TIMEOUT", "action_sent": true, "retry": "never", "message": "m"},
        "tool": "t", "frame_id": "f", "dialog": true, "image": {"width": 1, "height": 2},
        "window": {"app": "a", "pid": 1, "window_id": 2, "title": "t"}, "active": "a",
        "count": {"apps": 1}, "step": 1, "waited_ms": 2, "effect": "unknown", "launched": true,
        "steps": {"done": 1, "total": 2}, "tree": "same", "trimmed": 3, "until": "found",
        "notes": ["n"], "apps": [{"app": "a", "id": "i", "pid": 1, "active": true}],
        "windows": [
            {"app": "a", "pid": 1, "window_id": 2, "title": "t\"\n\u{2028}", "states": ["hidden"]},
        ],
        "elements": [
            {"change": "added", "index": 3, "role": "r", "name": "n", "value": "v",
                "characters": 4, "states": ["s"], "actions": ["a", "b"]},
            {"depth": 1, "index": 5, "role": "r"},
        ],
        "output": ["o"], "cut": true, "exit_status": 4,
    });
    serde_json::from_value(facts).unwrap()
}

fn details() -> Vec<Detail> {
    let request = CallRequest {
        tool_call: Some("i".into()),
        arguments: "a".into(),
        secrets: vec!["s".into()],
    };
    let text = String::from;
    let target = CallTarget { app: text("a"), window: text("w"), role: text("r"), name: text("n") };
    let call = ToolCall { id: "i".into(), name: "n".into(), arguments: "a".into() };
    let tool = ToolSpec { name: "n".into(), description: "d".into(), schema: "s".into() };
    vec![
        Detail::Text("t".into()),
        Detail::Tools(vec![tool]),
        Detail::Reply(Reply { text: "t".into(), calls: vec![call], raw: "r".into() }),
        Detail::Request(request.clone()),
        Detail::Result(CallResult {
            text: format!("t{ROWS}"),
            facts: facts().into(),
            image: Some(ImageRef { hash: Hash([7; 32]), width: 1, height: 2, bytes: 3 }),
            frame_id: Some("f".into()),
            marks: vec![Mark { frame_id: "m".into(), x: 4, y: 5 }],
            secrets: vec!["s".into()],
            flow_step: Some("j".into()),
        }),
        Detail::Refusal { request, text: "t".into(), facts: Box::default() },
        Detail::Target(target.into()),
    ]
}

/// Every variant of an enum that has no fields.
fn every<T: DeserializeOwned>() -> Vec<T> {
    (0..).map_while(|position: u8| postcard::from_bytes(&[position]).ok()).collect()
}

#[test]
fn every_variant_keeps_its_bytes() {
    let (mut lines, code) = (String::new(), ErrorCode::StaleState);
    pin(&mut lines, &events());
    pin(&mut lines, &details());
    pin(&mut lines, &[Caller::Model, Caller::Outside("o".into()), Caller::Flow]);
    let confinement = Confinement { network: true };
    let places = [
        Place::Mine,
        Place::Private,
        Place::Sandbox("e".into()),
        Place::ConfinedDesktop(confinement),
        Place::ConfinedShell(confinement),
        Place::Browser { profile: Some("p".into()), confinement: Some(confinement) },
    ];
    pin(&mut lines, &places);
    let failed = Outcome::Failed { code, sent: true };
    pin(&mut lines, &[Outcome::Done, failed, Outcome::Uncertain { code }]);
    macro_rules! pin_every {
        ($($kind:ty),*) => { $(pin(&mut lines, &every::<$kind>());)* };
    }
    pin_every!(
        Approval,
        AskBefore,
        Class,
        Ends,
        ErrorCode,
        InstallOutcome,
        InstructionsIn,
        Lifetime,
        Reason,
        Scope,
        Source,
        Surface,
        TurnEnd
    );

    let log = Log::new();
    log.add(A, [created(), granted(), revoked()]);
    log.tamper(|transaction| {
        for row in transaction.open_table(EVENTS).unwrap().iter().unwrap() {
            writeln!(lines, "event {}", hex(row.unwrap().1.value())).unwrap();
        }
        let sessions = transaction.open_table(SESSIONS).unwrap();
        writeln!(lines, "session {}", hex(sessions.get(A.0).unwrap().unwrap().value())).unwrap();
    });
    writeln!(lines, "head {}", log.verify().unwrap().head).unwrap();
    assert!(lines.lines().eq(include_str!("format-2.txt").lines()), "the bytes are now:\n{lines}");

    // The reader of the first format relies on all but these being as they were.
    let was = include_str!("format.txt").lines().filter(|line| line.contains("::"));
    let changed = was.filter(|line| !lines.lines().any(|now| now == *line));
    assert_eq!(
        Vec::from_iter(changed.filter_map(|line| line.split(' ').next())),
        ["Event::Granted", "Detail::Request", "Detail::Result", "Detail::Refusal"]
    );
}

#[test]
fn rows_are_stored_once_and_any_text_reads_back_as_it_was() {
    let row = json!({"index": 1, "role": "text area", "value": "a long value"});
    let facts: Box<Facts> = serde_json::from_value(json!({"elements": [row]})).unwrap();
    let whole = format!("head{}", facts.rows_text());
    for (text, copies) in [(whole.clone(), 1), (whole + "\n… cut", 2), (String::new(), 1)] {
        let result = CallResult { text, facts: facts.clone(), ..CallResult::default() };
        let bytes = postcard::to_stdvec(&result).unwrap();
        assert_eq!(String::from_utf8_lossy(&bytes).matches("a long value").count(), copies);
        assert_eq!(postcard::from_bytes::<CallResult>(&bytes).unwrap(), result);
    }
}

#[test]
fn older_projections_are_rebuilt_from_the_events() {
    let log = Log::of_two_sessions();
    log.store.forget(B, Time(2000)).unwrap();
    let before = (log.store.sessions().unwrap(), log.verify().unwrap());
    log.tamper(|transaction| {
        transaction.open_table(VERSIONS).unwrap().insert("projections", 0).unwrap();
        transaction.open_table(SESSIONS).unwrap().insert(A.0, &b"an older shape"[..]).unwrap();
    });
    let upgraded = Store::inspect(log.home()).unwrap().unwrap();
    assert_eq!((upgraded.sessions().unwrap(), verify(&upgraded).unwrap()), before);
}

#[test]
fn a_newer_log_is_refused_also_by_a_process_that_had_it_open() {
    for version in ["format", "projections"] {
        let log = Log::of_two_sessions();
        log.tamper(|transaction| {
            transaction.open_table(VERSIONS).unwrap().insert(version, u8::MAX).unwrap();
        });
        assert!(matches!(add(&log.store, A, [said("more")]), Err(StoreError::Newer(_))));
        assert!(matches!(Store::open(log.home()), Err(StoreError::Newer(_))));
        assert!(matches!(Store::inspect(log.home()), Err(StoreError::Newer(_))));
    }
}
