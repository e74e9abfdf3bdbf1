//! What `computer.ask = "risky"` asks about. `docs/rules.md` has the same list.

use super::{Deed, Doubt};

/// Each kind, with the words that the name of a control for it starts with.
const KINDS: &[(&str, &[&str])] = &[
    (
        "a payment",
        &[
            "pay",
            "buy",
            "purchase",
            "order now",
            "place order",
            "place your order",
            "checkout",
            "check out",
            "subscribe",
            "donate",
            "transfer",
            "book now",
            "confirm order",
            "confirm payment",
            "confirm purchase",
        ],
    ),
    ("sending something", &["send", "submit", "post", "publish", "tweet", "share"]),
    (
        "deleting something",
        &[
            "delete",
            "remove",
            "erase",
            "trash",
            "move to trash",
            "move to bin",
            "empty trash",
            "discard",
            "destroy",
            "wipe",
        ],
    ),
    ("installing something", &["install", "uninstall", "add extension"]),
    ("an upload", &["upload", "attach"]),
];

/// These start too many harmless names, such as `Report 3`, to count as more than a whole one.
const SENDING_BY_THEMSELVES: &[&str] = &["book", "reserve", "order", "claim", "report"];

/// `is_allowed` says whether a rule exempts a name.
pub(super) fn kind(deed: &Deed, is_allowed: impl Fn(&str) -> bool) -> Option<&'static str> {
    let possible = match &deed.doubt {
        _ if deed.action == "upload" => return Some("an upload"),
        _ if deed.secret.is_some() => return Some("the use of a secret"),
        _ if !deed.presses => return None,
        Doubt::Anything => return Some("anything, since what it presses cannot be seen"),
        Doubt::OneOf(names) => &names[..],
        Doubt::None => &[],
    };
    deed.names
        .iter()
        .chain(possible)
        .filter(|name| !is_allowed(name))
        .find_map(|name| kind_of(name))
        .or_else(|| {
            asked_about(
                deed.question.as_ref().filter(|_| !deed.names.iter().all(|it| is_allowed(it)))?,
            )
        })
}

/// In a question a word counts wherever it stands, as in `Do you want to delete it?`.
fn asked_about(question: &str) -> Option<&'static str> {
    let words = Vec::from_iter(question.split_whitespace());
    (0..words.len()).find_map(|at| kind_of(&words[at..words.len().min(at + 3)].join(" ")))
}

/// A name counts by how it starts, or by what follows "and" or "yes", as in `Save and send`.
fn kind_of(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase().replace('&', " and ");
    let words =
        Vec::from_iter(name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()));
    if matches!(words[..], [word] if SENDING_BY_THEMSELVES.contains(&word)) {
        return Some("sending something");
    }
    let leads_in = |word: &str| matches!(word, "and" | "yes" | "permanently");
    let mut starts = (0..words.len()).filter(|at| *at == 0 || leads_in(words[at - 1]));
    starts.find_map(|at| {
        let is_there = |phrase: &&str| words[at..].starts_with(&Vec::from_iter(phrase.split(' ')));
        KINDS.iter().find(|(_, phrases)| phrases.iter().any(is_there)).map(|(kind, _)| *kind)
    })
}
