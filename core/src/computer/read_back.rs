//! Judging text by what its field then holds.

use super::effect::{alike, in_both, is_reworded};
use super::{Assessment, Elements, quoted};
use crate::backend::{Input, InputEffect, Node};
use crate::{CallError, ErrorCode};

/// The most characters of a field that a note quotes.
const QUOTED: usize = 80;
const HAD_IT: &str = "it had that value already";

/// None if the input was no text, or if its field says nothing of what came of it.
pub(super) fn assess(
    input: &Input,
    said: InputEffect,
    before: &Elements,
    after: &Elements,
) -> Option<Assessment> {
    let field = match input {
        Input::SetValue { element, .. } => element,
        Input::Type(_) => before.focused_field()?,
        _ => return None,
    };
    let later = after.nodes().iter().find(|node| node.identity == field.identity)?;
    if let Input::SetValue { value, .. } = input {
        if let Some(wanted) = as_a_tick(field, value) {
            return Some(of_tick(wanted, [field, later].map(|node| node.states.checked)));
        }
        // Only the backend can compare it.
        if field.states.password && said == InputEffect::Unchanged {
            return Some(failed("the password did not take; click its field and use keys", said));
        }
    }
    let (then, now) = (field.value.as_deref()?, later.value.as_deref()?);
    let is_all_alike = || alike(input, before, after) || only_scrolled(before, after);
    match input {
        // A cell shows a formula's answer, which may well be what it showed before.
        Input::SetValue { value, .. } if field.is_a_sheet_cell() && value.starts_with('=') => {
            let advice = Some(format!("the cell shows {}", quoted(now, QUOTED)));
            let effect = if then == now { InputEffect::Unknown } else { InputEffect::Changed };
            Some(Assessment { effect, advice, failure: None })
        }
        Input::SetValue { value, .. } => Some(of_value(field, value, [then, now], is_all_alike)),
        // A sheet opens an editor for it, and a list a search field.
        Input::Type(text) if then == now && holders(after, text) > holders(before, text) => None,
        Input::Type(text) => of_typing(field, text, [then, now], is_all_alike),
        _ => None,
    }
}

fn as_a_tick(node: &Node, value: &str) -> Option<bool> {
    let is_ticked = node.states.checkable
        || matches!(&*node.role, "checkbox" | "radio button" | "switch" | "toggle button");
    match &*value.trim().to_lowercase() {
        _ if !is_ticked || node.states.editable => None,
        "true" | "on" | "checked" | "1" => Some(true),
        "false" | "off" | "unchecked" | "0" => Some(false),
        _ => None,
    }
}

fn of_tick(wanted: bool, [then, now]: [bool; 2]) -> Assessment {
    if now != wanted {
        let state = if now { "checked" } else { "not checked" };
        let why =
            format!("the value did not take, and it is still {state}; see what the app wants");
        return failed(&why, InputEffect::Unchanged);
    }
    if then == now { unchanged(Some(HAD_IT.into())) } else { changed(None) }
}

fn holders(elements: &Elements, text: &str) -> usize {
    let values = elements.nodes().iter().filter_map(|node| node.value.as_deref());
    values.filter(|value| value.contains(text)).count()
}

/// An app brings a field into view for a key, also if it refuses that key.
fn only_scrolled(before: &Elements, after: &Elements) -> bool {
    in_both(before, after).any(|(then, now)| then.bounds != now.bounds)
        && !is_reworded(before, after)
}

fn of_value(
    field: &Node,
    value: &str,
    [then, now]: [&str; 2],
    is_all_alike: impl Fn() -> bool,
) -> Assessment {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let is_equivalent = now.to_lowercase() == value.to_lowercase()
        || number(now).is_some_and(|now| Some(now) == number(value));
    // In a plain field, letter case and leading zeros are part of the text.
    let is_plain = matches!(&*field.role, "entry" | "text area");
    let holds_it = now == value || is_equivalent && !is_plain;
    match then == now {
        false if holds_it => changed(None),
        false if is_plain && has_lost_some(value, now) => lost(now),
        false => changed(Some(reformatted(now))),
        true if holds_it => unchanged(Some(HAD_IT.into())),
        true => {
            let (effect, next) = match is_all_alike() {
                true => (InputEffect::Unchanged, "click it and use keys, or see what it wants"),
                false => (InputEffect::Changed, "see what else the app made of it"),
            };
            let reading = quoted(now, QUOTED);
            let why =
                format!("the value did not take, and the field still reads {reading}; {next}");
            failed(&why, effect)
        }
    }
}

fn of_typing(
    field: &Node,
    text: &str,
    [then, now]: [&str; 2],
    is_all_alike: impl Fn() -> bool,
) -> Option<Assessment> {
    // Tab and Enter leave a one-line field, and a field that is only one paragraph of a document.
    let stays = |key: char| field.states.multi_line && now.contains(key);
    let own = text.split(|key| matches!(key, '\t' | '\n') && !stays(key)).next()?;
    let has_left = own.len() < text.len();
    if then == now {
        // It may have replaced its like.
        let is_missing = !has_left && !now.contains(own);
        return is_missing.then(|| match is_all_alike() {
            true => {
                unchanged(Some("nothing changed; click the field first, or use set_value".into()))
            }
            false => changed(Some(
                "the text is not in the field that had the focus; see what the app made of it"
                    .into(),
            )),
        });
    }
    // Enter may have split the paragraph, or sent the text off and emptied the field.
    if has_left && (own.is_empty() || now.is_empty() || now.ends_with(own)) {
        return None;
    }
    let is_damaged = || has_lost_some(own, now) || has_lost_a_shift(own, now);
    if !has_left && !field.states.multi_line && is_damaged() {
        return Some(lost(now));
    }
    Some(changed((!was_inserted(own, then, now)).then(|| reformatted(changed_lines(then, now)))))
}

/// Whether a field holds the text but for some letters or digits.
fn has_lost_some(text: &str, now: &str) -> bool {
    let number = |it: &str| it.trim().parse::<f64>().ok();
    // A number is rounded or loses its leading zeros, and an address loses its scheme.
    let is_rounded =
        number(text).zip(number(now)).is_some_and(|(sent, held)| (sent - held).abs() < 1.0);
    let text =
        text.split_once("://").filter(|_| !now.contains("://")).map_or(text, |(_, rest)| rest);
    let [sent, held] = [text.trim_start_matches("www."), now]
        .map(|it| it.chars().filter(|it| it.is_alphanumeric()));
    let mut rest = sent.clone();
    !is_rounded
        && held.clone().count() < sent.count()
        && held.into_iter().all(|held| rest.any(|it| it == held))
}

/// Whether a field holds the text but for some of its capitals. An app that wants none takes them all.
fn has_lost_a_shift(text: &str, now: &str) -> bool {
    text != now
        && now.chars().any(char::is_uppercase)
        && text.len() == now.len()
        && text
            .bytes()
            .zip(now.bytes())
            .all(|(sent, held)| [sent, sent.to_ascii_lowercase()].contains(&held))
}

fn lost(now: &str) -> Assessment {
    let why = format!(
        "a part of the text did not take, and the field reads {}; set it again, or see what it allows",
        quoted(now, QUOTED)
    );
    failed(&why, InputEffect::Changed)
}

/// Whether `now` is `then` with `text` in place of some part of it, which may be empty.
fn was_inserted(text: &str, then: &str, now: &str) -> bool {
    let (head, tail) = common_ends(then, now);
    let Some(kept) = now.len().checked_sub(text.len()).filter(|kept| *kept <= then.len()) else {
        return false;
    };
    (kept.saturating_sub(tail)..=head.min(kept))
        .any(|at| now.as_bytes()[at..].starts_with(text.as_bytes()))
}

/// The lines of `now` from the first that differs to the last.
fn changed_lines<'a>(then: &str, now: &'a str) -> &'a str {
    let (head, tail) = common_ends(then, now);
    let (bytes, end) = (now.as_bytes(), head.max(now.len() - tail));
    let is_break = |byte: &u8| *byte == b'\n';
    let start = bytes[..head].iter().rposition(is_break).map_or(0, |at| at + 1);
    &now[start..bytes[end..].iter().position(is_break).map_or(now.len(), |at| end + at)]
}

/// How many bytes two texts share at their starts, and at their ends.
fn common_ends(one: &str, other: &str) -> (usize, usize) {
    let is_same = |(one, other): &(u8, u8)| one == other;
    let head = one.bytes().zip(other.bytes()).take_while(is_same).count();
    (head, one.bytes().rev().zip(other.bytes().rev()).take_while(is_same).count())
}

fn reformatted(now: &str) -> String {
    format!("the field reads {}, not the text as sent; check it", quoted(now, QUOTED))
}

fn changed(advice: Option<String>) -> Assessment {
    Assessment { effect: InputEffect::Changed, advice, failure: None }
}

fn unchanged(advice: Option<String>) -> Assessment {
    Assessment { effect: InputEffect::Unchanged, advice, failure: None }
}

fn failed(why: &str, effect: InputEffect) -> Assessment {
    let failure = Some(CallError { sent: true, ..ErrorCode::NotSettable.because(why) });
    Assessment { effect, advice: None, failure }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{States, Tree};
    use crate::computer::fixtures::{elements, rect};

    fn field(value: &str) -> Node {
        let states = States { multi_line: value.contains('\n'), ..States::default() };
        Node { role: "entry".into(), states, ..Node::default() }
    }

    #[track_caller]
    fn check(assessment: Option<Assessment>, quote: Option<&str>) {
        assert_eq!(assessment.and_then(|it| it.advice), quote.map(reformatted));
    }

    #[test]
    fn typed_text_is_quoted_only_if_the_app_made_something_else_of_it() {
        for (then, text, now, quote) in [
            ("ab", "aba", "ababa", None),
            ("one é two", "è", "one è two", None),
            ("a\nb", "x\ny", "a\nx\nyb", None),
            ("", "hello\n", "", None),
            ("before after", "x\n", "before x", None),
            ("", "Leeds\t7", "Leeds", None),
            ("", "Apple", "Apple juice", Some("Apple juice")),
            ("", "5551234\tnext", "555-1234", Some("555-1234")),
            ("first\n\nlast", "f(", "first\nf()\nlast", Some("f()")),
            ("é\n", "if:\nx", "é\nif:\n  x", Some("if:\n  x")),
        ] {
            check(of_typing(&field(then), text, [then, now], || false), quote);
        }
    }

    #[test]
    fn a_value_is_quoted_if_its_case_or_its_zeros_changed() {
        for (value, now, quote) in
            [("ab", "ab", None), ("ab", "AB", Some("AB")), ("07", "7", Some("7"))]
        {
            check(Some(of_value(&field(""), value, ["", now], || false)), quote);
        }
    }

    #[test]
    fn text_that_lost_a_letter_fails() {
        for (text, now, fails) in [
            ("quiet.conf", "qiet.conf", true),
            ("1000", "100", true),
            ("12.75", "1", true),
            ("https://a.org/", "a.org", false),
            ("2.468", "2.4", false),
        ] {
            let typed = of_typing(&field(""), text, ["", now], || false).unwrap();
            let set = of_value(&field(""), text, ["", now], || false);
            assert_eq!([typed, set].map(|it| it.failure.is_some()), [fails; 2], "{text}");
        }
    }

    #[test]
    fn typed_text_that_lost_only_some_capitals_fails() {
        for (now, fails) in [("My_file", true), ("my_file", false), ("MY_FILE", false)] {
            let typed = of_typing(&field(""), "My_File", ["", now], || false).unwrap();
            assert_eq!(typed.failure.is_some(), fails, "{now}");
        }
    }

    #[test]
    fn a_formula_is_not_blamed_for_showing_its_answer() {
        for (before, effect) in
            [("cell:A3=", InputEffect::Changed), ("cell:A3=18", InputEffect::Unknown)]
        {
            let [then, now] = [before, "cell:A3=18"].map(elements);
            let set = Input::SetValue { element: then.nodes()[0].clone(), value: "=A1+A2".into() };
            let advice = Some("the cell shows \"18\"".into());
            let assessment = assess(&set, InputEffect::Changed, &then, &now);
            assert_eq!(assessment, Some(Assessment { effect, advice, failure: None }));
        }
    }

    #[test]
    fn whatever_is_set_fails_if_it_does_not_then_hold_its_value() {
        for (before, value, after, fails) in [
            ("checkbox:Gift", "true", "checkbox:Gift", true),
            ("checkbox:Gift", "true", "checkbox:Gift checked", false),
            ("checkbox:Gift checked", "on", "checkbox:Gift checked", false),
            ("radio_button:Bus checked", "false", "radio_button:Bus checked", true),
            ("entry:Key password", "secret", "entry:Key password", true),
            ("entry=7", "007", "entry=7", true),
            ("spin_button=7", "007", "spin_button=7", false),
        ] {
            let [then, now] = [before, after].map(elements);
            let set = Input::SetValue { element: then.nodes()[0].clone(), value: value.into() };
            let assessment = assess(&set, InputEffect::Unchanged, &then, &now).unwrap();
            assert_eq!(assessment.failure.is_some(), fails, "{value} for {before}");
        }
    }

    #[test]
    fn text_that_did_not_take_is_not_hidden_by_whatever_else_changed() {
        let before = elements("entry:Code=a editable focused\nlabel:Hint");
        let set = Input::SetValue { element: before.nodes()[0].clone(), value: "b".into() };
        let typing = Input::Type("b".into());
        let after = |change: fn(&mut Node)| {
            let mut nodes = before.nodes().to_vec();
            change(&mut nodes[1]);
            Elements::new(Tree { nodes, ..Tree::default() }, vec![1, 2])
        };
        let scrolled = after(|hint| hint.bounds = Some(rect(0, -99, 9, 9)));
        let warned = after(|hint| hint.name = "Digits only".into());
        for (after, effect) in [(scrolled, InputEffect::Unchanged), (warned, InputEffect::Changed)]
        {
            let [set, typed] = [&set, &typing]
                .map(|it| assess(it, InputEffect::Changed, &before, &after).unwrap());
            assert_eq!(set.failure.unwrap().code, ErrorCode::NotSettable);
            assert_eq!((typed.effect, typed.advice.is_some()), (effect, true));
        }
    }
}
