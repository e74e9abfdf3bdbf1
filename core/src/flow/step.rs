//! One step of a flow, as it is written and as it is shown.

use super::{MAX_NAME, StepFault, template};
use crate::computer::{Aim, Match, Opening, StepKind, parse_step, quoted, step_named};
use crate::text::one_line;
use serde_json::{Map, Value, json};
use std::fmt;

pub(super) const HANDOVER: &str = "handover";
/// The `check` of a step whose input has to change something.
pub(super) const CHANGED: &str = "changed";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct FlowStep {
    pub app: String,
    /// The title of the dialog that has to be in front.
    pub dialog: Option<String>,
    /// In place of the step's text: what to ask the person for, or a configured secret's name.
    pub secret: Option<String>,
    /// [`CHANGED`], or what a `wait` takes as `until`.
    pub check: Option<Value>,
    /// The other fields, which are those of a batch's step.
    pub fields: Map<String, Value>,
    /// Its target is scrolled to, so a wait would never see it.
    pub is_out_of_view: bool,
    /// None for a handover.
    pub kind: Option<StepKind>,
}

impl FlowStep {
    pub fn parse(
        value: Value,
        previous_app: Option<&str>,
        version: u32,
    ) -> Result<Self, StepFault> {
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
        let app = app.or(previous_app.map(str::to_owned));
        let secret = secret.map(|label| one_line(&label, MAX_NAME)).filter(|it| !it.is_empty());
        let is_out_of_view = fields.shift_remove("out_of_view").is_some_and(|it| it == true);
        let check = (version > 1).then(|| fields.shift_remove("check")).flatten();
        fields.retain(|name, _| !["frame_id", "observe", "show"].contains(&name.as_str()));

        let (app, kind) = if version > 1 && fields.get("action").is_some_and(|it| it == HANDOVER) {
            let arguments = Value::from(fields.clone()).to_string();
            crate::computer::parse(&arguments).map_err(StepFault::arguments)?;
            (app.unwrap_or_default(), None)
        } else {
            let app = app.filter(|app| !app.is_empty()).ok_or(StepFault::NoApp)?;
            let kind = kind_of(fields.clone(), &app, secret.is_some())?;
            (app, Some(kind))
        };
        if let Some(until) = check.as_ref().filter(|it| *it != CHANGED) {
            let wait = json!({"action": "wait", "until": until}).as_object().cloned();
            kind_of(wait.unwrap_or_default(), &app, false).map_err(|_| StepFault::BadCheck)?;
        }
        Ok(Self { app, dialog, secret, check, is_out_of_view, fields, kind })
    }

    pub fn filled(&self, values: &Map<String, Value>) -> Result<Self, StepFault> {
        let written = self.to_json();
        match template::fill(&written, values)? {
            same if same == written => Ok(self.clone()),
            // An empty cell leaves nothing to type.
            step if self.name() == "type" && step["text"] == "" => {
                Self::parse(json!({"action": "wait", "duration_ms": 1}), Some(&self.app), 2)
            }
            step => Self::parse(step, None, 2),
        }
    }

    /// Makes the opening of an address go there in the tab that is in front.
    pub fn stay_in_the_tab(&mut self) {
        if matches!(self.kind, Some(StepKind::Open(Opening::Url(_)))) {
            self.fields.insert("action".into(), "navigate".into());
            self.kind = Some(kind_of(self.fields.clone(), &self.app, false).expect("it has a url"));
        }
    }

    pub fn to_json(&self) -> Value {
        let mut all = Map::new();
        all.extend((!self.app.is_empty()).then(|| ("app".into(), self.app.as_str().into())));
        all.extend(self.dialog.clone().map(|title| ("dialog".into(), title.into())));
        all.extend(self.fields.clone());
        all.extend(self.is_out_of_view.then(|| ("out_of_view".into(), true.into())));
        all.extend(self.secret.clone().map(|label| ("secret".into(), label.into())));
        all.extend(self.check.clone().map(|check| ("check".into(), check)));
        all.into()
    }

    /// As it is in a file.
    pub fn line(&self) -> String {
        spaced(&self.to_json())
    }

    pub fn name(&self) -> &'static str {
        self.kind.as_ref().map_or(HANDOVER, StepKind::name)
    }

    pub fn is_an_input(&self) -> bool {
        matches!(self.kind, Some(StepKind::Input(_)))
    }

    pub fn is_a_wait_for_going(&self) -> bool {
        matches!(&self.kind, Some(StepKind::Wait(wait)) if wait.gone)
    }

    pub fn targets(&self) -> Vec<&Match> {
        let aims = self.kind.iter().flat_map(StepKind::aims);
        aims.filter_map(|aim| if let Aim::Match(found) = aim { Some(found) } else { None })
            .collect()
    }
}

fn kind_of(
    mut fields: Map<String, Value>,
    app: &str,
    has_a_secret: bool,
) -> Result<StepKind, StepFault> {
    let action = fields.get("action").and_then(Value::as_str).unwrap_or_default();
    let action = step_named(action).map_err(StepFault::arguments)?;
    if action == "open" {
        fields.insert("app".into(), app.into());
    }
    if has_a_secret {
        let field = text_field(action).ok_or(StepFault::TakesNoSecret)?;
        if fields.insert(field.into(), "secret".into()).is_some() {
            return Err(StepFault::SecretBeside(field));
        }
    }
    let kind = parse_step(fields.into()).map_err(StepFault::arguments)?.kind;
    let is_by_match = kind.aims().iter().all(|aim| matches!(aim, Aim::Match(_)));
    if is_by_match { Ok(kind) } else { Err(StepFault::NotByMatch) }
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
pub(super) fn spaced(value: &Value) -> String {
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
        let who = if self.kind.is_some() { &self.app } else { "you" };
        write!(f, "{}: {}", one_line(who, MAX_NAME), self.name())?;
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
        self.dialog.iter().try_for_each(|title| write!(f, " in {}", quoted(title, 80)))?;
        self.check.iter().try_for_each(|check| write!(f, " check={}", spaced(check)))
    }
}
