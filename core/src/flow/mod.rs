//! Flows: desktop steps in a readable file, which run again with no model.

mod copied;
mod error;
mod plan;
mod recording;
mod repair;
mod run;
mod step;
pub mod steps;
mod table;
mod template;

pub use error::{FlowError, StepFault};
pub use plan::{FlowRequest, Plan};
pub use recording::{Turns, rows_cut_short};
pub use repair::{Repair, Stop};
pub use run::{Next, Run};
pub use table::MAX_TABLE_BYTES;

use crate::computer::quoted;
use crate::text::one_line;
use serde::Deserialize;
use serde_json::{Map, Value};
use step::{FlowStep, spaced};

/// A caller need read no more of a file than this, and one byte.
pub const MAX_BYTES: usize = 1 << 20;
const MAX_STEPS: usize = 1000;
const MAX_PARAMETERS: usize = 100;
/// For `app`, `dialog` and `secret`. Later steps inherit the app, so its length counts many times.
const MAX_NAME: usize = 1000;
const NEWEST_VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    version: u32,
    notes: Vec<String>,
    /// Each name with its description.
    parameters: Map<String, Value>,
    /// As they are written, with their parameters unfilled.
    steps: Vec<FlowStep>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with \"steps\"")]
struct File {
    version: Option<Value>,
    #[serde(default)]
    notes: Vec<String>,
    #[serde(default)]
    parameters: Map<String, Value>,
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
        let File { version, notes, parameters, steps } = serde_json::from_str(text)
            .map_err(|error| FlowError::Malformed(one_line(&error.to_string(), 200)))?;
        let number = |value: Value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let given = version.map_or(Some(1.0), number);
        let version = (1..=NEWEST_VERSION).find(|known| given == Some((*known).into()));
        Self::new(version.ok_or(FlowError::UnknownVersion)?, notes, parameters, steps)
    }

    fn new(
        version: u32,
        notes: Vec<String>,
        parameters: Map<String, Value>,
        given: Vec<Value>,
    ) -> Result<Self, FlowError> {
        if !(1..=MAX_STEPS).contains(&given.len()) {
            return Err(FlowError::StepCount(given.len()));
        }
        let is_declared_well = |(name, about): (&String, &Value)| {
            let is_a_word = name.chars().all(|it| it.is_alphanumeric() || " -_".contains(it));
            version > 1
                && about.is_string()
                && is_a_word
                && (1..=100).contains(&name.len())
                && name.trim() == name
        };
        if parameters.len() > MAX_PARAMETERS || !parameters.iter().all(is_declared_well) {
            return Err(FlowError::BadParameters);
        }
        let mut steps: Vec<FlowStep> = Vec::new();
        for (number, value) in (1..).zip(given) {
            let step = FlowStep::parse(value, steps.last().map(|previous| &*previous.app), version);
            steps.push(step.map_err(|fault| FlowError::Step { number, fault })?);
        }
        let flow = Self { version, notes, parameters, steps };
        flow.steps_with(&flow.parameters.keys().map(|name| (name.clone(), "a".into())).collect())?;
        Ok(flow)
    }

    fn steps_with(&self, values: &Map<String, Value>) -> Result<Vec<FlowStep>, FlowError> {
        let fill = |(number, step): (usize, &FlowStep)| match self.version {
            1 => Ok(step.clone()),
            _ => step.filled(values).map_err(|fault| FlowError::Step { number, fault }),
        };
        (1..).zip(&self.steps).map(fill).collect()
    }

    /// One step on each line.
    pub fn to_json(&self) -> String {
        let list = |lines: Vec<String>| format!("[\n    {}\n  ]", lines.join(",\n    "));
        let mut text = format!("{{\n  \"version\": {},\n", self.version);
        if !self.notes.is_empty() {
            let notes = self.notes.iter().map(|note| quoted(note, usize::MAX));
            text += &format!("  \"notes\": {},\n", list(notes.collect()));
        }
        if !self.parameters.is_empty() {
            text += &format!("  \"parameters\": {},\n", spaced(&self.parameters.clone().into()));
        }
        let steps = self.steps.iter().map(FlowStep::line);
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

    /// What to ask the person for before it runs, each once. From version 2 on, that leaves out the
    /// secrets that are `configured`.
    pub fn secrets(&self, configured: &[&str]) -> Vec<String> {
        let is_known =
            |label: &str| self.version > 1 && configured.contains(&&*label.to_lowercase());
        let mut labels = Vec::new();
        for label in self.steps.iter().filter_map(|step| step.secret.as_ref()) {
            if !labels.contains(label) && !is_known(label) {
                labels.push(label.clone());
            }
        }
        labels
    }
}

#[cfg(test)]
mod tests;
