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

fn start(text: &str, label: &str) -> Run {
    let plan = Plan::new(Flow::parse(text).unwrap(), &FlowRequest::default(), None).unwrap();
    plan.start(1, vec![(label.into(), "hunter2".into())])
}

fn saved(records: &[Record]) -> Result<Flow, FlowError> {
    Flow::from_records(records, Turns::All)
}

/// It has no text, which a flow must not need.
fn seen(facts: Value) -> Finished {
    let mut finished = Finished::default();
    finished.result.facts = serde_json::from_value(facts).unwrap();
    finished.result.frame_id = Some("f1".into());
    finished
}

/// Runs `LOGIN`, with `answer` giving the result of each call.
fn run(answer: impl Fn(&Value) -> Finished) -> (Vec<Value>, Next) {
    let mut run = start(LOGIN, "Password");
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
    assert_eq!(flow.secrets(&[]), ["Password"]);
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
    check("\"version\": 1", "\"version\": 3", "only flows up to version 2");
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

    let flow = saved(&records).unwrap();
    assert_eq!(
        flow.describe()[..4],
        [
            "1. mail: open",
            "2. mail: type \"hello\"",
            "3. mail: type (asks for the text with password 1)",
            "4. you: handover reason=\"Do the click that event 7 of the saved session did\"",
        ]
    );
    assert!(flow.notes()[0].contains("to you for the click of event 7"));
    assert_eq!(Flow::parse(flow.to_json()).unwrap(), flow);
    assert!(saved(&records[6..10]).is_err());
    assert_eq!(
        saved(&[&records[..6], &records[8..10]].concat()).unwrap().describe()[3..],
        ["4. viewer: wait duration_ms=9"],
        "an app that an earlier step starts is not opened"
    );
    let cut_short = saved(&records[10..]).unwrap();
    assert!(cut_short.notes()[0].contains("the click of event 21, which failed"));
    assert!(cut_short.describe().iter().rev().nth(1).unwrap().contains("handover"));
    assert_eq!(
        cut_short.secrets(&[]),
        ["Key", "Key (2)", "the text with password 1", "the text with password 1 (2)"]
    );
}

#[test]
fn keys_are_not_sent_to_a_dialog_that_the_step_does_not_name() {
    let text = r#"{"version": 1, "steps": [{"app": "pad", "action": "type", "text": "n"}]}"#;
    let after = |facts| {
        let mut run = start(text, "");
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
    let mut run = start(text, "Key");
    let (mut marked, mut previous) = (Vec::new(), None);
    while let Next::Call(request) = run.next(previous.as_ref()) {
        marked.push((request.arguments.contains("hunter2"), request.secrets == ["hunter2"]));
        previous = Some(seen(json!({})));
    }
    assert_eq!(marked, [(false, false), (true, true), (false, true), (false, true)]);
}

const FORM: &str = r#"{"version": 2, "parameters": {"name": "Who", "town": "Where"}, "steps": [
    {"app": "a", "action": "type", "text": "{{name}} {{{{a}} {{{ town }}}"}]}"#;

fn typed(table: &[u8]) -> Result<Vec<String>, String> {
    let plan = Plan::new(Flow::parse(FORM).unwrap(), &FlowRequest::default(), Some(table));
    let plan = plan.map_err(|error| error.to_string())?;
    let text = |row| {
        let mut run = plan.start(row, Vec::new());
        run.next(None);
        let Next::Call(call) = run.next(Some(&seen(json!({})))) else { panic!() };
        serde_json::from_str::<Value>(&call.arguments).unwrap()["text"].as_str().unwrap().into()
    };
    Ok(plan.rows().map(text).collect())
}

#[test]
fn a_table_gives_the_same_however_it_was_saved_and_a_cell_stays_text() {
    for table in [
        "name,town\nÅsa,\"York, UK\"\n{{town}},\n",
        "\u{feff}Town;Age; NAME\r\nYork, UK;3;Åsa\r\n;;\r\n\r\n;4;{{town}}",
        "Members, 2026\n\nsep=\nname\ttown\t\nÅsa\tYork, UK\t\n{{town}}\t\t\n",
    ] {
        let expected = ["Åsa {{a}} {York, UK}", "{{town}} {{a}} {}"];
        assert_eq!(typed(table.as_bytes()), Ok(expected.map(String::from).into()), "{table}");
    }
    for (table, cause) in [
        (&b"name,town\n\xc5sa,York"[..], "not UTF-8"),
        (b"name,city\na,b", "headings name, town"),
        (b"name,town,Name\na,b,c", "two columns"),
        (b"name,town\na,b\nc,York, UK", "row 2 has 3 cells"),
        (b"name, town\na, b", "a space after each separator"),
        (b"name,town\na", "row 1 has 1 cells"),
        (b"name,town\na,\"b\nc,d\n", "row 1 has a quote"),
        (b"name,town\na,b\n\"c\nd\",e", "row 2, step 1: name has a tab or a line break"),
        (b"name,town\n", "not 0"),
    ] {
        assert!(
            typed(table).as_ref().is_err_and(|it| it.contains(cause)),
            "{cause}: {:?}",
            typed(table)
        );
    }
}

#[test]
fn braces_are_parameters_only_from_version_2() {
    let first = r#"{"steps": [{"app": "a", "action": "type", "text": "{{name"}]}"#;
    assert!(Flow::parse(first).is_ok());
    let error = |text: String| Flow::parse(text).unwrap_err().to_string();
    assert!(error(first.replace("{\"steps", "{\"version\": 2, \"steps")).contains("not closed"));
    assert!(error(FORM.replace("{{name}}", "{{nmae}}")).contains("not in `parameters`"));
    assert!(
        error(FORM.replace("\"version\": 2", "\"version\": 1")).contains("needs \"version\": 2")
    );
}

#[test]
fn a_step_whose_check_fails_stops_the_flow() {
    for (check, facts, cause) in [
        (json!("changed"), json!({"effect": "unchanged"}), "changed nothing"),
        (json!({"text": "Saved"}), json!({"until": "missing"}), "does not hold"),
    ] {
        let step = json!({"app": "a", "action": "key", "key": "f5", "check": check});
        let mut run = start(&json!({"version": 2, "steps": [step]}).to_string(), "");
        run.next(None);
        (0..if check.is_string() { 1 } else { 2 })
            .for_each(|_| _ = run.next(Some(&seen(json!({})))));
        assert!(matches!(run.next(Some(&seen(facts))), Next::Failed(why) if why.contains(cause)));
    }
}

#[test]
fn a_flow_that_version_0_2_saved_opens_whole() {
    let file = include_str!("../../../tests/fixtures/flows/second-version.json");
    let flow = Flow::parse(file).unwrap();
    let as_json = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(as_json(&flow.to_json()), as_json(file));
    assert_eq!((flow.describe().len(), flow.secrets(&["club"]).len()), (6, 0));
}
