use super::*;
use crate::{
    CallRequest, CallResult, Caller, Class, Detail, Entry, ErrorCode, Event, Finished, Outcome,
    Record, Seq, Time,
};
use serde_json::json;

const LOGIN: &str = r#"{
  "version": 1,
  "steps": [
    {"app": "mail", "action": "open"},
    {"app": "mail", "action": "click", "match": {"role": "button", "name": "Log in"}},
    {"app": "mail", "dialog": "Account", "action": "type", "secret": "Password"}
  ]
}
"#;

/// It has no text, which a flow must not need.
fn seen(facts: Value) -> Finished {
    let mut finished = Finished::default();
    finished.result.facts = serde_json::from_value(facts).unwrap();
    finished.result.frame_id = Some("f1".into());
    finished
}

/// Runs `LOGIN`, with `answer` giving the result of each call.
fn run(answer: impl Fn(&Value) -> Finished) -> (Vec<Value>, Next) {
    let mut run = Flow::parse(LOGIN).unwrap().start(vec!["hunter2".into()]);
    let (mut calls, mut previous) = (Vec::new(), None);
    loop {
        match run.next(previous.as_ref()) {
            Next::Call(CallRequest { arguments, .. }) => {
                crate::computer::parse(&arguments).unwrap();
                calls.push(serde_json::from_str(&arguments).unwrap());
                previous = calls.last().map(&answer);
            }
            end => return (calls, end),
        }
    }
}

#[test]
fn a_file_reads_back_the_same_however_it_was_saved() {
    let flow = Flow::parse(LOGIN).unwrap();
    assert_eq!(flow.to_json(), LOGIN);
    assert_eq!(Flow::parse(format!("\u{feff}{}", LOGIN.replace('\n', "\r\n"))).unwrap(), flow);
    assert!(Flow::parse(b"\xff\xfe{\0}\0").unwrap_err().to_string().contains("not UTF-8"));
    assert_eq!(flow.secrets(), ["Password"]);
    assert_eq!(
        flow.describe(),
        [
            "1. mail: open",
            "2. mail: click button \"Log in\"",
            "3. mail: type (asks for Password) in \"Account\"",
        ]
    );
}

#[test]
fn a_faulty_file_is_refused_with_the_place() {
    let check = |from: &str, to: &str, cause: &str| {
        let error = Flow::parse(LOGIN.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    };
    check("\"click\"", "\"tap\"", "step 2: `action` must be one of wait, open, click");
    check("\"Password\"}", "\"Password\"},", "trailing comma at line 7");
    check("\"version\": 1", "\"version\": 2", "only flows of version 1");
    check(LOGIN, " \r\n", "the file is empty");
    check("\"Password\"", "\" \"", "step 3: `text` is missing");
    check("\"Account\"", "\"a\\u0000\"", "step 3: `dialog` must be");
    check("\"Account\"", &format!("{:?}", "a".repeat(1001)), "at most 1000 characters");
    check("\"steps\"", "\"step\"", "unknown field `step`");
    check(r#""match": {"role": "button", "name": "Log in"}"#, r#""x": 1, "y": 2"#, "by `match`");
    check("\"secret\"", "\"text\": \"a\", \"secret\"", "step 3: give `secret` or `text`");
    check(r#""app": "mail", "action": "open""#, r#""action": "open""#, "step 1: `app` is missing");
}

#[test]
fn each_step_looks_and_then_acts_on_that_frame() {
    let (calls, end) = run(|_| seen(json!({"until": "found"})));
    assert_eq!(end, Next::Done);
    let actions: Vec<_> = calls.iter().map(|call| call["action"].as_str().unwrap()).collect();
    assert_eq!(actions, ["open", "wait", "click", "wait", "type"]);
    assert_eq!(calls[3]["until"], json!({"match": {"role": "window", "name": "Account"}}));
    assert_eq!((&calls[4]["text"], &calls[4]["frame_id"]), (&json!("hunter2"), &json!("f1")));
}

#[test]
fn it_stops_at_the_first_step_that_fails_and_says_which() {
    let failure = |answer: &dyn Fn(&Value) -> Finished| match run(answer) {
        (calls, Next::Failed(text)) => (calls.len(), text),
        other => panic!("{other:?}"),
    };
    let absent = |name: &'static str| {
        move |call: &Value| match call["until"]["match"]["name"] == name {
            true => seen(json!({"until": "missing"})),
            false => seen(json!({})),
        }
    };
    let (calls, text) = failure(&absent("Log in"));
    assert!(
        calls == 2 && text.starts_with("step 2 of 3") && text.ends_with("is missing"),
        "{text}"
    );
    let (calls, text) = failure(&absent("Account"));
    assert!(calls == 4 && text.contains("the dialog \"Account\" did not show"), "{text}");
    let (calls, text) = failure(&|_| seen(json!({"busy": true})));
    assert!(calls == 3 && text.contains("still at work"), "{text}");
    let (calls, text) = failure(&|_| ErrorCode::NotAuthorized.because("off").into());
    assert_eq!((calls, text.as_str()), (1, "step 1 of 3 (mail: open): NOT_AUTHORIZED: off"));
}

#[test]
fn a_session_gives_its_successful_steps_and_no_password() {
    let mut records: Vec<Record> = Vec::new();
    let mut call = |action: &str, outcome, step: Option<Value>, secrets: &[&str]| {
        let seq = Seq(records.len() as u64 + 1);
        let started = Event::CallStarted {
            caller: Caller::Model,
            tool: "computer".into(),
            action: Some(action.into()),
            class: Class::Input,
            grant: None,
            step_of: None,
        };
        let result = CallResult {
            flow_step: step.map(|step| step.to_string()),
            secrets: secrets.iter().map(ToString::to_string).collect(),
            ..CallResult::default()
        };
        let finished = Event::CallFinished { call: seq, outcome }.with(Detail::Result(result));
        records.extend([
            Entry::from(started).at(seq, Time(0), None),
            finished.at(seq.next(), Time(0), None),
        ]);
    };
    let typing = |text| Some(json!({"app": "mail", "action": "type", "text": text}));
    let failed = Outcome::Failed { code: ErrorCode::StaleState, sent: false };
    call("type", Outcome::Done, typing("hello"), &[]);
    call("type", failed, typing("never"), &["hunter2"]);
    call("type", Outcome::Done, typing("it is hunter2"), &[]);
    call("click", Outcome::Done, None, &[]);
    let waiting = json!({"app": "viewer", "action": "wait", "duration_ms": 9});
    call("wait", Outcome::Done, Some(waiting), &[]);
    for text in ["old-word", "new-word", "new-word"] {
        let asking = json!([{"app": "mail", "action": "type", "secret": "Key"}]);
        call("type", Outcome::Done, Some(asking), &[text]);
    }
    call("type", Outcome::Done, typing("was old-word"), &[]);
    call("type", Outcome::Done, typing("not old-word"), &[]);
    call("click", Outcome::Failed { code: ErrorCode::Timeout, sent: true }, None, &[]);
    call("type", Outcome::Done, typing("into another sheet"), &[]);

    let flow = Flow::from_records(&records).unwrap();
    assert_eq!(
        flow.describe(),
        [
            "1. mail: open",
            "2. mail: type \"hello\"",
            "3. mail: type (asks for the text with password 1)",
        ]
    );
    assert!(flow.notes()[0].contains("ends before the click of event 7"));
    assert_eq!(Flow::parse(flow.to_json()).unwrap(), flow);
    assert!(Flow::from_records(&records[6..]).is_err());
    assert_eq!(
        Flow::from_records(&[&records[..6], &records[8..10]].concat()).unwrap().describe()[3..],
        ["4. viewer: wait duration_ms=9"],
        "an app that an earlier step starts is not opened"
    );
    let cut_short = Flow::from_records(&records[10..]).unwrap();
    assert!(cut_short.notes()[0].contains("the click of event 21, which failed"));
    assert!(!cut_short.to_json().contains("another sheet"));
    assert_eq!(
        cut_short.secrets(),
        ["Key", "Key (2)", "the text with password 1", "the text with password 1 (2)"]
    );
}

#[test]
fn keys_are_not_sent_to_a_dialog_that_the_step_does_not_name() {
    let text = r#"{"version": 1, "steps": [{"app": "pad", "action": "type", "text": "n"}]}"#;
    let after = |facts| {
        let mut run = Flow::parse(text).unwrap().start(Vec::new());
        run.next(None);
        run.next(Some(&seen(facts)))
    };
    assert!(matches!(after(json!({})), Next::Call(call) if call.arguments.contains("type")));
    assert!(matches!(after(json!({"dialog": true})), Next::Failed(why) if why.contains("dialog")));
}

#[test]
fn a_secret_is_marked_on_the_call_that_enters_it_and_on_every_later_one() {
    let text = r#"{"steps": [{"app": "pad", "action": "type", "secret": "Key"},
        {"action": "key", "key": "enter"}]}"#;
    let mut run = Flow::parse(text).unwrap().start(vec!["hunter2".into()]);
    let (mut marked, mut previous) = (Vec::new(), None);
    while let Next::Call(request) = run.next(previous.as_ref()) {
        marked.push((request.arguments.contains("hunter2"), request.secrets == ["hunter2"]));
        previous = Some(seen(json!({})));
    }
    assert_eq!(marked, [(false, false), (true, true), (false, true), (false, true)]);
}
