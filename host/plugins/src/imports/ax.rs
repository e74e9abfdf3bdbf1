//! A Mac's accessibility API.

use super::Mechanism;
use super::cg::Cg;
use crate::bindings::{ax, types};
use crate::state::State;
use agent_desktop::macos::{Element, Operation};

#[derive(Default)]
pub(crate) struct Ax;

impl Mechanism for Ax {
    const IMPORT: &'static str = "ax";
    const GIVES: &'static str = "read and operate the elements of a Mac's apps";
    const ENFORCES_APPS: bool = true;
}

impl ax::Host for State {
    fn read(&mut self, window: u64) -> Result<Vec<ax::Element>, types::Error> {
        let elements = self.import(|_: &mut Ax, cx| Cg::shared(cx)?.read(window, &cx.ticket))?;
        Ok(elements.into_iter().map(element).collect())
    }

    fn operate(
        &mut self,
        window: u64,
        element: u64,
        operation: ax::Operation,
    ) -> Result<(), types::Error> {
        let operation = match operation {
            ax::Operation::Perform(action) => Operation::Perform(action),
            ax::Operation::SetText(text) => Operation::SetText(text),
            ax::Operation::SetNumber(number) => Operation::SetNumber(number),
            ax::Operation::Focus => Operation::Focus,
            ax::Operation::Select(ax::Range { start, length }) => {
                Operation::Select { start, length }
            }
        };
        self.import(|_: &mut Ax, cx| {
            let done = Cg::shared(cx)?.operate(window, element, operation, &cx.ticket);
            done.map_err(|error| cx.fatal_if_uncertain(error))
        })
    }
}

fn element(own: Element) -> ax::Element {
    ax::Element {
        id: own.id,
        parent: own.parent,
        role: own.role,
        subrole: own.subrole,
        title: own.title,
        description: own.description,
        label: own.label,
        text: own.text,
        number: own.number,
        bounds: own.bounds.map(Into::into),
        disabled: own.disabled,
        focused: own.focused,
        selected: own.selected,
        expanded: own.expanded,
        settable: own.settable,
        actions: own.actions,
    }
}
