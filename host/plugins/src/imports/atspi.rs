//! Accessibility trees over AT-SPI.

use super::Mechanism;
use crate::bindings::atspi;
use crate::state::State;

#[derive(Default)]
pub(crate) struct Atspi {}

impl Mechanism for Atspi {
    const IMPORT: &'static str = "atspi";
    const GIVES: &'static str = "read and operate the elements of apps' windows";
}

impl atspi::Host for State {}
