//! Where there are no Unix sockets there is no broker.

use crate::{Reply, Request};
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use std::path::Path;

pub enum Broker {}

impl Broker {
    pub fn start(_: &Path, _: &Ticket) -> Result<Self, CallError> {
        Err(ErrorCode::HelperUnavailable.because("this mechanism needs macOS"))
    }

    pub fn ask(&mut self, _: &Request, _: &Ticket) -> Result<Reply, CallError> {
        match *self {}
    }

    pub fn tell(&mut self, _: &Request) -> Result<(), CallError> {
        match *self {}
    }
}
