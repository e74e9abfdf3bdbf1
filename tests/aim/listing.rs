//! A window's rows as the product's results have shown them, which is all that a model would know.

use crate::layout::{Layout, Part};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Listing {
    pub frame_id: String,
    window_id: String,
    rows: BTreeMap<u32, Row>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub index: u32,
    pub role: String,
    pub name: String,
    /// The names of the rows around it.
    within: Vec<String>,
}

/// The value of a pair in a result's first line.
pub fn pair<'a>(result: &'a str, key: &str) -> Option<&'a str> {
    result.lines().next()?.split([' ', ':']).find_map(|it| it.strip_prefix(key)?.strip_prefix('='))
}

impl Listing {
    /// Takes in a result, unless it shows another window.
    pub fn update(&mut self, result: &str) {
        let (Some(frame), Some(window)) = (pair(result, "frame_id"), pair(result, "window_id"))
        else {
            return;
        };
        if !self.window_id.is_empty() && self.window_id != window {
            return;
        }
        (self.frame_id, self.window_id) = (frame.into(), window.into());
        if pair(result, "tree").is_none() {
            self.rows.clear();
        }
        let mut around: Vec<(usize, String)> = Vec::new();
        for (mark, mut row) in result.lines().flat_map(parse) {
            match mark.trim() {
                "-" => _ = self.rows.remove(&row.index),
                "" => {
                    around.retain(|(depth, _)| *depth < mark.len());
                    row.within = around.iter().map(|(_, name)| name.clone()).collect();
                    around.push((mark.len(), row.name.clone()));
                    self.rows.insert(row.index, row);
                }
                _ => {
                    row.within = self.rows.remove(&row.index).map_or(vec![], |it| it.within);
                    self.rows.insert(row.index, row);
                }
            }
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.rows.values().any(|row| row.name == name)
    }

    /// The app's status line names it, and may count reactions after that.
    pub fn is_of_layout(&self, seed: u64) -> bool {
        let status = format!("Layout {seed}");
        self.rows.values().any(|row| row.name.split(',').next() == Some(&status))
    }

    /// The row of a part that is now called `name`. Twins are told apart by their groups.
    pub fn row_of(&self, layout: &Layout, part: &Part, name: &str) -> Option<Row> {
        let group =
            part.parent.filter(|_| layout.has_a_twin(part)).map(|it| &layout.parts[it].name);
        let fits = |row: &&Row| row.name == name && group.is_none_or(|it| row.within.contains(it));
        self.rows
            .values()
            .filter(fits)
            .min_by_key(|row| matches!(&*row.role, "label" | "tab list"))
            .cloned()
    }
}

/// Each row of a line, with what stands before that line. The sweep's names need no escapes.
fn parse(line: &str) -> Vec<(&str, Row)> {
    let Some(start) = line.find('[').filter(|at| line[..*at].trim().len() <= 1) else {
        return Vec::new();
    };
    let row = |(index, rest): (u32, &str)| {
        let (role, rest) = rest.split_once('"').unwrap_or((rest, "\""));
        let role = Some(role.trim()).filter(|it| !it.is_empty()).unwrap_or("cell");
        let name = if role.ends_with('=') { "" } else { rest.split_once('"')?.0 };
        Some((&line[..start], Row { index, role: role.into(), name: name.into(), within: vec![] }))
    };
    agent_rigs::rows::of(&line[start..]).into_iter().filter_map(row).collect()
}
