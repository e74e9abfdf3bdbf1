//! Only Linux has private desktops.

use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;

pub enum PrivateDesktop {}

pub fn missing() -> Vec<&'static str> {
    vec!["Linux"]
}

pub fn start(_hidden: &[String], _: &Ticket) -> Result<PrivateDesktop, CallError> {
    Err(ErrorCode::HelperUnavailable.because("a private desktop needs Linux; use `/computer on`"))
}

impl PrivateDesktop {
    pub fn env(&self) -> Vec<(String, Option<String>)> {
        match *self {}
    }
}
