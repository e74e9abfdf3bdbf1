//! Changes keys, and leaves the rest of the file as the person wrote it.

use super::read::Source;
use super::{SettingsError, keys};
use crate::Home;
use std::fs::File;
use std::io;
use toml_edit::{Item, RawString, Table, TableLike};

const BOM: &str = "\u{feff}";

/// Checks `value` and saves it. Faults in other keys do not stop it, so it can mend a file.
pub fn set(home: &Home, key: &str, value: &str) -> Result<(), SettingsError> {
    change(home, &[(key.into(), Some(value))])
}

/// Removes a key, also an unknown one, or a whole table such as `profiles.dev`.
pub fn unset(home: &Home, key: &str) -> Result<(), SettingsError> {
    change(home, &[(key.into(), None)])
}

/// Sets each key that has a value and removes each that has none. It saves all of that, or nothing.
pub fn change(home: &Home, changes: &[(String, Option<&str>)]) -> Result<(), SettingsError> {
    edit(home, |root| {
        changes.iter().try_for_each(|(key, value)| {
            let path = keys::split(key)?;
            match value {
                Some(value) => {
                    insert(root.as_table_mut().expect("a document is a table"), &path, value, home)
                }
                None if remove(root, &path).is_some() => Ok(()),
                None => keys::resolve(&path).map(drop),
            }
        })
    })
}

fn insert(
    mut table: &mut dyn TableLike,
    path: &[String],
    value: &str,
    home: &Home,
) -> Result<(), SettingsError> {
    let (profile, setting) = keys::resolve(path)?;
    let mut value = setting.value_of(value)?;
    let profiles = table.get(keys::PROFILES).and_then(Item::as_table_like);
    if let Some(name) = profile.filter(|name| !profiles.is_some_and(|all| all.contains_key(name))) {
        if profiles.is_some_and(|all| all.len() >= keys::MAX_PROFILES) {
            return Err(SettingsError::Argument(keys::too_many_profiles()));
        }
        if name.eq_ignore_ascii_case("none") {
            let why = "`/profile none` means no profile, so give this one another name";
            return Err(SettingsError::Argument(why.into()));
        }
    }
    for name in &path[..path.len() - 1] {
        let mut implied = Table::new();
        implied.set_implicit(true);
        if !table.contains_key(name) {
            table.insert(name, implied.into());
        }
        table = table.get_mut(name).and_then(Item::as_table_like_mut).ok_or_else(|| {
            SettingsError::Argument(format!(
                "`{name}` is not a table in {}. Remove it there, then try again",
                home.config().display()
            ))
        })?;
    }
    match table.get_mut(setting.name).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(setting.name, value.into())),
    }
    Ok(())
}

fn remove(parent: &mut Item, path: &[String]) -> Option<Item> {
    let (name, rest) = path.split_first()?;
    if !rest.is_empty() {
        return remove(parent.as_table_like_mut()?.get_mut(name)?, rest);
    }
    parent.as_table_mut().into_iter().for_each(|table| move_comments_to_the_heading(table, name));
    parent.as_table_like_mut()?.remove(name)
}

fn move_comments_to_the_heading(table: &mut Table, name: &str) {
    let Some((key, Item::Value(value))) = table.get_key_value(name) else { return };
    let text =
        |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or_default().to_owned();
    let around = [text(key.leaf_decor().prefix()), text(value.decor().suffix())].join("\n");
    let comments = around.lines().map(str::trim).filter(|line| line.starts_with('#'));
    let heading = comments.fold(text(table.decor().suffix()), |all, line| format!("{all}\n{line}"));
    table.decor_mut().set_suffix(heading);
}

fn edit(
    home: &Home,
    change: impl FnOnce(&mut Item) -> Result<(), SettingsError>,
) -> Result<(), SettingsError> {
    let unwritable = |cause| SettingsError::Unwritable { path: home.config(), cause };
    let _turn = wait_for_other_writers(home).map_err(unwritable)?;
    let source = Source::read(home)?;
    let mut document = source.parse()?.into_mut();
    // With nothing after them, the comments of a file would count as its end.
    let heading = match document.is_empty() && !source.text.is_empty() {
        true => {
            document.set_trailing("");
            format!("{}\n", source.text.trim_start_matches(BOM).trim_end())
        }
        false => String::new(),
    };
    change(document.as_item_mut())?;

    let mut text = format!("{heading}{document}").trim_start_matches(BOM).replace("\r\n", "\n");
    if source.text.contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    if source.text.starts_with(BOM) {
        text.insert_str(0, BOM);
    }
    crate::replace_file(&source.path, text.as_bytes()).map_err(unwritable)
}

fn wait_for_other_writers(home: &Home) -> io::Result<File> {
    let file = File::create(home.folder("run")?.join("config.lock"))?;
    file.lock()?;
    Ok(file)
}
