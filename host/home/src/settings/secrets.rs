//! `[secrets.NAME]`: where each value comes from, and where it may go.

use super::keys::{self, SECRETS};
use super::read::Source;
use super::{Settings, SettingsError, rules};
use agent_core::computer::BROWSER;
use agent_core::rules::SecretTerms;
use toml_edit::{TableLike, Value};

const KEYS: &[&str] = &["env", "command", "sites", "apps", "any_field"];
const MAX_SECRETS: usize = 100;
const MAX_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SecretSource {
    Variable(String),
    /// A program and its arguments.
    Command(Vec<String>),
    Keyring,
}

impl Source {
    pub(super) fn add_secrets(
        &self,
        settings: &mut Settings,
        root: &dyn TableLike,
    ) -> Result<(), SettingsError> {
        let all = self.table(root, SECRETS)?;
        for (given, _) in all.iter() {
            let wrong = |problem: &str| Err(self.invalid_key(all, given, problem));
            let name = given.to_lowercase();
            let is_plain = name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
            if !is_plain
                || !(1..=MAX_NAME).contains(&name.len())
                || settings.secret_sources.contains_key(&name)
            {
                return wrong(
                    "each secret needs a short name of its own, of letters, digits, - and _",
                );
            }
            if settings.secret_sources.len() == MAX_SECRETS {
                return wrong(&format!("there may be at most {MAX_SECRETS} secrets. Remove some"));
            }
            let table = self.table(all, given)?;
            self.require_known(table, "[secrets.NAME]", KEYS)?;
            let source = match (
                self.optional(table, "env", variable)?,
                self.optional(table, "command", command)?,
            ) {
                (Some(_), Some(_)) => {
                    return wrong("a secret has either `env` or `command`. Remove one");
                }
                (Some(variable), None) => SecretSource::Variable(variable),
                (None, Some(command)) => SecretSource::Command(command),
                (None, None) => SecretSource::Keyring,
            };
            let terms = SecretTerms {
                name: name.clone(),
                sites: self
                    .optional(table, "sites", |it| each(it, rules::site))?
                    .unwrap_or_default(),
                apps: self.optional(table, "apps", |it| each(it, app))?.unwrap_or_default(),
                any_field: self.optional(table, "any_field", keys::switch)?.unwrap_or_default(),
            };
            if terms.sites.is_empty() && terms.apps.is_empty() {
                return wrong(
                    "this secret may go nowhere. Add `sites = [\"example.org\"]` or `apps = [\"NAME\"]`",
                );
            }
            settings.rules.secrets.push(terms);
            settings.secret_sources.insert(name, source);
        }
        Ok(())
    }
}

/// One value does for a list of one.
fn each<T>(
    value: &Value,
    read: fn(&Value) -> Result<T, &'static str>,
) -> Result<Vec<T>, &'static str> {
    value.as_array().map_or_else(|| Ok(vec![read(value)?]), |all| all.iter().map(read).collect())
}

fn variable(value: &Value) -> keys::Checked<String> {
    keys::variable(value)?.ok_or(super::error::Expected::Variable)
}

fn command(value: &Value) -> Result<Vec<String>, &'static str> {
    let words = value
        .as_array()
        .and_then(|all| all.iter().map(|it| it.as_str().map(String::from)).collect());
    let has_a_program = |words: &Vec<String>| words.first().is_some_and(|it| !it.is_empty());
    words
        .filter(has_a_program)
        .ok_or("a list of a program and its arguments, such as [\"pass\", \"show\", \"bank\"]")
}

fn app(value: &Value) -> Result<String, &'static str> {
    match keys::text(value).ok().flatten() {
        Some(name) if name.eq_ignore_ascii_case(BROWSER) => {
            Err("other apps than the browser, which goes by `sites`")
        }
        Some(name) if !name.contains('*') => Ok(name),
        _ => Err("a list of whole names of apps, with no *"),
    }
}
