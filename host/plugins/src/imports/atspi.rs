//! Accessibility trees over AT-SPI.

use super::Mechanism;
use super::apps::Apps;
use crate::bindings::added::{atspi_hits, atspi_reuse, atspi_text};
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

    fn operate_on(&mut self, object: &str, operation: &own::Operation) -> Answer<bool> {
        self.import(|atspi: &mut Atspi, cx| {
            let accepted = atspi.get(cx).operate(object, operation, &cx.ticket);
            accepted.map_err(|error| cx.fatal_if_uncertain(error))
        })
    }
}

impl wit::Host for State {
    fn find_application(&mut self, pid: u32) -> Answer<Option<wit::Application>> {
        let found = self.atspi(|atspi, ticket| atspi.find_application(pid, ticket))?;
        Ok(found.map(Into::into))
    }

    fn read(&mut self, roots: Vec<String>, hidden: bool) -> Answer<wit::Reading> {
        self.atspi(|atspi, ticket| atspi.read(&roots, hidden, ticket)).map(Into::into)
    }

    fn inspect(&mut self, object: String) -> Answer<wit::Item> {
        self.atspi(|atspi, ticket| atspi.inspect(&object, ticket)).map(Into::into)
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
        self.operate_on(&object, &operation)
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

impl atspi_hits::Host for State {
    fn object_at(&mut self, root: String, point: types::Point) -> Answer<Option<String>> {
        self.atspi(|atspi, ticket| atspi.object_at(&root, point.into(), ticket))
    }

    fn toolkit_name(&mut self, object: String) -> Answer<String> {
        self.atspi(|atspi, ticket| atspi.toolkit_name(&object, ticket))
    }

    fn is_modal(&mut self, window: u64) -> Answer<Option<bool>> {
        self.display(|display, cx| display.is_modal(&cx.ticket, window))
    }

    fn scroll_to(&mut self, object: String, corner: types::Point) -> Answer<bool> {
        self.operate_on(&object, &own::Operation::ScrollTo(corner.x, corner.y))
    }

    fn scroll_into_view(&mut self, object: String) -> Answer<bool> {
        self.operate_on(&object, &own::Operation::ScrollIntoView)
    }
}

impl atspi_reuse::Host for State {
    fn await_painting(&mut self, pid: u32, most_ms: u32) -> Answer<bool> {
        let most = std::time::Duration::from_millis(most_ms.into());
        self.atspi(|atspi, ticket| atspi.await_painting(pid, most, ticket))
    }

    fn read_again(
        &mut self,
        roots: Vec<String>,
        atspi_reuse::Undrawn { objects, sheets }: atspi_reuse::Undrawn,
    ) -> Answer<wit::Reading> {
        let own = |(sheet, parts): (_, Vec<types::Rect>)| {
            (sheet, parts.into_iter().map(Into::into).collect())
        };
        let undrawn = own::Undrawn { objects, sheets: sheets.into_iter().map(own).collect() };
        self.atspi(|atspi, ticket| atspi.read_again(&roots, &undrawn, ticket)).map(Into::into)
    }
}

impl atspi_text::Host for State {
    fn parts(&mut self, objects: Vec<String>) -> Answer<Vec<Option<atspi_text::Part>>> {
        let convert = |part: own::Part| {
            let own::Part { item, length, children, child_count, level, claimed, size } = part;
            atspi_text::Part {
                item: item.into(),
                length,
                children,
                child_count,
                level,
                claimed,
                size,
            }
        };
        let parts = self.atspi(|atspi, ticket| atspi.parts(&objects, ticket))?;
        Ok(parts.into_iter().map(|part| part.map(convert)).collect())
    }

    fn text_between(&mut self, object: String, start: u32, end: u32) -> Answer<String> {
        self.atspi(|atspi, ticket| atspi.text_between(&object, start..end, ticket))
    }

    fn next_in_flow(
        &mut self,
        object: String,
        backwards: bool,
    ) -> Answer<Option<(String, String)>> {
        self.atspi(|atspi, ticket| atspi.next_in_flow(&object, backwards, ticket))
    }

    fn cell_texts(&mut self, table: String, cells: Vec<(u32, u32)>) -> Answer<Vec<String>> {
        self.atspi(|atspi, ticket| atspi.cell_texts(&table, &cells, ticket))
    }

    fn column_names(&mut self, table: String, count: u32) -> Answer<Vec<String>> {
        self.atspi(|atspi, ticket| atspi.column_names(&table, count, ticket))
    }
}

records! {
    Item {
        object, parent, role, states, interfaces, name, description, text, masked_length, number,
        actions, labelled_by; each extents
    }
    Application { toolkit; each frames }
    Reading { cut; each items }
}

enums! { Toolkit = own::Toolkit { Gtk3, Gtk4, Chromium, Qt, Other } }

flags! {
    Interfaces {
        action = ACTION, text = TEXT, editable_text = EDITABLE_TEXT, value = VALUE,
        selection = SELECTION; unsaid table
    }
}
