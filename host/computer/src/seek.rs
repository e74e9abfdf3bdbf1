//! Finding a match that is out of view, and having it scrolled into view.
//!
//! No input is ever sent to what was found here. It is aimed afresh at what then shows.

use crate::call::DesktopCall;
use agent_core::backend::{self, ActRequest, Argument, Node, Target, Window};
use agent_core::computer::{
    Aim, Elements, Gesture, Input, InputSequence, Listing, Match, Touch, quoted, settle,
};
use agent_core::rules::Ruling;
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;

const NAMED: usize = 8;

impl DesktopCall<'_> {
    /// False if the input's target is not one that is out of view.
    pub fn seek(
        &mut self,
        ticket: &Ticket,
        sequence: &InputSequence,
        input: &Input,
    ) -> Result<bool, CallError> {
        let Some((window, node)) = self.hidden_target(ticket, sequence, &input.gesture)? else {
            return Ok(false);
        };
        let target = Target::Element(node.clone());
        let press =
            backend::Input::Named { action: "click", targets: vec![target], arguments: Vec::new() };
        let deed = Touch::of(&press, Some(&window), None);
        let deed = deed.into_deed(input.gesture.name(), &press, Some(&window));
        let is_free = ticket.permit().rules().judge(&deed).unless_denied()? == Ruling::Free;
        let may_select = Argument::Flag(is_free && input.gesture.selects_its_target());
        let request = ActRequest {
            window: Some(window),
            input: backend::Input::Named {
                action: "reveal",
                targets: vec![Target::Element(node)],
                arguments: vec![("may_select", may_select)],
            },
            strategy: input.strategy,
            delivery: input.delivery,
            settle: settle::after_input(false),
            then_capture: false,
        };
        self.forget_reads();
        self.computer.untouched = None;
        self.computer.backend.act(ticket, &request).map(|_| true)
    }

    /// A page has come to rest by the end of each step, so its target need not be waited for.
    pub fn is_further_on_its_page(
        &mut self,
        ticket: &Ticket,
        sequence: &InputSequence,
        gesture: &Gesture,
    ) -> bool {
        sequence.view().window.as_ref().is_some_and(Window::is_a_page)
            && !matches!(self.hidden_target(ticket, sequence, gesture), Ok(None))
    }

    fn hidden_target(
        &mut self,
        ticket: &Ticket,
        sequence: &InputSequence,
        gesture: &Gesture,
    ) -> Result<Option<(Window, Node)>, CallError> {
        if let [Aim::Element(index)] = gesture.aims()[..] {
            return Ok(self.scrolled_away(ticket, sequence, *index));
        }
        let Some((window, wanted)) = self.missing_match(ticket, sequence, gesture) else {
            return Ok(None);
        };
        let Some(hidden) = self.out_of_view(ticket, &window, sought(wanted))? else {
            return Ok(None);
        };
        match hidden.matches(wanted)[..] {
            [] => Ok(None),
            [only] => Ok(Some((window, only.clone()))),
            ref several => Err(ErrorCode::ElementUnavailable.because(format!(
                "{wanted} is ambiguous, with {} matches that are all out of view; give a role or \
                 `within`, or scroll to it",
                several.len()
            ))),
        }
    }

    /// A page's backend knows an element by its identity alone, for as long as it lives.
    fn scrolled_away(
        &mut self,
        ticket: &Ticket,
        sequence: &InputSequence,
        index: u32,
    ) -> Option<(Window, Node)> {
        let desktop = self.survey(ticket).ok()?;
        let window = sequence.frame()?.window(&desktop).ok().filter(|it| it.is_a_page())?;
        let identity = self.computer.memory.identity_of(window, index)?;
        Some((window.clone(), Node { identity, ..Node::default() }))
    }

    /// Through all of a page, in view or not. None if that finds nothing.
    pub fn search_page(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        query: &str,
    ) -> Option<Listing> {
        let found = window.is_a_page().then(|| self.out_of_view(ticket, window, query))?.ok()??;
        Some(found.findings(self.row_bytes())).filter(|listing| !listing.rows.is_empty())
    }

    /// For a search that found nothing in view.
    pub fn hint_at_hidden(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        query: &str,
    ) -> Option<String> {
        let hidden = self.out_of_view(ticket, window, query).ok()??;
        let rows = hidden.search(Some(query), usize::MAX).rows;
        let title =
            |at: usize| Some(format!("{} {}", rows.get(at)?.role, quoted(&rows[at].name, 50)));
        let titles = Vec::from_iter((0..NAMED).map_while(title)).join(", ");
        (!rows.is_empty())
            .then(|| format!("{} out of view, which a match scrolls to: {titles}", rows.len()))
    }

    fn missing_match<'a>(
        &mut self,
        ticket: &Ticket,
        sequence: &InputSequence,
        gesture: &'a Gesture,
    ) -> Option<(Window, &'a Match)> {
        let [Aim::Match(wanted)] = gesture.aims()[..] else { return None };
        // `nth` counts what is in view.
        let is_counted = std::iter::successors(Some(wanted), |it| it.within.as_deref())
            .any(|it| it.nth.is_some());
        if is_counted || sought(wanted).is_empty() || self.left_busy {
            return None;
        }
        let desktop = self.survey(ticket).ok()?;
        let window = sequence.place(gesture, &desktop, ticket.permit()).ok()?.window?;
        self.read(ticket, &window).ok()?.matches(wanted).is_empty().then_some((window, wanted))
    }

    fn out_of_view(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        name: &str,
    ) -> Result<Option<Elements>, CallError> {
        if !["elements.find", "reveal"].iter().all(|it| self.features().actions.contains(it)) {
            return Ok(None);
        }
        let tree = self.computer.backend.find(ticket, window, name)?;
        Ok(Some(self.computer.memory.read_aside(window, tree, name)))
    }
}

/// Something with no name is found by way of what it is within.
fn sought(wanted: &Match) -> &str {
    wanted.within.as_deref().filter(|_| wanted.name.is_empty()).map_or(&wanted.name, sought)
}
