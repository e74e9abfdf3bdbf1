use super::*;
use crate::{CallResult, Caller, Class, Entry, ErrorCode, Reply, Time};
use serde_json::json;

const SECRET: &str = "pä\"ss\\w0rd";

/// The model's reply, the call and, given an outcome, its result.
fn call(tool: &str, arguments: &str, ended: Option<(Outcome, &[&str])>) -> Vec<Record> {
    let (id, name) = (String::from("c1"), String::from(tool));
    let calls = vec![ToolCall { id: id.clone(), name: name.clone(), arguments: arguments.into() }];
    let replied =
        Event::ModelReplied { provider: "p".into(), model: "m".into(), usage: Default::default() };
    let started = Event::CallStarted {
        caller: Caller::Model,
        tool: name,
        action: None,
        class: Class::Input,
        grant: None,
        step_of: None,
    };
    let mut entries = vec![
        replied.with(Detail::Reply(Reply { text: String::new(), calls, raw: arguments.into() })),
        started.with(Detail::Request(CallRequest {
            tool_call: Some(id),
            arguments: arguments.into(),
            secrets: Vec::new(),
        })),
    ];
    entries.extend(ended.map(|(outcome, secrets)| {
        let secrets = secrets.iter().map(ToString::to_string).collect();
        let result = CallResult { secrets, ..CallResult::default() };
        Event::CallFinished { call: Seq(2), outcome }.with(Detail::Result(result))
    }));
    entries.into_iter().zip(1..).map(|(entry, seq)| entry.at(Seq(seq), Time(0), None)).collect()
}

fn shown(records: &[Record]) -> String {
    let redactor = Redactor::of(records);
    format!("{:?}", records.iter().map(|record| redactor.redact(record)).collect::<Vec<_>>())
}

fn ways_to_type(text: &str) -> Vec<String> {
    let step = json!({ "action": "set_value", "element": 3, "value": text });
    let plain = json!({ "action": "type", "text": text }).to_string();
    vec![
        json!({ "action": "batch", "steps": [step] }).to_string(),
        json!({ "action": "batch", "steps": json!([step]).to_string() }).to_string(),
        json!({ "action": "call", "tool": "type_text", "arguments": { "text": text } }).to_string(),
        plain.replace('ä', "\\u00E4"),
        plain.trim_end_matches('}').into(),
        plain,
    ]
}

#[test]
fn typed_text_shows_only_once_its_call_is_done_and_names_no_secret() {
    let code = ErrorCode::Timeout;
    let unproven = [Outcome::Uncertain { code }, Outcome::Failed { code, sent: false }];
    for arguments in ways_to_type(SECRET) {
        let shown = |ended| shown(&call("computer", &arguments, ended));
        assert_eq!(shown(Some((Outcome::Done, &[]))).matches("w0rd").count(), 2, "{arguments}");
        let hidden = unproven.map(|outcome| Some((outcome, &[][..])));
        for ended in [None, Some((Outcome::Done, &[SECRET][..]))].into_iter().chain(hidden) {
            let shown = shown(ended);
            assert!(!shown.contains("w0rd") && shown.contains(MASK), "{shown}");
        }
    }
}

#[test]
fn a_secret_is_masked_in_every_text_and_every_escaped_form() {
    let typed = format!("{SECRET}\n");
    let redactor = Redactor::of(&call("computer", "{}", Some((Outcome::Done, &[&typed]))));
    for form in [SECRET, r#"pä\"ss\\w0rd"#, r#"p\u00e4\"ss\\w0rd"#, r#"pä\\\"ss\\\\w0rd"#] {
        assert_eq!(redactor.text(&format!("a {form}b")), format!("a {MASK}b"));
    }
    let earlier =
        Event::UserMessage.with(Detail::Text(format!("use {SECRET}"))).at(Seq(1), Time(0), None);
    assert_eq!(redactor.redact(&earlier).detail(), Some(&Detail::Text(format!("use {MASK}"))));
}

#[test]
fn a_short_secret_does_not_give_itself_away_inside_other_words() {
    let redactor =
        Redactor::of(&call("computer", "{}", Some((Outcome::Done, &["av", "7", "", " "]))));
    assert_eq!(redactor.text("Save 7 as \"av\""), format!("Save 7 as \"{MASK}\""));
}

#[test]
fn a_secret_of_only_spaces_digits_or_one_character_is_hidden_in_its_own_call() {
    for (arguments, secret) in [
        (r#"{"text":"   "}"#, "   "),
        (r#"{"value":4821}"#, "4821"),
        (r#"{"text":"7"}"#, "7"),
        (r#"{"key":"KP_4"}"#, "4"),
    ] {
        let shown = shown(&call("computer", arguments, Some((Outcome::Done, &[secret]))));
        assert_eq!(shown.matches(MASK).count(), 2, "{shown}");
    }
}

#[test]
fn a_tool_call_id_that_is_used_again_does_not_clear_the_later_call() {
    let mut records = call("computer", r#"{"text":"first"}"#, Some((Outcome::Done, &[])));
    let again = call("computer", r#"{"text":"second"}"#, None);
    records.extend(again.into_iter().map(|record| Record { seq: Seq(record.seq.0 + 3), ..record }));
    let shown = shown(&records);
    assert!(shown.contains("first") && !shown.contains("second"), "{shown}");
}

#[test]
fn a_refused_call_hides_its_text_and_a_command_hides_nothing() {
    let request = CallRequest { arguments: ways_to_type(SECRET).remove(0), ..Default::default() };
    let refused = Event::CallRefused {
        caller: Caller::Model,
        tool: "computer".into(),
        action: None,
        code: ErrorCode::NotAuthorized,
        step_of: None,
    };
    let entry: Entry =
        refused.with(Detail::Refusal { request, text: String::new(), facts: Box::default() });
    assert!(!shown(&[entry.at(Seq(1), Time(0), None)]).contains("w0rd"));
    let command = json!({ "command": "echo '{\"text\": \"plain\"}'" }).to_string();
    assert_eq!(shown(&call("shell", &command, None)).matches("plain").count(), 2);
}

#[test]
fn no_start_of_a_secret_shows_while_it_streams() {
    let redactor = Redactor::of(&call("computer", "{}", Some((Outcome::Done, &[SECRET]))));
    for (at, _) in SECRET.char_indices() {
        assert_eq!(redactor.unfinished(&format!("It is {}", &SECRET[..at])), "It is ");
    }
    assert_eq!(redactor.unfinished(&format!("{SECRET} päx")), format!("{MASK} päx"));

    let cut = Detail::Reply(Reply { text: "It is pä".into(), ..Reply::default() });
    let cut = Record { content: Content::Present(cut), ..call("computer", "{}", None).remove(0) };
    assert!(!format!("{:?}", redactor.redact(&cut)).contains("pä"));
}

#[test]
fn a_key_that_types_a_character_is_hidden_as_typed_text_is() {
    let shows = |key: &str, ended: Option<(Outcome, &[&str])>| {
        let arguments = json!({"action": "key", "key": key}).to_string();
        shown(&call("computer", &arguments, ended)).contains(key)
    };
    for (key, character) in [("Ж", "Ж"), ("shift+Ж", "Ж"), ("asciitilde", "~")] {
        assert!(!shows(key, None), "{key} while it is pending");
        assert!(!shows(key, Some((Outcome::Done, &[character]))), "{key} in a password field");
        assert!(shows(key, Some((Outcome::Done, &[]))), "{key} in another field");
    }
    assert!(shows("ctrl+Ж", None) && shows("page_up", None));
}

#[test]
fn a_secret_on_a_request_is_masked_everywhere_whether_or_not_its_call_ran() {
    let arguments = ways_to_type(SECRET).pop().unwrap();
    let request = CallRequest { tool_call: None, arguments, secrets: vec![SECRET.into()] };
    let row = json!({"app": SECRET, "id": SECRET, "pid": 1, "window_id": 1, "title": SECRET});
    let facts = json!({
        "error": {"code": "TIMEOUT", "action_sent": true, "retry": "never", "message": SECRET},
        "tool": SECRET, "window": row, "active": SECRET, "notes": [SECRET], "apps": [row],
        "windows": [row], "output": [SECRET],
        "elements": [{"role": SECRET, "name": SECRET, "value": SECRET, "actions": [SECRET]}],
    });
    let mut facts: Box<Facts> = serde_json::from_value(facts).unwrap();
    let result = CallResult { text: facts.render(usize::MAX), facts, ..CallResult::default() };
    let text = || SECRET.to_owned();
    let target = CallTarget { app: text(), window: text(), role: text(), name: text() };
    let refusal = Detail::Refusal { request: request.clone(), text: text(), facts: Box::default() };
    for marked in [Detail::Request(request), refusal] {
        let mut records = call("computer", "{}", Some((Outcome::Done, &[])));
        let details =
            [Detail::Target(target.clone().into()), marked, Detail::Result(result.clone())];
        for (record, detail) in records.iter_mut().zip(details) {
            record.content = Content::Present(detail);
        }
        let shown = shown(&records);
        assert!(!shown.contains("w0rd") && shown.contains(MASK), "{shown}");
    }
}
