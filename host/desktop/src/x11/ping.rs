//! Asking an app whether it has read its input. It answers only after what was sent before.

use super::link::{Link, Outcome, words};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

/// False if the window answers no pings.
pub fn send(link: &Link, window: u32, mark: u32) -> Outcome<bool> {
    let atoms = &link.atoms;
    let answers =
        words(&link.property(window, atoms.WM_PROTOCOLS)?()?).contains(&atoms._NET_WM_PING);
    if answers {
        let ping = [atoms._NET_WM_PING, mark, window, 0, 0];
        let message = ClientMessageEvent::new(32, window, atoms.WM_PROTOCOLS, ping);
        link.listen_to_root(true)?;
        link.send_event(false, window, EventMask::NO_EVENT, message)?;
    }
    Ok(answers)
}

/// The window that this is the answer of.
pub fn answerer(link: &Link, event: &Event, mark: u32) -> Option<u32> {
    let Event::ClientMessage(pong) = event else { return None };
    let [protocol, own_mark, window, ..] = pong.data.as_data32();
    ((protocol, own_mark) == (link.atoms._NET_WM_PING, mark)).then_some(window)
}
