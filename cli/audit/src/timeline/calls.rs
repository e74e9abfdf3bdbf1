//! A call and its result as one row, with targets named as a person would name them.

use super::Tone;
use agent_core::computer::quoted;
use agent_core::facts::{Change, EffectSeen, ElementRow, Facts};
use agent_core::{CallResult, CallTarget, Caller, Class, ErrorCode, ImageRef, Outcome, Seq};
use serde_json::{Map, Value};
use std::collections::HashMap;

pub struct CallView {
    pub caller: Caller,
    /// None for a call that never started.
    pub class: Option<Class>,
    pub is_command: bool,
    pub grant: Option<Seq>,
    pub step_of: Option<Seq>,
    /// The row of a table for which a flow made it.
    pub flow_row: Option<u64>,
    pub arguments: String,
    /// The frame that it was decided on.
    pub frame_id: Option<String>,
    pub ending: Ending,
    pub milliseconds: Option<u64>,
    /// The event in which the person approved it.
    pub approval: Option<Seq>,
    pub effect: Option<EffectSeen>,
    pub exit_status: Option<i32>,
    /// The cause and the next step of its error.
    pub problem: Option<String>,
    pub result: String,
    /// The rows of a tree's diff, as the result has them. Only in a timeline that is for the page.
    pub changes: Vec<(String, Change)>,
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
    pub fn failed_status(&self) -> Option<String> {
        self.exit_status.filter(|status| *status != 0).map(|status| format!("exit status {status}"))
    }

    pub fn effect_in_words(&self) -> Option<&'static str> {
        self.effect.map(|effect| match effect {
            EffectSeen::Changed => "changed",
            EffectSeen::Unchanged => "unchanged",
            EffectSeen::Unknown => "effect unknown",
        })
    }

    pub(super) fn answer(&mut self, text: &str, facts: &Facts) {
        text.clone_into(&mut self.result);
        self.problem = facts.error.as_ref().map(|error| error.message.clone());
        (self.effect, self.exit_status) = (facts.effect, facts.exit_status);
    }

    pub(super) fn list_changes(&mut self, facts: &Facts) {
        let changes = facts.elements.iter().filter_map(|row| Some((row.change?, row)));
        self.changes = changes.map(|(change, row)| (row.to_string(), change)).collect();
    }
}

/// What earlier results showed.
#[derive(Default)]
pub struct Seen<'a> {
    frames: HashMap<String, Frame>,
    /// By window and index.
    elements: HashMap<(Option<u64>, u64), &'a ElementRow>,
}

#[derive(Default)]
struct Frame {
    app: Option<String>,
    window: Option<u64>,
    shot: Option<Shot>,
}

impl<'a> Seen<'a> {
    /// Fills in a call from the result that event `seq` holds, and remembers what that showed.
    pub fn finish(&mut self, call: &mut CallView, seq: Seq, result: &'a CallResult) {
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
        let facts = &result.facts;
        call.answer(&result.text, facts);

        let Some(id) = &facts.frame_id else { return };
        let frame = self.frames.entry(id.clone()).or_default();
        // A search names a frame, and makes none.
        if result.frame_id.is_some() {
            let (app, window) =
                facts.window.as_ref().map(|it| (it.app.clone(), it.window_id)).unzip();
            *frame = Frame { app, window, shot };
        }
        let rows = facts.elements.iter().filter(|row| row.change != Some(Change::Removed));
        self.elements.extend(rows.map(|row| ((frame.window, row.index.into()), row)));
    }

    /// The arguments in a line, such as `button "Save" in Mousepad "notes.txt"`. Until the result
    /// says what the call was `aimed` at, its frame is all there is to go by.
    pub fn describe(&self, call: &CallView, aimed: Option<&CallTarget>) -> String {
        let Ok(Value::Object(mut arguments)) = serde_json::from_str(&call.arguments) else {
            return call.arguments.clone();
        };
        let frame = call.frame_id.as_ref().and_then(|id| self.frames.get(id));
        let asked = self.target(frame, &mut arguments);
        let found =
            aimed.filter(|it| !it.role.is_empty()).map(|CallTarget { role, name, .. }| {
                ElementRow { role: role.clone(), name: name.clone(), ..ElementRow::default() }
                    .title()
            });
        let mut parts = Vec::from_iter(found.or(asked));
        for (key, value) in arguments {
            parts.push(match (&*key, value) {
                ("action" | "frame_id", _) | (_, Value::Null) => continue,
                // A menu's item is named by its path.
                ("path", Value::String(path)) if aimed.is_some_and(|it| it.name == path) => {
                    continue;
                }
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
        let app = aimed.map(|it| &it.app).or(frame.and_then(|frame| frame.app.as_ref()));
        parts.extend(app.map(|app| format!("in {app}")));
        let titled = aimed.filter(|it| !it.window.is_empty() && it.window != it.app);
        parts.extend(titled.map(|it| quoted(&it.window, 60)));
        parts.join(" ")
    }

    /// Takes the target out of the arguments.
    fn target(&self, frame: Option<&Frame>, arguments: &mut Map<String, Value>) -> Option<String> {
        let mut take = |key: &str| arguments.shift_remove(key).filter(|value| !value.is_null());
        if let Some(index) = take("element") {
            let key = frame.zip(index.as_u64()).map(|(frame, index)| (frame.window, index));
            let row = key.and_then(|key| self.elements.get(&key));
            return Some(row.map_or_else(|| format!("element {index}"), |row| row.title()));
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
