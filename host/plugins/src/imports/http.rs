//! Requests to the sandbox's endpoint.

use super::Mechanism;
use crate::bindings::http;
use crate::state::State;

#[derive(Default)]
pub(crate) struct Http {}

impl Mechanism for Http {
    const IMPORT: &'static str = "http";
    const GIVES: &'static str = "send the requests listed here to the sandbox";
    const IN_SANDBOX: bool = true;
}

impl http::Host for State {}
