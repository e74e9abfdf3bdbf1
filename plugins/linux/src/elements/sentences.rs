//! Which of a page's runs of text go on from one another.

use super::roles::Facts;
use super::view::View;
use agent_plugin_kit::types::Node;

pub fn is_in_a_page(view: &View, index: usize) -> bool {
    view.quirks.has_pages && view.ancestors(index).any(|at| view.items[at].kind() == "document")
}

/// `before` is the item of the row before this node's.
pub fn note_flow(view: &View, before: usize, own: usize, node: &mut Node) {
    let is_a_run = |at: &usize| matches!(view.items[*at].kind(), "label" | "link");
    let block = |at: usize| view.ancestors(at).find(|around| !is_a_run(around));
    let (first, second) = (&view.items[before], &view.items[own]);
    let shares_a_line = first.extents.zip(second.extents).is_some_and(|(first, second)| {
        let middle = second.y.saturating_add_unsigned(second.height.min(first.height) / 2);
        (first.y..first.y.saturating_add_unsigned(first.height)).contains(&middle)
    });
    if !(is_a_run(&before) && is_a_run(&own) && block(before) == block(own) && shares_a_line) {
        return;
    }
    node.flag_if(true, "same_line");
    let is_plain =
        [first, second].iter().all(|it| it.kind() == "label" && it.action(&["click"]).is_none());
    let (first, second) = (&first.name, &second.name);
    // Words that are only side by side, or parted by a sign, may be controls.
    let is_spaced = (first.ends_with(char::is_whitespace)
        || second.starts_with(char::is_whitespace))
        && [first, second].iter().all(|it| it.contains(char::is_alphanumeric));
    let is_attached =
        second.starts_with(['.', ',', ';', ':', '!', '?', ')']) || first.ends_with('(');
    node.flag_if(is_plain && (is_spaced || is_attached), "joined");
    node.flag_if(is_spaced, "spaced");
}
