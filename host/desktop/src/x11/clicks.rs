//! A window manager holds the pointer at each press, until it has raised the window.

use super::link::{Link, Outcome};
use agent_ticket::Ticket;
use std::time::{Duration, Instant};
use x11rb::protocol::xproto::{ConnectionExt, KeyButMask};

/// The person may be holding a button too.
const TIME_TO_PASS: Duration = Duration::from_secs(2);

/// Until then the release waits in the server, and the button still counts as down.
pub fn await_passing(link: &Link, ticket: &Ticket) -> Outcome<()> {
    let (began, buttons) =
        (Instant::now(), KeyButMask::BUTTON1 | KeyButMask::BUTTON2 | KeyButMask::BUTTON3);
    while link.query_pointer(link.root)?.reply()?.mask.intersects(buttons)
        && began.elapsed() < TIME_TO_PASS
        && ticket.sleep(Duration::from_millis(1)).is_ok()
    {}
    Ok(())
}
