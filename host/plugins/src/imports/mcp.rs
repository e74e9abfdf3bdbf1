//! Cua Driver's tools, over MCP.

use super::Mechanism;
use crate::bindings::mcp;
use crate::state::State;

#[derive(Default)]
pub(crate) struct Mcp {}

impl Mechanism for Mcp {
    const IMPORT: &'static str = "mcp";
    const GIVES: &'static str = "run Cua Driver and call the tools listed here";
}

impl mcp::Host for State {}
