//! Trees, and acting on their elements without the pointer or the keyboard.

mod catching_up;
pub mod completion;
pub mod dates;
mod eclipse;
mod edit;
mod element;
pub mod formula_bar;
mod identity;
mod latest;
mod layers;
mod markup;
pub mod movement;
pub mod outline;
mod overflow;
mod pane;
mod popups;
mod press;
mod reach;
mod reveal;
pub mod roles;
mod scroll;
pub mod selecting;
mod sentences;
#[cfg(test)]
mod tests;
mod touched;
pub mod tree;
mod undrawn;
pub mod view;

pub use catching_up::was_out_of_date;
pub use element::require_unblocked;
pub use layers::{overlap, visible_part};
pub use reach::locate;
pub use reveal::{Showing, reveal};
pub use scroll::{aim_wheel, follow_wheel};
pub use touched::{
    focus as focus_last_touched, forget as forget_touch, keeping_track as keeping_track_of_touch,
};
pub use undrawn::is_a_sheet;
pub use view::Space;

use agent_plugin_kit::atspi;
use agent_plugin_kit::types::{
    ActRequest, Acted, Button, Click, Delivery, Effect, ErrorCode, Input, Node, Settle, Strategy,
    Target, Tree, Window, WindowKind,
};
use agent_plugin_kit::{Properties, Result};
use element::Element;
use roles::{EDITABLE, FOCUSED, Facts, IS_DEFAULT, MULTI_LINE};
use std::time::{Duration, Instant};
use view::View;

/// For an app to move its focus or its selection.
const FOCUSING: Settle = Settle { first_ms: 50, quiet_ms: 2, cap_ms: 3000 };

const ENABLING: Duration = Duration::from_secs(1);

/// Chromium gathers a page's changes for 150 ms.
const TELLING_LATE_MS: u32 = 200;

pub fn read_tree(window: &Window, space: Space) -> Result<Tree> {
    let view = View::read(window, space)?;
    let mut tree = tree::build(&view);
    overflow::mark(&view, &mut tree);
    Ok(tree)
}

/// Carries out an input and lets the app settle. None if it takes real events, and nothing has come of it.
pub fn act(request: &ActRequest, space: Space) -> Result<Option<Acted>> {
    let effect = match &request.window {
        Some(window) => act_on(window, request, space)?,
        None => None,
    };
    match effect {
        Some(effect) => Ok(Some(Acted::new(effect, true))),
        None if request.strategy == Strategy::Accessibility => Err(ErrorCode::ActionUnavailable
            .because("accessibility cannot do this here; leave strategy out to use real events")),
        None if request.delivery == Delivery::Background
            && matches!(request.input, Input::SetValue(_)) =>
        {
            Err(ErrorCode::ForegroundRequired.because(
                "this element takes only real keys or clicks; try again with delivery=foreground",
            ))
        }
        None => Ok(None),
    }
}

fn act_on(window: &Window, request: &ActRequest, space: Space) -> Result<Option<Effect>> {
    let ActRequest { input, strategy, delivery, settle, .. } = request;
    let insists = *strategy == Strategy::Accessibility || *delivery == Delivery::Background;
    let wants_events =
        *strategy == Strategy::Event || *delivery == Delivery::Foreground && !insists;
    let find = |node: &Node| {
        let element = Element::find(window, &node.handle)?;
        reach::require_as_read(View::latest(window).as_deref(), node, &element.item)?;
        reach::require_uncovered(window, node).map(|()| element)
    };
    if let Some(delay) = delay_before_pressing(window, input) {
        std::thread::sleep(delay);
    }
    match input {
        Input::SetValue(set) => match find(&set.element)? {
            field if *strategy == Strategy::Event && field.item.takes_text() => Ok(None),
            field if !insists && edit::wants_keys(&field.item, field.quirks) => Ok(None),
            mut element => {
                // Left with no action, a box that has to change takes a real click.
                if !insists && element.item.kind() == "checkbox" && press::skips_the_click(&element)
                {
                    element.item.actions.clear();
                }
                edit::set_value(&element, &set.value, *settle)
            }
        },
        Input::SelectText(select) => {
            edit::select_text(&find(&select.element)?, (select.start, select.end), *settle)
                .map(Some)
        }
        Input::Perform(perform) => {
            press::perform(&find(&perform.element)?, &perform.name, *settle).map(Some)
        }
        _ if wants_events => Ok(None),
        Input::Click(click) => match &click.target {
            Target::Element(node) if !insists && is_in_a_held_menu(window, node, space) => Ok(None),
            Target::Element(node) if !insists && click.count == 2 => Ok(None),
            Target::Element(node) if !insists && is_a_pages_tab(window, node) => Ok(None),
            Target::Element(node) => match find(node)? {
                element if !insists && press::skips_the_click(&element) => Ok(None),
                element => {
                    if click.button == Button::Left
                        && click.count == 1
                        && click.modifiers.is_empty()
                    {
                        press::close_the_menu_around(window, &element)?;
                    }
                    press::click(&element, click, *settle)
                }
            },
            Target::Point(_) => Ok(None),
        },
        Input::Scroll(_) if !request.options.modifiers().is_empty() => Ok(None),
        Input::Scroll(scroll) => match &scroll.target {
            Target::Element(node) => scroll::scroll(window, node, scroll, space, *settle),
            Target::Point(_) => Ok(None),
        },
        // Where the focus is already, keys disturb nobody, and the app sees what it expects.
        Input::TypeText(text) if insists || !window.active => match View::read(window, space) {
            Ok(view) => edit::type_text(window, &view, text, insists, *settle),
            Err(error) if error.code == ErrorCode::StructuredStateUnavailable => Ok(None),
            Err(error) => Err(error),
        },
        _ => Ok(None),
    }
}

/// For a press in a dialog that is the browser's own, and not a page's.
fn delay_before_pressing(window: &Window, input: &Input) -> Option<Duration> {
    let node = match input {
        Input::Click(Click { target: Target::Element(node), .. }) => node,
        Input::Perform(perform) => &perform.element,
        _ => return None,
    };
    let view = View::latest(window)?;
    let delay = view.quirks.dialog_ignores_clicks?;
    let own = view.position(node)?;
    let is_in =
        |kinds: &[&str]| view.ancestors(own).any(|at| kinds.contains(&view.items[at].kind()));
    (is_in(&["dialog", "alert"]) && !is_in(&["document"])).then_some(delay)
}

/// A page may listen only to the pointer, or only on something inside the tab.
fn is_a_pages_tab(window: &Window, node: &Node) -> bool {
    let is_in_a_page = |view: &View| reach::page_of(view, view.position(node)?);
    node.role == "tab" && View::latest(window).is_some_and(|view| is_in_a_page(&view).is_some())
}

/// Whether a menu's item needs the pointer. An action on it would leave the menu open, or run
/// inside the app's own wait for the menu and hang it.
fn is_in_a_held_menu(window: &Window, node: &Node, space: Space) -> bool {
    let Some(view) = View::latest(window) else { return false };
    let Some(own) = view.position(node) else { return false };
    if space == Space::Window {
        // There a menu opens properly only in answer to real input.
        return view.ancestors(own).next().is_some_and(|at| view.items[at].kind() == "menu bar");
    }
    let is_in_a_menu = view.ancestors(own).any(|index| view.items[index].kind() == "menu");
    let is_apart = view.ancestors(own).last() != Some(0);
    // To select a row of an open list is not to choose it, and Enter would then choose another.
    if is_apart && node.role == "cell" {
        return true;
    }
    window.active
        && is_in_a_menu
        && !view.quirks.has_phantom_menus
        && (is_apart || view.quirks.menus_outlast_actions)
}

/// Focuses a field and selects its text, so that typing replaces it.
pub fn select_all(window: &Window, node: &Node) -> Result<()> {
    let field = Element::find(window, &node.handle)?;
    if !field.item.is(FOCUSED) && !field.take_focus()? {
        return Err(ErrorCode::NotSettable
            .because("the field would not take the focus; click it, then use keys"));
    }
    let field = field.or_its_entry()?;
    let typed = field.item.text.as_ref().map(|text| text.chars().count() as u32);
    let all = (0, typed.or(field.item.masked_length).unwrap_or(0));
    // A part of a date cannot be selected in, and is typed over as it is.
    if all.1 > 0 && field.item.is(EDITABLE) {
        edit::select_text(&field, all, FOCUSING)?;
    }
    touched::forget();
    Ok(())
}

/// Whether a field has come to hold this text. None if that cannot be read.
pub fn holds(window: &Window, node: &Node, text: &str) -> Option<bool> {
    let field = Element::find(window, &node.handle).ok()?;
    let read = || {
        let now = atspi::inspect(&field.item.object)?;
        let is_its_number = field.quirks.numbers_are_typed
            && now.number.is_some()
            && now.number == text.parse().ok();
        Ok(is_its_number || edit::holds(&now, text))
    };
    if field.item.text.as_ref().is_some_and(|own| own.contains(outline::CHILD)) {
        return None;
    }
    if edit::holds(&field.item, text) {
        return Some(true);
    }
    field.read_back(Settle { cap_ms: 1500, ..FOCUSING }, read, |holds| *holds).ok()?
}

/// What the field that keys go to holds. None for a password.
pub fn focused_text(window: &Window, space: Space) -> Option<String> {
    let view = View::read(window, space).ok()?;
    edit::focused_field(&view).filter(|field| field.is(FOCUSED))?.text.clone()
}

/// The effect of an edit. A field that refuses one may still send events, so those do not count.
pub fn edit_effect(
    window: Option<&Window>,
    space: Space,
    edit: impl FnOnce() -> Result<Effect>,
) -> Result<Effect> {
    let read = || View::read(window?, space).ok();
    let has_text = |field: &atspi::Item| field.is(FOCUSED) && field.text.is_some();
    let before = read().filter(|view| edit::focused_field(view).is_some_and(has_text));
    let effect = edit()?;
    let is_lost = effect == Effect::Changed
        && before.is_some_and(|before| {
            !before.quirks.reports_late && read().is_some_and(|after| after.says_the_same(&before))
        });
    Ok(if is_lost { Effect::Unchanged } else { effect })
}

/// How long the app will show a button as pressed before it acts, if Enter would press one.
pub fn delay_after_enter(window: &Window, space: Space) -> Option<Duration> {
    let view = View::read(window, space).ok()?;
    let mut buttons = view.items.iter().filter(|item| item.kind() == "button");
    view.quirks.shown_as_pressed.filter(|_| {
        !view.items.iter().any(|item| item.is(FOCUSED) && item.is(MULTI_LINE))
            && buttons.any(|button| button.is(IS_DEFAULT | FOCUSED))
    })
}

/// A dialog may enable its default button on a timer after text is typed, and drops an Enter that
/// comes sooner.
pub fn await_default_button(window: &Window, space: Space) {
    let is_barred = |item: &atspi::Item| item.is(IS_DEFAULT) && !item.is_enabled();
    let began = Instant::now();
    while window.kind == WindowKind::Dialog
        && began.elapsed() < ENABLING
        && View::read(window, space).is_ok_and(|view| view.items.iter().any(is_barred))
    {
        std::thread::sleep(ENABLING / 50);
    }
}

/// A page that is at work on an input is as silent as one that ignores it.
pub fn with_time_to_answer(window: Option<&Window>, settle: Settle) -> Settle {
    match window.and_then(View::latest).is_some_and(|view| view.quirks.reports_late) {
        true => Settle { first_ms: 2 * settle.first_ms, cap_ms: 2 * settle.cap_ms, ..settle },
        false => settle,
    }
}

/// A wait for a change that is expected, made long enough for an app that tells of changes late.
pub fn with_time_to_tell(window: &Window, settle: Settle) -> Settle {
    let is_late = View::latest(window).is_some_and(|view| view.quirks.reports_late);
    match is_late && settle.first_ms > 0 {
        true => Settle { first_ms: settle.first_ms.max(TELLING_LATE_MS), ..settle },
        false => settle,
    }
}

/// A subscription to an app's events, made before real input is sent to it.
pub struct Watch {
    pub has_a_tree: bool,
}

impl Watch {
    pub fn begin(window: Option<&Window>) -> Self {
        let watch = |window: &Window| atspi::watch(window.app.pid).unwrap_or(false);
        Self { has_a_tree: window.is_some_and(watch) }
    }

    /// Whether anything changed. None, at once, if the app has no tree.
    pub fn settle(&self, settle: Settle) -> Result<Option<bool>> {
        self.has_a_tree.then(|| atspi::await_quiet(settle)).transpose()
    }
}
