//! Inputs that a backend gets in several parts: a repeated key, and a value with its Enter.

use crate::call::DesktopCall;
use crate::input::{Pace, Sent};
use agent_core::backend::{self, Chord, InputEffect, Key, Settle};
use agent_core::computer::{Gesture, Input, InputSequence, settle};
use agent_core::{CallError, CallResult};
use agent_ticket::Ticket;
use std::time::Instant;

impl DesktopCall<'_> {
    /// `result` gets what the record needs to know, also if this fails.
    pub fn send(
        &mut self,
        ticket: &Ticket,
        sequence: &mut InputSequence,
        input: &Input,
        then_capture: bool,
        result: &mut CallResult,
    ) -> Result<Sent, CallError> {
        let (started, is_whole) = (Instant::now(), input.repeat == 1 && !input.submit);
        let pace = |then_capture| Pace { settle: settle::after_input(then_capture), then_capture };
        let first =
            self.send_part(ticket, sequence, input, pace(then_capture && is_whole), result)?;
        if is_whole {
            return Ok(first);
        }
        let (ticket, mut held) =
            (&ticket.extended(started.elapsed()), sequence.held_to(first.aimed.window.as_ref()));
        let whole = match input.submit {
            true => self.submit(ticket, &mut held, input, first, pace(then_capture)),
            false => self.repeat(ticket, &held, input, first, pace(then_capture)),
        };
        whole.inspect_err(|_| result.flow_step = None)
    }

    fn submit(
        &mut self,
        ticket: &Ticket,
        held: &mut InputSequence,
        input: &Input,
        set: Sent,
        pace: Pace,
    ) -> Result<Sent, CallError> {
        let not_submitted = |error: CallError| CallError {
            message: format!("Enter was not pressed: {}", error.message),
            ..error
        };
        let assessment = self.assess(ticket, &set, None);
        if let Some(failure) = assessment.failure {
            return Err(not_submitted(failure));
        }
        // A cell takes its value only with Enter, which the backend has pressed.
        if matches!(&set.aimed.grounded.input, backend::Input::SetValue { element, .. } if element.is_a_sheet_cell())
        {
            return Ok(set);
        }
        let enter = Chord { key: Some(Key::Named("Return".into())), ..Chord::default() };
        let enter = Input { delivery: input.delivery, ..Input::of(Gesture::Key(enter)) };
        let sent = self.send_part(ticket, held, &enter, pace, &mut CallResult::default());
        let sent =
            sent.map_err(|error| if error.unanswered { error } else { not_submitted(error) })?;
        Ok(Sent { earlier: Some(assessment), ..sent })
    }

    /// Only the first and the last press wait for the app.
    fn repeat(
        &mut self,
        ticket: &Ticket,
        held: &InputSequence,
        input: &Input,
        mut first: Sent,
        last: Pace,
    ) -> Result<Sent, CallError> {
        let (started, hasty) =
            (Instant::now(), Pace { settle: Settle::default(), then_capture: false });
        for done in 1..input.repeat {
            let pace = if done + 1 == input.repeat { last } else { hasty };
            let ticket = &ticket.extended(started.elapsed());
            let sent =
                self.send_part(ticket, &mut held.clone(), input, pace, &mut CallResult::default());
            let sent = sent.map_err(|error| {
                let message =
                    format!("after {done} of {} presses: {}", input.repeat, error.message);
                CallError { message, ..error }
            })?;
            if sent.acted.effect == InputEffect::Changed {
                first.acted.effect = InputEffect::Changed;
            }
        }
        Ok(first)
    }
}
