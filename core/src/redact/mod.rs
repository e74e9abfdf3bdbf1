//! The one redactor: what every view and export may show of a session's content.
//!
//! Text that was put into a password field is masked wherever it appears. Which text that is
//! becomes known only when its call has finished, and by then the model's reply and the call's
//! request are in the log. So the text of a call that types is hidden until its result says that
//! it was no secret, and for good if the call never ran to its end. Text that the person gave as a
//! secret is marked on the request, and is masked wherever it went.
//!
//! A view gives [`Redactor::apply`] every record that it has, and then draws each through
//! [`Redactor::redact`]. A live view draws a call again once its result is in.

use crate::computer::{StepKind, parse_step};
use crate::facts::{Facts, Texts};
use crate::{
    CallRequest, CallResult, CallTarget, Content, Detail, Event, Outcome, Record, Seq, ToolCall,
};
use serde_json::{Value, json};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

/// Stands for hidden text, whatever its length.
pub const MASK: &str = "••••••";

/// A shorter secret is masked only where it is a word of its own.
const SHORT_SECRET: usize = 4;

/// Tools whose arguments never reach a password field.
const WORKSPACE_TOOLS: [&str; 8] = [
    "shell",
    "read_file",
    "write_file",
    "create_file",
    "edit_file",
    "list_directory",
    "find_files",
    "search_in_file",
];

#[derive(Clone, Debug, Default)]
pub struct Redactor {
    /// Each secret as it is and as JSON writes it, longest first.
    secrets: Vec<String>,
    /// The reply that made each tool call. Providers may use an id again in a later reply.
    replies: HashMap<String, Seq>,
    /// The tool call that each running call answers.
    running: HashMap<Seq, (Seq, String)>,
    /// Calls that ran to their end, so that their secrets are all known.
    cleared_calls: HashSet<Seq>,
    cleared_tool_calls: HashSet<(Seq, String)>,
}

impl Redactor {
    pub fn of<'a>(records: impl IntoIterator<Item = &'a Record>) -> Self {
        let mut redactor = Self::default();
        records.into_iter().for_each(|record| _ = redactor.apply(record));
        redactor
    }

    /// True if the record revealed a new secret, so that anything drawn earlier may now differ.
    pub fn apply(&mut self, record: &Record) -> bool {
        let known = self.secrets.len();
        if let Some(Detail::Request(request) | Detail::Refusal { request, .. }) = record.detail() {
            request.secrets.iter().for_each(|secret| self.learn(secret));
        }
        match (&record.event, record.detail()) {
            (_, Some(Detail::Reply(reply))) => {
                self.replies.extend(reply.calls.iter().map(|call| (call.id.clone(), record.seq)));
            }
            (_, Some(Detail::Request(CallRequest { tool_call: Some(id), .. }))) => {
                if let Some(reply) = self.replies.get(id) {
                    self.running.insert(record.seq, (*reply, id.clone()));
                }
            }
            (Event::CallFinished { call, outcome }, Some(Detail::Result(result))) => {
                result.secrets.iter().for_each(|secret| self.learn(secret));
                let tool_call = self.running.remove(call);
                if *outcome == Outcome::Done && !result.secrets.iter().any(|it| is_too_little(it)) {
                    self.cleared_calls.insert(*call);
                    self.cleared_tool_calls.extend(tool_call);
                }
            }
            _ => {}
        }
        self.secrets.len() > known
    }

    /// The record as a view may show it. It loses the provider's raw reply and its lists of secrets.
    pub fn redact<'a>(&self, record: &'a Record) -> Cow<'a, Record> {
        // Results are most of a record's bulk, and only a known secret can change one.
        if let Some(Detail::Result(result)) = record.detail()
            && self.secrets.is_empty()
            && result.secrets.is_empty()
        {
            return Cow::Borrowed(record);
        }
        let Record { seq, time, session, .. } = *record;
        let mut content = record.content.clone();
        if let Content::Present(detail) = &mut content {
            self.redact_detail(record, detail);
        }
        Cow::Owned(Record { seq, time, session, event: record.event.clone(), content })
    }

    /// Masks the known secrets in any text.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.secrets.iter().fold(text.into(), |text, secret| match mask(&text, secret) {
            Some(masked) => masked.into(),
            None => text,
        })
    }

    /// As [`Redactor::text`], for text that is still arriving: an end that may turn out to be the
    /// start of a secret is left off.
    pub fn unfinished<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = self.text(text);
        let starts = self.secrets.iter().flat_map(|s| s.char_indices().map(|(at, _)| &s[..at]));
        let held = starts.filter(|start| text.ends_with(start)).map(str::len).max().unwrap_or(0);
        if held > 0 {
            let end = text.len() - held;
            text.to_mut().truncate(end);
        }
        text
    }

    fn learn(&mut self, secret: &str) {
        // A newline or a tab at the end submits the field, and is no part of its value.
        let forms = [secret, secret.trim()].into_iter().filter(|form| !is_too_little(form));
        let forms: BTreeSet<String> = forms
            .flat_map(|form| {
                let once = json_escaped(form);
                [ascii_escaped(&once), json_escaped(&once), once, form.to_owned()]
            })
            .filter(|form| !self.secrets.contains(form))
            .collect();
        self.secrets.extend(forms);
        self.secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    }

    fn redact_detail(&self, record: &Record, detail: &mut Detail) {
        let harmless = match &record.event {
            Event::CallStarted { tool, .. } | Event::CallRefused { tool, .. } => {
                WORKSPACE_TOOLS.contains(&&**tool)
            }
            _ => false,
        };
        match detail {
            Detail::Tools(_) => {}
            Detail::Text(text) => _ = self.mask_in(text),
            Detail::Reply(reply) => {
                // A reply that was cut off has no raw form, and may end inside a secret.
                reply.text = match reply.raw.is_empty() {
                    true => self.unfinished(&reply.text).into(),
                    false => self.text(&reply.text).into(),
                };
                reply.raw.clear();
                for ToolCall { id, name, arguments } in &mut reply.calls {
                    let cleared = WORKSPACE_TOOLS.contains(&&**name)
                        || self.cleared_tool_calls.contains(&(record.seq, id.clone()));
                    self.mask_arguments(arguments, cleared);
                }
            }
            Detail::Request(request) => {
                let cleared = harmless || self.cleared_calls.contains(&record.seq);
                self.mask_request(request, cleared);
            }
            Detail::Refusal { request, text, facts } => {
                self.mask_request(request, harmless);
                self.mask_in(text);
                self.mask_facts(facts);
            }
            Detail::Target(target) => {
                let CallTarget { app, window, role, name } = &mut **target;
                [app, window, role, name].into_iter().for_each(|text| _ = self.mask_in(text));
            }
            Detail::Result(result) => {
                self.mask_in(&mut result.text);
                self.mask_facts(&mut result.facts);
                if result.facts.tool.is_some() {
                    mask_echoed_key(result);
                }
                result.flow_step.iter_mut().for_each(|step| self.mask_arguments(step, true));
                result.secrets.clear();
            }
        }
    }

    fn mask_request(&self, request: &mut CallRequest, cleared: bool) {
        let stays_hidden = request.secrets.drain(..).any(|secret| is_too_little(&secret));
        self.mask_arguments(&mut request.arguments, cleared && !stays_hidden);
    }

    fn mask_facts(&self, facts: &mut Facts) {
        if !self.secrets.is_empty() {
            let Texts { quoted, free } = facts.texts();
            quoted.into_iter().chain(free).for_each(|text| _ = self.mask_in(text));
        }
    }

    fn mask_in(&self, text: &mut String) -> bool {
        let Cow::Owned(masked) = self.text(text) else { return false };
        *text = masked;
        true
    }

    fn mask_arguments(&self, arguments: &mut String, cleared: bool) {
        match serde_json::from_str(arguments) {
            Ok(mut value) => {
                if self.mask_value(&mut value, cleared) {
                    *arguments = value.to_string();
                }
            }
            Err(_) => _ = self.mask_broken_json(arguments, cleared),
        }
    }

    /// Works on decoded strings, so however JSON escaped a secret makes no difference.
    fn mask_value(&self, value: &mut Value, cleared: bool) -> bool {
        match value {
            // Models sometimes send nested arguments as a string of JSON.
            Value::String(text) => self.mask_broken_json(text, cleared),
            Value::Array(items) => {
                items.iter_mut().fold(false, |any, item| self.mask_value(item, cleared) | any)
            }
            Value::Object(fields) => {
                let selects = fields.get("action").is_some_and(|action| action == "select_text");
                fields.iter_mut().fold(false, |any, (key, field)| {
                    // What it types, where masking the field's own text would not find that.
                    let meant = match &**key {
                        "key" => character_of(field),
                        "keys" => field.as_array().and_then(|keys| character_of(keys.last()?)),
                        _ => field.is_number().then(|| field.to_string()),
                    };
                    let typed = (TYPED_KEYS.contains(&&**key) && !selects)
                        || (matches!(&**key, "key" | "keys") && meant.is_some());
                    if typed && (!cleared || meant.is_some_and(|it| self.secrets.contains(&it))) {
                        *field = MASK.into();
                        return true;
                    }
                    (!NAMING_KEYS.contains(&&**key) && self.mask_value(field, cleared)) | any
                })
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => false,
        }
    }

    /// Nobody can say where typed text ends in JSON that does not parse, so the rest goes.
    fn mask_broken_json(&self, text: &mut String, cleared: bool) -> bool {
        let ends = TYPED_KEYS.iter().flat_map(|key| {
            ["\"", "\\\"", "'", ":"].map(|after| {
                text.find(&format!("{key}{after}")).map(|at| at + key.len() + after.len())
            })
        });
        let cut = if cleared || !text.contains('{') { None } else { ends.flatten().min() };
        if let Some(cut) = cut {
            text.replace_range(cut.., MASK);
        }
        self.mask_in(text) || cut.is_some()
    }
}

/// The arguments that hold typed text, in our own actions and in backends' tools.
const TYPED_KEYS: [&str; 2] = ["text", "value"];
/// Masking a secret such as `type` in these would give it away.
const NAMING_KEYS: [&str; 2] = ["action", "frame_id"];

/// Masking a blank or one character wherever it stands would give it away, so the call that entered
/// it stays hidden instead.
fn is_too_little(secret: &str) -> bool {
    secret.trim().chars().nth(1).is_none()
}

/// A backend's own tool may say which one key it pressed.
fn mask_echoed_key(result: &mut CallResult) {
    let keys = result.secrets.iter().map(|secret| secret.trim());
    let keys = keys.filter(|key| is_too_little(key) && !key.is_empty());
    let echo = Redactor { secrets: keys.map(String::from).collect(), ..Redactor::default() };
    echo.mask_in(&mut result.text);
    echo.mask_facts(&mut result.facts);
}

/// The character that a chord such as `x`, `shift+x` or `at` puts into a field.
fn character_of(chord: &Value) -> Option<String> {
    match parse_step(json!({"action": "key", "key": chord})).ok()?.kind {
        StepKind::Input(input) => input.gesture.entered(),
        _ => None,
    }
}

fn mask(text: &str, secret: &str) -> Option<String> {
    let short = secret.chars().nth(SHORT_SECRET - 1).is_none();
    let in_word = |c: char| c.is_ascii_alphanumeric();
    let (mut masked, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(secret) {
        let end = at + secret.len();
        if !(short && (text[..at].ends_with(in_word) || text[end..].starts_with(in_word))) {
            masked.extend([&text[done..at], MASK]);
            done = end;
        }
    }
    (done > 0).then(|| masked + &text[done..])
}

fn json_escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// As Python's `json.dumps` writes what is not ASCII.
fn ascii_escaped(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(unit).collect()
}

#[cfg(test)]
mod tests;
