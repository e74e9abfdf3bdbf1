//! The first format kept a result only as text. This is the one place that reads facts out of it.

use agent_core::facts::{
    AppRow, Change, Count, ElementRow, ErrorFacts, Facts, ImageSize, StepsDone, WindowName,
    WindowRow,
};
use agent_core::{Class, Detail, Event, Outcome};
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::str::FromStr;

const CUT: &str = "\n… cut at computer.max_output_bytes";

/// A file or a command's output can hold any text, so what a text may say goes by its `event` and
/// by the `class` of the call that it ends.
pub fn add_facts(detail: &mut Detail, event: &Event, class: Option<Class>) {
    match detail {
        Detail::Refusal { text, facts, .. } => facts.error = failure(text),
        Detail::Result(result) => {
            let failed = !matches!(event, Event::CallFinished { outcome: Outcome::Done, .. });
            *result.facts = read(&result.text, failed, class);
        }
        _ => {}
    }
}

pub(super) fn read(text: &str, failed: bool, class: Option<Class>) -> Facts {
    let (error, rest) = match failed {
        true => text.split_once('\n').unwrap_or((text, "")),
        false => ("", text),
    };
    let facts = match class {
        Some(Class::Observe | Class::Input | Class::Launch) => of_desktop(rest),
        Some(Class::Command) if !failed => {
            Facts { exit_status: exit_status(rest), ..Facts::default() }
        }
        _ => Facts::default(),
    };
    Facts { error: failure(error), ..facts }
}

fn failure(line: &str) -> Option<ErrorFacts> {
    let (codes, message) = line.strip_prefix("error ")?.split_once(": ")?;
    let pairs = Pairs::of(codes);
    Some(ErrorFacts {
        code: pairs.word("code")?,
        action_sent: pairs.get("action_sent")?,
        retry: pairs.word("retry")?,
        message: message.into(),
    })
}

fn exit_status(text: &str) -> Option<i32> {
    text.lines().last()?.strip_prefix("[exit status ")?.strip_suffix(']')?.parse().ok()
}

fn of_desktop(text: &str) -> Facts {
    // The last line before a cut may be only a part of one.
    let whole = text.strip_suffix(CUT).map(|it| it.rsplit_once('\n').map_or(it, |(it, _)| it));
    let mut lines = whole.unwrap_or(text).split('\n').peekable();
    let mut facts = head(&Pairs::of(lines.next().unwrap_or_default()));
    facts.cut = whole.is_some();
    while let Some(note) = lines.next_if(|line| line.starts_with("note: ")) {
        facts.notes.push(note["note: ".len()..].into());
    }
    match facts.count {
        _ if facts.tool.is_some() => facts.output.extend(lines.map(String::from).reduce(joined)),
        Some(Count::Tools(_)) => facts.output.extend(lines.map(String::from)),
        Some(Count::Apps(_)) => facts.apps.extend(lines.filter_map(app)),
        _ => {
            for line in lines {
                match line.starts_with("app=") {
                    true => facts.windows.extend(window(line)),
                    false => facts.elements.extend(element(line)),
                }
            }
        }
    }
    facts
}

fn joined(text: String, line: String) -> String {
    text + "\n" + &line
}

fn head(pairs: &Pairs) -> Facts {
    let counted = |key, count: fn(usize) -> Count| pairs.get(key).map(count);
    Facts {
        tool: pairs.get("tool"),
        frame_id: pairs.get("frame_id"),
        window: pairs.window(),
        dialog: pairs.get("dialog").unwrap_or(false),
        image: pairs.two("image", 'x').map(|(width, height)| ImageSize { width, height }),
        active: pairs.get("active"),
        count: counted("apps", Count::Apps)
            .or(counted("windows", Count::Windows))
            .or(counted("elements", Count::Elements))
            .or(counted("tools", Count::Tools)),
        step: pairs.get("step"),
        waited_ms: pairs.get("waited_ms"),
        effect: pairs.word("effect"),
        steps: pairs.two("steps", '/').map(|(done, total)| StepsDone { done, total }),
        launched: pairs.get("launched"),
        tree: pairs.word("tree"),
        trimmed: pairs.get("trimmed").unwrap_or(0),
        until: pairs.word("until"),
        ..Facts::default()
    }
}

fn app(line: &str) -> Option<AppRow> {
    let pairs = Pairs::of(line);
    let active = pairs.rest.trim() == "active";
    Some(AppRow { app: pairs.get("app")?, id: pairs.get("id")?, pid: pairs.get("pid")?, active })
}

fn window(line: &str) -> Option<WindowRow> {
    let pairs = Pairs::of(line);
    Some(WindowRow { window: pairs.window()?, states: words(pairs.rest) })
}

/// Such as `+ [4] entry "Name" = "draft" focused`.
fn element(line: &str) -> Option<ElementRow> {
    let (lead, rest) = line.split_once('[')?;
    let (index, rest) = rest.split_once("] ")?;
    let mut row = ElementRow { index: index.parse().ok()?, ..ElementRow::default() };
    match lead {
        "+ " => row.change = Some(Change::Added),
        "- " => row.change = Some(Change::Removed),
        "~ " => row.change = Some(Change::Changed),
        indent => row.depth = indent.len(),
    }
    let (role, mut rest) = rest.split_at(end_of_role(rest));
    row.role = role.into();
    if let Some((name, after)) = rest.strip_prefix(' ').and_then(quoted) {
        (row.name, rest) = (name, after);
    }
    if let Some((value, after)) = rest.strip_prefix(" = ").and_then(quoted) {
        (row.value, rest) = (value, after);
    }
    if let Some((length, after)) = rest.split_once(" characters)") {
        (row.characters, rest) = (length.trim_start_matches([' ', '(']).parse().ok(), after);
    }
    if let Some((states, actions)) = rest.split_once(" actions=") {
        (row.actions, rest) = (actions.split(',').map(String::from).collect(), states);
    }
    Some(ElementRow { states: words(rest), ..row })
}

/// A role may have several words, and with no name or value only the states follow it.
fn end_of_role(row: &str) -> usize {
    const STATES: &str = "password focused selected checked mixed disabled expanded collapsed \
                          modal editable read-only";
    let name_or_value = [" \"", " = \""].into_iter().filter_map(|start| row.find(start)).min();
    name_or_value.unwrap_or_else(|| {
        let mut role = row.split(" actions=").next().unwrap_or(row);
        while let Some((before, last)) = role.rsplit_once(' ')
            && STATES.split(' ').any(|state| state == last)
        {
            role = before;
        }
        role.len()
    })
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// The JSON string that `text` starts with, and what follows it.
fn quoted(text: &str) -> Option<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter();
    Some((strings.next()?.ok()?, &text[strings.byte_offset()..]))
}

/// The `key=value` pairs that a line starts with.
struct Pairs<'a> {
    values: HashMap<&'a str, String>,
    rest: &'a str,
}

impl<'a> Pairs<'a> {
    fn of(mut rest: &'a str) -> Self {
        let mut values = HashMap::new();
        while let Some((key, after)) = rest.split_once('=') {
            let (word, after_word) = after.split_at(after.find(' ').unwrap_or(after.len()));
            let (value, after) = quoted(after).unwrap_or_else(|| (word.into(), after_word));
            values.insert(key.trim(), value);
            rest = after;
        }
        Self { values, rest }
    }

    fn get<T: FromStr>(&self, key: &str) -> Option<T> {
        self.values.get(key)?.parse().ok()
    }

    fn word<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_value(self.values.get(key)?.as_str().into()).ok()
    }

    fn two<T: FromStr>(&self, key: &str, between: char) -> Option<(T, T)> {
        let (first, second) = self.values.get(key)?.split_once(between)?;
        first.parse().ok().zip(second.parse().ok())
    }

    fn window(&self) -> Option<WindowName> {
        Some(WindowName {
            url: None,
            app: self.get("app")?,
            pid: self.get("pid").unwrap_or(0),
            window_id: self.get("window_id")?,
            title: self.get("title")?,
        })
    }
}
