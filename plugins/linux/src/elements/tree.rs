//! From a view to the tree that a model reads: no empty layout, and no text said twice.

use super::eclipse::is_eclipsed;
use super::element::handle;
use super::outline::{Outline, without_colon};
use super::roles::{BUSY, DIRECTORY_PANE, EXPANDED, Facts, SHOWING};
use super::view::View;
use super::{dates, formula_bar, sentences};
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::types::{Node, Tree};

/// With fewer, a dialog may just have nothing to offer yet.
const FEWEST_SHUT: usize = 4;

struct Builder<'a> {
    outline: Outline<'a>,
    names: Vec<String>,
    /// The items that have a row, each with its parent's item.
    rows: Vec<(usize, Option<usize>)>,
}

pub fn build(view: &View) -> Tree {
    let outline = Outline::new(view);
    let mut names = Vec::from_iter((0..view.items.len()).map(|index| outline.name(index)));
    if let Some(name_box) = formula_bar::name_box(view).filter(|at| names[*at].is_empty()) {
        names[name_box] = "Name Box".into();
    }
    let mut builder = Builder { outline, names, rows: Vec::new() };
    builder.visit(0, None);
    Tree::new(builder.nodes(view), note(view)).busy(is_busy(view))
}

/// A page can call any of its parts busy for as long as it likes, so only the whole of it counts.
pub fn is_busy(view: &View) -> bool {
    has_shut_its_controls(view)
        || view.items.iter().enumerate().any(|(index, item)| {
            let says_so = item.is(BUSY) || Some(&*item.description) == view.quirks.loading_tooltip;
            says_so && !view.ancestors(index).any(|at| view.items[at].kind() == "document")
        })
}

/// A dialog that is at work on its answer leaves no more than Help or Cancel to press. A window
/// that is saving shuts even its status bar.
fn has_shut_its_controls(view: &View) -> bool {
    let is_a_control = |item: &&Item| {
        item.kind().ends_with("button")
            || matches!(item.kind(), "checkbox" | "switch" | "combo box" | "entry" | "text area")
    };
    let (open, shut): (Vec<_>, Vec<&Item>) =
        view.items.iter().filter(is_a_control).partition(|item| item.is_enabled());
    let is_a_shut_bar = |item: &Item| item.kind() == "status bar" && !item.is_enabled();
    match view.items[0].kind() {
        "dialog" => open.len() <= 1 && shut.len() >= FEWEST_SHUT,
        _ => shut.len() > open.len().max(FEWEST_SHUT) && view.items.iter().any(is_a_shut_bar),
    }
}

/// A file manager's icons can be drawn and not published.
fn is_mute(view: &View, pane: usize) -> bool {
    let is_content = |at: usize| matches!(view.items[at].kind(), "table" | "list" | "image");
    view.items[pane].role == DIRECTORY_PANE && !view.descendants(pane).any(is_content)
}

/// GTK 4.18 publishes no text for a menu's items.
fn is_a_nameless_menu(view: &View, menu: usize, names: &[String]) -> bool {
    let items = || view.descendants(menu).filter(|at| view.items[*at].kind() == "menu item");
    view.items[menu].kind() == "menu"
        && items().count() > 1
        && items().all(|at| names[at].is_empty())
}

fn note(view: &View) -> Option<String> {
    if view.cut {
        return Some("The window has too many elements to read, so some are missing; use show=image for those.".into());
    }
    if (0..view.items.len()).any(|pane| is_mute(view, pane)) {
        return Some("The files of this view are not in the tree; switch it to a list.".into());
    }
    if view.quirks.has_pages && is_eclipsed(&view.items) {
        return Some("The browser hides its page while this has the focus; press escape.".into());
    }
    // A dialog of the browser's hides the page, and a page that is loading has nothing in it.
    let is_content = |item: &Item| {
        matches!(item.kind(), "dialog" | "alert")
            || item.parent.is_some_and(|parent| view.items[parent as usize].kind() == "document")
    };
    let advice = view.quirks.content_advice.filter(|_| !view.items.iter().any(is_content))?;
    Some(format!("No page is in the tree. If one is loading, wait. If one is showing: {advice}."))
}

impl Builder<'_> {
    fn visit(&mut self, index: usize, parent: Option<usize>) {
        let has_a_row = parent.is_none_or(|parent| self.says_something(index, parent));
        if has_a_row {
            self.rows.push((index, parent));
        }
        for child in self.outline.children[index].clone() {
            if !self.only_seems_to_show(child, index) {
                self.visit(child, if has_a_row { Some(index) } else { parent });
            }
        }
    }

    fn only_seems_to_show(&self, index: usize, parent: usize) -> bool {
        let Outline { items, children, quirks, .. } = &self.outline;
        let (item, parent) = (&items[index], &items[parent]);
        let is_closed = parent.kind() == "combo box" && !parent.is(EXPANDED);
        match item.kind() {
            "menu" => is_closed && !item.is(SHOWING),
            // Qt's list has a place only while it is open.
            "list" => is_closed && item.extents.is_none(),
            // LibreOffice keeps its own, with no height, behind the toolkit's.
            "menu bar" => item.extents.is_none(),
            "window" if quirks.has_phantom_menus && item.parent.is_none() => {
                !children[index].iter().any(|child| items[*child].kind() == "menu bar")
            }
            _ => false,
        }
    }

    fn says_something(&self, index: usize, parent: usize) -> bool {
        let (items, name) = (self.outline.items, &self.names[index]);
        let is_new = !name.is_empty() && without_colon(name) != without_colon(&self.names[parent]);
        match items[index].kind() {
            "separator" => false,
            "label" if items[parent].kind() == dates::ROLE => false,
            "window" => is_new,
            "button" if self.only_wraps_a_toggle(index) => false,
            // A wrapper, as each child of a flow box has.
            "list item" if items[parent].kind() == "table" => is_new,
            _ if items[index].role == DIRECTORY_PANE => true,
            "label" | "group" | "image" => is_new || items[index].action(&["click"]).is_some(),
            // A cell with several renderers has a cell for each.
            "cell" if items[parent].kind() == "cell" => {
                is_new || items[index].action(&["toggle"]).is_some()
            }
            "scroll area" => {
                self.outline.children[index].iter().any(|bar| items[*bar].kind() == "scroll bar")
            }
            _ => true,
        }
    }

    /// As GTK 4's button for a menu does.
    fn only_wraps_a_toggle(&self, button: usize) -> bool {
        let items = self.outline.items;
        let is_its_double = |at: &usize| {
            items[*at].kind() == "toggle button" && self.names[*at] == self.names[button]
        };
        items[button].action(&["click"]).is_none()
            && self.outline.children[button].iter().any(is_its_double)
    }

    /// Whether a label's text is the name of the field beside it.
    fn is_a_caption(&self, row: usize) -> bool {
        let (items, label) = (self.outline.items, self.rows[row].0);
        let beside =
            [row.wrapping_sub(1), row + 1].into_iter().filter_map(|row| self.rows.get(row));
        items[label].kind() == "label"
            && self.outline.children[label].is_empty()
            && beside.into_iter().any(|(other, _)| {
                let kind = items[*other].kind();
                !matches!(kind, "label" | "button" | "link" | "window" | "dialog")
                    && without_colon(&self.names[*other]) == without_colon(&self.names[label])
            })
    }

    fn nodes(&self, view: &View) -> Vec<Node> {
        let (items, identities) = (self.outline.items, &view.identities);
        let mut before = None;
        let mut positions = vec![None; items.len()];
        let kept = (0..self.rows.len()).filter(|row| !self.is_a_caption(*row));
        let nodes = kept.zip(0..).map(|(row, position)| {
            let (index, parent) = self.rows[row];
            let item = &items[index];
            positions[index] = Some(position);
            let role = match (item.kind(), parent.map(|parent| items[parent].kind())) {
                ("group", _) if item.text.is_some() => "label",
                ("menu item", Some("menu bar")) => "menu",
                (kind, _) => kind,
            };
            let mut node = Node {
                identity: identities[index],
                handle: handle(item, &items[0]),
                parent: parent.and_then(|parent| positions[parent]),
                role: role.into(),
                name: self.names[index].clone(),
                value: match role {
                    dates::ROLE => dates::value(view, index),
                    _ => self.outline.value(index),
                },
                states: item.shared_states(),
                bounds: item.extents,
                actions: item.offered_actions(),
                attributes: Vec::new(),
            };
            let is_text = matches!(role, "label" | "link" | "heading" | "list item");
            let is_a_pages_text = is_text && sentences::is_in_a_page(view, index);
            node.flag_if(
                is_mute(view, index) || is_a_nameless_menu(view, index, &self.names),
                "mute",
            );
            node.flag_if(role == "document" || is_a_pages_text, "finds_text");
            if let Some(before) = before.replace(index).filter(|_| is_a_pages_text) {
                sentences::note_flow(view, before, index, &mut node);
            }
            node
        });
        nodes.collect()
    }
}
