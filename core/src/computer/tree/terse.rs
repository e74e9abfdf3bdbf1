//! Saying a page's rows in fewer bytes. A page has many more of them than an app's window.

use super::Elements;
use super::trim::bytes;
use crate::facts::{Change, ElementRow, Form, Joint};
use std::collections::{HashMap, HashSet};

/// Past this many bytes, the later rows of long lists are shortened.
const ROOM: usize = 800;
const LONG_LIST: usize = 6;
/// How many of a list's rows stay whole, to show what the others have.
const SAMPLES: usize = 1;
/// A shortened row takes texts until it has this many characters.
const GIST: usize = 30;
/// A longer text is quicker to aim at by its index.
const LONGEST_NAME: usize = 60;
const MOST_ON_A_LINE: usize = 20;

type Line = Vec<ElementRow>;

impl Elements {
    pub(super) fn tighten(&self, rows: Vec<ElementRow>) -> Vec<Line> {
        let mut namesakes: HashMap<&str, u32> = HashMap::new();
        self.uncovered()
            .filter(|at| matches!(&*self.nodes[*at].role, "label" | "cell"))
            .for_each(|at| *namesakes.entry(self.name(at).trim()).or_default() += 1);
        let mut lines = join_alike(rows);
        for line in lines.iter_mut().filter(|line| line[0].change != Some(Change::Removed)) {
            abbreviate(line, |name| name.len() <= LONGEST_NAME && namesakes.get(name) == Some(&1));
        }
        lines
    }
}

/// From the end, until all of it fits. Gives how many rows were shortened.
pub(super) fn shorten_lists(lines: &mut [Line]) -> usize {
    let size = |line: &Line| line.iter().map(bytes).sum::<usize>();
    let (mut total, mut shortened): (usize, _) = (lines.iter().map(size).sum(), 0);
    let is_listed = |line: &Line| {
        let is_a_form = |row: &ElementRow| {
            matches!(&*row.role, "entry" | "text area" | "column header")
                || row.states.iter().any(|it| it == "focused")
        };
        is_a_row(line) && line[0].change != Some(Change::Changed) && !line.iter().any(is_a_form)
    };
    let kind = |line: &Line| is_listed(line).then_some((line[0].depth, line[0].change));
    let lists = lines.chunk_by_mut(|one, next| kind(one).is_some() && kind(one) == kind(next));
    for list in lists.rev().filter(|list| list.len() >= LONG_LIST) {
        let shared = shared_controls(list);
        for line in list[SAMPLES..].iter_mut().rev() {
            let gist = gist(line, &shared);
            if total > ROOM && size(&gist) < size(line) * 3 / 4 {
                (total, shortened) = (total - size(line) + size(&gist), shortened + 1);
                *line = gist;
            }
        }
    }
    shortened
}

/// Controls of one kind that follow each other share a line, as those of a side bar.
fn join_alike(rows: Vec<ElementRow>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut rows = rows.into_iter().peekable();
    while let Some(mut row) = rows.next() {
        let stands_alone =
            rows.peek().is_none_or(|next| next.joint.is_none() && next.depth <= row.depth);
        let is_alike = |line: &Line| {
            let place = |row: &ElementRow| (row.change, row.depth, row.parent);
            line.len() < MOST_ON_A_LINE
                && place(&line[0]) == place(&row)
                && line.iter().all(|it| it.role == row.role)
        };
        match lines.last_mut() {
            Some(line) if row.joint.is_some() => line.push(row),
            Some(line) if stands_alone && !is_text(&row) && row.role != "row" && is_alike(line) => {
                (row.joint, row.parent) = (Some(Joint::Space), None);
                line.push(row);
            }
            _ => lines.push(vec![row]),
        }
    }
    lines
}

/// Text needs no index where a row or its name can be aimed at, and a role is not repeated.
fn abbreviate(line: &mut Line, is_findable: impl Fn(&str) -> bool) {
    let is_a_tables = is_a_row(line) && line.iter().any(|row| row.joint == Some(Joint::Bar));
    // Where a table has nothing else to click, its cells may be what takes a click.
    let is_only_read = is_a_row(line) && (!is_a_tables || line[1..].iter().any(|it| !is_text(it)));
    let is_a_pair = line.len() == 2 && line.iter().all(is_text);
    let (mut last_role, cell_depth) = (String::new(), line[0].depth + 1);
    let mut has_no_name = false;
    for row in line {
        if is_a_tables && row.joint.is_some() && row.depth == cell_depth {
            row.joint = Some(Joint::Bar);
        }
        let is_plain =
            row.states.is_empty() && row.value.is_empty() && row.change != Some(Change::Changed);
        let needs_no_index = match &*row.role {
            "label" => is_only_read || is_a_pair || is_findable(&row.name),
            "cell" => is_only_read || is_findable(&row.name),
            "column header" => is_a_tables && last_role == row.role && !row.name.is_empty(),
            _ => false,
        };
        // Right after a control with no name, it would pass for that name.
        let follows_no_name = std::mem::replace(
            &mut has_no_name,
            row.name.is_empty() && row.value.is_empty() && row.role != "row",
        ) && row.joint == Some(Joint::Space);
        if is_plain && needs_no_index && !follows_no_name && row.parent.is_none() {
            row.form = Some(Form::Name);
            if is_text(row) {
                last_role.clear();
            }
            continue;
        }
        let is_implied = row.joint.is_some() && (row.role == last_role || row.role == "cell");
        row.form = is_implied.then_some(Form::NoRole);
        last_role.clone_from(&row.role);
    }
}

/// The names of the controls that several rows of a list have.
fn shared_controls(list: &[Line]) -> HashSet<String> {
    let mut seen = HashSet::new();
    let controls = list.iter().flat_map(|line| &line[1..]).filter(|row| !is_text(row));
    controls.filter(|row| !seen.insert(&row.name)).map(|row| row.name.clone()).collect()
}

fn gist(line: &Line, shared: &HashSet<String>) -> Line {
    let is_its_own = |row: &&ElementRow| {
        is_text(row)
            || row.states.iter().any(|it| it == "checked")
            || row.name.chars().any(char::is_alphanumeric) && !shared.contains(&row.name)
    };
    let (mut length, mut has_a_control) = (0, false);
    // Its first control of its own is mostly the link that it is about.
    let has_room = |row: &&ElementRow| {
        let is_the_first_control =
            !is_text(row) && row.role != "image" && !std::mem::replace(&mut has_a_control, true);
        let before = length;
        length += row.name.chars().count();
        before < GIST || is_the_first_control
    };
    let mut gist = Vec::from_iter(
        line[..1].iter().chain(line[1..].iter().filter(is_its_own).filter(has_room)).cloned(),
    );
    for row in gist[1..].iter_mut().filter(|row| !is_text(row)) {
        row.form = None;
    }
    gist.last_mut().into_iter().for_each(|last| last.shortened = true);
    gist
}

fn is_a_row(line: &Line) -> bool {
    line[0].role == "row" && line.len() > 1
}

fn is_text(row: &ElementRow) -> bool {
    matches!(&*row.role, "label" | "cell")
}
