//! Why a path names nothing, when a file with a name very like it is there.

use crate::files::Files;
use agent_core::workspace::{Fault, likeness, misspelling, spelt_out};
use agent_ticket::Ticket;

/// For a path that was not found.
pub fn explain(files: &mut dyn Files, ticket: &Ticket, path: &str) -> Fault {
    let fold = |name: &str| likeness(name).to_lowercase();
    let why = misspelling(path).map(String::from).or_else(|| namesake(files, ticket, path, fold));
    why.map_or(Fault::NotFound, |why| Fault::Unsuitable(format!("it does not exist: {why}")))
}

/// Refuses to make a file that nobody could tell from another, or that is named by a slip.
pub fn refuse_twin(files: &mut dyn Files, ticket: &Ticket, path: &str) -> Result<(), Fault> {
    let slip = misspelling(path).filter(|_| files.read(ticket, path, 0, 1) == Err(Fault::NotFound));
    let twin = || namesake(files, ticket, path, likeness).filter(|_| !path.starts_with("./"));
    // Most names have nothing in them that could be spelt in two ways.
    let is_plain = path.chars().all(|it| it.is_ascii_alphanumeric() || "/._".contains(it));
    match slip.map(String::from).or_else(|| (!is_plain).then(twin)?) {
        Some(why) => {
            Err(Fault::Unsuitable(format!("{why}, or start the path with ./ if you mean it")))
        }
        None => Ok(()),
    }
}

/// Looks at the last part of the path whose folder is there.
fn namesake(
    files: &mut dyn Files,
    ticket: &Ticket,
    mut path: &str,
    fold: fn(&str) -> String,
) -> Option<String> {
    loop {
        let (folder, name) = path.trim_end_matches('/').rsplit_once('/').unwrap_or((".", path));
        let entries = match files.list(ticket, if folder.is_empty() { "/" } else { folder }) {
            Err(Fault::NotFound) if folder.len() < path.len() => {
                path = folder;
                continue;
            }
            entries => entries.ok()?,
        };
        if entries.iter().any(|entry| entry.name == name) {
            let is_garbled = name.contains(char::REPLACEMENT_CHARACTER);
            return is_garbled.then(|| "its real name is not UTF-8; have it renamed".into());
        }
        let wanted = fold(name);
        let like = entries.iter().find(|entry| fold(&entry.name) == wanted)?;
        return Some(format!("the name there is spelt {}; use that", spelt_out(&like.name)));
    }
}
