//! Setting a field's value, selecting its text, and giving it files.

use crate::aim::{self, Purpose};
use crate::keys::Stroke;
use crate::script::{Element, Outcome};
use crate::settle::Settling;
use crate::tab::Tab;
use crate::{keyboard, menu, pointer, tree};
use agent_plugin_kit::types::{
    Acted, Button, Click, Effect, ErrorCode, Modifiers, Node, Property, Settle, States, Target,
};
use agent_plugin_kit::{Properties, Result, devtools};
use serde_json::json;

const MOST_ARROWS: u32 = 300;

pub fn set_value(tab: Tab, node: &Node, value: &str, bounds: Settle) -> Result<Acted> {
    let element = Element::of(node);
    if node.states.contains(States::CHECKABLE) {
        return tick(tab, node, value, bounds);
    }
    let is_native =
        element.run::<Outcome>("page.check", json!({"value": value}))?.accepted()?.is_native;
    if !is_native && !matches!(&*node.role, "combo box" | "slider" | "spin button")
        || node.role == "button"
    {
        return Err(
            ErrorCode::NotSettable.because(format!("a {} takes no value; click it", node.role))
        );
    }
    if aim::aim_at(tab, element, Purpose::Touch)?.is_none() {
        return Ok(Acted::only_prepared());
    }
    match &*node.role {
        _ if is_native => fill(tab, node, value, bounds),
        "combo box" => menu::choose(tab, node, value, bounds),
        _ => step_to(tab, node, value, bounds),
    }
}

fn fill(tab: Tab, node: &Node, value: &str, bounds: Settle) -> Result<Acted> {
    let (element, given) = (Element::of(node), json!({"value": value}));
    let settling = Settling::begin(tab, bounds)?;
    let is_done = tab.operate::<Outcome>(element, "page.fill", given.clone())?.accepted()?.done;
    let mut has_taken = true;
    // A dialog may have cut in, as the field took the focus or the text.
    let is_free = || devtools::activity(tab.id).map(|it| !it.dialog && !it.fetching);
    if !is_done && is_free()? {
        keyboard::insert(tab, value)?;
        has_taken =
            !is_free()? || tab.operate::<Outcome>(element, "page.commit", given)?.accepted()?.done;
    }
    let acted = settling.acted()?;
    // The host reads every other value back by itself.
    match node.states.contains(States::PASSWORD) {
        true => Ok(Acted {
            effect: if has_taken { Effect::Changed } else { Effect::Unchanged },
            ..acted
        }),
        false => Ok(acted),
    }
}

fn tick(tab: Tab, node: &Node, value: &str, bounds: Settle) -> Result<Acted> {
    let wanted = match &*value.trim().to_lowercase() {
        "true" | "on" | "checked" | "1" => true,
        "false" | "off" | "unchecked" | "0" => false,
        _ => return Err(ErrorCode::NotSettable.because("it takes true or false")),
    };
    if wanted == node.states.contains(States::CHECKED) && !node.states.contains(States::MIXED) {
        return Ok(Acted::new(Effect::Unchanged, true));
    }
    pointer::click(tab, &plain_click(Target::Element(node.clone())), bounds)
}

fn plain_click(target: Target) -> Click {
    Click { target, button: Button::Left, count: 1, modifiers: Modifiers::empty() }
}

/// A scripted slider takes only arrow keys. The host says if the value was not reached.
fn step_to(tab: Tab, node: &Node, value: &str, bounds: Settle) -> Result<Acted> {
    let number = |text: Option<&str>| text?.trim().parse::<f64>().ok();
    let (Some(wanted), Some(mut now)) = (number(Some(value)), number(node.value.as_deref())) else {
        return Err(
            ErrorCode::NotSettable.because("it takes only a number; or click it, and use keys")
        );
    };
    let settling = Settling::begin(tab, bounds)?;
    if !tab.operate::<Outcome>(Element::of(node), "page.focus", json!({}))?.accepted()?.done {
        return Err(ErrorCode::NotSettable.because("it takes no keys; drag it"));
    }
    let goes_up = wanted > now;
    let arrow = Stroke::named(if goes_up { "Up" } else { "Down" }).unwrap_or_default();
    for _ in 0..MOST_ARROWS {
        if now == wanted || (wanted > now) != goes_up {
            break;
        }
        tab.send(&[arrow.down(), arrow.up()])?;
        let nodes = tree::look(tab)?.nodes;
        let own = nodes.iter().find(|it| it.identity == node.identity);
        match number(own.and_then(|it| it.value.as_deref())) {
            Some(next) if next != now => now = next,
            _ => break,
        }
    }
    settling.acted()
}

pub fn select_text(
    tab: Tab,
    target: &Target,
    arguments: &[Property],
    bounds: Settle,
) -> Result<Acted> {
    let Target::Element(node) = target else { return Err(pointer::restless()) };
    if aim::aim(tab, target, Purpose::Area)?.is_none() {
        return Ok(Acted::only_prepared());
    }
    let names = ["prefix", "text", "suffix", "selection"];
    let given = names.into_iter().map(|name| (name, arguments.text(name).unwrap_or_default()));
    let settling = Settling::begin(tab, bounds)?;
    tab.operate::<Outcome>(Element::of(node), "page.select", given.collect())?.accepted()?;
    Ok(Acted { effect: Effect::Changed, ..settling.acted()? })
}

/// The page names its field by asking for a file chooser, which never shows. Only a file field is
/// clicked for that, since a click on anything else could do anything.
pub fn upload(tab: Tab, target: &Target, paths: &[String], bounds: Settle) -> Result<Acted> {
    devtools::check_files(paths)?;
    if matches!(target, Target::Element(node) if node.role == "file field") {
        let clicked = pointer::click(tab, &plain_click(target.clone()), bounds)?;
        if clicked.attributes.flag("only_prepared") {
            return Ok(clicked);
        }
    }
    let settling = Settling::begin(tab, bounds);
    if !devtools::give_files(tab.id, paths)? {
        return Err(ErrorCode::ActionUnavailable.because(
            "the page has not asked for files; aim at a file field, or first click the button that asks for them",
        ));
    }
    Ok(Acted { effect: Effect::Changed, ..settling?.acted()? })
}
