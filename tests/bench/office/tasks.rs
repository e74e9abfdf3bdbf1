//! Ten tasks, each in the same steps for both: one look, and then the steps with a closing look.
//! The clock runs until the saved file is right.

use super::{Document, Office, typed_by_cua};
use crate::elements::tasks::{Cost, click, frame_of};
use crate::measure::rounds;
use crate::peer::joined;
use crate::tasks::{Read, key, report};
use Step::{Click, Dialog, Key, Set, Type};
use agent_rigs::documents::{blocks, bold_passages, letter, sheets, spreadsheet};
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::{Value, json};
use std::fs;
use std::time::Instant;

enum Step {
    Key(&'static str),
    Type(&'static str),
    /// A button.
    Click(&'static str),
    /// A spin button, by its label.
    Set(&'static str, &'static str),
    /// Later steps are in the dialog with this title, or back in the document if it is empty.
    Dialog(&'static str),
}

/// Its name, its file, its steps but for saving, and the rows, paragraphs or lines that it leaves.
type Task = (&'static str, &'static str, &'static [Step], &'static [&'static str]);

const STOCK: [&str; 4] = ["Product|Crates", "Pears|4", "Cheese|7", "Honey|5"];
const NOTICE: [&str; 2] =
    ["The library closes on Monday.", "Books can be returned at the town hall."];
const SETTINGS: &str = "debug = True\nretries = 3\n";

const TASKS: [Task; 10] = [
    (
        "Add two rows",
        "stock.fods",
        &[Key("ctrl+down"), Key("down"), Type("Figs\t3\nRice\t6\n")],
        &[STOCK[0], STOCK[1], STOCK[2], STOCK[3], "Figs|3", "Rice|6"],
    ),
    (
        "Correct a cell",
        "stock.fods",
        &[Key("ctrl+end"), Type("12\n")],
        &[STOCK[0], STOCK[1], STOCK[2], "Honey|12"],
    ),
    (
        "Sort",
        "stock.fods",
        &[Key("ctrl+end"), Click("Sort Descending")],
        &[STOCK[0], STOCK[2], STOCK[3], STOCK[1]],
    ),
    (
        "Add a total",
        "stock.fods",
        &[Key("ctrl+down"), Key("down"), Type("Total\t=B2+B3+B4\n")],
        &[STOCK[0], STOCK[1], STOCK[2], STOCK[3], "Total|16"],
    ),
    (
        "Add a paragraph",
        "notice.fodt",
        &[Key("ctrl+end"), Type("\nFines are waived until it opens again.")],
        &[NOTICE[0], NOTICE[1], "Fines are waived until it opens again."],
    ),
    (
        "Make a line bold",
        "notice.fodt",
        &[Key("ctrl+home"), Key("shift+end"), Click("Bold")],
        &[NOTICE[0], NOTICE[1], NOTICE[0]],
    ),
    (
        "Add a heading",
        "notice.fodt",
        &[Key("ctrl+home"), Type("Notice\n"), Key("up"), Key("ctrl+1")],
        &["# Notice", NOTICE[0], NOTICE[1]],
    ),
    (
        "Insert a table",
        "notice.fodt",
        &[
            Key("ctrl+end"),
            Key("ctrl+f12"),
            Dialog("Insert Table"),
            Set("Columns", "3"),
            Set("Rows", "1"),
            Click("Insert"),
            Dialog(""),
            Type("Day\tOpens\tCloses"),
        ],
        &[NOTICE[0], NOTICE[1], "Day|Opens|Closes"],
    ),
    (
        "Add a line",
        "settings.txt",
        &[Key("ctrl+end"), Type("timeout = 30")],
        &["debug = True", "retries = 3", "timeout = 30"],
    ),
    (
        "Change a value",
        "settings.txt",
        &[Key("end"), Key("ctrl+backspace"), Type("False")],
        &["debug = False", "retries = 3"],
    ),
];
const SAVE: Step = Key("ctrl+s");

pub fn run() {
    let mut office = Office::begin();
    let round =
        |_| TASKS.each_ref().map(|task| [by_cua, by_us].map(|way| cost(&mut office, task, way)));
    let costs = Vec::from_iter((0..rounds().min(3)).map(round));
    report(TASKS.map(|(name, ..)| name), &costs, (3.0, 5.0));
}

/// Gives the rows, paragraphs or lines of a saved file.
type Reader = fn(&str) -> Result<Vec<String>, String>;

/// Takes a task's steps, and gives the number of bytes that it was sent.
type Way = fn(&mut Office, &Document, &[&Step]) -> usize;

fn cost(office: &mut Office, (name, file, steps, outcome): &Task, way: Way) -> Cost {
    let (content, saved): (String, Reader) = match *file {
        "stock.fods" => (spreadsheet(&STOCK), |xml| Ok(sheets(xml)?.concat())),
        "notice.fodt" => (letter(&NOTICE), |xml| Ok([blocks(xml)?, bold_passages(xml)?].concat())),
        _ => (SETTINGS.into(), |text| Ok(text.lines().map(String::from).collect())),
    };
    let document = office.open(file, &content);
    let began = Instant::now();
    let bytes = way(office, &document, &Vec::from_iter(steps.iter().chain([&SAVE])));
    wait_until(name, || {
        let saved = saved(&fs::read_to_string(&document.file).unwrap_or_default());
        saved.is_ok_and(|lines| lines.iter().filter(|it| !it.is_empty()).eq(outcome.iter()))
    });
    let time = began.elapsed();
    document.close();
    Cost { bytes, time, ..Cost::default() }
}

fn by_us(office: &mut Office, document: &Document, steps: &[&Step]) -> usize {
    let seen = office.ours.call(json!({"action": "observe", "pid": document.pid})).ok();
    let step = |step: &&Step| match step {
        Key(key) => Some(json!({"action": "key", "key": key})),
        Type(text) => Some(json!({"action": "type", "text": text})),
        Click(name) => Some(click("button", name)),
        Set(name, value) => {
            Some(json!({"action": "set_value", "match": {"name": name}, "value": value}))
        }
        Dialog(_) => None,
    };
    let steps = Value::from_iter(steps.iter().filter_map(step));
    let batch = json!({"action": "batch", "frame_id": frame_of(&seen), "steps": steps});
    seen.len() + office.ours.call(batch).ok().len()
}

/// A dialog has to be read before its elements have tokens. The bytes of early reads do not count.
fn by_cua(office: &mut Office, document: &Document, steps: &[&Step]) -> usize {
    let mut first =
        office.cua.call("get_window_state", joined(&document.window, document.look.clone()));
    let (mut bytes, mut window) = (first.ok().len(), document.window.clone());
    let (mut read, mut planned) = (Read(first.0["structuredContent"].take()), Vec::new());
    for step in steps {
        let next = match step {
            Key(chord) => {
                let parts = Vec::from_iter(chord.split('+'));
                parts.split_last().map(|(last, modifiers)| key(last, modifiers))
            }
            Type(text) => Some(typed_by_cua(text)),
            Click("Bold") => Some(read.click("toggle button \"Bold\"")),
            Click(name) => Some(read.click(&format!("push button \"{name}\""))),
            Set(name, value) => Some(read.set(&format!("spin button \"{name}"), *value)),
            Dialog(title) => {
                let steps = json!({"steps": std::mem::take(&mut planned)});
                bytes += office.cua.call("run_steps", joined(&window, steps)).ok().len();
                window = document.window.clone();
                if !title.is_empty() {
                    let front = joined(&json!({"pid": document.pid}), document.look.clone());
                    let mut seen = wait_for("Cua to read the dialog", || {
                        let seen = office.cua.call("get_window_state", front.clone());
                        (seen.0["structuredContent"]["window_title"] == *title).then_some(seen)
                    });
                    bytes += seen.ok().len();
                    read = Read(seen.0["structuredContent"].take());
                    window["window_id"] = read.0["window_id"].clone();
                }
                None
            }
        };
        planned.extend(next);
    }
    bytes + office.cua.call("run_steps", document.run_steps(planned.into())).ok().len()
}
