//! The order in which a person reads a window's elements, and what they would call each.

use super::roles::{EDITABLE, Facts, PARAGRAPH, SELECTABLE, SELECTED, TEXT_DOCUMENT};
use super::view::View;
use crate::quirks::Quirks;
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::types::Rect;
use std::collections::HashMap;

/// Stands in for a child inside its parent's text.
pub const CHILD: char = '\u{fffc}';
/// Of ordinary text, with the space below it.
const TALLEST_LINE: f64 = 34.0;

/// Items go by their position in the view.
pub struct Outline<'a> {
    pub items: &'a [Item],
    /// In reading order. Open menus count as children of the frame.
    pub children: Vec<Vec<usize>>,
    /// What each item says by itself.
    own_names: Vec<String>,
    by_object: HashMap<&'a str, usize>,
    /// The sibling just before each item.
    before: Vec<Option<usize>>,
    pub quirks: &'static Quirks,
    scale: f64,
}

impl<'a> Outline<'a> {
    pub fn new(view: &'a View) -> Self {
        let View { items, quirks, .. } = view;
        let mut children = vec![Vec::new(); items.len()];
        for (index, item) in items.iter().enumerate().skip(1) {
            children[item.parent.unwrap_or(0) as usize].push(index);
        }
        let mut before = vec![None; items.len()];
        for (parent, family) in items.iter().zip(&mut children) {
            if quirks.lists_by_age && matches!(parent.kind(), "group" | "window" | "dialog") {
                sort_into_rows(family, items);
            }
            family.windows(2).for_each(|pair| before[pair[1]] = Some(pair[0]));
        }
        Self {
            items,
            children,
            own_names: items.iter().map(|item| own_name(item, quirks)).collect(),
            by_object: items.iter().map(|item| item.object.as_str()).zip(0..).collect(),
            before,
            quirks,
            scale: view.scale,
        }
    }

    pub fn name(&self, index: usize) -> String {
        let (item, own) = (&self.items[index], &self.own_names[index]);
        let kind = item.kind();
        if self.is_wrongly_blank(item) {
            return "the app withholds this paragraph's text".into();
        }
        let is_chosen = kind == "combo box" && self.quirks.names_combo_by_choice;
        let has_a_mnemonic = self.quirks.keeps_mnemonics && kind == "tab" && own.contains('_');
        if let Some(label) = self.label_instead_of_group(index).or_else(|| self.lead_of(index)) {
            return without_colon(&self.own_names[label]).into();
        }
        if !own.is_empty() && !is_chosen && !has_a_mnemonic {
            return own.clone();
        }
        let labels = item.labelled_by.iter().filter_map(|label| self.by_object.get(label.as_str()));
        let label = labels.copied().next().or_else(|| match kind {
            "entry" | "combo box" | "slider" | "spin button" | "toggle button" | "switch"
            | "checkbox" => self.label_inside(index).or_else(|| self.label_to_the_left(index)),
            "button" | "tab" | "menu item" | "link" | "list item" => self.label_inside(index),
            "cell" => self.descendant(index, &|part| !part.name.trim().is_empty()),
            _ => None,
        });
        match label.map(|label| without_colon(&self.own_names[label])) {
            Some(label) if !label.is_empty() => label.into(),
            // Qt describes things by their tooltips, which can be markup.
            _ if item.description.starts_with('<') => own.clone(),
            // A swatch or the like, which only its tooltip names.
            _ if let ("list item", "", &[only]) = (kind, &**own, &self.children[index][..])
                && item.description.is_empty()
                && self.items[only].kind() == "group" =>
            {
                tidy(&self.items[only].description)
            }
            // GTK 3 describes a slider by its value.
            _ if own.is_empty() && !matches!(kind, "group" | "slider") => tidy(&item.description),
            _ => own.clone(),
        }
    }

    /// In a long document, Writer gives no text for some paragraphs. An empty one has only one line.
    fn is_wrongly_blank(&self, item: &Item) -> bool {
        let is_tall = |it: Rect| f64::from(it.height) > TALLEST_LINE * self.scale;
        item.role == PARAGRAPH
            && item.text.as_deref() == Some("")
            && item.parent.is_some_and(|parent| self.items[parent as usize].role == TEXT_DOCUMENT)
            && item.extents.is_some_and(is_tall)
    }

    pub fn value(&self, index: usize) -> Option<String> {
        let item = &self.items[index];
        match item.kind() {
            _ if item.is_password() => None,
            // A rich text is told by its children.
            "entry" | "text area" => item.text.clone().filter(|it| !it.contains(CHILD)),
            "terminal" => item.text.as_ref().map(|screen| screen.trim_end().into()),
            "spin button" if self.quirks.numbers_are_typed && has_a_stale_text(item) => {
                item.number.map(|it| (it as f32).to_string())
            }
            // A part of a date has no text, and a field that is empty has a number all the same.
            "spin button" => (item.text.clone().filter(|it| item.is(EDITABLE) || !it.is_empty()))
                .or(item.number.map(number)),
            "slider" | "scroll bar" | "progress bar" => item.number.map(number),
            "combo box" => self.choice(index),
            "cell" if item.is_a_sheet_cell() => item.text.clone(),
            _ => None,
        }
    }

    fn choice(&self, combo: usize) -> Option<String> {
        if self.quirks.names_combo_by_choice {
            return Some(self.own_names[combo].clone()).filter(|name| !name.is_empty());
        }
        let chosen = self.descendant(combo, &|item| item.is(SELECTED));
        chosen.map(|chosen| self.own_names[chosen].clone()).or(self.items[combo].text.clone())
    }

    fn label_inside(&self, index: usize) -> Option<usize> {
        let holds_a_value = matches!(self.items[index].kind(), "slider" | "combo box");
        let is_label = |item: &Item| item.kind() == "label" && !item.name.trim().is_empty();
        self.descendant(index, &is_label).filter(|_| !holds_a_value)
    }

    /// Many forms only put a label beside its field. One on another row is never taken.
    fn label_to_the_left(&self, index: usize) -> Option<usize> {
        let label = self.before[index].filter(|label| self.items[*label].kind() == "label")?;
        is_left_of(self.items[label].extents?, self.items[index].extents?).then_some(label)
    }

    /// For a field that only has its group's name, the label that is nearest on its left.
    fn label_instead_of_group(&self, index: usize) -> Option<usize> {
        let field = &self.items[index];
        let is_a_field = matches!(field.kind(), "entry" | "spin button" | "slider");
        let group =
            field.parent.filter(|_| is_a_field && self.quirks.names_fields_by_group)? as usize;
        if field.name.is_empty() || field.name != self.items[group].name {
            return None;
        }
        let placed =
            self.children[group].iter().filter_map(|at| Some((*at, self.items[*at].extents?)));
        let place = field.extents?;
        let (nearest, _) =
            placed.filter(|(_, it)| is_left_of(*it, place)).max_by_key(|(_, it)| it.x)?;
        (self.items[nearest].kind() == "label" && !self.own_names[nearest].is_empty())
            .then_some(nearest)
    }

    /// The text that a list's item begins with, if its name only says all of its parts again.
    fn lead_of(&self, index: usize) -> Option<usize> {
        let item = &self.items[index];
        let is_plain = item.kind() == "list item" && !item.is(SELECTABLE);
        let lead =
            *self.children[index].first().filter(|_| is_plain && self.quirks.is_made_of_markup)?;
        let text = &self.own_names[lead];
        let repeats = !text.is_empty() && self.own_names[index].starts_with(text);
        (repeats && self.items[lead].kind() == "label").then_some(lead)
    }

    fn descendant(&self, index: usize, fits: &dyn Fn(&Item) -> bool) -> Option<usize> {
        self.children[index].iter().find_map(|&child| match fits(&self.items[child]) {
            true => Some(child),
            false => self.descendant(child, fits),
        })
    }
}

fn is_left_of(label: Rect, field: Rect) -> bool {
    let middle = label.centre();
    (field.y..field.y.saturating_add_unsigned(field.height)).contains(&middle.y)
        && middle.x < field.x
}

fn sort_into_rows(family: &mut [usize], items: &[Item]) {
    let place = |index: &usize| items[*index].extents;
    let known = |index: &usize| place(index).unwrap_or(Rect { x: 0, y: 0, width: 0, height: 0 });
    if !family.iter().all(|index| place(index).is_some()) {
        return;
    }
    family.sort_by_key(|index| (known(index).y, known(index).height));
    let mut rest = family;
    while let Some(first) = rest.first() {
        let middle = known(first).centre().y;
        let (row, below) = rest.split_at_mut(rest.partition_point(|i| known(i).y <= middle));
        row.sort_by_key(|index| known(index).x);
        rest = below;
    }
}

fn own_name(item: &Item, quirks: &Quirks) -> String {
    if (quirks.is_placeholder)(&item.name) {
        return String::new();
    }
    let end = quirks.tab_name_ends_at.filter(|_| item.kind() == "tab");
    if let Some((title, _)) = end.and_then(|end| item.name.rsplit_once(end)) {
        return tidy(title);
    }
    let is_field = matches!(item.kind(), "entry" | "text area" | "spin button" | "terminal");
    let text = item.text.as_deref().filter(|_| item.name.is_empty() && !is_field);
    tidy(text.unwrap_or(&item.name))
}

/// A page's number field can go on giving the text that it had before.
fn has_a_stale_text(field: &Item) -> bool {
    let written = field.text.as_ref().and_then(|text| text.parse::<f32>().ok());
    written.zip(field.number).is_some_and(|(written, number)| written != number as f32)
}

fn tidy(text: &str) -> String {
    text.replace(CHILD, "").trim().to_owned()
}

pub fn without_colon(label: &str) -> &str {
    label.trim_end_matches([':', '：']).trim_end()
}

pub fn number(number: f64) -> String {
    ((number * 1e4).round() / 1e4).to_string()
}
