//! The rows of one read, in document order.
//!
//! The driver's `elements` are exact but hold only what can be acted on. Its Markdown outline adds
//! labels and disabled controls, and quotes nothing, so nothing but those is taken from it.

use crate::desktop::text;
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Debug)]
pub struct Row<'a> {
    pub depth: usize,
    pub role: &'a str,
    pub label: String,
    /// Null for a row that only the outline has.
    pub element: &'a Value,
    pub disabled: bool,
}

const DISABLED: &str = " (disabled)";

pub fn rows(state: &Value) -> Vec<Row<'_>> {
    let elements = state["elements"].as_array().into_iter().flatten();
    let mut elements: BTreeMap<u64, &Value> =
        elements.filter_map(|it| Some((it["element_index"].as_u64()?, it))).collect();
    let mut lines = text(&state["tree_markdown"]).split('\n');
    let mut rows = Vec::new();
    while let Some(line) = lines.next() {
        let Some(rest) = line.trim_start_matches(' ').strip_prefix("- ") else { continue };
        let depth = (line.len() - rest.len()) / 2 - 1;
        if let Some(indexed) = rest.strip_prefix('[') {
            let index = indexed.split(']').next().and_then(|index| index.parse().ok());
            let Some(element) = index.and_then(|index| elements.remove(&index)) else { continue };
            // An element's own text may run over lines that look like rows.
            let own_lines = ["label", "value"].map(|it| text(&element[it]).matches('\n').count());
            lines.by_ref().take(own_lines.iter().sum()).for_each(drop);
            rows.push(from_element(element, depth));
        } else if let Some((role, start)) = rest.split_once(" = \"") {
            let mut label = start.to_owned();
            while !label.trim_end_matches(DISABLED).ends_with('"') {
                let Some(more) = lines.next() else { break };
                label.extend(["\n", more]);
            }
            let disabled = label.ends_with(DISABLED);
            let label = label.trim_end_matches(DISABLED);
            let label = label.strip_suffix('"').unwrap_or(label).to_owned();
            rows.push(Row { depth, role, label, element: &Value::Null, disabled });
        }
    }
    let depth = |element: &Value| element["depth"].as_u64().unwrap_or_default() as usize;
    rows.extend(elements.into_values().map(|element| from_element(element, depth(element))));
    rows
}

fn from_element(element: &Value, depth: usize) -> Row<'_> {
    let (role, label) = (text(&element["role"]), text(&element["label"]).into());
    Row { depth, role, label, element, disabled: element["enabled"] == false }
}
