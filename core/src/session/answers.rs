//! What the person has approved, and whether that covers another deed.

use super::Aimed;
use super::context::SessionView;
use super::prompts::wording;
use crate::rules::Deed;
use crate::{Approval, AskBefore, CallError, ErrorCode, Seq};

/// Whether each still holds is the consent's to say.
#[derive(Default)]
pub struct Answers(Vec<Given>);

struct Given {
    seq: Seq,
    call: Seq,
    deed: Deed,
    why: String,
    lasts: Approval,
    /// Whether a later call may use it.
    is_open: bool,
}

impl Answers {
    pub fn add(&mut self, seq: Seq, call: Seq, Aimed { deed, why, .. }: &Aimed, lasts: Approval) {
        let is_open = lasts == Approval::Session;
        self.0.push(Given { seq, call, deed: deed.clone(), why: why.clone(), lasts, is_open });
    }

    /// The `Approved` event that lets this go on.
    pub fn use_for(&mut self, aimed: &Aimed, view: &SessionView) -> Option<Seq> {
        self.0.retain(|given| view.ledger.consent.approvals.hold(given.seq));
        let covers = |it: &&mut Given| {
            let goes_as_far = it.lasts == Approval::Session || it.deed.detail == aimed.deed.detail;
            it.is_open && goes_as_far && it.why == aimed.why && it.deed.is_like(&aimed.deed)
        };
        let given = self.0.iter_mut().find(covers)?;
        given.is_open = given.lasts == Approval::Session;
        Some(given.seq)
    }

    /// Answering may have closed the menu that the target was in, so there is one more try.
    pub fn call_ended(&mut self, call: Seq, error: Option<&CallError>) {
        let lost_its_target = error.is_some_and(|error| {
            !error.sent
                && matches!(error.code, ErrorCode::ElementUnavailable | ErrorCode::StaleState)
        });
        if let Some(given) = self.0.last_mut().filter(|given| given.call == call) {
            given.is_open |= lost_its_target;
        }
    }

    /// What `/computer rules` says.
    pub fn listing(&self, view: &SessionView) -> String {
        let consent = &view.ledger.consent;
        let rules = view.gate.policy().rules_under(consent.desktop().map(|it| &it.grant.terms));
        let mut lines = vec![String::from(match rules.ask {
            AskBefore::Never => "You are asked only where a rule says so.",
            AskBefore::Risky => {
                "You are asked before paying, sending, deleting, installing, uploading and using a secret."
            }
            AskBefore::Always => "You are asked before every action.",
        })];
        lines.extend(rules.list.iter().map(|rule| format!("Rule: {rule}")));
        lines.extend(
            rules
                .list
                .is_empty()
                .then(|| "There are no rules. They go in config.toml, under [[rules]].".into()),
        );
        lines.extend(rules.secrets.iter().map(|secret| format!("Secret: {secret}")));
        let holds = |given: &&Given| given.is_open && consent.approvals.hold(given.seq);
        let standing = Vec::from_iter(self.0.iter().filter(holds));
        lines.extend(
            standing.iter().map(|given| format!("Approved: {}", wording::deed(&given.deed))),
        );
        lines.extend(
            (!standing.is_empty()).then(|| "/computer rules forget drops these answers.".into()),
        );
        lines.join("\n")
    }
}
