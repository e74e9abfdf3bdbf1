//! Installed apps.

use super::Mechanism;
use crate::bindings::apps;
use crate::state::State;

#[derive(Default)]
pub(crate) struct Apps {}

impl Mechanism for Apps {
    const IMPORT: &'static str = "apps";
    const GIVES: &'static str = "list and start installed apps";
}

impl apps::Host for State {}
