//! A line about consent, an install, or something that went wrong.

use super::text_of;
use crate::tui::theme::{ACCENT, AMBER, BAD, DIM, GOOD, PLAIN, STRONG, WARNING};
use crate::tui::words;
use crate::tui::wrap::{Lines, hang};
use agent_audit::words::{approval, instructions, target};
use agent_core::{Detail, Ends, Event, InstallOutcome, Lifetime, Reason, Record, TurnEnd};
use ratatui::style::Style;
use ratatui::text::Span;

pub struct Note {
    marker: &'static str,
    style: Style,
    pub headline: String,
    pub rest: String,
}

impl Note {
    pub fn information(text: &str) -> Self {
        Self::new("· ", PLAIN, text)
    }

    pub fn warning(text: &str) -> Self {
        Self::new("! ", WARNING, text)
    }

    /// None for an event that has a block of its own, or is of no interest here.
    pub fn of(record: &Record) -> Option<Self> {
        let text = match record.detail() {
            Some(Detail::Target(aimed)) => &target(aimed),
            _ => text_of(record),
        };
        Some(match &record.event {
            Event::Granted(grant) => {
                let lifetime = match grant.lifetime {
                    Lifetime::Saved => "saved",
                    Lifetime::Process => "until this process ends",
                };
                Self::new("◆ ", AMBER.bold(), format!("Allowed {}", words::grant(grant)))
                    .and(format!("grant {} · from {} · {lifetime}", record.seq, grant.source))
            }
            Event::Revoked { ends, reason } => {
                let what = match ends {
                    Ends::All => "Access",
                    Ends::Desktop => "Desktop access",
                    Ends::Shell => "Shell access",
                };
                let style = match reason {
                    Reason::Uncertain | Reason::ConnectionFailed | Reason::SaveFailed => {
                        WARNING.bold()
                    }
                    Reason::SessionEnded | Reason::Replaced => DIM,
                    _ => STRONG,
                };
                Self::new("◇ ", style, format!("{what} ended: {reason}")).and(text)
            }
            Event::Declined { scope } => Self::new("◇ ", STRONG, format!("You declined {scope}")),
            Event::Shared { source } => {
                Self::new("◆ ", AMBER.bold(), "Shared with your other programs")
                    .and(format!("from {source}"))
            }
            Event::PlanMode { on: true } => Self::new("· ", ACCENT, "Plan mode is on")
                .and("The model can read and look, and change nothing. /plan leaves it."),
            Event::PlanMode { on: false } => Self::new("· ", ACCENT, "Plan mode is off"),
            Event::InstallStarted { what } => {
                Self::information(&format!("Installing {}", words::install(what)))
            }
            Event::Installed { what, outcome } => {
                let (marker, style, how) = match outcome {
                    InstallOutcome::Succeeded => ("✓ ", GOOD, "is done"),
                    InstallOutcome::Failed => ("✗ ", BAD, "failed"),
                    InstallOutcome::Cancelled => ("· ", PLAIN, "was cancelled"),
                };
                Self::new(marker, style, format!("The install of {} {how}", words::install(what)))
                    .and(text)
            }
            Event::TurnEnded { how: TurnEnd::Cancelled } => Self::new("■ ", DIM, "Cancelled"),
            Event::TurnEnded { how: TurnEnd::Failed } => {
                Self::new("✗ ", BAD, if text.is_empty() { "The turn failed." } else { text })
            }
            Event::SessionForgotten => Self::information("This session's content was forgotten."),
            Event::PlaceClosed { place } => {
                Self::information(&format!("Closed {place}, with whatever ran there"))
            }
            Event::Approved { lasts, .. } => {
                let headline = format!("You approved the call {}", approval(*lasts));
                Self::new("◆ ", AMBER.bold(), headline).and(text)
            }
            Event::CallDeclined { .. } => {
                Self::new("◇ ", STRONG, "You declined the call").and(text)
            }
            Event::ApprovalsForgotten => {
                Self::new("◇ ", STRONG, "Earlier approvals no longer hold")
            }
            Event::SiteAdded { grant, site } => {
                Self::new("◆ ", AMBER.bold(), format!("Added {site} to grant {grant}"))
            }
            Event::TakenOver { place } => Self::new("· ", ACCENT, format!("You took over {place}")),
            Event::GivenBack => Self::new("· ", ACCENT, "You gave it back"),
            Event::HandoverBegan { .. } => {
                Self::new("· ", ACCENT, "A step is yours to do").and(text)
            }
            Event::HandoverEnded { done: true, .. } => Self::information("You did the step"),
            Event::HandoverEnded { done: false, .. } => Self::information("You declined the step"),
            Event::SecretUsed { name, .. } => {
                Self::new("◆ ", AMBER.bold(), format!("The secret {name} was entered"))
            }
            Event::InstructionsRead { from } => {
                Self::information(&format!("Instructions from {}", instructions(*from)))
            }
            Event::HistorySummarised { .. } => {
                Self::new("· ", DIM, "Older messages were summarised")
            }
            Event::FlowStarted { .. } => Self::information("A flow began"),
            Event::FlowRowStarted { row, .. } => Self::information(&format!("Row {row}")).and(text),
            Event::FlowEnded { how, .. } => match how {
                TurnEnd::Completed => Self::new("✓ ", GOOD, "The flow is done"),
                TurnEnd::Cancelled => Self::new("■ ", DIM, "The flow was cancelled"),
                TurnEnd::Failed => Self::new("✗ ", BAD, "The flow failed"),
            }
            .and(text),
            Event::TurnEnded { how: TurnEnd::Completed }
            | Event::SessionCreated { .. }
            | Event::SessionOpened { .. }
            | Event::SwitchedOn { .. }
            | Event::SwitchedOff
            | Event::KillSwitch
            | Event::DefaultTaken { .. }
            | Event::PluginRemoved { .. }
            | Event::UserMessage
            | Event::Notice
            | Event::ToolsChanged { .. }
            | Event::HistoryTrimmed { .. }
            | Event::ModelReplied { .. }
            | Event::CallStarted { .. }
            | Event::CallAimed { .. }
            | Event::CallFinished { .. }
            | Event::CallRefused { .. } => return None,
        })
    }

    pub fn lay_out(&self, width: usize) -> Lines {
        let style =
            Style { fg: self.style.fg.filter(|_| self.style.fg != WARNING.fg), ..self.style };
        let mut spans = vec![Span::styled(&self.headline, style)];
        if !self.rest.is_empty() {
            spans.extend(["\n".into(), Span::styled(&self.rest, DIM)]);
        }
        hang(Span::styled(self.marker, self.style), &spans, width)
    }

    fn new(marker: &'static str, style: Style, headline: impl Into<String>) -> Self {
        Self { marker, style, headline: headline.into(), rest: String::new() }
    }

    fn and(self, rest: impl Into<String>) -> Self {
        Self { rest: rest.into(), ..self }
    }
}
