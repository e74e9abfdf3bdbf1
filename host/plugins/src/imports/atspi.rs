//! Accessibility trees over AT-SPI.

use super::Mechanism;
use super::apps::Apps;
use crate::bindings::{atspi as wit, types};
use crate::state::{Context, State};
use agent_core::CallError;
use agent_desktop::atspi as own;
use agent_ticket::Ticket;

type Answer<T> = Result<T, types::Error>;

#[derive(Default)]
pub(crate) struct Atspi(Option<own::Atspi>);

impl Mechanism for Atspi {
    const IMPORT: &'static str = "atspi";
    const GIVES: &'static str = "read and operate the elements of apps' windows";
    const ENFORCES_APPS: bool = true;

    fn call_ended(&mut self) {
        self.0.iter_mut().for_each(own::Atspi::call_ended);
    }
}

impl Atspi {
    pub fn get(&mut self, cx: &mut Context) -> &mut own::Atspi {
        self.0.get_or_insert_with(|| own::Atspi::new(Apps::shared(cx)))
    }
}

impl State {
    fn atspi<T>(
        &mut self,
        body: impl FnOnce(&mut own::Atspi, &Ticket) -> Result<T, CallError>,
    ) -> Answer<T> {
        self.import(|atspi: &mut Atspi, cx| body(atspi.get(cx), &cx.ticket))
    }
}

impl wit::Host for State {
    fn find_application(&mut self, pid: u32) -> Answer<Option<wit::Application>> {
        let found = self.atspi(|atspi, ticket| atspi.find_application(pid, ticket))?;
        Ok(found.map(|own::Application { toolkit, frames }| wit::Application {
            toolkit: match toolkit {
                own::Toolkit::Gtk3 => wit::Toolkit::Gtk3,
                own::Toolkit::Gtk4 => wit::Toolkit::Gtk4,
                own::Toolkit::Chromium => wit::Toolkit::Chromium,
                own::Toolkit::Qt => wit::Toolkit::Qt,
                own::Toolkit::Other => wit::Toolkit::Other,
            },
            frames: frames.into_iter().map(item).collect(),
        }))
    }

    fn read(&mut self, roots: Vec<String>, hidden: bool) -> Answer<wit::Reading> {
        let reading = self.atspi(|atspi, ticket| atspi.read(&roots, hidden, ticket))?;
        Ok(wit::Reading { items: reading.items.into_iter().map(item).collect(), cut: reading.cut })
    }

    fn inspect(&mut self, object: String) -> Answer<wit::Item> {
        self.atspi(|atspi, ticket| atspi.inspect(&object, ticket)).map(item)
    }

    fn number_range(&mut self, object: String) -> Answer<(f64, f64)> {
        self.atspi(|atspi, ticket| atspi.number_range(&object, ticket))
    }

    fn selected_range(&mut self, object: String) -> Answer<(u32, u32)> {
        self.atspi(|atspi, ticket| atspi.selected_range(&object, ticket))
    }

    fn operate(&mut self, object: String, operation: wit::Operation) -> Answer<bool> {
        let operation = match operation {
            wit::Operation::DoAction(index) => own::Operation::DoAction(index),
            wit::Operation::SetText(text) => own::Operation::SetText(text),
            wit::Operation::InsertText(text) => own::Operation::InsertText(text),
            wit::Operation::SelectRange((start, end)) => own::Operation::SelectRange(start, end),
            wit::Operation::SetNumber(number) => own::Operation::SetNumber(number),
            wit::Operation::SelectChild(index) => own::Operation::SelectChild(index),
            wit::Operation::Select => own::Operation::Select,
            wit::Operation::GrabFocus => own::Operation::GrabFocus,
        };
        self.import(|atspi: &mut Atspi, cx| {
            let accepted = atspi.get(cx).operate(&object, &operation, &cx.ticket);
            accepted.map_err(|error| cx.fatal_if_uncertain(error))
        })
    }

    fn watch(&mut self, pid: u32) -> Answer<bool> {
        self.atspi(|atspi, ticket| atspi.watch(pid, ticket))
    }

    fn is_unchanged(&mut self, pid: u32) -> Answer<bool> {
        self.atspi(|atspi, ticket| atspi.is_unchanged(pid, ticket))
    }

    fn await_quiet(&mut self, settle: types::Settle) -> Answer<bool> {
        self.atspi(|atspi, ticket| atspi.await_quiet(settle.into(), ticket))
    }
}

fn item(item: own::Item) -> wit::Item {
    let own::Interfaces { action, text, editable_text, value, selection } = item.interfaces;
    let interfaces = [
        (action, wit::Interfaces::ACTION),
        (text, wit::Interfaces::TEXT),
        (editable_text, wit::Interfaces::EDITABLE_TEXT),
        (value, wit::Interfaces::VALUE),
        (selection, wit::Interfaces::SELECTION),
    ];
    let offered = interfaces.into_iter().filter(|(offered, _)| *offered);
    wit::Item {
        object: item.object,
        parent: item.parent,
        role: item.role,
        states: item.states,
        interfaces: offered.fold(wit::Interfaces::empty(), |all, (_, one)| all | one),
        name: item.name,
        description: item.description,
        extents: item.extents.map(Into::into),
        text: item.text,
        masked_length: item.masked_length,
        number: item.number,
        actions: item.actions,
        labelled_by: item.labelled_by,
    }
}
