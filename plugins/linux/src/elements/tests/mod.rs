//! The heuristics, on what real apps published.

mod recorded;

use super::layers::{above, free_pieces, overlap, visible_part};
use super::outline::Outline;
use super::pane::Pane;
use super::roles::{Facts, SHOWING};
use super::tree;
use super::view::View;
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::types::{Node, Rect};

const DIALOG: u32 = 16;

fn rows(view: &View) -> String {
    let nodes = tree::build(view).nodes;
    let row = |node: &Node| {
        let depth = std::iter::successors(node.parent, |at| nodes[*at as usize].parent).count();
        let value = node.value.iter().map(|value| format!(" = {value:?}"));
        let states = node.states.iter_names().map(|(name, _)| format!(" {}", name.to_lowercase()));
        let rest = String::from_iter(value.chain(states));
        format!("{:depth$}{} {:?}{rest}\n", "", node.role, node.name)
    };
    nodes.iter().map(row).collect()
}

fn find(view: &View, kind: &str, name: &str) -> usize {
    let outline = Outline::new(view);
    let is_it = |index: &usize| view.items[*index].kind() == kind && outline.name(*index) == name;
    (0..view.items.len()).find(is_it).unwrap_or_else(|| panic!("no {kind} {name:?}"))
}

fn controls(view: &View) -> impl Iterator<Item = usize> {
    let is_passive =
        |kind| matches!(kind, "group" | "label" | "image" | "separator" | "scroll bar");
    let listed = Vec::from_iter(tree::build(view).nodes.iter().map(|node| node.identity));
    let is_placed = move |index: &usize| {
        view.items[*index].extents.is_some() && listed.contains(&view.identities[*index])
    };
    (1..view.items.len())
        .filter(move |index| !is_passive(view.items[*index].kind()))
        .filter(is_placed)
}

/// Where the boxes say that it shows and nothing is over it.
fn free_part(view: &View, own: usize) -> Option<Rect> {
    let area = visible_part(view, own)?;
    let solid = above(view, own, area).into_iter().filter(|layer| !layer.is_empty);
    free_pieces(view, area, &Vec::from_iter(solid.map(|layer| layer.area))).first().copied()
}

#[test]
fn each_window_reads_as_its_snapshot() {
    for name in recorded::names() {
        insta::assert_snapshot!(name.clone(), rows(&recorded::view(&name)));
    }
}

#[test]
fn only_the_page_that_was_made_so_has_a_control_under_another() {
    for name in recorded::names() {
        let view = recorded::view(&name);
        let shown = Vec::from_iter(controls(&view).filter(|it| visible_part(&view, *it).is_some()));
        assert!(shown.len() > 5, "{name} shows {} controls", shown.len());
        let covered = shown.into_iter().filter(|index| free_part(&view, *index).is_none());
        let covered = Vec::from_iter(covered.map(|index| Outline::new(&view).name(index)));
        let expected: &[&str] = if name.starts_with("chromium") { &["Buried"] } else { &[] };
        assert_eq!(covered, expected, "in {name}");
    }
}

#[test]
fn at_twice_the_scale_a_button_is_twice_as_large_and_still_in_its_window() {
    for (app, button) in [("galculator", "7"), ("chromium", "Delete all"), ("chromium", "Reload")] {
        let [once, twice] = [app.to_owned(), format!("{app}-2x")].map(|name| {
            let view = recorded::view(&name);
            let is_it = |it: &usize| view.items[*it].name == button;
            let place = view.items[controls(&view).find(is_it).unwrap()].extents.unwrap();
            let inside = overlap(place, view.items[0].extents.unwrap());
            assert_eq!(inside.map(|it| (it.width, it.height)), Some((place.width, place.height)));
            place.height
        });
        assert!(twice.abs_diff(2 * once) <= 2, "{button} is {once} and {twice} high");
    }
}

#[test]
fn a_row_that_is_cut_off_is_aimed_at_inside_its_pane() {
    let view = recorded::view("chromium");
    let row = find(&view, "button", "Row 3");
    let pane = Pane::of(&view, row).unwrap();
    assert_eq!((pane.area.height, free_part(&view, row).unwrap().height), (90, 10));
    let below = view.items[find(&view, "button", "Delete all")].extents.unwrap();
    assert!(overlap(free_part(&view, row).unwrap(), below).is_none());

    let whole = view.items[row].extents.unwrap();
    let middle = pane.middle_near(whole.centre().y, whole.height);
    let moved = Rect { y: whole.y + middle - whole.centre().y, ..whole };
    assert_eq!([whole, moved].map(|it| pane.cuts_off(it)), [true, false]);
}

#[test]
fn a_page_of_a_table_leaves_its_header_out() {
    let view = recorded::view("gtk3-widget-factory");
    let header = find(&view, "column header", "Name");
    let place = view.items[header].extents.unwrap();
    assert_eq!(Pane::of(&view, header).unwrap().area.y, place.y + place.height as i32);
}

#[test]
fn calcs_name_box_is_level_with_the_buttons_that_calc_draws_beside_it() {
    let view = recorded::view("calc");
    let is_the_box = |it: &&Item| it.kind() == "entry" && it.text.as_deref() == Some("A1");
    let name_box = view.items.iter().find(is_the_box).unwrap().extents.unwrap();
    let beside = view.items[find(&view, "button", "Function Wizard")].extents.unwrap();
    assert!(name_box.centre().y.abs_diff(beside.centre().y) <= 4, "{name_box:?}, {beside:?}");
}

#[test]
fn a_dialog_is_busy_once_no_more_than_one_of_its_controls_is_enabled() {
    let is_busy_with = |enabled: usize| {
        let mut view = recorded::view("galculator");
        view.items[0].role = DIALOG;
        let buttons = view.items.iter_mut().filter(|it| it.kind().ends_with("button"));
        buttons.skip(enabled).for_each(|button| button.states = SHOWING);
        view.items.iter_mut().filter(|it| it.text.is_some()).for_each(|it| it.states = SHOWING);
        tree::is_busy(&view)
    };
    assert_eq!([0, 1, 2, 99].map(is_busy_with), [true, true, false, false]);
}

#[test]
fn no_two_elements_of_a_window_have_one_identity() {
    for name in recorded::names() {
        let mut identities = recorded::view(&name).identities;
        identities.sort_unstable();
        assert!(identities.windows(2).all(|pair| pair[0] != pair[1]), "in {name}");
    }
}
