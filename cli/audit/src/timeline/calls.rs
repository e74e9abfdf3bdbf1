//! A call and its result as one row, with targets named as a person would name them.

use super::Tone;
use agent_core::{CallResult, Caller, Class, ErrorCode, ImageRef, Outcome, Seq};
use serde_json::{Map, Value};
use std::collections::HashMap;

pub struct CallView {
    pub caller: Caller,
    /// None for a call that never started.
    pub class: Option<Class>,
    pub is_command: bool,
    pub grant: Option<Seq>,
    pub step_of: Option<Seq>,
    pub arguments: String,
    /// The frame that it was decided on.
    pub frame_id: Option<String>,
    pub ending: Ending,
    pub milliseconds: Option<u64>,
    /// `changed`, `unchanged` or `unknown`.
    pub effect: Option<String>,
    pub result: String,
    /// The screenshots that it acted on, marked, and then the one that it gave.
    pub shots: Vec<Shot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Done,
    Failed {
        code: ErrorCode,
        sent: bool,
    },
    Uncertain(ErrorCode),
    Refused(ErrorCode),
    Running,
    /// Its process ended before it had a result.
    Lost,
}

#[derive(Clone)]
pub struct Shot {
    /// The event that holds the image.
    pub seq: Seq,
    pub image: ImageRef,
    pub marks: Vec<(u32, u32)>,
}

impl From<Outcome> for Ending {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Done => Self::Done,
            // Some policies can be applied only once a call has started.
            Outcome::Failed { code: code @ ErrorCode::NotAuthorized, sent: false } => {
                Self::Refused(code)
            }
            Outcome::Failed { code, sent } => Self::Failed { code, sent },
            Outcome::Uncertain { code } => Self::Uncertain(code),
        }
    }
}

impl Ending {
    pub fn is_refused(&self) -> bool {
        matches!(self, Self::Refused(_))
    }

    pub fn is_uncertain(&self) -> bool {
        matches!(self, Self::Uncertain(_) | Self::Lost)
    }

    pub fn tone(&self) -> Tone {
        match self {
            Self::Done => Tone::Good,
            Self::Running => Tone::Live,
            _ => Tone::Bad,
        }
    }

    pub fn words(&self) -> String {
        match self {
            Self::Done => "done".into(),
            Self::Failed { code, sent: true } => format!("failed after sending: {code}"),
            Self::Failed { code, sent: false } => format!("failed: {code}"),
            Self::Uncertain(code) => format!("uncertain: {code}"),
            Self::Refused(code) => format!("refused: {code}"),
            Self::Running => "running".into(),
            Self::Lost => "uncertain: no result was recorded".into(),
        }
    }
}

impl CallView {
    /// Such as `exit status 2`: the call is done, and its command failed.
    pub fn failed_status(&self) -> Option<&str> {
        let last = self.result.lines().last()?.strip_prefix('[')?.strip_suffix(']')?;
        (self.is_command && last.strip_prefix("exit status ")? != "0").then_some(last)
    }

    /// The cause that an error line gives after its codes.
    pub fn problem(&self) -> Option<&str> {
        let line = self.result.lines().find(|line| line.starts_with("error code="))?;
        line.split_once(": ").filter(|_| self.ending != Ending::Done).map(|(_, cause)| cause)
    }
}

/// What earlier results showed.
#[derive(Default)]
pub struct Seen {
    frames: HashMap<String, Frame>,
    /// The role and name of each element, by window and index.
    elements: HashMap<(String, u64), String>,
}

#[derive(Default)]
struct Frame {
    app: Option<String>,
    window: String,
    shot: Option<Shot>,
}

impl Seen {
    /// Fills in a call from the result that event `seq` holds, and remembers what that showed.
    pub fn finish(&mut self, call: &mut CallView, seq: Seq, result: &CallResult) {
        for mark in &result.marks {
            let frame = self.frames.get(&mark.frame_id);
            let Some(shot) = frame.and_then(|frame| frame.shot.as_ref()) else { continue };
            if call.shots.last().is_none_or(|last| last.seq != shot.seq) {
                call.shots.push(shot.clone());
            }
            call.shots.last_mut().into_iter().for_each(|shot| shot.marks.push((mark.x, mark.y)));
        }
        let shot = result.image.map(|image| Shot { seq, image, marks: Vec::new() });
        call.shots.extend(shot.clone());
        call.result.clone_from(&result.text);
        if call.class.is_some_and(Class::is_workspace) {
            return;
        }

        let header = result.text.lines().find(|line| line.starts_with("frame_id="));
        let mut header = pairs(header.or(result.text.lines().next()).unwrap_or_default());
        call.effect = header.remove("effect");
        let window = header.remove("window_id").unwrap_or_default();
        for (index, name) in result.text.lines().filter_map(element) {
            self.elements.insert((window.clone(), index), name.into());
        }
        if let Some(id) = result.frame_id.clone().or(header.remove("frame_id")) {
            let frame = self.frames.entry(id).or_default();
            let same_window = frame.window == window;
            let shot = shot.or(frame.shot.take().filter(|_| same_window));
            *frame = Frame { app: header.remove("app"), window, shot };
        }
    }

    /// The arguments in a line, such as `button "Save" in Mousepad`.
    pub fn describe(&self, call: &CallView) -> String {
        let Ok(Value::Object(mut arguments)) = serde_json::from_str(&call.arguments) else {
            return call.arguments.clone();
        };
        let frame = call.frame_id.as_ref().and_then(|id| self.frames.get(id));
        let mut parts: Vec<String> = self.target(frame, &mut arguments).into_iter().collect();
        for (key, value) in arguments {
            parts.push(match (&*key, value) {
                ("action" | "frame_id", _) | (_, Value::Null) => continue,
                ("command" | "path" | "app" | "key" | "tool", Value::String(text)) => text,
                ("text", text) => text.to_string(),
                ("content" | "old_text" | "new_text", Value::String(text)) => {
                    format!("{key}={}", crate::words::size(text.len() as u64))
                }
                ("steps", Value::Array(steps)) => crate::words::count(steps.len() as u64, "step"),
                ("from" | "to", Value::Object(mut end)) => {
                    format!("{key} {}", self.target(frame, &mut end).unwrap_or_default())
                }
                (_, Value::String(text)) if !text.contains(' ') => format!("{key}={text}"),
                (_, value) => format!("{key}={value}"),
            });
        }
        parts.extend(frame.and_then(|frame| frame.app.as_ref()).map(|app| format!("in {app}")));
        parts.join(" ")
    }

    /// Takes the target out of the arguments.
    fn target(&self, frame: Option<&Frame>, arguments: &mut Map<String, Value>) -> Option<String> {
        let mut take = |key: &str| arguments.shift_remove(key).filter(|value| !value.is_null());
        if let Some(index) = take("element") {
            let key = frame.zip(index.as_u64()).map(|(frame, index)| (frame.window.clone(), index));
            let name = key.and_then(|key| self.elements.get(&key));
            return Some(name.cloned().unwrap_or_else(|| format!("element {index}")));
        }
        if let Some(wanted) = take("match") {
            let role = wanted["role"].as_str().unwrap_or("element");
            return Some(match &wanted["name"] {
                name if name == "" || name.is_null() => role.into(),
                name => format!("{role} {name}"),
            });
        }
        let (x, y) = (take("x"), take("y"));
        (x.is_some() || y.is_some())
            .then(|| format!("({}, {})", x.unwrap_or_default(), y.unwrap_or_default()))
    }
}

/// The `key=value` pairs of a result's first line.
fn pairs(mut line: &str) -> HashMap<&str, String> {
    let mut pairs = HashMap::new();
    while let Some((key, rest)) = line.split_once('=') {
        let (value, len) = quoted(rest).unwrap_or_else(|| {
            let word = rest.split(' ').next().unwrap_or_default();
            (word.into(), word.len())
        });
        pairs.insert(key.trim(), value);
        line = &rest[len..];
    }
    pairs
}

/// The string that `text` starts with, and its length with the quotes.
fn quoted(text: &str) -> Option<(String, usize)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter();
    Some((strings.next()?.ok()?, strings.byte_offset()))
}

/// The index, role and name in a tree's row such as `+ [4] entry "Name" = "draft" focused`.
fn element(row: &str) -> Option<(u64, &str)> {
    let row = row.trim_start_matches([' ', '+', '~']).strip_prefix('[')?;
    let (index, rest) = row.split_once("] ")?;
    let end = match rest.find(['"', '=']) {
        Some(at) => at + quoted(&rest[at..]).map_or(0, |(_, len)| len),
        None => rest.len(),
    };
    Some((index.parse().ok()?, rest[..end].trim_end()))
}
