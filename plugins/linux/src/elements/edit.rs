//! Setting values, selecting text and typing without the keyboard.

use super::element::{Element, handle};
use super::outline::number;
use super::press::toggle;
use super::roles::{EDITABLE, FOCUSED, Facts, MULTI_LINE, SELECTED};
use super::view::View;
use super::{dates, touched};
use crate::quirks::{Choosing, Quirks};
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Interfaces, Item, Operation};
use agent_plugin_kit::types::{Effect, Error, ErrorCode, Settle, States, Window};

const MAX_CHOICES_LISTED: usize = 30;

/// None if the value can only be typed, or a box ticked by a click.
pub fn set_value(element: &Element, value: &str, settle: Settle) -> Result<Option<Effect>> {
    let item = &element.item;
    let is_a_switch =
        item.shared_states().contains(States::CHECKABLE) || item.kind() == "toggle button";
    match item.kind() {
        "combo box" if !item.is(EDITABLE) => choose(element, value, settle).map(Some),
        "spin button" if element.quirks.numbers_are_typed => Ok(None),
        "slider" | "spin button" | "scroll bar" => set_number(element, value, settle).map(Some),
        _ if item.is(EDITABLE) && !item.interfaces.contains(Interfaces::EDITABLE_TEXT) => Ok(None),
        _ if item.is(EDITABLE) => set_text(element, item, value, settle).map(Some),
        "cell" if element.quirks.items_only_select => Err(ErrorCode::NotSettable
            .because("this cell takes only typed text; click it twice, then type")),
        _ if is_a_switch => set_checked(element, value, settle),
        kind => Err(ErrorCode::NotSettable.because(format!(
            "this {kind} has no value that can be set; click it, or pick a field"
        ))),
    }
}

/// Whether text that is not typed could be something that the field would have refused.
pub fn wants_keys(field: &Item, quirks: &Quirks) -> bool {
    quirks.checks_only_typed_text && field.kind() == "entry" && field.is(EDITABLE)
}

fn set_text(element: &Element, field: &Item, text: &str, settle: Settle) -> Result<Effect> {
    if !element.send_to(field, &Operation::SetText(text.into()))? {
        return Err(refused());
    }
    touched::note(element, field);
    let after = element.read_back(settle, || atspi::inspect(&field.object), |_| true)?;
    Ok(match after {
        None => Effect::Changed,
        // One password cannot be told from another of its length.
        Some(after) if after.is_password() && holds(&after, text) => Effect::Changed,
        Some(after) if content(&after) == content(field) => Effect::Unchanged,
        Some(after) if holds(&after, text) => Effect::Changed,
        Some(_) => Effect::Unknown,
    })
}

fn content(item: &Item) -> (Option<&str>, Option<u32>) {
    (item.text.as_deref(), item.masked_length)
}

/// A password is judged by its length alone.
pub fn holds(item: &Item, text: &str) -> bool {
    item.text.as_deref() == Some(text) || item.masked_length == Some(text.chars().count() as u32)
}

fn set_number(element: &Element, value: &str, settle: Settle) -> Result<Effect> {
    let (least, greatest) = atspi::number_range(&element.item.object)?;
    // As Qt says of a date.
    if least >= greatest {
        return set_date(element, value.trim(), settle);
    }
    let wanted = value.trim().parse().ok().filter(|wanted| (least..=greatest).contains(wanted));
    let Some(wanted) = wanted else {
        let (least, greatest) = (number(least), number(greatest));
        return Err(ErrorCode::InvalidArgument
            .because(format!("the value must be a number from {least} to {greatest}")));
    };
    if element.item.takes_text() {
        touched::note(element, &element.item);
    }
    if element.item.number == Some(wanted) {
        return Ok(Effect::Unchanged);
    }
    element.send(&Operation::SetNumber(wanted))?;
    element.effect_on(settle, |item| item.number)
}

fn set_date(element: &Element, value: &str, settle: Settle) -> Result<Effect> {
    let shown = element.item.text.as_deref().ok_or_else(refused)?;
    if !dates::have_one_shape(shown, value) {
        return Err(ErrorCode::InvalidArgument
            .because(format!("write it as the field does, like {shown:?}")));
    }
    element.send(&Operation::SetText(value.into()))?;
    // It shows any text until the cursor moves to another part, and then only a date that it took.
    for end in [0, value.chars().count() as u32, 0] {
        element.send(&Operation::SelectRange((end, end)))?;
    }
    element.effect_on(settle, |item| item.text.clone())
}

fn set_checked(element: &Element, value: &str, settle: Settle) -> Result<Option<Effect>> {
    let wanted = match value.trim().to_lowercase().as_str() {
        "true" | "on" | "checked" | "1" => true,
        "false" | "off" | "unchecked" | "0" => false,
        _ => {
            return Err(ErrorCode::InvalidArgument.because(
                "the value must be true or false; if it opens a list, click it and then the choice",
            ));
        }
    };
    if element.item.is_checked() == wanted {
        return Ok(Some(Effect::Unchanged));
    }
    if element.item.kind() == "checkbox" && toggle(element).is_none() {
        return Ok(None);
    }
    element.send(&toggle(element).ok_or_else(refused)?)?;
    element.effect_on(settle, Item::is_checked).map(Some)
}

/// Picks from a combo box without opening it.
fn choose(element: &Element, value: &str, settle: Settle) -> Result<Effect> {
    let combo = &element.item;
    let parts = atspi::read(std::slice::from_ref(&combo.object), true)?.items;
    let is_choice = |item: &&Item| matches!(item.kind(), "menu item" | "list item");
    let choices: Vec<_> = parts.iter().filter(is_choice).collect();
    let loosely = |name: &str| name.trim().to_lowercase();
    let choice = (choices.iter().find(|choice| choice.name == value))
        .or_else(|| choices.iter().find(|choice| loosely(&choice.name) == loosely(value)));
    let Some(choice) = choice else {
        return match parts.iter().find(|part| part.takes_text()) {
            Some(field) => set_text(element, field, value, settle),
            None => Err(no_such_choice(value, &choices)),
        };
    };

    if element.quirks.choosing == Choosing::ByPosition {
        let siblings = parts.iter().filter(|part| part.parent == choice.parent);
        let position = siblings.take_while(|part| part.object != choice.object).count();
        element.send(&Operation::SelectChild(position as u32))?;
        return element.effect_on(settle, |combo| combo.name.clone());
    }
    let is_fixed = element.quirks.choosing == Choosing::Never;
    let is_chosen = match element.quirks.names_combo_by_choice {
        true => choice.name == combo.name,
        false => choice.is(SELECTED),
    };
    if is_fixed && !is_chosen {
        return Err(ErrorCode::NotSettable.because(
            "this combo box cannot be set while closed; click it, then click the choice",
        ));
    }
    if is_fixed || choice.is(SELECTED) {
        return Ok(Effect::Unchanged);
    }
    let pick = choice.action(&["select", "click", "toggle"]).map(Operation::DoAction);
    element.send_to(choice, &pick.unwrap_or(Operation::Select))?;
    let read = || Ok(atspi::inspect(&choice.object)?.is(SELECTED));
    let picked = element.read_back(settle, read, |picked| *picked)?;
    Ok(if picked == Some(false) { Effect::Unchanged } else { Effect::Changed })
}

fn no_such_choice(value: &str, choices: &[&Item]) -> Error {
    let names: Vec<_> = choices.iter().take(MAX_CHOICES_LISTED).map(|item| &item.name).collect();
    if names.is_empty() {
        return ErrorCode::NotSettable
            .because("the combo box does not list its choices while closed; click it first");
    }
    let more = if choices.len() > names.len() { " and more" } else { "" };
    ErrorCode::InvalidArgument
        .because(format!("the combo box has no choice {value:?}; it has {names:?}{more}"))
}

fn refused() -> Error {
    ErrorCode::NotSettable.because("the app refused the value; click the element and use keys")
}

pub fn select_text(element: &Element, range: (u32, u32), settle: Settle) -> Result<Effect> {
    let item = &element.item;
    let not_selectable =
        || ErrorCode::NotSelectable.because("the element's text cannot be selected; pick a field");
    if !item.interfaces.contains(Interfaces::TEXT) {
        return Err(not_selectable());
    }
    let offset = |characters: u32| match &item.text {
        Some(text) if element.quirks.counts_utf16 => {
            text.chars().take(characters as usize).map(char::len_utf16).sum::<usize>() as u32
        }
        _ => characters,
    };
    let range = (offset(range.0), offset(range.1));
    let read = || atspi::selected_range(&item.object);
    let before = read()?;
    touched::note(element, item);
    // A paragraph that the cursor is not in reads as if it were at its start.
    if before == range && (range != (0, 0) || item.is(FOCUSED)) {
        return Ok(Effect::Unchanged);
    }
    if element.quirks.selects_without_the_cursor && range.0 != range.1 {
        element.send(&Operation::SelectRange((range.1, range.1)))?;
    }
    let accepted = element.send(&Operation::SelectRange(range))?;
    match element.read_back(settle, read, |after| *after == range)? {
        Some(after) if after == range => Ok(Effect::Changed),
        _ if !accepted => Err(not_selectable()),
        // Keys that follow would replace something else.
        Some(after) if after == before || item.is(EDITABLE) => Err(ErrorCode::NotSelectable
            .because("the app did not make that selection; click in the text, and use keys")),
        _ => Ok(Effect::Unknown),
    }
}

/// The field that keys would go to. A window without the focus does not say, unless it has just one.
pub fn focused_field(view: &View) -> Option<&Item> {
    // Qt also calls its current tab focused.
    let mut focused = view.items.iter().skip(1).filter(|item| item.is(FOCUSED)).peekable();
    if focused.peek().is_some() {
        return focused.rfind(|item| item.takes_text());
    }
    let mut fields = view.items.iter().filter(|item| item.takes_text());
    fields.next().filter(|_| fields.next().is_none())
}

/// None if it takes real keys.
pub fn type_text(
    window: &Window,
    view: &View,
    text: &str,
    insists: bool,
    settle: Settle,
) -> Result<Option<Effect>> {
    let has_a_menu_open = view.items.iter().any(|item| item.kind() == "menu" && item.is(SELECTED))
        || view.items.iter().skip(1).any(|item| item.parent.is_none());
    let last = touched::field(window).map(|element| element.item);
    let Some(field) = last.as_ref().or_else(|| focused_field(view)).filter(|field| {
        // In a one-line field, Tab and Enter are commands.
        let is_all_text = field.is(MULTI_LINE) || !text.contains(['\t', '\n', '\r']);
        // The host takes text for a password by the field that has the focus.
        let is_misjudged = field.is_password()
            && focused_field(view).is_some_and(|focused| focused.object != field.object);
        is_all_text
            && !is_misjudged
            && field.interfaces.contains(Interfaces::EDITABLE_TEXT)
            && !has_a_menu_open
            && (insists || !wants_keys(field, view.quirks))
    }) else {
        return Ok(None);
    };
    let element = Element::find(window, &handle(field, &view.items[0]))?;
    let (start, _) = atspi::selected_range(&field.object)?;
    element.send(&Operation::InsertText(text.into()))?;

    let arrived = |after: &Item| match &after.text {
        Some(all) => all.chars().skip(start as usize).take(text.chars().count()).eq(text.chars()),
        None => after.masked_length >= Some(start + text.chars().count() as u32),
    };
    let after = element.read_back(settle, || atspi::inspect(&field.object), arrived)?;
    Ok(Some(match after {
        Some(after) if content(&after) == content(&element.item) => Effect::Unchanged,
        Some(after) if arrived(&after) => Effect::Changed,
        _ => Effect::Unknown,
    }))
}
