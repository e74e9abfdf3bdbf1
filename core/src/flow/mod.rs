//! Flows: desktop steps in a readable file, which run again with no model.

mod error;
mod recording;
mod run;
pub mod steps;

pub use error::{FlowError, StepFault};
pub use run::{Next, Run};

use crate::computer::{Aim, Match, StepKind, parse_step, quoted};
use crate::text::one_line;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::fmt;

/// A caller need read no more of a file than this, and one byte.
pub const MAX_BYTES: usize = 1 << 20;
const MAX_STEPS: usize = 1000;
/// For `app`, `dialog` and `secret`. Later steps inherit the app, so its length counts many times.
const MAX_NAME: usize = 1000;
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    notes: Vec<String>,
    steps: Vec<FlowStep>,
}

#[derive(Clone, Debug, PartialEq)]
struct FlowStep {
    app: String,
    /// The title of the dialog that has to be in front.
    dialog: Option<String>,
    /// What to ask the person for, in place of the step's text.
    secret: Option<String>,
    /// The other fields, which are those of a batch's step.
    fields: Map<String, Value>,
    /// Its target is scrolled to, so a wait would never see it.
    is_out_of_view: bool,
    kind: StepKind,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with \"steps\"")]
struct File {
    version: Option<Value>,
    #[serde(default)]
    notes: Vec<String>,
    steps: Vec<Value>,
}

impl Flow {
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self, FlowError> {
        if file.as_ref().len() > MAX_BYTES {
            return Err(FlowError::TooLarge);
        }
        let text = str::from_utf8(file.as_ref()).map_err(|_| FlowError::NotUtf8)?;
        let text = text.trim_start_matches('\u{feff}');
        if text.trim().is_empty() {
            return Err(FlowError::Empty);
        }
        let file: File = serde_json::from_str(text)
            .map_err(|error| FlowError::Malformed(one_line(&error.to_string(), 200)))?;
        let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        if file.version.is_some_and(|version| number(&version) != Some(VERSION.into())) {
            return Err(FlowError::UnknownVersion);
        }
        Self::new(file.notes, file.steps)
    }

    fn new(notes: Vec<String>, given: Vec<Value>) -> Result<Self, FlowError> {
        if !(1..=MAX_STEPS).contains(&given.len()) {
            return Err(FlowError::StepCount(given.len()));
        }
        let mut steps: Vec<FlowStep> = Vec::new();
        for (number, value) in (1..).zip(given) {
            let step = FlowStep::parse(value, steps.last().map(|previous| previous.app.as_str()));
            steps.push(step.map_err(|fault| FlowError::Step { number, fault })?);
        }
        Ok(Self { notes, steps })
    }

    /// One step on each line.
    pub fn to_json(&self) -> String {
        let list = |lines: Vec<String>| format!("[\n    {}\n  ]", lines.join(",\n    "));
        let mut text = format!("{{\n  \"version\": {VERSION},\n");
        if !self.notes.is_empty() {
            let notes = self.notes.iter().map(|note| quoted(note, usize::MAX));
            text += &format!("  \"notes\": {},\n", list(notes.collect()));
        }
        let steps = self.steps.iter().map(|step| spaced(&step.to_json()));
        text + &format!("  \"steps\": {}\n}}\n", list(steps.collect()))
    }

    /// One numbered line for each step, safe to show in a terminal.
    pub fn describe(&self) -> Vec<String> {
        (1..).zip(&self.steps).map(|(number, step)| format!("{number}. {step}")).collect()
    }

    /// Remarks for the reader, such as which calls of the session could not become steps.
    pub fn notes(&self) -> Vec<String> {
        self.notes.iter().map(|note| one_line(note, 300)).collect()
    }

    /// What to ask the person for before it runs, each once.
    pub fn secrets(&self) -> Vec<String> {
        let mut labels = Vec::new();
        for label in self.steps.iter().filter_map(|step| step.secret.as_ref()) {
            if !labels.contains(label) {
                labels.push(label.clone());
            }
        }
        labels
    }

    /// `secrets` answers [`Flow::secrets`], in its order.
    pub fn start(&self, secrets: Vec<String>) -> Run {
        Run::new(self.steps.clone(), self.secrets().into_iter().zip(secrets).collect())
    }
}

impl FlowStep {
    fn parse(value: Value, previous_app: Option<&str>) -> Result<Self, StepFault> {
        let Value::Object(mut fields) = value else {
            return Err(StepFault::NoObject);
        };
        let mut take = |name: &'static str| match fields.shift_remove(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) if text.chars().count() > MAX_NAME || text.contains('\0') => {
                Err(StepFault::BadName(name))
            }
            Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
            Some(_) => Err(StepFault::NoString(name)),
        };
        let (app, dialog, secret) = (take("app")?, take("dialog")?, take("secret")?);
        let app = app.or(previous_app.map(str::to_owned)).ok_or(StepFault::NoApp)?;
        let secret = secret.map(|label| one_line(&label, MAX_NAME)).filter(|it| !it.is_empty());
        let is_out_of_view = fields.shift_remove("out_of_view").is_some_and(|it| it == true);
        fields.retain(|name, _| !["frame_id", "observe", "show"].contains(&name.as_str()));

        let action = fields.get("action").and_then(Value::as_str).unwrap_or_default();
        let action = crate::computer::step_named(action).map_err(StepFault::arguments)?;
        let mut whole = fields.clone();
        if action == "open" {
            whole.insert("app".into(), app.as_str().into());
        }
        if secret.is_some() {
            let field = text_field(action).ok_or(StepFault::TakesNoSecret)?;
            if whole.insert(field.into(), "secret".into()).is_some() {
                return Err(StepFault::SecretBeside(field));
            }
        }
        let kind = parse_step(whole.into()).map_err(StepFault::arguments)?.kind;
        if !kind.aims().iter().all(|aim| matches!(aim, Aim::Match(_))) {
            return Err(StepFault::NotByMatch);
        }
        Ok(Self { app, dialog, secret, is_out_of_view, fields, kind })
    }

    fn to_json(&self) -> Value {
        let mut all = Map::new();
        all.insert("app".into(), self.app.as_str().into());
        all.extend(self.dialog.clone().map(|title| ("dialog".into(), title.into())));
        all.extend(self.fields.clone());
        all.extend(self.is_out_of_view.then(|| ("out_of_view".into(), true.into())));
        all.extend(self.secret.clone().map(|label| ("secret".into(), label.into())));
        all.into()
    }

    fn is_a_wait_for_going(&self) -> bool {
        matches!(&self.kind, StepKind::Wait(wait) if wait.gone)
    }

    fn targets(&self) -> Vec<&Match> {
        let aims = self.kind.aims().into_iter();
        aims.filter_map(|aim| if let Aim::Match(found) = aim { Some(found) } else { None })
            .collect()
    }
}

/// The argument in which an action takes the text that it puts into a field.
pub(crate) fn text_field(action: &str) -> Option<&'static str> {
    match action {
        "type" | "paste" => Some("text"),
        "set_value" => Some("value"),
        _ => None,
    }
}

/// JSON on one line, with the spaces that a person would put in.
fn spaced(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let field = |(name, value): (&String, _)| {
                format!("{}: {}", quoted(name, usize::MAX), spaced(value))
            };
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(spaced).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => quoted(text, usize::MAX),
        other => other.to_string(),
    }
}

impl fmt::Display for FlowStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", one_line(&self.app, MAX_NAME), self.kind.name())?;
        let targets: Vec<String> = self.targets().iter().map(ToString::to_string).collect();
        if !targets.is_empty() {
            write!(f, " {}", targets.join(" to "))?;
        }
        for (name, value) in &self.fields {
            match name.as_str() {
                "action" | "match" | "from" | "to" => {}
                "until" if !targets.is_empty() => {
                    f.write_str(if self.is_a_wait_for_going() { " to go" } else { "" })?
                }
                _ if value.is_null() => {}
                "text" | "key" => write!(f, " {}", spaced(value))?,
                _ => write!(f, " {}={}", one_line(name, 40), spaced(value))?,
            }
        }
        if let Some(label) = &self.secret {
            write!(f, " (asks for {label})")?;
        }
        self.dialog.iter().try_for_each(|title| write!(f, " in {}", quoted(title, 80)))
    }
}

#[cfg(test)]
mod tests;
