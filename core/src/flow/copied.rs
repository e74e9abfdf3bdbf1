//! Numbers and codes that were read from an app and then entered. Next time they may be others.

use super::step::text_field;
use crate::facts::{Change, Facts};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

const FEWEST_DIGITS: usize = 3;
const LONGEST: usize = 100;
const PATIENCE_MS: u32 = 10_000;

#[derive(Default)]
pub struct Copies {
    /// From the person's messages, or from an earlier step.
    given: HashSet<String>,
    shown: HashMap<String, Sighting>,
    copied: Vec<(String, Sighting)>,
}

struct Sighting {
    app: String,
    /// How many steps came before it. None if it was in a document's text, and maybe out of view.
    after: Option<usize>,
}

impl Copies {
    pub fn note_given(&mut self, text: &str) {
        self.given.extend(codes(text).map(String::from));
    }

    pub fn note_result(&mut self, facts: &Facts, steps_so_far: usize) {
        let Some(window) = &facts.window else { return };
        let sighting = |after| Sighting { app: window.app.clone(), after };
        for code in facts.text.iter().flat_map(|line| codes(line)) {
            self.shown.entry(code.into()).or_insert_with(|| sighting(None));
        }
        let rows = facts.elements.iter().filter(|row| row.change != Some(Change::Removed));
        for code in rows.flat_map(|row| codes(&row.name).chain(codes(&row.value))) {
            self.shown.insert(code.into(), sighting(Some(steps_so_far)));
        }
    }

    pub fn note_step(&mut self, step: &Value) {
        let field = step["action"].as_str().and_then(text_field);
        for code in codes(field.and_then(|field| step[field].as_str()).unwrap_or_default()) {
            if self.given.insert(code.into()) {
                self.copied.extend(self.shown.remove_entry(code));
            }
        }
    }

    /// Makes the flow wait for each where it was seen, so that it stops if the app shows another.
    pub fn guard(mut self, steps: &mut Vec<Value>, notes: &mut Vec<String>, secrets: &[&String]) {
        self.copied
            .retain(|(code, _)| !secrets.iter().any(|it| it.contains(code) || code.contains(*it)));
        self.copied.sort_by_key(|(_, sighting)| sighting.after);
        for (code, Sighting { app, after }) in self.copied.into_iter().rev() {
            let until = json!({ "text": code });
            match after {
                Some(at) => steps.insert(
                    at,
                    json!({"app": app, "action": "wait", "duration_ms": PATIENCE_MS, "until": until}),
                ),
                None => notes.push(format!(
                    "The flow enters {code}, which was read from {app}. It does not read that again."
                )),
            }
        }
    }
}

fn codes(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && !".,-".contains(it));
    words.map(|word| word.trim_matches(['.', ',', '-'])).filter(|word| {
        word.len() <= LONGEST && word.bytes().filter(u8::is_ascii_digit).count() >= FEWEST_DIGITS
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_an_app_showed_first_is_waited_for() {
        let window = json!({"app": "Term", "pid": 1, "window_id": 1, "title": ""});
        let rows = json!([{"index": 1, "value": "Ticket T4711. Asked: 2026, pin 90210"}]);
        let facts = json!({"window": window, "elements": rows, "text": ["Sum 1,284.50"]});
        let mut steps = vec![
            json!({"action": "key"}),
            json!({"action": "type", "text": "T4711 2026 90210 1,284.50 5555"}),
        ];
        let (mut copies, mut notes) = (Copies::default(), Vec::new());
        copies.note_given("Do it for 2026.");
        copies.note_result(&serde_json::from_value(facts).unwrap(), 1);
        copies.note_step(&steps[1]);
        copies.guard(&mut steps, &mut notes, &[&"90210".into()]);
        assert_eq!((steps.len(), &steps[1]["until"]), (3, &json!({"text": "T4711"})));
        assert!(matches!(&notes[..], [only] if only.contains("1,284.50")), "{notes:?}");
    }
}
