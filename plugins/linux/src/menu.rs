//! The action `menu`: each level is opened and read as a person would, and only the last entry acts.

use crate::act::{act_in_part, focused, prepare_a_target, require_foreground, window_of};
use crate::elements::roles::{
    EXPANDABLE, EXPANDED, FOCUSED, Facts, HAS_POPUP, POPUP_MENU, VISIBLE,
};
use crate::elements::view::View;
use crate::elements::{Space, tree};
use crate::{keys, reading};
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::types::{
    ActRequest, Acted, Button, Click, Error, ErrorCode, Input, Modifiers, NamedInput, Node,
    SetValue, States, Strategy, Target,
};
use agent_plugin_kit::{Properties, Result, atspi_hits, atspi_text};
use std::collections::HashSet;
use std::time::{Duration, Instant};

const OPENING: Duration = Duration::from_secs(3);
/// How long a menu that has opened is given to show the entry that is wanted.
const FILLING: Duration = Duration::from_millis(400);
const LOOKING: Duration = Duration::from_millis(15);
const NAMES_LISTED: usize = 50;

struct Walk {
    /// Its window has the focus.
    request: ActRequest,
    space: Space,
    /// The entries of the levels that this input has opened.
    opened: HashSet<u64>,
}

/// A row of the tree, with what the app says of it.
#[derive(Clone)]
struct Entry {
    node: Node,
    item: Item,
}

pub fn follow(request: &ActRequest, named: &NamedInput, space: Space) -> Result<Acted> {
    let (window, path) = (window_of(request)?, named.arguments.texts("path"));
    require_foreground(request)?;
    if prepare_a_target(request, space)? {
        return Ok(Acted::only_prepared());
    }
    let target = named.targets.first();
    let mut key_for_the_bar = None;
    if target.is_none() {
        let view = View::read(window, space)?;
        key_for_the_bar =
            view.quirks.key_for_the_menu_bar.filter(|_| in_bars(&rows(&view)).is_empty());
        if key_for_the_bar.is_none() {
            require_listed(&view, &pick(&openers(&view), &path[..1])?.item, path)?;
        }
    }
    let mut walk = Walk::begin(request, space)?;
    key_for_the_bar.map(|key| walk.show_the_bar(key)).transpose()?;
    let chosen = walk.descend(target, path).map_err(|error| walk.close(path.len(), error))?;
    walk.finish(chosen)
}

/// For a combo box that takes a choice only while its list is open.
pub fn choose(request: &ActRequest, set: &SetValue, space: Space) -> Result<Acted> {
    let mut walk = Walk::begin(request, space)?;
    let choices = walk.open(Target::Element(set.element.clone()), Button::Left, &set.value);
    let chosen = choices.and_then(|choices| pick(&choices, std::slice::from_ref(&set.value)));
    let chosen = chosen.map_err(|error| walk.close(1, error))?;
    walk.finish(chosen)
}

impl Walk {
    fn begin(request: &ActRequest, space: Space) -> Result<Self> {
        Ok(Self { request: focused(request)?, space, opened: HashSet::new() })
    }

    fn finish(&self, chosen: Entry) -> Result<Acted> {
        let acted =
            self.click(Target::Element(chosen.node), Button::Left, self.request.strategy)?;
        Ok(Acted { background: false, ..acted })
    }

    fn show_the_bar(&mut self, key: &str) -> Result<()> {
        act_in_part(&self.request, Input::Key(keys::named(key)), self.space)?;
        let began = Instant::now();
        while began.elapsed() < OPENING {
            self.opened.extend(in_bars(&rows(&*self.view()?)).iter().map(|it| it.node.identity));
            if !self.opened.is_empty() {
                return Ok(());
            }
            std::thread::sleep(LOOKING);
        }
        Err(ErrorCode::ElementUnavailable.because(format!(
            "{key} was pressed, and no menu bar shows; click a button that opens a menu"
        )))
    }

    /// Opens every level, and gives the last entry.
    fn descend(&mut self, target: Option<&Target>, path: &[String]) -> Result<Entry> {
        let mut entries = match target {
            Some(target) => self.open(target.clone(), Button::Right, &path[0])?,
            None => openers(&*self.view()?),
        };
        for depth in 1..path.len() {
            let entry = pick(&entries, &path[..depth])?;
            // A click on anything else would set it off.
            if !has_entries(&entry.item) {
                let why =
                    format!("{:?} has no entries of its own; end the path there", entry.node.name);
                return Err(ErrorCode::InvalidArgument.because(why));
            }
            entries = self.enter(entry.node, &path[depth])?;
        }
        pick(&entries, path)
    }

    /// An app may rebuild a menu just after opening it, and so lose the click on a submenu.
    fn enter(&mut self, menu: Node, wanted: &str) -> Result<Vec<Entry>> {
        let is_a_submenu = !self.opened.is_empty() && menu.role == "menu";
        match self.entries_after_opening(menu.clone(), wanted) {
            Err(error) if is_a_submenu && error.code == ErrorCode::ElementUnavailable => {
                let is_it = |it: &Entry| (&it.node.role, &it.node.name) == (&menu.role, &menu.name);
                let in_bar =
                    Vec::from_iter(openers(&*self.view()?).into_iter().map(|it| it.node.identity));
                let mut again = Vec::from_iter(rows(&*self.view()?).into_iter().filter(is_it));
                again.retain(|it| !in_bar.contains(&it.node.identity));
                let [again] = &again[..] else { return Err(error) };
                self.entries_after_opening(again.node.clone(), wanted)
            }
            entries => entries,
        }
    }

    fn entries_after_opening(&mut self, menu: Node, wanted: &str) -> Result<Vec<Entry>> {
        let entries = entries_of(&rows(&*self.view()?), &menu);
        if entries.is_empty() {
            self.open(Target::Element(menu), Button::Left, wanted)
        } else {
            Ok(entries)
        }
    }

    /// Gives the entries that have come of the click.
    fn open(&mut self, target: Target, button: Button, wanted: &str) -> Result<Vec<Entry>> {
        let before: HashSet<u64> = rows(&*self.view()?).iter().map(|it| it.node.identity).collect();
        // On Wayland only a real click gives a menu the keyboard, and so a way to close it.
        let is_real = self.space == Space::Window && self.opened.is_empty();
        self.click(target, button, if is_real { Strategy::Event } else { self.request.strategy })?;
        let (began, mut shown_at, mut has_sought) = (Instant::now(), None, false);
        loop {
            let mut new = rows(&*self.view()?);
            new.retain(|it| !before.contains(&it.node.identity) && is_an_entry(&it.node));
            // A popover has buttons. Beside a real menu, a new button is no part of it.
            let is_in_a_menu = |entry: &Entry| entry.node.role.starts_with("menu");
            if new.iter().any(is_in_a_menu) {
                new.retain(is_in_a_menu);
            }
            self.opened.extend(new.iter().map(|entry| entry.node.identity));
            let has_it = new.iter().any(|entry| plain(&entry.node.name) == plain(wanted));
            if has_it {
                return Ok(new);
            }
            if !new.is_empty() && shown_at.get_or_insert_with(Instant::now).elapsed() > FILLING {
                if std::mem::replace(&mut has_sought, true) || !self.scroll_to(wanted, &new[0])? {
                    return Ok(new);
                }
                shown_at = None;
            }
            if began.elapsed() > OPENING {
                return Err(ErrorCode::ElementUnavailable.because(
                    "it was clicked, and no menu shows in the tree; observe with show=image",
                ));
            }
            std::thread::sleep(LOOKING);
        }
    }

    /// A long list shows only some of its entries. False if it has no such one, or will not go to it.
    fn scroll_to(&self, wanted: &str, sibling: &Entry) -> Result<bool> {
        let view = self.view()?;
        let list = view.position(&sibling.node).and_then(|own| view.ancestors(own).next());
        let Some(list) = list.filter(|_| view.quirks.has_pages) else { return Ok(false) };
        let all = view.with_hidden(list)?.items;
        let entry = all.iter().find(|it| it.parent == Some(0) && plain(&it.name) == plain(wanted));
        entry.map_or(Ok(false), |entry| atspi_hits::scroll_into_view(&entry.object))
    }

    /// Escape is pressed only while a menu shows, since it would otherwise cancel something else.
    fn close(&self, levels: usize, error: Error) -> Error {
        let is_open = || {
            self.view().is_ok_and(|view| {
                // A bar that was brought up can stay in view after it has let go of the keys.
                let all = rows(&view);
                let mut idle = in_bars(&all);
                idle.retain(|it| !it.item.is(FOCUSED | EXPANDED));
                let is_idle =
                    |row: &Entry| idle.iter().any(|it| it.node.identity == row.node.identity);
                all.iter().any(|it| self.opened.contains(&it.node.identity) && !is_idle(it))
            })
        };
        if self.opened.is_empty() {
            return error;
        }
        for _ in (0..=levels).take_while(|_| is_open()) {
            // On GNOME no key can be sent to a menu until its window has been raised again.
            if act_in_part(&self.request, Input::Key(keys::named("Escape")), self.space).is_err() {
                _ = focused(&self.request);
            }
        }
        let state = if is_open() { "is still open" } else { "was closed again" };
        error.code.because(format!("nothing was picked, and the menu {state}: {}", error.message))
    }

    fn click(&self, target: Target, button: Button, strategy: Strategy) -> Result<Acted> {
        let click = Click { target, button, count: 1, modifiers: Modifiers::empty() };
        act_in_part(
            &ActRequest { strategy, ..self.request.clone() },
            Input::Click(click),
            self.space,
        )
    }

    fn view(&self) -> Result<std::rc::Rc<View>> {
        View::read(window_of(&self.request)?, self.space)
    }
}

fn rows(view: &View) -> Vec<Entry> {
    let entry = |node: Node| Some(Entry { item: view.items[view.position(&node)?].clone(), node });
    tree::build(view).nodes.into_iter().filter_map(entry).collect()
}

/// The menu bar's menus. A window that has none may have buttons that open one.
fn openers(view: &View) -> Vec<Entry> {
    let all = rows(view);
    let in_bars = in_bars(&all);
    let is_an_opener =
        |entry: &Entry| entry.node.role.ends_with("button") && has_entries(&entry.item);
    if in_bars.is_empty() { all.into_iter().filter(is_an_opener).collect() } else { in_bars }
}

fn in_bars(all: &[Entry]) -> Vec<Entry> {
    let is_in_a_bar = |entry: &&Entry| {
        entry.node.parent.is_some_and(|at| all[at as usize].node.role == "menu bar")
    };
    all.iter().filter(is_in_a_bar).cloned().collect()
}

/// Those of a menu that is open already. Qt has a menu between an item and its entries.
fn entries_of(all: &[Entry], menu: &Node) -> Vec<Entry> {
    let children = |of: &Node| {
        let is_its = |entry: &&Entry| {
            entry.node.parent.is_some_and(|at| all[at as usize].node.identity == of.identity)
        };
        Vec::from_iter(
            all.iter().filter(is_its).filter(|it| it.node.role.starts_with("menu")).cloned(),
        )
    };
    match &children(menu)[..] {
        [only] if only.item.role == POPUP_MENU => children(&only.node),
        entries => entries.to_vec(),
    }
}

fn is_an_entry(node: &Node) -> bool {
    let role = node.role.as_str();
    !node.name.is_empty()
        && (role.ends_with("button")
            || matches!(role, "menu" | "menu item" | "list item" | "checkbox"))
}

fn has_entries(item: &Item) -> bool {
    matches!(item.kind(), "menu" | "toggle button")
        || item.is(HAS_POPUP | EXPANDABLE)
        || item.action(&["showMenu"]).is_some()
}

/// The entry for the last name of `path`.
fn pick(entries: &[Entry], path: &[String]) -> Result<Entry> {
    let wanted = &path[path.len() - 1];
    let by = |fits: &dyn Fn(&str) -> bool| {
        Vec::from_iter(entries.iter().filter(|it| fits(&it.node.name)))
    };
    let exact = by(&|name| name == wanted);
    match if exact.is_empty() { by(&|name| plain(name) == plain(wanted)) } else { exact }[..] {
        [] => Err(no_such_entry(path, entries.iter().map(|entry| entry.node.name.as_str()))),
        [only] if only.node.states.contains(States::DISABLED) => Err(ErrorCode::ActionUnavailable
            .because(format!("{wanted:?} is disabled; something else has to be done first"))),
        [only] => Ok(only.clone()),
        _ => Err(ErrorCode::ElementUnavailable.because(format!(
            "several entries are called {wanted:?}; end the path before it, then click one"
        ))),
    }
}

/// Checks a path against the menus while they are closed, as far as the app lists them then.
fn require_listed(view: &View, opener: &Item, path: &[String]) -> Result<()> {
    if opener.kind().ends_with("button") || view.quirks.has_pages {
        return Ok(());
    }
    let parts =
        |objects: &[String]| Ok(Vec::from_iter(atspi_text::parts(objects)?.into_iter().flatten()));
    let mut below = reading::part(&opener.object)?.map(|it| it.children).unwrap_or_default();
    for depth in 1..path.len() {
        let mut entries: Vec<atspi_text::Part> = parts(&below[..below.len().min(1000)])?;
        if let [only] = &entries[..]
            && only.item.role == POPUP_MENU
        {
            entries = parts(&only.children[..only.children.len().min(1000)])?;
        }
        entries.retain(|it| !it.item.name.trim().is_empty());
        // Some apps fill a menu only as it opens, and until then have a stand-in or nothing.
        if entries.len() < 2 {
            break;
        }
        let found = entries.iter().find(|it| plain(&it.item.name) == plain(&path[depth]));
        let any_shows = entries.iter().any(|it| it.item.is(VISIBLE));
        let names = entries
            .iter()
            .filter(|it| it.item.is(VISIBLE) || !any_shows)
            .map(|it| it.item.name.trim());
        below = found.ok_or_else(|| no_such_entry(&path[..=depth], names))?.children.clone();
    }
    Ok(())
}

fn no_such_entry<'a>(path: &[String], names: impl Iterator<Item = &'a str>) -> Error {
    let (holder, wanted) = path.split_at(path.len() - 1);
    let holder = if holder.is_empty() {
        "the top level".into()
    } else {
        format!("{:?}", holder.join(" > "))
    };
    let names = Vec::from_iter(names.filter(|name| !name.is_empty()).take(NAMES_LISTED));
    ErrorCode::InvalidArgument.because(match names[..] {
        [] => "the window shows no menu; give a target for its context menu, or use keys".into(),
        _ => format!("{holder} has no entry {:?}; it has {names:?}", wanted[0]),
    })
}

/// A name as `match` compares it.
pub fn plain(name: &str) -> String {
    let words = name.trim().trim_end_matches(['.', '…', ':']).split_whitespace();
    Vec::from_iter(words).join(" ").to_lowercase().replace('’', "'")
}
