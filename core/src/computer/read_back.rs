//! Judging text by what its field then holds.

use super::effect::alike;
use super::{Assessment, Elements, quoted};
use crate::backend::{Input, InputEffect, Node};
use crate::{CallError, ErrorCode};

/// The most characters of a field that a note quotes.
const QUOTED: usize = 80;

/// None if the input was no text, or if its field says nothing of what came of it.
pub(super) fn assess(input: &Input, before: &Elements, after: &Elements) -> Option<Assessment> {
    let field = match input {
        Input::SetValue { element, .. } => element,
        Input::Type(_) => before.focused_field()?,
        _ => return None,
    };
    let then = field.value.as_deref()?;
    let now =
        after.nodes().iter().find(|node| node.identity == field.identity)?.value.as_deref()?;
    let is_all_alike = || alike(input, before, after);
    match input {
        Input::SetValue { value, .. } => of_value(field, value, [then, now], is_all_alike),
        Input::Type(text) => of_typing(field, text, [then, now], is_all_alike),
        _ => None,
    }
}

fn of_value(
    field: &Node,
    value: &str,
    [then, now]: [&str; 2],
    is_all_alike: impl Fn() -> bool,
) -> Option<Assessment> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let is_equivalent = now.to_lowercase() == value.to_lowercase()
        || number(now).is_some_and(|now| Some(now) == number(value));
    // In a plain field, letter case and leading zeros are part of the text.
    let is_plain = matches!(&*field.role, "entry" | "text area");
    Some(match then == now {
        false if now == value || is_equivalent && !is_plain => changed(None),
        false => changed(Some(reformatted(now))),
        true if is_equivalent => unchanged(Some("it had that value already".into())),
        // The app may have taken the text as commands.
        true if !is_all_alike() => return None,
        true => {
            let why = format!(
                "the value did not take, and the field still reads {}; click it and use keys, or \
                 see what it wants",
                quoted(now, QUOTED)
            );
            let failure = Some(CallError { sent: true, ..ErrorCode::NotSettable.because(why) });
            Assessment { failure, ..unchanged(None) }
        }
    })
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
        // It may have replaced its like, or the app may have taken it as commands.
        let is_lost = !has_left && !now.contains(own) && is_all_alike();
        let advice = "nothing changed; click the field first, or use set_value";
        return is_lost.then(|| unchanged(Some(advice.into())));
    }
    // Enter may have split the paragraph, or sent the text off and emptied the field.
    if has_left && (own.is_empty() || now.is_empty() || now.ends_with(own)) {
        return None;
    }
    Some(changed((!was_inserted(own, then, now)).then(|| reformatted(changed_lines(then, now)))))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::States;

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
            check(of_value(&field(""), value, ["", now], || false), quote);
        }
    }
}
