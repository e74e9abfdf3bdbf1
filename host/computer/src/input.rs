//! One input: ground it, send it, and find out what it did.

use crate::call::DesktopCall;
use crate::failed;
use agent_core::backend::{
    self, ActRequest, Acted, Desktop, InputEffect, Settle, Window, WindowKind,
};
use agent_core::computer::{
    Aim, Assessment, Elements, Gesture, Grounded, Input, InputSequence, Show, may_begin_work,
    pieces, refuse_unchecked_paste, secret_piece, secrets, settle, unread_pieces, windows,
};
use agent_core::redact::MASK;
use agent_core::{CallError, CallResult, CallTarget, ErrorCode, Finished, Mark, flow};
use agent_ticket::Ticket;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often a backend may scroll or focus instead of sending. A drag has two ends.
const MOST_PREPARATIONS: u32 = 3;

/// An input, and how things stood just before it.
pub struct Aimed {
    pub grounded: Grounded,
    pub window: Option<Window>,
    pub desktop: Arc<Desktop>,
    pub elements: Option<Arc<Elements>>,
    /// The window's latest tree, which an earlier call may have read.
    pub recalled: Option<Arc<Elements>>,
}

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
        let mut was_sought = false;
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
            let aimed = aimed.inspect_err(|_| {
                self.read_for_secrets(ticket, sequence, &input.gesture);
                result.secrets = self.likely_secrets(&input.gesture);
            })?;
            let sent = self.send_aimed(ticket, sequence, input, aimed, pace, result)?;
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

    fn send_aimed(
        &mut self,
        ticket: &Ticket,
        sequence: &mut InputSequence,
        input: &Input,
        mut aimed: Aimed,
        Pace { settle, then_capture }: Pace,
        result: &mut CallResult,
    ) -> Result<Sent, CallError> {
        let gesture = &input.gesture;
        let Aimed { grounded, window, elements, recalled, .. } = &aimed;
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
            flow::steps::input_in_pieces(&self.app_name(window)?, window, input, known, pieces)
        });
        // The model has to be able to read back what only may be a password.
        if gesture.text().is_some_and(|text| !text.contains('\t')) && !is_unread {
            result.secrets.iter().for_each(|secret| self.computer.memory.withheld().learn(secret));
        }

        let request = ActRequest {
            // A menu or a panel takes a point where it is, and is never brought forward.
            window: window.clone().filter(|window| {
                !matches!(window.kind, WindowKind::Popup | WindowKind::Shell)
                    || !matches!(gesture.aims()[..], [Aim::Pixel(_), ..])
            }),
            input: grounded.input.clone(),
            strategy: input.strategy,
            delivery: input.delivery,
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
        if let Some(window) = at_rest.filter(|_| may_begin_work(&grounded.input))
            && self.await_work(ticket, &aimed.desktop, window)
        {
            acted.effect = InputEffect::Changed;
        }
        if let backend::Input::Type(text) | backend::Input::SetValue { value: text, .. } =
            &mut aimed.grounded.input
            && is_secret
        {
            // That is how its field will read back.
            *text = MASK.into();
        }
        Ok(Sent { aimed, acted, earlier: None })
    }

    /// A match may be for something that an earlier step or a scroll is still bringing about.
    fn aim_patiently(
        &mut self,
        ticket: &Ticket,
        sequence: &InputSequence,
        input: &Input,
        was_sought: bool,
    ) -> Result<Aimed, CallError> {
        use ErrorCode::{ActionUnavailable, ElementUnavailable, StructuredStateUnavailable};
        let gesture = &input.gesture;
        self.require(gesture.name())?;
        self.require_option(input.option())?;
        if self.left_busy {
            return Err(ErrorCode::StaleState
                .because("the app is still at work on the step before; wait for its result"));
        }
        self.computer.driver_lock.take()?;
        self.forget_old_reads();
        let by_match = gesture.aims().iter().any(|aim| matches!(aim, Aim::Match(_)));
        let started = Instant::now();
        loop {
            match self.aim(ticket, sequence, gesture) {
                Err(CallError {
                    code: ElementUnavailable | ActionUnavailable | StructuredStateUnavailable,
                    ..
                }) if by_match
                    && (was_sought || sequence.is_under_way())
                    && started.elapsed() < settle::MATCH =>
                {
                    self.pause(ticket, started)?;
                }
                // Apps enable a button on a timer, which a flow or a script can outrun.
                Err(CallError { code: ActionUnavailable, .. })
                    if self.computer.last_input.is_some_and(|at| at.elapsed() < settle::MATCH) =>
                {
                    self.pause(ticket, started)?;
                }
                aimed => return aimed.and_then(|aimed| require_a_field_to_submit(input, aimed)),
            }
        }
    }

    fn aim(
        &mut self,
        ticket: &Ticket,
        sequence: &InputSequence,
        gesture: &Gesture,
    ) -> Result<Aimed, CallError> {
        let desktop = self.survey(ticket)?;
        let placed = sequence.place(gesture, &desktop, ticket.permit())?;
        let aims = gesture.aims();
        let elements = match &placed.window {
            Some(window) if aims.iter().any(|aim| !matches!(aim, Aim::Pixel(_))) => {
                Some(self.read(ticket, window)?)
            }
            // Only the tree says whether text is a password.
            Some(window) if gesture.entered().is_some() => match self.read(ticket, window) {
                Err(error) if error.code == ErrorCode::Timeout && sequence.is_under_way() => {
                    return Err(error);
                }
                read => read.ok(),
            },
            window => window.as_ref().and_then(|window| self.already_read(window)),
        };
        if let (Some(window), Some(now)) = (&placed.window, &elements) {
            for aim in aims {
                if let Aim::Element(index) = aim {
                    self.computer.memory.require_as_seen(
                        ticket.permit().caller(),
                        window,
                        now,
                        *index,
                    )?;
                }
            }
        }
        let grounded = sequence.ground(gesture, &placed, elements.as_deref());
        let grounded = grounded.map_err(|error| {
            with_the_likely_cause(error, sequence, placed.window.as_ref(), elements.as_deref())
        })?;
        refuse_unchecked_paste(&grounded.input, ticket.permit())?;
        let is_its_own = |of: &Window| placed.window.as_ref().is_some_and(|it| it.id == of.id);
        let last = self.computer.last_tree.as_ref().filter(|(of, _)| is_its_own(of));
        let recalled = last.map(|(_, elements)| elements.clone());
        Ok(Aimed { grounded, window: placed.window, desktop, elements, recalled })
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

/// After anything but a field, Enter would go to whatever has the focus.
fn require_a_field_to_submit(input: &Input, aimed: Aimed) -> Result<Aimed, CallError> {
    let backend::Input::SetValue { element, .. } = &aimed.grounded.input else { return Ok(aimed) };
    if !input.submit
        || element.states.editable
        || element.role == "cell" && !element.states.checkable
    {
        return Ok(aimed);
    }
    Err(ErrorCode::InvalidArgument
        .because("`submit` is only for a text field or a cell; leave it out"))
}

/// An element may be missing because another window is in front, or the tree is incomplete.
fn with_the_likely_cause(
    mut error: CallError,
    sequence: &InputSequence,
    window: Option<&Window>,
    elements: Option<&Elements>,
) -> CallError {
    if error.code == ErrorCode::ElementUnavailable {
        let is_another =
            |it: &&Window| sequence.view().window.as_ref().is_some_and(|own| own.id != it.id);
        let front = window
            .filter(is_another)
            .map(|it| format!(". It was sought in the app's front window: {}", windows::label(it)));
        error.message.extend(
            front.into_iter().chain(elements.and_then(Elements::note).map(|it| format!(". {it}"))),
        );
    }
    error
}
