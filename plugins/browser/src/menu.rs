//! Menus and lists that a page draws itself: opening one, and picking from what then appears.

use crate::aim::{self, Purpose};
use crate::script::Element;
use crate::tab::Tab;
use crate::{pointer, tree};
use agent_plugin_kit::types::{
    Acted, Button, Click, Effect, Error, ErrorCode, Modifiers, Node, Settle, Target,
};
use agent_plugin_kit::{Properties, Result};

const MOST_LISTED: usize = 20;

/// What can be picked just now: all that shows, and what has one name out of view.
struct Choices(Vec<Node>);

impl Choices {
    fn now(tab: Tab, name: &str) -> Result<Self> {
        let mut nodes = tree::look(tab)?.nodes;
        nodes.retain(|node| node.attributes.text("covered_by").is_none());
        let mut hidden = tree::find(tab, name)?.nodes;
        hidden.retain(|node| {
            is_called(node, name) && nodes.iter().all(|it| it.identity != node.identity)
        });
        Ok(Self([nodes, hidden].concat()))
    }

    fn since(&self, before: &Self) -> Self {
        let is_new = |node: &&Node| before.0.iter().all(|old| old.identity != node.identity);
        Self(self.0.iter().filter(is_new).cloned().collect())
    }

    fn have(&self, name: &str) -> bool {
        self.0.iter().any(|node| is_called(node, name))
    }

    /// A control goes before text, and its own name before a part of it.
    fn pick(&self, name: &str) -> Result<Element> {
        let rank = |node: &Node| {
            (node.actions.is_empty(), node.name != name, plain(&node.name) != plain(name))
        };
        let called = Vec::from_iter(self.0.iter().filter(|node| is_called(node, name)));
        let best = called.iter().map(|node| rank(node)).min();
        match Vec::from_iter(called.into_iter().filter(|node| Some(rank(node)) == best))[..] {
            [only] if only.states.contains(agent_plugin_kit::types::States::DISABLED) => {
                Err(ErrorCode::ActionUnavailable.because(format!("{name:?} is disabled")))
            }
            [only] => Ok(Element::of(only)),
            [] => Err(self.lacks(name)),
            _ => Err(ErrorCode::ActionUnavailable
                .because(format!("several entries are called {name:?}; observe, and click one"))),
        }
    }

    fn lacks(&self, name: &str) -> Error {
        let named = self.0.iter().filter(|node| !node.name.is_empty()).take(MOST_LISTED);
        let names = Vec::from_iter(named.map(|node| format!("{:?}", node.name)));
        let shown = if names.is_empty() { "nothing new".into() } else { names.join(", ") };
        ErrorCode::ActionUnavailable.because(format!(
            "there is no entry {name:?}, and whatever opened is still open; it shows {shown}"
        ))
    }
}

fn plain(name: &str) -> String {
    name.trim().trim_end_matches(['.', '…', ':']).to_lowercase()
}

fn is_called(node: &Node, name: &str) -> bool {
    let wanted = plain(name);
    [&node.name].into_iter().chain(node.attributes.texts("aliases")).any(|own| plain(own) == wanted)
}

/// `set_value` on a list that is not the browser's own.
pub fn choose(tab: Tab, list: &Node, value: &str, bounds: Settle) -> Result<Acted> {
    if list.value.as_ref().is_some_and(|now| plain(now) == plain(value)) {
        return Ok(Acted::new(Effect::Unchanged, true));
    }
    let opened = open(tab, Element::of(list), value, bounds)?;
    pointer::press(tab, opened.pick(value)?, Button::Left, bounds)
}

/// Gives what appeared. If it was open already, the first click has closed it.
fn open(tab: Tab, opener: Element, name: &str, bounds: Settle) -> Result<Choices> {
    let before = Choices::now(tab, name)?;
    pointer::press(tab, opener, Button::Left, bounds)?;
    let after = Choices::now(tab, name)?;
    if after.since(&before).have(name) || !before.since(&after).have(name) {
        return Ok(after.since(&before));
    }
    pointer::press(tab, opener, Button::Left, bounds)?;
    Ok(Choices::now(tab, name)?.since(&after))
}

pub fn follow(tab: Tab, target: Option<&Target>, path: &[String], bounds: Settle) -> Result<Acted> {
    let first = path.first().map_or("", String::as_str);
    let mut choices = Choices::now(tab, first)?;
    if let Some(target) = target.cloned() {
        let click =
            Click { target, button: Button::Right, count: 1, modifiers: Modifiers::empty() };
        let clicked = pointer::click(tab, &click, bounds)?;
        if path.is_empty() || clicked.attributes.flag("only_prepared") {
            return Ok(clicked);
        }
        choices = Choices::now(tab, first)?.since(&choices);
    }
    for (name, next) in path.iter().zip(&path[1.min(path.len())..]) {
        let (entry, before) = (choices.pick(name)?, Choices::now(tab, next)?);
        pointer::hover_at(tab, aim::reach(tab, entry, Purpose::Touch)?, bounds)?;
        choices = Choices::now(tab, next)?.since(&before);
        if !choices.have(next) {
            choices = open(tab, entry, next, bounds)?;
        }
    }
    pointer::press(tab, choices.pick(path.last().map_or("", String::as_str))?, Button::Left, bounds)
}
