//! Real apps' windows, as `make trees` recorded them.

use crate::elements::view::{Space, View};
use crate::quirks::Quirks;
use agent_plugin_kit::atspi::{Interfaces, Item, Reading, Toolkit};
use agent_plugin_kit::types::Rect;
use serde_json::Value;
use std::fs;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/trees");

pub fn names() -> Vec<String> {
    let files = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().file_name());
    let name = |file: std::ffi::OsString| Some(file.to_str()?.strip_suffix(".jsonl")?.to_owned());
    let names = Vec::from_iter(files.filter_map(name));
    assert!(!names.is_empty());
    names
}

pub fn view(name: &str) -> View {
    let text = fs::read_to_string(format!("{FOLDER}/{name}.jsonl")).unwrap();
    let mut lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let head = lines.next().unwrap();
    let toolkits = [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt, Toolkit::Chromium];
    let is_named = |it: &Toolkit| format!("{it:?}").ends_with(head["toolkit"].as_str().unwrap());
    let quirks = Quirks::of(toolkits.into_iter().find(is_named).unwrap());
    let reading = Reading { items: lines.enumerate().map(item).collect(), cut: false };
    View::of(reading, quirks, rect(&head["bounds"]).unwrap(), Space::Screen)
}

fn item((position, line): (usize, Value)) -> Item {
    let text = |key: &str| line[key].as_str().map(str::to_owned);
    let list = |key: &str| line[key].as_array().cloned().unwrap_or_default().into_iter();
    Item {
        object: position.to_string(),
        parent: line["parent"].as_u64().map(|parent| parent as u32),
        role: line["role"].as_u64().unwrap() as u32,
        states: line["states"].as_u64().unwrap(),
        interfaces: Interfaces::from_bits_retain(line["interfaces"].as_u64().unwrap() as u8),
        name: text("name").unwrap_or_default(),
        description: text("description").unwrap_or_default(),
        extents: rect(&line["extents"]),
        text: text("text"),
        masked_length: None,
        number: line["number"].as_f64(),
        actions: list("actions").map(|name| name.as_str().unwrap().into()).collect(),
        labelled_by: list("labelled_by").map(|position| position.to_string()).collect(),
    }
}

fn rect(corners: &Value) -> Option<Rect> {
    let (x, y, width, height) = serde_json::from_value(corners.clone()).ok()?;
    Some(Rect { x, y, width, height })
}
