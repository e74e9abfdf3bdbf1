//! A wlroots compositor as the display.

use super::Mechanism;
use super::display::{Display, on_linux};
use crate::bindings::{types, wlr};
use crate::state::State;

#[derive(Default)]
pub(crate) struct Wlr;

impl Mechanism for Wlr {
    const IMPORT: &'static str = "wlr";
    const GIVES: &'static str = "connect to a wlroots compositor";
}

impl wlr::Host for State {
    fn open(&mut self) -> Result<(), types::Error> {
        self.import(|_: &mut Wlr, cx| Display::open(cx, Wlr::IMPORT, on_linux!(wlr::open)))
    }
}
