//! Wayland sessions that are reached through D-Bus or the kernel, as the display.

use super::Mechanism;
use super::display::{Display, on_linux};
use crate::bindings::{mutter, portal, types, uinput};
use crate::state::State;

#[derive(Default)]
pub(crate) struct Mutter;

#[derive(Default)]
pub(crate) struct Portal;

#[derive(Default)]
pub(crate) struct Uinput;

impl Mechanism for Mutter {
    const IMPORT: &'static str = "mutter";
    const GIVES: &'static str = "start a remote desktop session in GNOME, with no dialog";
}

impl Mechanism for Portal {
    const IMPORT: &'static str = "portal";
    const GIVES: &'static str = "ask the desktop portal for a remote desktop session";
}

impl Mechanism for Uinput {
    const IMPORT: &'static str = "uinput";
    const GIVES: &'static str = "create a virtual keyboard and pointer, and run gnome-screenshot";
}

impl mutter::Host for State {
    fn open(&mut self) -> Result<(), types::Error> {
        let open = on_linux!(remote::mutter::open);
        self.import(|_: &mut Mutter, cx| Display::open(cx, Mutter::IMPORT, open))
    }
}

impl portal::Host for State {
    fn open(&mut self) -> Result<(), types::Error> {
        self.import(|_: &mut Portal, cx| {
            let token_file = cx.site.home.path().join("portal-token");
            Display::open(cx, Portal::IMPORT, move |apps, ticket| {
                on_linux!(remote::portal::open, &token_file)(apps, ticket)
            })
        })
    }
}

impl uinput::Host for State {
    fn open(&mut self) -> Result<(), types::Error> {
        let open = on_linux!(remote::uinput::open);
        self.import(|_: &mut Uinput, cx| Display::open(cx, Uinput::IMPORT, open))
    }
}
