//! What a desktop says of itself on its root window.

use super::link::{Link, Outcome};
use crate::apps::Apps;
use agent_ticket::Ticket;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, PropMode};
use x11rb::wrapper::ConnectionExt as _;

/// VLC looks for it nowhere else.
pub(crate) fn name_accessibility_bus(apps: &Apps, address: &str, ticket: &Ticket) -> Outcome<()> {
    let link = Link::connect(apps, ticket)?;
    let (name, text) = (link.intern_atom(false, b"AT_SPI_BUS")?.reply()?.atom, address.as_bytes());
    link.change_property8(PropMode::REPLACE, link.root, name, AtomEnum::STRING, text)?;
    Link::sync(&link)
}
