//! Windows, capture and input on an X server.

use super::Mechanism;
use crate::bindings::x11;
use crate::state::State;

#[derive(Default)]
pub(crate) struct X11 {}

impl Mechanism for X11 {
    const IMPORT: &'static str = "x11";
    const GIVES: &'static str = "see the X11 desktop and send it input";
}

impl x11::Host for State {}
