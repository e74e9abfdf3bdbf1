//! Waiting for a time, or until a target is there.

use crate::call::DesktopCall;
use crate::observe::Tree;
use agent_core::computer::{
    Aim, InputSequence, Selector, Show, Sign, View, Wait, recognised, settle,
};
use agent_core::facts::Until;
use agent_core::{CallError, CallResult, ErrorCode, Finished, flow};
use agent_ticket::Ticket;
use std::time::{Duration, Instant};

impl DesktopCall<'_> {
    /// With neither an app nor a frame, it is about whatever was observed last.
    pub fn wait(
        &mut self,
        ticket: &Ticket,
        wait: &Wait,
        frame_id: Option<&str>,
        selector: &Selector,
        show: Option<Show>,
    ) -> Result<Finished, CallError> {
        let memory = &self.computer.memory;
        let frame = frame_id.map(|id| memory.frame(id)).transpose()?.or(memory.latest());
        let mut sequence = frame.map(InputSequence::from_frame).unwrap_or_default();
        let ticket = &ticket.extended(duration(wait));
        let found = self.pass_time(ticket, wait, &mut sequence, selector)?;
        if !selector.is_desktop() {
            match self.select(ticket, selector) {
                // Only an app that was seen can have gone.
                Err(error)
                    if wait.gone
                        && error.code == ErrorCode::AppNotFound
                        && sequence.is_of(selector) => {}
                view => sequence.turn_to(view?),
            }
        }
        let view = sequence.view();
        let as_before = sequence.frame().filter(|_| selector.is_desktop()).map(|frame| frame.show);
        let show = show.or(as_before).unwrap_or(self.usual_show(view));
        let seen = self
            .await_quiet(ticket, view, settle::BEFORE_LOOKING, show)
            .and_then(|()| self.look(ticket, view, show, Tree::Preferred));
        let mut seen = self.unless_stopped(ticket, seen)?;
        if let Some(found) = found {
            seen.facts.until = Some(if found { Until::Found } else { Until::Missing });
            if wait.gone {
                seen.facts.note(if found { "it has gone" } else { "it is still there" });
            }
        } else if show == Show::None {
            seen.facts.waited_ms = Some(wait.duration_ms);
        }
        let flow_step = self.wait_step(view, wait).filter(|_| found != Some(false));
        Ok(seen.finish(CallResult { flow_step, ..CallResult::default() }))
    }

    /// Whether the target came, if there is one. `selector` may name an app that is yet to start.
    pub fn pass_time(
        &mut self,
        ticket: &Ticket,
        wait: &Wait,
        sequence: &mut InputSequence,
        selector: &Selector,
    ) -> Result<Option<bool>, CallError> {
        sequence.advance(None);
        let found = match &wait.until {
            Some(sign) => self.watch(ticket, sign, wait, sequence, selector).map(Some),
            None => {
                self.forget_reads();
                ticket.sleep(duration(wait)).map(|()| None)
            }
        };
        self.unless_stopped(ticket, found)
    }

    fn watch(
        &mut self,
        ticket: &Ticket,
        sign: &Sign,
        wait: &Wait,
        sequence: &mut InputSequence,
        selector: &Selector,
    ) -> Result<bool, CallError> {
        use ErrorCode::*;
        if !self.features().elements {
            return Err(
                ActionUnavailable.because("this backend has no elements; wait without `until`")
            );
        }
        self.forget_old_reads();
        let started = Instant::now();
        loop {
            match self.shows(ticket, sign, sequence, selector) {
                Ok(shows) if shows == Some(!wait.gone) => return Ok(true),
                Ok(_) => {}
                Err(error) => match error.code {
                    // Windows come and go, and a busy app answers late.
                    AppNotFound
                    | ElementUnavailable
                    | StaleState
                    | StructuredStateUnavailable
                    | Timeout => {}
                    _ => return Err(error),
                },
            }
            if started.elapsed() >= duration(wait) {
                return Ok(false);
            }
            self.pause(ticket, started)?;
        }
    }

    /// None if that cannot be told.
    fn shows(
        &mut self,
        ticket: &Ticket,
        sign: &Sign,
        sequence: &mut InputSequence,
        selector: &Selector,
    ) -> Result<Option<bool>, CallError> {
        if !selector.is_desktop() {
            match self.select(ticket, selector) {
                Err(error) if error.code == ErrorCode::AppNotFound => return Ok(Some(false)),
                view => sequence.turn_to(view?),
            }
        }
        let desktop = self.survey(ticket)?;
        // What was in a window has gone with it.
        let Ok(window) = sequence.watched(sign, &desktop) else {
            return Ok(sequence.view().window.as_ref().map(|_| false));
        };
        if !ticket.permit().covers(&window.app) {
            return Ok(None);
        }
        let may_be_pixels = match sign {
            Sign::Target(Aim::Match(wanted)) if recognised::is_asked_for(wanted) => true,
            Sign::Target(_) => self.was_read_from_pixels(window),
            Sign::Text(_) => !self.computer.apps_with_trees.contains(&window.app.pid),
        };
        let shows = sign.is_in_title_of(window) || {
            let now = self.read_with_pixels(ticket, window, may_be_pixels)?;
            let is_unread = now.has_a_mute_pane() && now.note() != Some(recognised::NOTE);
            if is_unread && self.was_read_from_pixels(window) && !now.shows(sign) {
                return Ok(None);
            }
            now.shows(sign)
        };
        if shows {
            sequence.advance(Some(window));
        }
        Ok(Some(shows))
    }

    /// Nobody knows what the desktop did during a wait that was cut short.
    fn unless_stopped<T>(
        &mut self,
        ticket: &Ticket,
        outcome: Result<T, CallError>,
    ) -> Result<T, CallError> {
        if outcome.is_err() && ticket.is_stopped() {
            self.computer.memory.interrupt();
        }
        outcome
    }

    pub fn wait_step(&self, view: &View, wait: &Wait) -> Option<String> {
        flow::steps::wait(&self.app_name(view.window.as_ref()?)?, wait)
    }
}

pub fn duration(wait: &Wait) -> Duration {
    Duration::from_millis(wait.duration_ms.into())
}
