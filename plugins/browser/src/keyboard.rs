//! Typing, chords and pasting, which all go wherever the page has its focus.

use crate::keys::{self, Stroke};
use crate::script::Element;
use crate::settle::Settling;
use crate::tab::{Tab, command};
use agent_plugin_kit::types::{Acted, Chord, ErrorCode, Paste, Settle, TextFormat};
use agent_plugin_kit::{Result, devtools};
use serde::Deserialize;
use serde_json::json;
use std::thread::sleep;
use std::time::Duration;

/// How many characters leave together. A stop takes effect between two such runs.
const RUN: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Offered {
    /// The focus is in another document.
    is_elsewhere: bool,
    /// What is left to insert, if the page did not take the paste itself.
    text: Option<String>,
}

pub fn type_text(tab: Tab, text: &str, bounds: Settle) -> Result<Acted> {
    let (document, total) = (tab.document()?, text.chars().count());
    let (mut acted, mut typed) = (None, 0);
    // Enter and Tab may lead elsewhere, so the page comes to rest after each.
    for part in text.split_inclusive(['\n', '\t']) {
        let settling = Settling::begin(tab, bounds);
        let settling = settling.ok().filter(|_| tab.document().is_ok_and(|now| now == document));
        let settling = settling.ok_or_else(|| cut_short(typed, total))?;
        for run in Vec::from_iter(part.chars()).chunks(RUN) {
            let activity = devtools::activity(tab.id)?;
            if activity.dialog || activity.fetching || typed > 0 && activity.front != tab.id {
                return Err(cut_short(typed, total));
            }
            let strokes = run.iter().map(|character| Stroke::of_character(*character));
            tab.send(&Vec::from_iter(strokes.flat_map(|stroke| [stroke.down(), stroke.up()])))?;
            typed += run.len();
        }
        acted = Some(settling.acted()?);
    }
    acted.ok_or_else(|| cut_short(0, 0))
}

fn cut_short(typed: usize, total: usize) -> agent_plugin_kit::types::Error {
    ErrorCode::StaleState.because(format!(
        "{typed} of {total} characters were typed, and then a dialog or another page was in the \
         way; observe again"
    ))
}

pub fn press(tab: Tab, chord: &Chord, bounds: Settle) -> Result<Acted> {
    let (strokes, settling) = (keys::strokes(chord)?, Settling::begin(tab, bounds)?);
    let mut events = Vec::from_iter(strokes.iter().map(Stroke::down));
    if chord.hold_ms > 0 {
        tab.send(&std::mem::take(&mut events))?;
        sleep(Duration::from_millis(chord.hold_ms.into()));
    }
    events.extend(strokes.iter().rev().map(Stroke::up));
    tab.send(&events)?;
    settling.acted()
}

/// No clipboard is used, so the person's stays as it is.
pub fn paste(tab: Tab, Paste { text, format }: &Paste, bounds: Settle) -> Result<Acted> {
    let settling = Settling::begin(tab, bounds)?;
    let given = json!({"text": text, "is_html": *format == TextFormat::Html});
    for document in devtools::documents(tab.id)? {
        let offered: Offered =
            tab.operate(Element { document, id: 0 }, "page.paste", given.clone())?;
        if !offered.is_elsewhere {
            offered.text.iter().try_for_each(|text| insert(tab, text))?;
            return settling.acted();
        }
    }
    Err(ErrorCode::ElementUnavailable.because("no field in view has the focus; click one first"))
}

/// In place of the selection, as an input method would.
pub fn insert(tab: Tab, text: &str) -> Result<()> {
    if text.is_empty() {
        let erase = Stroke::named("BackSpace").unwrap_or_default();
        return tab.send(&[erase.down(), erase.up()]).map(drop);
    }
    let around = Stroke::unidentified();
    // Each waits for the one before, since keys and text take different ways into the page.
    for event in [around.down(), command("Input.insertText", json!({"text": text})), around.up()] {
        if tab.send(&[event])?.is_empty() {
            break;
        }
    }
    Ok(())
}
