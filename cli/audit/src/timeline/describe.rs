//! An event that is no call, in the words of its row.

use super::{Kind, Tone};
use crate::words;
use agent_core::{Content, Detail, Ends, Event, InstallOutcome, Reason, Record, TurnEnd};

pub const DAMAGED: &str = "(content missing or damaged)";

pub fn absent(record: &Record) -> Option<&'static str> {
    match record.content {
        Content::Forgotten => Some("(forgotten)"),
        Content::Damaged => Some(DAMAGED),
        Content::None | Content::Present(_) => None,
    }
}

/// None for what only keeps the model's history in order; `--json` has those too.
pub fn describe(record: &Record) -> Option<(Kind, Tone, &'static str, String)> {
    use Kind::*;
    use Tone::*;
    let target;
    let said = match record.detail() {
        Some(Detail::Text(text)) => text,
        Some(Detail::Target(aimed)) => {
            target = words::target(aimed);
            &target
        }
        Some(Detail::Reply(reply)) => &reply.text,
        _ => absent(record).unwrap_or_default(),
    };
    let speech = if absent(record).is_some() { Quiet } else { Plain };
    let and_said = |text: String| if said.is_empty() { text } else { format!("{text}\n{said}") };
    Some(match &record.event {
        Event::SessionCreated { surface } => {
            (Session, Quiet, "session", format!("began in {}", words::surface(*surface)))
        }
        Event::SessionOpened { surface } => {
            (Session, Quiet, "session", format!("resumed in {}", words::surface(*surface)))
        }
        Event::SessionForgotten => {
            (Session, Plain, "forgotten", "messages, arguments, results and images erased".into())
        }
        Event::SwitchedOn { default: Some(place) } => {
            (Consent, Quiet, "default", format!("new sessions start with access to {place}"))
        }
        Event::SwitchedOff => (Consent, Quiet, "default", "new sessions start off".into()),
        Event::DefaultTaken { place } => {
            (Consent, Quiet, "default", format!("saved as this session's choice, for {place}"))
        }
        Event::KillSwitch => {
            (Consent, Bad, "kill switch", "every live grant ended; new sessions start off".into())
        }
        Event::Granted(grant) => (
            Consent,
            Live,
            "granted",
            format!("{}\nby {}", words::grant(grant), words::giver(grant)),
        ),
        Event::Declined { scope } => {
            (Consent, Bad, "declined", format!("the person said no to {scope}"))
        }
        Event::Revoked { ends, reason } => {
            let what = match ends {
                Ends::All => "all access",
                Ends::Desktop => "desktop access",
                Ends::Shell => "the shell",
            };
            let tone = if *reason == Reason::Uncertain { Bad } else { Live };
            (Consent, tone, "revoked", and_said(format!("{what}, because {reason}")))
        }
        Event::Shared { source } => {
            (Consent, Live, "shared", format!("with the person's other programs\nby {source}"))
        }
        Event::PlanMode { on } => {
            (Consent, Plain, "plan mode", if *on { "began" } else { "ended" }.into())
        }
        Event::InstallStarted { what } => (Install, Plain, "installing", words::install(what)),
        Event::Installed { what, outcome } => {
            let (tone, label, ended) = match outcome {
                InstallOutcome::Succeeded => (Good, "installed", ""),
                InstallOutcome::Failed => (Bad, "install", "failed: "),
                InstallOutcome::Cancelled => (Plain, "install", "cancelled: "),
            };
            (Install, tone, label, and_said(format!("{ended}{}", words::install(what))))
        }
        Event::PluginRemoved { name } => (Install, Plain, "removed", format!("the plugin {name}")),
        Event::UserMessage => (Person, speech, "person", said.into()),
        Event::ModelReplied { .. } if !said.trim().is_empty() => {
            (Model, speech, "model", said.into())
        }
        Event::TurnEnded { how: TurnEnd::Cancelled } => {
            (Session, Plain, "turn", "cancelled".into())
        }
        Event::TurnEnded { how: TurnEnd::Failed } => {
            (Session, Bad, "turn", and_said("failed".into()))
        }
        Event::PlaceClosed { place } => {
            (Session, Plain, "closed", format!("{place}, with whatever ran there"))
        }
        Event::Approved { call, lasts } => {
            let text = format!("call #{call}, {}", words::approval(*lasts));
            (Consent, Live, "approved", and_said(text))
        }
        Event::CallDeclined { call } => {
            (Consent, Bad, "declined", and_said(format!("the person said no to call #{call}")))
        }
        Event::ApprovalsForgotten => {
            (Consent, Plain, "approvals", "the person took back every earlier one".into())
        }
        Event::SiteAdded { grant, site } => {
            (Consent, Live, "site added", format!("{site}, to grant #{grant}"))
        }
        Event::TakenOver { place } => {
            (Consent, Plain, "taken over", format!("the person drives {place}, unrecorded"))
        }
        Event::GivenBack => (Consent, Plain, "given back", "calls can go on".into()),
        Event::HandoverBegan { call } => (
            Session,
            Plain,
            "handover",
            and_said(format!("call #{call} asks the person for a step")),
        ),
        Event::HandoverEnded { call, done } => {
            let how = if *done { "did" } else { "declined" };
            (Session, Plain, "handover", format!("the person {how} the step of call #{call}"))
        }
        Event::SecretUsed { call, name } => {
            (Consent, Live, "secret", format!("{name}, entered by call #{call}"))
        }
        Event::InstructionsRead { from } => {
            (Session, Quiet, "read", and_said(words::instructions(*from).into()))
        }
        Event::HistorySummarised { messages_before, .. } => {
            let text = format!("of the messages before #{messages_before}");
            (Session, Quiet, "summary", and_said(text))
        }
        Event::FlowStarted { .. } => (Session, Plain, "flow", and_said("began".into())),
        Event::FlowRowStarted { flow, row } => {
            (Session, Plain, "flow", and_said(format!("#{flow} began row {row}")))
        }
        Event::FlowEnded { flow, how } => {
            let (tone, how) = match how {
                TurnEnd::Completed => (Good, "is done"),
                TurnEnd::Cancelled => (Plain, "was cancelled"),
                TurnEnd::Failed => (Bad, "failed"),
            };
            (Session, tone, "flow", and_said(format!("#{flow} {how}")))
        }
        Event::SwitchedOn { default: None }
        | Event::ModelReplied { .. }
        | Event::TurnEnded { how: TurnEnd::Completed }
        | Event::Notice
        | Event::ToolsChanged { .. }
        | Event::HistoryTrimmed { .. }
        | Event::CallStarted { .. }
        | Event::CallAimed { .. }
        | Event::CallFinished { .. }
        | Event::CallRefused { .. } => return None,
    })
}
