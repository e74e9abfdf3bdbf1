//! Putting a secret into a page's focused field. The check and the entry are one step of its script.

use crate::Browser;
use agent_core::{CallError, Class, ErrorCode};
use agent_ticket::Ticket;
use serde_json::json;

/// No backend's manifest can name it.
const SCRIPT: &str = "host.secret";

impl Browser {
    /// The value goes only to a document that has proved to be of `origin`, and never changes that.
    pub fn enter_secret(
        &self,
        ticket: &Ticket,
        tab: u64,
        origin: &str,
        any_field: bool,
        value: &str,
    ) -> Result<(), CallError> {
        let mut given = json!({"origin": origin, "any_field": any_field});
        let is_ready = |document: &u64| {
            self.run_script(ticket, *document, SCRIPT, &given, Class::Observe)
                .is_ok_and(|it| it == "true")
        };
        let document = self.documents(ticket, tab)?.into_iter().find(is_ready).ok_or_else(|| {
            ErrorCode::StaleState.because("the field has gone or lost the focus, so the secret was not entered; observe again")
        })?;
        given["value"] = value.into();
        match &*self.run_script(ticket, document, SCRIPT, &given, Class::Input)? {
            "false" => Err(ErrorCode::NotSettable.because(
                "the field did not take the whole secret, so it was emptied; tell the person",
            )),
            _ => Ok(()),
        }
    }
}
