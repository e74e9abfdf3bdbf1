//! Entering one of the person's secrets. Its value reaches no result and no record.

use crate::aim::Aimed;
use crate::call::DesktopCall;
use crate::input::{Pace, Sent};
use agent_core::backend::{self, ActRequest, Acted, InputEffect, Node, Subject, Window};
use agent_core::computer::{
    Elements, Gesture, Input, InputSequence, Piece, field_for_secret, origin_of, quoted,
};
use agent_core::gate::Permit;
use agent_core::rules::SecretTerms;
use agent_core::session::Plea;
use agent_core::{CallError, CallResult, ErrorCode, flow};
use agent_ticket::Ticket;

pub struct Secret {
    value: String,
    pub field: Field,
}

/// One that a secret's terms allow.
pub struct Field {
    window: Window,
    node: Node,
    /// Of its frame, in a page.
    origin: Option<String>,
    may_be_any: bool,
}

pub fn field(name: &str, permit: &Permit, aimed: &Aimed) -> Result<Field, CallError> {
    let all = &permit.rules().secrets;
    let terms = all.iter().find(|terms| terms.name == name).ok_or_else(|| {
        let known = Vec::from_iter(all.iter().map(SecretTerms::to_string)).join("; ");
        let known =
            if all.is_empty() { "none; use `handover` to let them enter it" } else { &known };
        ErrorCode::InvalidArgument
            .because(format!("there is no secret {}; the person has {known}", quoted(name, 80)))
    })?;
    let (window, elements) = aimed.window.as_ref().zip(aimed.elements.as_deref()).ok_or_else(|| {
        ErrorCode::StructuredStateUnavailable
            .because("a secret goes only into a field that a tree shows; use `handover` to let the person enter it")
    })?;
    let node = field_for_secret(terms, &aimed.grounded.input, window, elements)?;
    let origin = origin_of(node, elements).filter(|_| window.is_a_page()).map(String::from);
    Ok(Field { window: window.clone(), node: node.clone(), origin, may_be_any: terms.any_field })
}

/// A note of the secrets that a password field here would take, since a client may know of none.
pub fn offer(permit: &Permit, window: &Window, elements: &Elements) -> Option<String> {
    let fits = |terms: &&SecretTerms| {
        let is_for_a_password = |node: &&Node| node.states.password && !terms.any_field;
        elements.nodes().iter().filter(is_for_a_password).any(|node| {
            let input = backend::Input::SetValue { element: node.clone(), value: String::new() };
            field_for_secret(terms, &input, window, elements).is_ok()
        })
    };
    let names =
        Vec::from_iter(permit.rules().secrets.iter().filter(fits).map(|it| quoted(&it.name, 80)));
    (!names.is_empty())
        .then(|| format!("for the password, give set_value `secret`: {}", names.join(" or ")))
}

impl DesktopCall<'_> {
    /// Its use is in the record when this returns.
    pub fn fetch_secret(
        &mut self,
        ticket: &Ticket,
        name: &str,
        field: Field,
    ) -> Result<Secret, CallError> {
        let value = agent_secrets::value(name, &self.computer.settings, ticket)?;
        self.computer.memory.withheld().keep(&value);
        self.pleas.plead(ticket, Plea::Secret(name.into()), None)?;
        Ok(Secret { value, field })
    }

    pub fn send_secret(
        &mut self,
        ticket: &Ticket,
        sequence: &mut InputSequence,
        (input, Secret { value, field }): (&Input, &Secret),
        mut aimed: Aimed,
        pace: Pace,
        result: &mut CallResult,
    ) -> Result<Sent, CallError> {
        self.computer.memory.secret_fields.add(&field.window, &field.node);
        let pieces = vec![Piece { text: String::new(), field: None }];
        let flow_step = self.app_name(&field.window).and_then(|app| {
            flow::steps::input_in_pieces(
                &app,
                &field.window,
                input,
                aimed.elements.as_deref(),
                pieces,
            )
        });
        let sent = if let Some(origin) = &field.origin {
            let acted =
                self.enter_in_page(ticket, &aimed.grounded.input, field, origin, value, pace)?;
            sequence.sent_to(Some(&field.window), &aimed.desktop);
            Sent { aimed, acted, earlier: None }
        } else {
            let mut real = input.clone();
            if let Gesture::Type(text) | Gesture::SetValue { value: text, .. } = &mut real.gesture {
                text.clone_from(value);
            }
            if let backend::Input::Type(text) | backend::Input::SetValue { value: text, .. } =
                &mut aimed.grounded.input
            {
                text.clone_from(value);
            }
            self.computer.secrets.push(value.clone());
            // What that notes for the record has the value in it.
            let sent =
                self.send_aimed(ticket, sequence, &real, aimed, pace, &mut CallResult::default());
            self.computer.secrets.pop();
            sent?
        };
        result.flow_step = flow_step.filter(|_| !sent.acted.only_prepared);
        Ok(sent)
    }

    /// The backend only empties the field and focuses it. The value goes from the host to the page.
    fn enter_in_page(
        &mut self,
        ticket: &Ticket,
        input: &backend::Input,
        Field { window, may_be_any, .. }: &Field,
        origin: &str,
        value: &str,
        Pace { settle, then_capture }: Pace,
    ) -> Result<Acted, CallError> {
        self.forget_reads();
        self.computer.untouched = None;
        if let backend::Input::SetValue { element, .. } = input {
            let input = backend::Input::SetValue { element: element.clone(), value: String::new() };
            let (strategy, delivery) = Default::default();
            let request = ActRequest {
                window: Some(window.clone()),
                input,
                strategy,
                delivery,
                settle,
                then_capture: false,
            };
            let emptied = self.computer.backend.act(ticket, &request)?;
            if emptied.only_prepared {
                return Ok(emptied);
            }
        }
        let browser = self.computer.visit.as_ref().and_then(|visit| visit.browser());
        let browser = browser.filter(|it| it.app.pid == window.app.pid);
        let (browser, tab) =
            browser.zip(self.computer.backend.own_id(window)).ok_or_else(|| {
                ErrorCode::NotAuthorized
                    .because("a secret for a site is entered only in this session's own browser")
            })?;
        browser.enter_secret(ticket, tab, origin, *may_be_any, value)?;
        let _ = self.computer.backend.await_quiet(
            ticket,
            &Subject::Window(window.clone()),
            settle,
            then_capture,
        );
        Ok(Acted {
            effect: InputEffect::Changed,
            background: true,
            only_prepared: false,
            busy: false,
        })
    }
}
