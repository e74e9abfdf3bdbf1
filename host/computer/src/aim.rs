//! Finding an input's window and targets as they are now.

use crate::call::DesktopCall;
use agent_core::backend::{self, Desktop, Window};
use agent_core::computer::{
    Aim, Elements, Gesture, Grounded, Input, InputSequence, recognised, refuse_unchecked_paste,
    settle, windows,
};
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

/// An input, and how things stood just before it.
pub struct Aimed {
    pub grounded: Grounded,
    pub window: Option<Window>,
    pub desktop: Arc<Desktop>,
    /// The tree in which it was aimed, if that has rows that were read from pixels.
    pub with_pixels: Option<Arc<Elements>>,
    pub elements: Option<Arc<Elements>>,
    /// The window's latest tree, which an earlier call may have read.
    pub recalled: Option<Arc<Elements>>,
    pub at: SystemTime,
    /// A target is a row that was read from pixels, which another window may cover.
    pub is_at_pixels: bool,
}

impl DesktopCall<'_> {
    /// A match may be for something that an earlier step or a scroll is still bringing about.
    pub fn aim_patiently(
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
                    && started.elapsed() < settle::MATCH
                    && (was_sought || !self.is_further_on_its_page(ticket, sequence, gesture)) =>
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
                Some(self.read_for_aims(ticket, window, &aims)?)
            }
            // Only the tree says whether text is a password.
            Some(window) if gesture.entered().is_some() => match self.read(ticket, window) {
                Err(error) if error.code == ErrorCode::Timeout && sequence.is_under_way() => {
                    return Err(error);
                }
                read => read.ok(),
            },
            // A page is quick to read, and only its tree tells what an input did.
            Some(window)
                if window.is_a_page()
                    && !matches!(gesture, Gesture::Window(_) | Gesture::Navigate(_)) =>
            {
                self.read(ticket, window).ok()
            }
            window => window.as_ref().and_then(|window| self.already_read(window)),
        };
        let mut is_at_pixels = false;
        if let (Some(window), Some(now)) = (&placed.window, &elements) {
            for aim in aims {
                let drawn = now.find(aim).ok().filter(|node| node.hints.from_pixels);
                if let Some(place) = drawn.and_then(|node| node.bounds) {
                    self.require_still_drawn(ticket, window, place)?;
                    is_at_pixels = true;
                }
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
        if let (backend::Input::Named { action: "select_text", .. }, Some(window)) =
            (&grounded.input, &placed.window)
            && let Gesture::SelectText { prefix, text, suffix, .. } = gesture
            && self.computer.memory.has_secrets()
        {
            self.require_readable(ticket, window, &[&**prefix, text, suffix].concat())?;
        }
        let is_published = |it: &Arc<Elements>| it.note() != Some(recognised::NOTE);
        let published = || placed.window.as_ref().and_then(|window| self.already_read(window));
        let with_pixels = elements.clone().filter(|it| !is_published(it));
        let elements = elements.and_then(|it| Some(it).filter(is_published).or_else(published));
        let is_its_own = |of: &Window| placed.window.as_ref().is_some_and(|it| it.id == of.id);
        let last = self.computer.last_tree.as_ref().filter(|(of, _)| is_its_own(of));
        let recalled = last.map(|(_, elements)| elements.clone());
        Ok(Aimed {
            grounded,
            window: placed.window,
            desktop,
            elements,
            with_pixels,
            recalled,
            at: SystemTime::now(),
            is_at_pixels,
        })
    }

    /// Pixels are read only if the app's own tree may not have the target that is meant.
    fn read_for_aims(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        aims: &[&Aim],
    ) -> Result<Arc<Elements>, CallError> {
        let read = self.read(ticket, window);
        let has = |own: &Elements, aim: &Aim| match aim {
            Aim::Match(wanted) => {
                !own.matches(wanted).is_empty() && !self.may_mean_pixels(window, wanted)
            }
            Aim::Element(_) => own.find(aim).is_ok(),
            Aim::Pixel(_) => true,
        };
        if read.as_ref().is_ok_and(|own| aims.iter().all(|aim| has(own, aim))) {
            return read;
        }
        let asks = |aim: &&Aim| matches!(aim, Aim::Match(it) if recognised::is_asked_for(it));
        let is_wanted = self.was_read_from_pixels(window) || aims.iter().any(asks);
        self.read_with_pixels(ticket, window, is_wanted)
    }
}

/// After anything but a field, Enter would go to whatever has the focus.
fn require_a_field_to_submit(input: &Input, aimed: Aimed) -> Result<Aimed, CallError> {
    let backend::Input::SetValue { element, .. } = &aimed.grounded.input else { return Ok(aimed) };
    if !input.submit || element.states.editable || element.is_a_sheet_cell() {
        return Ok(aimed);
    }
    Err(ErrorCode::InvalidArgument
        .because("`submit` is only for a text field or a sheet's cell; leave it out"))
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
