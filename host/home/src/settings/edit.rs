//! Changes one key and leaves the rest of the file as the person wrote it.

use super::read::Source;
use super::{SettingsError, keys};
use crate::Home;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use toml_edit::{Item, Table, TableLike};

const BOM: &str = "\u{feff}";

/// Checks `value` and saves it. Faults in other keys do not stop it, so it can mend a file.
pub fn set(home: &Home, key: &str, value: &str) -> Result<(), SettingsError> {
    let path = keys::split(key)?;
    let (profile, setting) = keys::resolve(&path)?;
    let mut value = setting.value_of(value)?;
    edit(home, |mut table| {
        let profiles = table.get(keys::PROFILES).and_then(Item::as_table_like);
        if let Some((name, all)) = profile.zip(profiles)
            && !all.contains_key(name)
            && all.len() >= keys::MAX_PROFILES
        {
            return Err(SettingsError::Argument(keys::too_many_profiles()));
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
    })
}

/// Removes a key, also an unknown one, or a whole table such as `profiles.dev`.
pub fn unset(home: &Home, key: &str) -> Result<(), SettingsError> {
    let path = keys::split(key)?;
    edit(home, |root| match remove(root, &path) {
        Some(_) => Ok(()),
        None => keys::resolve(&path).map(drop),
    })
}

fn remove(table: &mut dyn TableLike, path: &[String]) -> Option<Item> {
    match path.split_first()? {
        (name, []) => table.remove(name),
        (name, rest) => remove(table.get_mut(name)?.as_table_like_mut()?, rest),
    }
}

fn edit(
    home: &Home,
    change: impl FnOnce(&mut dyn TableLike) -> Result<(), SettingsError>,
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
    change(document.as_table_mut())?;

    let mut text = format!("{heading}{document}").trim_start_matches(BOM).replace("\r\n", "\n");
    if source.text.contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    if source.text.starts_with(BOM) {
        text.insert_str(0, BOM);
    }
    replace(&source.path, &text).map_err(unwritable)
}

fn wait_for_other_writers(home: &Home) -> io::Result<File> {
    let file = File::create(home.folder("run")?.join("config.lock"))?;
    file.lock()?;
    Ok(file)
}

/// A reader sees the old file or the new one. A link, as dotfile managers make, stays a link.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}
