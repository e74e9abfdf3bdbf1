//! Turns the file into [`Settings`], or says which line is wrong.

use super::error::BadSetting;
use super::keys::{self, MAX_PROFILES, PROFILES, RULES, SECRETS, SECTIONS, SETTINGS, Setting};
use super::{ANTHROPIC_KEY, OPENAI_KEY, SecretSource, Settings, SettingsError, ShellMode};
use crate::{Home, expand_tilde};
use agent_core::text::one_line;
use std::ops::Range;
use std::path::PathBuf;
use std::{fs, io};
use toml_edit::{Document, Item, TableLike, Value};

const MAX_BYTES: u64 = 1 << 20;

/// The text of `config.toml`. A missing file is an empty one.
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Settings {
    /// Checks the whole file, also the profiles that are not in use.
    pub fn load(home: &Home, profile: Option<&str>) -> Result<Self, SettingsError> {
        Source::read(home)?.settings(profile)
    }

    /// Every key, with its value in TOML if it has one.
    pub fn values(&self) -> impl Iterator<Item = (String, Option<String>)> {
        SETTINGS.iter().map(|setting| {
            let value = (setting.read)(self).map(|value| value.to_string());
            (format!("{}.{}", setting.section, setting.name), value)
        })
    }

    /// The variables that may hold a key or a token, which nothing that we start may inherit.
    pub fn secret_variables(&self) -> Vec<String> {
        let usual = [ANTHROPIC_KEY, OPENAI_KEY].map(String::from);
        usual.into_iter().chain(self.own_secrets()).chain(self.named_secrets.clone()).collect()
    }

    fn own_secrets(&self) -> impl Iterator<Item = String> {
        let variables = self.secret_sources.values().map(|source| match source {
            SecretSource::Variable(name) => Some(name.clone()),
            SecretSource::Command(_) | SecretSource::Keyring => None,
        });
        [self.model.api_key_env.clone(), self.shell.token_env.clone()]
            .into_iter()
            .chain(variables)
            .flatten()
            .chain(self.model.headers.iter().flat_map(|it| it.variables().map(String::from)))
    }

    /// A sandbox has a home directory of its own, so its paths stay as they are.
    fn expand_workspace(&mut self) {
        if self.shell.mode != ShellMode::Sandbox {
            self.shell.workspace = self.shell.workspace.as_deref().map(expand_tilde);
        }
    }
}

/// The value that is in effect for `key`, unquoted. None if it is unset and has no default.
pub fn get(home: &Home, key: &str) -> Result<Option<String>, SettingsError> {
    let path = keys::split(key)?;
    let (profile, setting) = keys::resolve(&path)?;
    let value = (setting.read)(&Settings::load(home, profile)?);
    Ok(value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
}

impl Source {
    pub fn read(home: &Home) -> Result<Self, SettingsError> {
        let path = home.config();
        let read = path.metadata().and_then(|file| match file.len() {
            // Opening a pipe would wait for ever.
            _ if !file.is_file() => Err(io::Error::other("it is not a regular file")),
            0..=MAX_BYTES => fs::read_to_string(&path),
            _ => Err(io::Error::other("it is larger than the limit of 1 MiB")),
        });
        match read {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(SettingsError::Unreadable { path, cause })
            }
            text => Ok(Self { path, text: text.unwrap_or_default() }),
        }
    }

    pub fn parse(&self) -> Result<Document<&str>, SettingsError> {
        Document::parse(&*self.text).map_err(|error| {
            // Pasted from a page, these look like a blank or a quote, and the parser blames another.
            let line =
                self.text.split('\n').nth(self.line_of(error.span()) - 1).unwrap_or_default();
            let cause = match line.chars().find(|c| "\u{a0}\u{200b}\u{3000}“”‘’".contains(*c))
            {
                Some(c) => format!("type a plain blank or quote in place of U+{:04X}", c as u32),
                None => one_line(error.message(), 200),
            };
            self.invalid(error.span(), format!("this is not TOML ({cause}). Correct the line"))
        })
    }

    pub fn settings(&self, profile: Option<&str>) -> Result<Settings, SettingsError> {
        let document = self.parse()?;
        let root = document.as_table();
        let mut base = Settings::default();
        for (section, _) in root.iter().filter(|(name, _)| *name != PROFILES) {
            match section {
                RULES => base.rules.list = self.rules(root, false)?,
                SECRETS => self.add_secrets(&mut base, root)?,
                _ => self.apply_section(&mut base, root, section)?,
            }
        }

        let (mut known, mut chosen) = (Vec::new(), None);
        let mut named_secrets = Vec::from_iter(base.own_secrets());
        if root.contains_key(PROFILES) {
            let profiles = self.table(root, PROFILES)?;
            for (name, _) in profiles.iter() {
                if known.len() == MAX_PROFILES {
                    return Err(self.invalid_key(profiles, name, keys::too_many_profiles()));
                }
                let (sections, mut settings) = (self.table(profiles, name)?, base.clone());
                for (section, _) in sections.iter() {
                    match section {
                        RULES => settings.rules.list.extend(self.rules(sections, true)?),
                        SECRETS => {
                            let problem =
                                "a profile has no secrets of its own. Write [secrets.NAME]";
                            return Err(self.invalid_key(sections, section, problem));
                        }
                        _ => self.apply_section(&mut settings, sections, section)?,
                    }
                }
                settings.rules.ask = settings.rules.ask.max(base.rules.ask);
                settings.computer.confined |= base.computer.confined;
                named_secrets.extend(settings.own_secrets());
                if profile == Some(name) {
                    chosen = Some(settings);
                }
                known.push(name.to_owned());
            }
        }

        let forbidden = base.computer.enabled == Some(false);
        let mut settings = match (profile, chosen) {
            (Some(name), None) => {
                return Err(SettingsError::NoProfile { name: name.into(), known });
            }
            (_, chosen) => chosen.unwrap_or(base),
        };
        if forbidden {
            settings.computer.enabled = Some(false);
        }
        settings.expand_workspace();
        Ok(Settings {
            profile: profile.map(Into::into),
            profiles: known,
            named_secrets,
            ..settings
        })
    }

    fn apply_section(
        &self,
        settings: &mut Settings,
        parent: &dyn TableLike,
        section: &str,
    ) -> Result<(), SettingsError> {
        if !SECTIONS.contains(&section) {
            return Err(self.invalid_key(
                parent,
                section,
                BadSetting::UnknownSection(section.into()),
            ));
        }
        let table = self.table(parent, section)?;
        table.iter().try_for_each(|(name, item)| {
            // A table under a heading of its own is the same as one in braces.
            let value = item.clone().into_value().unwrap_or_else(|_| Value::from(f64::NAN));
            Setting::find(section, name)
                .and_then(|found| found.apply(settings, &value))
                .map_err(|problem| self.invalid_key(table, name, problem))
        })
    }

    pub(super) fn table<'a>(
        &self,
        parent: &'a dyn TableLike,
        name: &str,
    ) -> Result<&'a dyn TableLike, SettingsError> {
        parent.get(name).and_then(Item::as_table_like).ok_or_else(|| {
            let problem = format!(
                "`{}` must be a table: a heading in single square brackets, with its keys below",
                one_line(name, 60)
            );
            self.invalid_key(parent, name, problem)
        })
    }

    pub(super) fn invalid_key(
        &self,
        table: &dyn TableLike,
        name: &str,
        problem: impl ToString,
    ) -> SettingsError {
        self.invalid(table.key(name).and_then(|key| key.span()), problem.to_string())
    }

    pub(super) fn invalid(&self, span: Option<Range<usize>>, problem: String) -> SettingsError {
        SettingsError::Invalid { path: self.path.clone(), line: self.line_of(span), problem }
    }

    /// Refuses the first key of `table` that is not one of these.
    pub(super) fn require_known(
        &self,
        table: &dyn TableLike,
        heading: &str,
        known: &[&str],
    ) -> Result<(), SettingsError> {
        let Some((name, _)) = table.iter().find(|(name, _)| !known.contains(name)) else {
            return Ok(());
        };
        let (shown, known) = (one_line(name, 60), known.join(", "));
        Err(self.invalid_key(
            table,
            name,
            format!("unknown key `{shown}`. The keys of {heading} are {known}"),
        ))
    }

    /// None if the table does not have it. The error says what the value must be.
    pub(super) fn optional<T, E: std::fmt::Display>(
        &self,
        table: &dyn TableLike,
        name: &str,
        read: impl FnOnce(&Value) -> Result<T, E>,
    ) -> Result<Option<T>, SettingsError> {
        let not_a_value = Value::InlineTable(Default::default());
        let read = table.get(name).map(|item| read(item.as_value().unwrap_or(&not_a_value)));
        read.transpose().map_err(|expected| {
            self.invalid_key(table, name, format!("`{name}` must be {expected}"))
        })
    }

    fn line_of(&self, span: Option<Range<usize>>) -> usize {
        let before = self.text.bytes().take(span.map_or(0, |span| span.start));
        1 + before.filter(|byte| *byte == b'\n').count()
    }
}
