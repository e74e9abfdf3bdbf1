//! An X server as the display.

use super::display::{Display, on_linux};
use super::{Mechanism, Site};
use crate::bindings::{types, x11};
use crate::state::State;

#[derive(Default)]
pub(crate) struct X11;

impl Mechanism for X11 {
    const IMPORT: &'static str = "x11";
    const GIVES: &'static str = "connect to the X server";
    const ENFORCES_APPS: bool = true;

    fn holds(fact: &str, _: &Site) -> bool {
        fact == "x11:private" && agent_desktop::private::missing().is_empty()
    }
}

impl x11::Host for State {
    fn open(&mut self) -> Result<(), types::Error> {
        self.import(|_: &mut X11, cx| Display::open(cx, X11::IMPORT, on_linux!(x11::open)))
    }

    fn extensions(&mut self) -> Result<Vec<String>, types::Error> {
        self.import(|_: &mut X11, cx| {
            on_linux!(x11::extensions)(&super::apps::Apps::shared(cx), &cx.ticket)
        })
    }
}
