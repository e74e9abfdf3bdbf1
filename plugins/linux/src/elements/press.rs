//! Clicking and performing without the pointer.

use super::element::Element;
use super::roles::{Facts, SELECTABLE, SELECTED};
use super::view::View;
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Item, Operation};
use agent_plugin_kit::types::{Button, Click, Effect, ErrorCode, Settle, Window};
use std::cell::Cell;
use std::time::{Duration, Instant};

/// What toolkits call the action that a single click stands for, best first.
const CLICK: [&str; 10] = [
    "click", "press", "toggle", "check", "uncheck", "jump", "open", "select", "switch", "showMenu",
];

/// Some keypads are toggle buttons that spring back by a timer, and lose a press until then.
const SPRING_BACK: Duration = Duration::from_millis(130);

thread_local! {
    static LAST_TOGGLE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// None if only a real click would do the same.
pub fn click(element: &Element, click: &Click, settle: Settle) -> Result<Option<Effect>> {
    let Some(operation) = stands_for(element, click) else { return Ok(None) };
    if element.item.kind() == "toggle button" {
        if let Some(last) = LAST_TOGGLE.get().filter(|_| element.item.is_checked()) {
            std::thread::sleep(SPRING_BACK.saturating_sub(last.elapsed()));
        }
        LAST_TOGGLE.set(Some(Instant::now()));
    }
    // Its own state says when a page has taken the click, which is sooner than silence does.
    if element.quirks.reports_late && element.item.kind() == "checkbox" {
        element.send(&operation)?;
        return element.effect_on(settle, Item::is_checked).map(Some);
    }
    let effect = element.trigger(&operation, settle)?;
    // A list can leave it to its app's own handling of the pointer to select a row.
    let is_refused = matches!(operation, Operation::Select)
        && effect == Effect::Unchanged
        && atspi::inspect(&element.item.object).is_ok_and(|now| !now.is(SELECTED));
    Ok((!is_refused).then_some(effect))
}

/// Whether its action would change how it looks, and leave an app that listens for clicks unaware.
pub fn skips_the_click(Element { item, quirks, .. }: &Element) -> bool {
    quirks.toggles_without_a_click
        && item.action(&["toggle"]).is_some_and(|toggle| item.action(&CLICK) == Some(toggle))
}

/// Where a menu would stay open after its item's action, its entry in the bar is made to close it.
pub fn close_the_menu_around(window: &Window, element: &Element) -> Result<()> {
    let Some(view) = View::latest(window).filter(|it| it.quirks.menus_outlast_actions) else {
        return Ok(());
    };
    let is_final =
        element.item.kind() == "menu item" && element.item.action(&["showMenu"]).is_none();
    let own = view.position_of(&element.item.object).filter(|_| is_final);
    let is_in_the_bar = |at: &usize| {
        view.ancestors(*at).next().is_some_and(|it| view.items[it].kind() == "menu bar")
    };
    let opener =
        own.and_then(|own| view.ancestors(own).find(is_in_the_bar)).map(|at| &view.items[at]);
    if let Some((opener, action)) = opener.and_then(|it| Some((it, it.action(&["showMenu"])?))) {
        element.send_to(opener, &Operation::DoAction(action))?;
        atspi::await_quiet(super::FOCUSING)?;
    }
    Ok(())
}

fn stands_for(element: &Element, click: &Click) -> Option<Operation> {
    let Element { item, quirks, .. } = element;
    let action = |names: &[&str]| item.action(names).map(Operation::DoAction);
    if click.button != Button::Left || !click.modifiers.is_empty() {
        return None;
    }
    match (click.count, item.kind()) {
        (_, "cell" | "list item" | "tree item") if quirks.items_only_select => None,
        // To select it would be to select its whole row.
        _ if item.is_a_sheet_cell() => None,
        // An app may open whichever row is selected, and not the one that was activated.
        (2, "cell") if item.is(SELECTED) => action(&["activate"]),
        (2.., _) => None,
        // Nothing would say whether the page took the action.
        (_, "tab") if quirks.has_pages && !item.is(SELECTABLE) => None,
        // Its ancestor's action would be a click on something else.
        (_, "tab") if item.action(&["clickAncestor"]).is_some() => None,
        _ if quirks.activation_focuses => action(&CLICK)
            .or_else(|| action(&["activate", "clickAncestor"]))
            .or_else(|| action(&["doDefault"]).filter(|_| item.is(SELECTABLE))),
        (_, "entry" | "text area" | "spin button") => None,
        (_, "tab" | "cell") if item.is(SELECTABLE) => action(&CLICK).or(Some(Operation::Select)),
        (_, "cell") => action(&CLICK),
        _ => action(&CLICK).or_else(|| action(&["activate"])),
    }
}

/// The action that ticks or unticks it.
pub fn toggle(element: &Element) -> Option<Operation> {
    let only_selects = element.quirks.items_only_select && element.item.is(SELECTABLE);
    element.item.action(&CLICK).filter(|_| !only_selects).map(Operation::DoAction)
}

pub fn perform(element: &Element, name: &str, settle: Settle) -> Result<Effect> {
    let offered = element.item.offered_actions();
    match element.item.action(&[name]) {
        Some(index) if offered.contains(&element.item.actions[index as usize]) => {
            element.trigger(&Operation::DoAction(index), settle)
        }
        _ => Err(ErrorCode::ActionUnavailable
            .because(format!("the element has no action {name:?}; its actions are {offered:?}"))),
    }
}
