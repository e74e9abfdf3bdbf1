//! Requests to the window manager.

use super::link::{Link, Outcome};
use crate::display::Arrangement;
use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{
    Atom, ClientMessageEvent, ConfigureWindowAux, ConnectionExt, EventMask, InputFocus, StackMode,
    Window,
};

/// Window managers obey a pager where they would ignore an app.
const AS_A_PAGER: u32 = 2;
const ICONIC: u32 = 3;

pub fn is_running(link: &Link) -> Outcome<bool> {
    Ok(!link.property(link.root, link.atoms._NET_SUPPORTING_WM_CHECK)?()?.is_empty())
}

pub fn ask_for_focus(link: &Link, window: Window) -> Outcome<()> {
    if is_running(link)? {
        return ask(
            link,
            window,
            link.atoms._NET_ACTIVE_WINDOW,
            [AS_A_PAGER, CURRENT_TIME, 0, 0, 0],
        );
    }
    link.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
    link.set_input_focus(InputFocus::POINTER_ROOT, window, CURRENT_TIME)?;
    link.sync()
}

pub fn arrange(link: &Link, window: Window, how: Arrangement) -> Outcome<()> {
    let atoms = &link.atoms;
    let maximised = |is: bool| {
        let (across, down) =
            (atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT);
        (atoms._NET_WM_STATE, [is.into(), across, down, AS_A_PAGER, 0])
    };
    let (kind, data) = match how {
        Arrangement::Close => (atoms._NET_CLOSE_WINDOW, [CURRENT_TIME, AS_A_PAGER, 0, 0, 0]),
        Arrangement::Minimize => (atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0]),
        Arrangement::Maximize => maximised(true),
        Arrangement::Restore => maximised(false),
    };
    ask(link, window, kind, data)
}

fn ask(link: &Link, window: Window, kind: Atom, data: [u32; 5]) -> Outcome<()> {
    let manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
    link.send_event(false, link.root, manager, ClientMessageEvent::new(32, window, kind, data))?;
    link.sync()
}
