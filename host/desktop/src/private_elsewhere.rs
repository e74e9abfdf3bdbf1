//! Only Linux has private desktops.

use crate::apps::Keeper;
use agent_confine::Bounds;
use agent_core::backend::{App, Window};
use agent_core::live::Console;
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;

pub enum PrivateDesktop {}

pub fn missing() -> Vec<&'static str> {
    vec!["Linux"]
}

pub fn start(
    _hidden: &[String],
    _: Option<Bounds>,
    _: &Ticket,
) -> Result<PrivateDesktop, CallError> {
    Err(ErrorCode::HelperUnavailable.because("a private desktop needs Linux; use `/computer on`"))
}

impl PrivateDesktop {
    pub fn env(&self) -> Vec<(String, Option<String>)> {
        match *self {}
    }

    pub fn bounds(&self) -> Option<&Bounds> {
        match *self {}
    }

    pub fn guards_git(&self) -> bool {
        match *self {}
    }

    pub fn keeper(&self) -> Keeper {
        match *self {}
    }

    pub fn on_loss(&self, _: impl FnOnce()) -> Result<(), CallError> {
        match *self {}
    }

    pub fn console(&self) -> Box<dyn Console> {
        match *self {}
    }

    pub fn freeze(&mut self) {
        match *self {}
    }

    pub fn thaw(&mut self, _: impl Fn(Option<&App>) -> bool) {
        match *self {}
    }

    pub fn frozen(&self) -> Option<Vec<String>> {
        match *self {}
    }

    pub fn windows(&mut self) -> Option<Vec<Window>> {
        match *self {}
    }
}
