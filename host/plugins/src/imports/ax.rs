//! A Mac's accessibility API.

use super::Mechanism;
use super::cg::Cg;
use crate::bindings::{ax as wit, types};
use crate::convert::Each;
use crate::state::State;
use agent_desktop::macos::{self as own, Operation};

#[derive(Default)]
pub(crate) struct Ax;

impl Mechanism for Ax {
    const IMPORT: &'static str = "ax";
    const GIVES: &'static str = "read and operate the elements of a Mac's apps";
    const ENFORCES_APPS: bool = true;
}

impl wit::Host for State {
    fn read(&mut self, window: u64) -> Result<Vec<wit::Element>, types::Error> {
        let elements = self.import(|_: &mut Ax, cx| Cg::shared(cx)?.read(window, &cx.ticket))?;
        Ok(elements.each())
    }

    fn operate(
        &mut self,
        window: u64,
        element: u64,
        operation: wit::Operation,
    ) -> Result<(), types::Error> {
        let operation = match operation {
            wit::Operation::Perform(action) => Operation::Perform(action),
            wit::Operation::SetText(text) => Operation::SetText(text),
            wit::Operation::SetNumber(number) => Operation::SetNumber(number),
            wit::Operation::Focus => Operation::Focus,
            wit::Operation::Select(wit::Range { start, length }) => {
                Operation::Select { start, length }
            }
        };
        self.import(|_: &mut Ax, cx| {
            let done = Cg::shared(cx)?.operate(window, element, operation, &cx.ticket);
            done.map_err(|error| cx.fatal_if_uncertain(error))
        })
    }
}

records! {
    Element {
        id, parent, role, subrole, title, description, label, text, number, disabled, focused,
        selected, expanded, settable, actions; each bounds
    }
}
