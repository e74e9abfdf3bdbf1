//! A call: who made it, with what arguments, and what came of it.

use super::block::{Format, Laid, Slot};
use super::excerpt::{self, End};
use super::text_of;
use crate::tui::pictures::Pictures;
use crate::tui::theme::{ACCENT, BAD, DIM, GOOD, PLAIN, STRONG, WARNING};
use crate::tui::words;
use crate::tui::wrap::{Lines, fit, hang, spread, wrap_text};
use agent_core::redact::Redactor;
use agent_core::{Caller, Detail, Event, ImageRef, Outcome, Record, Seq};
use ratatui::layout::Size;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use serde_json::{Map, Value};

const GUTTER: u16 = 2;
const RESULT_ROWS: usize = 4;
const OUTPUT_ROWS: usize = 12;

pub struct Card {
    /// The action of the computer tool, or else the tool.
    name: String,
    /// None for the model.
    caller: Option<Caller>,
    grant: Option<Seq>,
    approval: Option<Seq>,
    /// What it really touches, where that was recorded.
    target: Option<String>,
    /// Each name and value. Arguments that are no JSON object are one value with no name.
    arguments: Vec<(String, String)>,
    /// A shell command, which is always shown whole.
    command: Option<String>,
    state: State,
    milliseconds: Option<u64>,
    /// The output so far, which is masked as it is laid out, and then the result.
    text: String,
    image: Option<ImageRef>,
    pub steps: Vec<Card>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Running,
    Ended(Outcome),
    Refused,
}

impl Card {
    /// From a redacted `CallStarted` or `CallRefused`.
    pub fn new(record: &Record) -> Self {
        let (caller, tool, action, grant, state) = match &record.event {
            Event::CallStarted { caller, tool, action, grant, .. } => {
                (caller, tool, action, *grant, State::Running)
            }
            Event::CallRefused { caller, tool, action, .. } => {
                (caller, tool, action, None, State::Refused)
            }
            other => unreachable!("{other:?} is no call"),
        };
        let mut card = Self {
            name: action.as_ref().unwrap_or(tool).clone(),
            caller: (*caller != Caller::Model).then(|| caller.clone()),
            grant,
            approval: None,
            target: None,
            arguments: Vec::new(),
            command: None,
            state,
            milliseconds: None,
            text: excerpt::keep(text_of(record), End::Start),
            image: None,
            steps: Vec::new(),
        };
        card.read_arguments(record);
        card
    }

    /// From a redacted `CallAimed`.
    pub fn aim(&mut self, approval: Option<Seq>, record: &Record) {
        self.approval = approval;
        if let Some(Detail::Target(target)) = record.detail() {
            self.target = Some(agent_audit::words::target(target));
        }
    }

    /// Takes both records redacted afresh, since the result may have cleared the arguments.
    pub fn finish(&mut self, started: &Record, finished: &Record) {
        self.read_arguments(started);
        if let Event::CallFinished { outcome, .. } = finished.event {
            self.state = State::Ended(outcome);
        }
        if let Some(Detail::Result(result)) = finished.detail() {
            self.image = result.image;
        }
        self.milliseconds = Some(finished.time.millis_since(started.time));
        self.text = excerpt::keep(text_of(finished), self.telling_end());
    }

    /// A step says who made it and under which grant only where its call does not.
    pub fn add_step(&mut self, mut step: Self) -> usize {
        step.grant = step.grant.filter(|grant| Some(*grant) != self.grant);
        step.caller = None;
        self.steps.push(step);
        self.steps.len() - 1
    }

    pub fn add_output(&mut self, output: &str) {
        self.text.push_str(output);
        self.text = excerpt::tail(&self.text).into();
    }

    pub fn texts(&mut self) -> Vec<&mut String> {
        let values = self.arguments.iter_mut().map(|(_, value)| value);
        let steps = self.steps.iter_mut().flat_map(Self::texts);
        values
            .chain(steps)
            .chain(&mut self.target)
            .chain(&mut self.command)
            .chain([&mut self.text])
            .collect()
    }

    pub fn lay_out(&self, format: Format, pictures: &Pictures, redactor: &Redactor) -> Laid {
        let width = usize::from(format.width.saturating_sub(GUTTER));
        let mut body = Lines::new();
        if let Some(command) = &self.command {
            body.extend(hang(Span::styled("$ ", ACCENT), &[command.into()], width));
        }
        if let Some(target) = &self.target {
            body.extend(hang(Span::styled("on ", DIM), &[target.into()], width));
        }
        if format.detailed {
            for (name, value) in &self.arguments {
                body.extend(hang(
                    "".into(),
                    &[Span::styled(format!("{name}: "), DIM), value.into()],
                    width,
                ));
            }
        }
        for step in &self.steps {
            body.push(step.headline(width, true));
            if step.has_failed() {
                body.extend(step.result(&step.text, width, format.detailed));
            }
        }
        let text = match self.state {
            State::Running => redactor.unfinished(&self.text),
            State::Ended(_) | State::Refused => self.text.as_str().into(),
        };
        body.extend(self.result(text.trim_end(), width, format.detailed));

        let rows =
            if format.detailed { format.height * 2 / 3 } else { (format.height / 3).min(14) };
        let room = Size::new(width as u16, rows);
        let picture = self.image.and_then(|image| {
            let size = pictures.size(&image, room)?;
            Some(Slot { row: 1 + body.len(), column: GUTTER, image, size })
        });
        match (&picture, self.image) {
            (Some(slot), _) => body.extend(vec![Line::default(); slot.size.height.into()]),
            (None, Some(ImageRef { width, height, .. })) => {
                body.push(Span::styled(format!("(a picture of {width}x{height})"), DIM).into());
            }
            (None, None) => {}
        }

        let mut lines = vec![self.headline(format.width.into(), !format.detailed)];
        let last = body.len();
        for (row, line) in (1..).zip(body) {
            let edge = Span::styled(if row == last { "╰ " } else { "│ " }, DIM);
            lines.push([edge].into_iter().chain(line).collect());
        }
        Laid { lines, picture }
    }

    fn headline(&self, width: usize, with_arguments: bool) -> Line<'static> {
        let (marker, style, verdict) = self.verdict();
        let mut left = vec![Span::styled(marker, style), Span::styled(&self.name, STRONG)];
        if !verdict.is_empty() {
            left.push(Span::styled(format!(" {verdict}"), style));
        }
        // What the call is about comes before the frame that it was decided on.
        let mut arguments: Vec<_> = self.arguments.iter().filter(|_| with_arguments).collect();
        arguments.sort_by_key(|(name, _)| name == "frame_id");
        for (name, value) in arguments {
            let label = if name.is_empty() { " ".into() } else { format!(" {name}=") };
            let quote =
                if value.contains(' ') && !value.starts_with(['{', '[']) { "\"" } else { "" };
            left.extend([Span::styled(label, DIM), format!("{quote}{value}{quote}").into()]);
        }

        let caller = self.caller.as_ref().map(|caller| format!("by {caller}"));
        let grant = self.grant.map(|grant| format!("grant {grant}"));
        let approval = self.approval.map(|approval| format!("approval {approval}"));
        let facts = [caller, grant, approval, self.milliseconds.map(words::duration)];
        let facts: Vec<_> = facts.into_iter().flatten().collect();
        spread(&left, &[Span::styled(facts.join(" · "), DIM)], width)
    }

    /// In words too, for a terminal with no colour.
    fn verdict(&self) -> (&'static str, Style, &'static str) {
        match self.state {
            State::Running => ("● ", ACCENT, ""),
            State::Ended(Outcome::Done) => ("✓ ", GOOD, ""),
            State::Ended(Outcome::Failed { .. }) => ("✗ ", BAD, "failed"),
            State::Ended(Outcome::Uncertain { .. }) => ("? ", WARNING, "uncertain"),
            State::Refused => ("⊘ ", BAD, "refused"),
        }
    }

    fn result(&self, text: &str, width: usize, detailed: bool) -> Lines {
        // Errors and a command's output are there to be read. Other results are for the model.
        let for_the_person = self.has_failed() || self.command.is_some();
        let (rows, limit) = match (for_the_person, detailed) {
            _ if text.is_empty() => return Lines::new(),
            (_, true) => return wrap_text(text, PLAIN, width),
            (true, false) => (wrap_text(text, PLAIN, width), OUTPUT_ROWS),
            (false, false) => (
                text.lines().map(|line| fit(&[Span::styled(line, DIM)], width)).collect(),
                RESULT_ROWS,
            ),
        };
        excerpt::fold(rows, limit, self.telling_end())
    }

    fn has_failed(&self) -> bool {
        !matches!(self.state, State::Running | State::Ended(Outcome::Done))
    }

    fn telling_end(&self) -> End {
        if self.command.is_some() { End::Finish } else { End::Start }
    }

    fn read_arguments(&mut self, record: &Record) {
        let Some(Detail::Request(request) | Detail::Refusal { request, .. }) = record.detail()
        else {
            return;
        };
        let keep = |value: &str| excerpt::keep(value, End::Start);
        let Ok(fields) = serde_json::from_str::<Map<String, Value>>(&request.arguments) else {
            self.arguments = vec![(String::new(), keep(&request.arguments))];
            return;
        };
        self.arguments.clear();
        for (name, value) in fields {
            let value = match (name.as_str(), value) {
                ("action", value) if value == self.name => continue,
                ("command", Value::String(command)) if self.name == "shell" => {
                    self.command = Some(command);
                    continue;
                }
                // Each step has a row of its own once it starts.
                ("steps", Value::Array(steps)) => steps.len().to_string(),
                ("match", Value::Object(target)) if target.values().all(Value::is_string) => {
                    target.values().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
                }
                (_, Value::String(text)) if text.is_empty() => "\"\"".into(),
                (_, Value::String(text)) => text,
                (_, other) => other.to_string(),
            };
            self.arguments.push((name, keep(&value)));
        }
    }
}
