//! Apps complete typed text with a guess, which they select so that the next key replaces it. Tab
//! and Enter would accept it instead.

use super::edit::focused_field;
use super::roles::{FOCUSED, Facts, MULTI_LINE};
use super::view::{Space, View};
use agent_plugin_kit::atspi::{self, Item};
use agent_plugin_kit::types::Window;

/// The keys that accept a guess.
pub const ACCEPTING: [char; 3] = ['\t', '\n', '\r'];

/// Whether keys now go where Tab and Enter end an entry, and are no text.
pub fn takes_entries(window: &Window, space: Space) -> bool {
    let Ok(view) = View::read(window, space) else { return false };
    let focused = || view.items.iter().filter(|item| item.is(FOCUSED));
    // A sheet keeps the focus while one of its cells is edited.
    focused().any(|item| item.kind() == "table")
        || !focused().any(|item| item.is(MULTI_LINE) || item.kind() == "terminal")
}

/// Whether the field that has just taken `typed` shows a guess after it.
pub fn is_shown(window: &Window, space: Space, typed: &str) -> bool {
    let Ok(view) = View::read(window, space) else { return false };
    // A date selects its next part when one is full.
    let is_plain = |field: &&Item| field.is(FOCUSED) && field.kind() != "spin button";
    let Some(Item { object, text: Some(text), .. }) = focused_field(&view).filter(is_plain) else {
        return false;
    };
    let width = |it: char| if view.quirks.counts_utf16 { it.len_utf16() as u32 } else { 1 };
    atspi::selected_range(object).is_ok_and(|range| is_a_guess(text, range, typed, width))
}

fn is_a_guess(
    text: &str,
    (start, end): (u32, u32),
    typed: &str,
    width: impl Fn(char) -> u32,
) -> bool {
    let mut at = 0;
    let before = String::from_iter(text.chars().take_while(|it| {
        at += width(*it);
        at <= start
    }));
    start < end
        && end == text.chars().map(&width).sum::<u32>()
        && before.to_lowercase().ends_with(&typed.to_lowercase())
}

/// Cuts text before each Tab or Enter that could accept a guess, or a dialog. It also cuts after
/// Tabs that end no entry: a sheet takes those as commands, which the next key would overtake.
pub fn entries(text: &str, is_in_a_dialog: bool) -> Vec<&str> {
    let (mut entries, mut start, mut has_a_word) = (Vec::new(), 0, false);
    let (mut is_in_an_entry, mut follows_a_command) = (false, false);
    for (at, character) in text.char_indices() {
        let accepts = ACCEPTING.contains(&character);
        if accepts && std::mem::take(&mut has_a_word) || follows_a_command && character != '\t' {
            entries.push(&text[std::mem::replace(&mut start, at)..at]);
        }
        (is_in_an_entry, follows_a_command) = (!accepts, character == '\t' && !is_in_an_entry);
        has_a_word |= character.is_alphabetic() || is_in_a_dialog && !character.is_control();
    }
    entries.push(&text[start..]);
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_after_words_and_not_after_numbers() {
        assert_eq!(entries("Pear\t3\t4\r\nFig\n", false), ["Pear", "\t3\t4\r\nFig", "\n"]);
        assert_eq!(entries("12\n", false), ["12\n"]);
        assert_eq!(entries("12\n", true), ["12", "\n"]);
    }

    #[test]
    fn text_is_cut_after_tabs_that_skip_cells() {
        assert_eq!(entries("1\t\t\t2\t3\n\t4", false), ["1\t\t\t", "2\t3\n\t", "4"]);
        assert_eq!(entries("\tAll\t\t\n", false), ["\t", "All", "\t\t", "\n"]);
    }

    #[test]
    fn a_guess_is_a_selection_from_the_typed_text_to_the_end() {
        let is_one = |text, range, typed| is_a_guess(text, range, typed, |_| 1);
        assert!(is_one("Äpple juice", (5, 11), "äpple"));
        assert!(!is_one("Apple juice", (5, 5), "Apple"));
        assert!(!is_one("Apple juice", (5, 7), "Apple"));
        assert!(!is_one("Apple juice", (0, 11), "Apple"));
    }
}
