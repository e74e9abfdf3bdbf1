//! Finding out what an input did.

use crate::aim::Aimed;
use crate::call::DesktopCall;
use crate::input::Sent;
use agent_core::backend::{self, Desktop, InputEffect, Window};
use agent_core::computer::{
    Assessment, Evidence, is_a_press, only_focus_moved, quoted, settle, windows,
};
use agent_core::{CallResult, ErrorCode, flow};
use agent_ticket::Ticket;
use std::time::{Duration, Instant};

impl DesktopCall<'_> {
    /// Adds to the result's step of a flow what the input brought about.
    pub fn keep_check(
        &mut self,
        ticket: &Ticket,
        sent: &Sent,
        effect: InputEffect,
        result: &mut CallResult,
    ) {
        let Some((step, before)) = result.flow_step.as_deref().zip(sent.aimed.window.as_ref())
        else {
            return;
        };
        // A page's dialogs are part of it, so it needs no further look.
        let now = (!before.is_a_page()).then(|| self.survey(ticket).ok()).flatten();
        let after = now.as_ref().and_then(|now| windows::front_of(now, before));
        if let Some(checked) =
            flow::steps::with_check(step, before, after, effect == InputEffect::Changed)
        {
            result.flow_step = Some(checked);
        }
    }

    pub fn assess(
        &mut self,
        ticket: &Ticket,
        sent: &Sent,
        pixels_differ: Option<bool>,
    ) -> Assessment {
        let mut last = self.assess_last_part(ticket, sent, pixels_differ);
        // The look that follows is of some other window, and would not say so.
        if let (backend::Input::Named { action: "window", .. }, Some(window)) =
            (&sent.aimed.grounded.input, &sent.aimed.window)
            && self.survey(ticket).is_ok_and(|now| windows::current(&now, window).is_none())
        {
            last.advice = Some("the window has closed".into());
        }
        if last.failure.is_none()
            && let Some(name) = self.written_file(ticket, &sent.aimed)
        {
            let earlier = last.advice.filter(|_| last.effect != InputEffect::Unchanged);
            let advice =
                earlier.into_iter().chain([format!("{} was written to disk", quoted(&name, 100))]);
            (last.effect, last.advice) =
                (InputEffect::Changed, Some(Vec::from_iter(advice).join("; ")));
        }
        match sent.earlier.clone() {
            Some(earlier) => earlier.then(last),
            None => last,
        }
    }

    /// Reads only as much as it takes to be sure.
    fn assess_last_part(
        &mut self,
        ticket: &Ticket,
        sent: &Sent,
        pixels_differ: Option<bool>,
    ) -> Assessment {
        let Sent {
            aimed: Aimed { grounded, window, desktop, elements, recalled, .. }, acted, ..
        } = sent;
        let assessment =
            |evidence: Evidence| Assessment::of(&grounded.input, window.as_ref(), *acted, evidence);
        let is_text =
            matches!(grounded.input, backend::Input::Type(_) | backend::Input::SetValue { .. });
        let is_sure =
            |evidence: Evidence| assessment(evidence).effect == InputEffect::Changed && !is_text;
        let evidence = Evidence { pixels_differ, ..Evidence::default() };
        let Some(window) = window.as_ref().filter(|_| !is_sure(evidence)) else {
            // It can react and then hang.
            return Assessment { failure: self.silence(), ..assessment(evidence) };
        };
        let Ok(now) = self.survey(ticket) else { return assessment(evidence) };
        let evidence = Evidence { desktops: Some((desktop, &now)), ..evidence };
        let window = windows::current(&now, window).filter(|_| !is_sure(evidence));
        // An app that has answered a read has dealt with the input before it.
        let is_worth_it =
            elements.is_some() || assessment(evidence).effect == InputEffect::Unchanged;
        let Some(window) = window.filter(|_| is_worth_it) else { return assessment(evidence) };
        let after = self.read(ticket, window);
        let is_silent = after.as_ref().is_err_and(|error| {
            elements.is_some() || error.code != ErrorCode::StructuredStateUnavailable
        });
        let [trees, older_trees] =
            [elements, recalled].map(|before| before.as_deref().zip(after.as_deref().ok()));
        let evidence = Evidence { trees, older_trees, ..evidence };
        if assessment(evidence).effect != InputEffect::Unchanged {
            let assessment = assessment(evidence);
            return Assessment { failure: assessment.failure.or(self.silence()), ..assessment };
        }
        // The read waited for the app to finish its work, which may have ended in a window.
        self.forget_survey();
        let now = self.survey(ticket).unwrap_or_else(|_| now.clone());
        match assessment(Evidence { desktops: Some((desktop, &now)), ..evidence }) {
            Assessment { effect: InputEffect::Unchanged, .. } if is_silent => {
                Assessment { effect: InputEffect::Unknown, advice: None, failure: self.silence() }
            }
            assessment => assessment,
        }
    }

    /// Whether a press has done no more than move the focus, also after a moment.
    pub fn only_takes_the_focus(&mut self, ticket: &Ticket, aimed: &Aimed) -> bool {
        let Aimed { grounded, window: Some(window), recalled: Some(before), desktop, .. } = aimed
        else {
            return false;
        };
        let started = Instant::now();
        while is_a_press(&grounded.input, before) {
            let now = self
                .survey(ticket)
                .ok()
                .filter(|now| !windows::differ(desktop, now, windows::owner(window)));
            let after = now.and_then(|_| self.read(ticket, window).ok());
            if !after.is_some_and(|after| only_focus_moved(&grounded.input, before, &after)) {
                break;
            }
            if started.elapsed() > settle::AFTER_FOCUS || self.pause(ticket, started).is_err() {
                return true;
            }
        }
        false
    }

    /// Waits at most `time` for the app's windows to change.
    pub fn await_late_reaction(
        &mut self,
        ticket: &Ticket,
        before: &Desktop,
        window: &Window,
        time: Duration,
    ) {
        let started = Instant::now();
        while started.elapsed() < time
            && self
                .survey(ticket)
                .is_ok_and(|now| !windows::differ(before, &now, windows::owner(window)))
            && self.pause(ticket, started).is_ok()
        {}
    }
}
