//! One input: ground it, send it, and find out what it did.

use crate::aim::Aimed;
use crate::approval::Cleared;
use crate::call::DesktopCall;
use crate::failed;
use agent_core::backend::{
    self, ActRequest, Acted, Delivery, InputEffect, Settle, Target, Window, WindowKind,
};
use agent_core::computer::{
    Aim, Assessment, Gesture, Input, InputSequence, Show, may_begin_work, pieces, secret_piece,
    secrets, settle, unread_pieces, windows,
};
use agent_core::redact::MASK;
use agent_core::{CallError, CallResult, CallTarget, ErrorCode, Finished, Mark, flow};
use agent_ticket::Ticket;
use std::time::{Duration, Instant};

/// How often a backend may scroll or focus instead of sending. A drag has two ends.
const MOST_PREPARATIONS: u32 = 3;

/// An input whose delivery was answered.
pub struct Sent {
    pub aimed: Aimed,
    pub acted: Acted,
    /// Of the value that this Enter followed.
    pub earlier: Option<Assessment>,
}

/// How to wait for the app after an input.
#[derive(Clone, Copy)]
pub struct Pace {
    pub settle: Settle,
    pub then_capture: bool,
}

impl DesktopCall<'_> {
    pub fn input(
        &mut self,
        ticket: &Ticket,
        frame_id: &str,
        input: &Input,
        show: Option<Show>,
    ) -> Finished {
        let mut result = CallResult::default();
        let frame = match self.computer.memory.frame_for_input(frame_id) {
            Ok(frame) => frame.clone(),
            Err(error) => {
                result.secrets = self.likely_secrets(&input.gesture);
                return failed(error, result);
            }
        };
        let untouched = self.computer.untouched.as_ref() == Some(&frame.id);
        let (mut sequence, show) = (InputSequence::from_frame(&frame), show.unwrap_or(frame.show));
        let started = Instant::now();
        let sent = match self.send(ticket, &mut sequence, input, show.image(), &mut result) {
            Ok(sent) => sent,
            Err(error) => return failed(error, result),
        };
        let ticket = &ticket.extended(started.elapsed());
        let mut seen = self.look_after(ticket, &sequence, show);
        let pictures = frame.picture.zip(seen.picture).filter(|(then, now)| then.area == now.area);
        let pixels_differ = pictures.filter(|_| untouched).map(|(then, now)| then != now);
        let assessment = self.assess(ticket, &sent, pixels_differ);
        self.keep_check(ticket, &sent, assessment.effect, &mut result);
        seen.facts.effect = Some(assessment.effect.into());
        assessment.advice.iter().for_each(|advice| seen.facts.note(advice));
        Finished { error: assessment.failure.or(self.silence()), ..seen.finish(result) }
    }

    pub fn send_part(
        &mut self,
        ticket: &Ticket,
        sequence: &mut InputSequence,
        input: &Input,
        pace: Pace,
        result: &mut CallResult,
    ) -> Result<Sent, CallError> {
        let (mut was_sought, mut cleared, ticket) =
            (false, Cleared::default(), &mut ticket.clone());
        for preparations in 0..=MOST_PREPARATIONS {
            let aimed = match self.aim_patiently(ticket, sequence, input, was_sought) {
                Err(error) if error.code == ErrorCode::ElementUnavailable && preparations == 0 => {
                    match self.seek(ticket, sequence, input) {
                        Ok(true) => {
                            was_sought = true;
                            continue;
                        }
                        sought => sought.and(Err(error)),
                    }
                }
                Err(error) if preparations > 0 => {
                    let why =
                        "the input was not sent, and its target was only scrolled to or focused";
                    Err(CallError { message: format!("{why}: {}", error.message), ..error })
                }
                aimed => aimed,
            };
            let aimed =
                aimed.and_then(|it| self.clear(ticket, sequence, input, it, &mut cleared, result));
            let aimed = aimed.inspect_err(|_| {
                self.read_for_secrets(ticket, sequence, &input.gesture);
                result.secrets = self.likely_secrets(&input.gesture);
            })?;
            self.computer
                .visit
                .iter()
                .for_each(|visit| visit.mark(input.gesture.name(), &aimed.grounded.input));
            let sent = match &cleared.secret {
                Some(secret) => {
                    self.send_secret(ticket, sequence, (input, secret), aimed, pace, result)?
                }
                None => self.send_aimed(ticket, sequence, input, aimed, pace, result)?,
            };
            if !sent.acted.only_prepared {
                if was_sought {
                    result.flow_step =
                        result.flow_step.as_deref().and_then(flow::steps::out_of_view);
                }
                return Ok(sent);
            }
            // Or what the scroll or the focus has changed would pass for the input's doing.
            if let Aimed { window: Some(window), recalled: Some(_), .. } = &sent.aimed {
                let _ = self.read(ticket, window);
            }
        }
        Err(ErrorCode::ElementUnavailable
            .because("the target does not hold still, so the input was not sent; observe again"))
    }

    pub fn send_aimed(
        &mut self,
        ticket: &Ticket,
        sequence: &mut InputSequence,
        input: &Input,
        mut aimed: Aimed,
        Pace { settle, then_capture }: Pace,
        result: &mut CallResult,
    ) -> Result<Sent, CallError> {
        let gesture = &input.gesture;
        let Aimed { grounded, window, elements, with_pixels, recalled, .. } = &aimed;
        result.facts.target = CallTarget::of(&grounded.input, window.as_ref());
        let is_unread = window.is_some() && elements.is_none() && self.computer.tree_is_unreadable;
        let known = elements.as_deref().or(recalled.as_deref().filter(|_| !is_unread));
        let is_secret = self.computer.secrets.iter().any(|it| Some(&**it) == gesture.text());
        let pieces = if is_secret {
            let (piece, is_hidden) = secret_piece(gesture, known);
            if !is_hidden {
                self.computer.memory.exposed().add(window.as_ref(), &piece.text);
            }
            vec![piece]
        } else if is_unread {
            unread_pieces(gesture)
        } else {
            pieces(gesture, known)
        };
        result.secrets = secrets(&pieces);
        let flow_step = window.as_ref().and_then(|window| {
            let has_its_axes = !window.is_a_page() || sequence.view().window.is_some();
            let (mut input, known) = (input.clone(), with_pixels.as_deref().or(known));
            if let Gesture::Click { aim: aim @ Aim::Pixel(_), .. } = &mut input.gesture
                && let backend::Input::Click { target: Target::Point(point), .. } = &grounded.input
            {
                *aim = Aim::Match(known.filter(|_| has_its_axes)?.match_at(*point)?);
            }
            flow::steps::input_in_pieces(&self.app_name(window)?, window, &input, known, pieces)
        });
        // The model has to be able to read back what only may be a password.
        if gesture.text().is_some_and(|text| !text.contains('\t')) && !is_unread {
            result.secrets.iter().for_each(|secret| self.computer.memory.withheld().learn(secret));
        }

        let request = ActRequest {
            // A menu or a panel takes a point where it is, and is never brought forward.
            window: window.clone().filter(|window| {
                // So does a page that was seen on the desktop, which alone knows where it lies.
                let was_on_the_desktop = window.is_a_page() && sequence.view().window.is_none();
                !(matches!(window.kind, WindowKind::Popup | WindowKind::Shell)
                    || was_on_the_desktop)
                    || !matches!(gesture.aims()[..], [Aim::Pixel(_), ..])
            }),
            input: grounded.input.clone(),
            strategy: input.strategy,
            delivery: match input.delivery {
                Delivery::Auto if aimed.is_at_pixels => Delivery::Foreground,
                delivery => delivery,
            },
            settle,
            then_capture,
        };
        let held = if let Gesture::Key(chord) = gesture { chord.hold_ms } else { 0 };
        let at_rest = window.as_ref().filter(|window| self.was_at_rest(window));
        self.forget_reads();
        let pictured = self.computer.untouched.take();
        let (started, held) = (Instant::now(), Duration::from_millis(held.into()));
        let acted = self.computer.backend.act(&ticket.extended(held), &request);
        if acted.is_ok() || ticket.was_sent() {
            // After another input, the picture no longer shows what was aimed at.
            let is_current = |mark: &&Mark| Some(&mark.frame_id) == pictured.as_ref();
            result.marks = grounded.marks.iter().filter(is_current).cloned().collect();
            let typed_in = window.as_ref().filter(|_| gesture.may_add_text());
            self.computer.visit.iter().zip(typed_in).for_each(|(visit, it)| visit.note_text_in(it));
        }
        let mut acted = acted?;
        if acted.only_prepared {
            result.marks.clear();
            return Ok(Sent { aimed, acted, earlier: None });
        }
        self.computer.last_input = Some(Instant::now());
        result.flow_step = flow_step;
        sequence.sent_to(window.as_ref(), &aimed.desktop);
        if let (InputEffect::Unchanged, Some(window)) = (acted.effect, window) {
            let time = settle::late_reaction(started.elapsed().saturating_sub(held));
            self.await_late_reaction(
                &ticket.extended(started.elapsed()),
                &aimed.desktop,
                window,
                time,
            );
        }
        if acted.effect == InputEffect::Changed
            && self.only_takes_the_focus(&ticket.extended(started.elapsed()), &aimed)
        {
            acted.effect = InputEffect::Unchanged;
        }
        // A page's backend has waited for whatever it is sure of.
        let is_over = |window: &&Window| window.is_a_page() && acted.effect == InputEffect::Changed;
        if let Some(window) = at_rest.filter(|it| may_begin_work(&grounded.input) && !is_over(it)) {
            if self.await_work(ticket, &aimed.desktop, window) {
                acted.effect = InputEffect::Changed;
            }
            recalled.iter().for_each(|before| self.await_late_view(ticket, before, window));
        }
        self.left_busy |= acted.busy;
        if let backend::Input::Type(text) | backend::Input::SetValue { value: text, .. } =
            &mut aimed.grounded.input
            && is_secret
        {
            // That is how its field will read back.
            *text = MASK.into();
        }
        Ok(Sent { aimed, acted, earlier: None })
    }

    /// Text that was refused may still be a password, and it is in the record.
    fn read_for_secrets(&mut self, ticket: &Ticket, sequence: &InputSequence, gesture: &Gesture) {
        if gesture.entered().is_none() || !self.features().elements {
            return;
        }
        let ticket = &ticket.within(Duration::from_millis(500));
        let Ok(desktop) = self.survey(ticket) else { return };
        let window = match &sequence.view().window {
            Some(window) => windows::current(&desktop, window),
            None => windows::active(&desktop),
        };
        if let Some(window) = window.filter(|window| ticket.permit().covers(&window.app)) {
            let _ = self.read(ticket, window);
        }
    }

    /// For an input that was never aimed.
    pub fn likely_secrets(&self, gesture: &Gesture) -> Vec<String> {
        if self.computer.tree_is_unreadable {
            return secrets(&unread_pieces(gesture));
        }
        secrets(&pieces(gesture, self.computer.last_tree.as_ref().map(|(_, elements)| &**elements)))
    }
}
