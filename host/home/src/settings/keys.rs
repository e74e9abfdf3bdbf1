//! Every setting: its name, the values that it takes and the field that it fills.

use super::error::{BadSetting, Expected};
use super::{Settings, SettingsError, Word};
use agent_core::text::one_line;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;
use toml_edit::Value;
use url::Url;

pub const PROFILES: &str = "profiles";
pub const RULES: &str = "rules";
pub const SECRETS: &str = "secrets";
pub const SECTIONS: [&str; 4] = ["model", "computer", "shell", "browser"];

/// Each profile holds a copy of every value, so these two bound what a file costs to read.
pub const MAX_PROFILES: usize = 100;
const MAX_TEXT_BYTES: usize = 4096;
pub const MAX_PATHS: usize = 64;
/// In a variable's name, between underscores. Anything longer is a pasted key.
const LONGEST_WORD: usize = 24;

pub type Checked<T> = Result<T, Expected>;

pub struct Setting {
    pub section: &'static str,
    pub name: &'static str,
    write: fn(&mut Settings, &Value) -> Checked<()>,
    pub read: fn(&Settings) -> Option<Value>,
}

pub const SETTINGS: &[Setting] = &[
    Setting {
        section: "model",
        name: "provider",
        write: |s, v| word(v).map(|v| s.model.provider = Some(v)),
        read: |s| s.model.provider.map(|v| v.word().into()),
    },
    Setting {
        section: "model",
        name: "name",
        write: |s, v| text(v).map(|v| s.model.name = v),
        read: |s| s.model.name.as_ref().map(Value::from),
    },
    Setting {
        section: "model",
        name: "base_url",
        write: |s, v| address(v).map(|v| s.model.base_url = v),
        read: |s| s.model.base_url.as_ref().map(Value::from),
    },
    Setting {
        section: "model",
        name: "api_key_env",
        write: |s, v| variable(v).map(|v| s.model.api_key_env = v),
        read: |s| s.model.api_key_env.as_ref().map(Value::from),
    },
    Setting {
        section: "model",
        name: "api_version",
        write: |s, v| text(v).map(|v| s.model.api_version = v),
        read: |s| s.model.api_version.as_ref().map(Value::from),
    },
    Setting {
        section: "model",
        name: "context_tokens",
        write: |s, v| number(v, 1024..=10_000_000).map(|v| s.model.context_tokens = Some(v)),
        read: |s| s.model.context_tokens.map(integer),
    },
    Setting {
        section: "model",
        name: "max_output_tokens",
        write: |s, v| number(v, 16..=1_000_000).map(|v| s.model.max_output_tokens = Some(v)),
        read: |s| s.model.max_output_tokens.map(integer),
    },
    Setting {
        section: "model",
        name: "max_retries",
        write: |s, v| number(v, 0..=20).map(|v| s.model.max_retries = Some(v)),
        read: |s| s.model.max_retries.map(integer),
    },
    Setting {
        section: "model",
        name: "max_turn_calls",
        write: |s, v| number(v, 1..=1_000_000_000).map(|v| s.model.max_turn_calls = Some(v)),
        read: |s| s.model.max_turn_calls.map(integer),
    },
    Setting {
        section: "model",
        name: "coordinates",
        write: |s, v| {
            let in_quotes = v.as_integer().map(|number| number.to_string().into());
            word(in_quotes.as_ref().unwrap_or(v)).map(|v| s.model.coordinates = v)
        },
        read: |s| Some(s.model.coordinates.word().into()),
    },
    Setting {
        section: "model",
        name: "headers",
        write: |s, v| super::headers::read(v).map(|v| s.model.headers = v),
        read: |s| Some(s.model.headers.iter().map(|it| (&it.name, &it.value)).collect()),
    },
    Setting {
        section: "computer",
        name: "enabled",
        write: |s, v| switch(v).map(|v| s.computer.enabled = Some(v)),
        read: |s| s.computer.enabled.map(Value::from),
    },
    Setting {
        section: "computer",
        name: "unattended",
        write: |s, v| switch(v).map(|v| s.computer.unattended = v),
        read: |s| Some(s.computer.unattended.into()),
    },
    Setting {
        section: "computer",
        name: "ask",
        write: |s, v| word(v).map(|v| s.rules.ask = v),
        read: |s| Some(s.rules.ask.word().into()),
    },
    Setting {
        section: "computer",
        name: "backend",
        write: |s, v| backend(v).map(|v| s.computer.backend = v),
        read: |s| Some((&s.computer.backend).into()),
    },
    Setting {
        section: "computer",
        name: "desktop",
        write: |s, v| word(v).map(|v| s.computer.desktop = v),
        read: |s| Some(s.computer.desktop.word().into()),
    },
    Setting {
        section: "computer",
        name: "confined",
        write: |s, v| switch(v).map(|v| s.computer.confined = v),
        read: |s| Some(s.computer.confined.into()),
    },
    Setting {
        section: "computer",
        name: "max_output_bytes",
        write: |s, v| number(v, 256..=16 << 20).map(|v| s.computer.max_output_bytes = v as usize),
        read: |s| Some(integer(s.computer.max_output_bytes as u64)),
    },
    Setting {
        section: "computer",
        name: "timeout_seconds",
        write: |s, v| number(v, 1..=3600).map(|v| s.computer.timeout = Duration::from_secs(v)),
        read: |s| Some(integer(s.computer.timeout.as_secs())),
    },
    Setting {
        section: "shell",
        name: "mode",
        write: |s, v| word(v).map(|v| s.shell.mode = v),
        read: |s| Some(s.shell.mode.word().into()),
    },
    Setting {
        section: "shell",
        name: "endpoint",
        write: |s, v| address(v).map(|v| s.shell.endpoint = v.unwrap_or_default()),
        read: |s| Some((&s.shell.endpoint).into()),
    },
    Setting {
        section: "shell",
        name: "token_env",
        write: |s, v| variable(v).map(|v| s.shell.token_env = v),
        read: |s| s.shell.token_env.as_ref().map(Value::from),
    },
    Setting {
        section: "shell",
        name: "workspace",
        write: |s, v| text(v).map(|v| s.shell.workspace = v.map(Into::into)),
        read: |s| s.shell.workspace.as_ref().map(|v| v.display().to_string().into()),
    },
    Setting {
        section: "shell",
        name: "network",
        write: |s, v| switch(v).map(|v| s.shell.network = v),
        read: |s| Some(s.shell.network.into()),
    },
    Setting {
        section: "shell",
        name: "read",
        write: |s, v| whole_paths(v).map(|v| s.shell.read = v),
        read: |s| Some(s.shell.read.iter().map(|path| path.display().to_string()).collect()),
    },
    Setting {
        section: "browser",
        name: "program",
        write: |s, v| text(v).map(|v| s.browser.program = v),
        read: |s| s.browser.program.as_ref().map(Value::from),
    },
    Setting {
        section: "browser",
        name: "profile",
        write: |s, v| folder_name(v).map(|v| s.browser.profile = v),
        read: |s| s.browser.profile.as_ref().map(Value::from),
    },
];

impl Setting {
    pub fn find(section: &str, name: &str) -> Result<&'static Self, BadSetting> {
        let siblings = || SETTINGS.iter().filter(|setting| setting.section == section);
        siblings().find(|setting| setting.name == name).ok_or_else(|| {
            let names: Vec<_> = siblings().map(|setting| setting.name).collect();
            match names[..] {
                [] => BadSetting::UnknownSection(section.into()),
                _ => BadSetting::UnknownKey { section: section.into(), name: name.into(), names },
            }
        })
    }

    pub fn apply(&self, settings: &mut Settings, value: &Value) -> Result<(), BadSetting> {
        (self.write)(settings, value).map_err(|expected| BadSetting::Value {
            section: self.section,
            name: self.name,
            expected,
        })
    }

    /// The value that a person means by `typed` on a command line.
    pub fn value_of(&self, typed: &str) -> Result<Value, BadSetting> {
        let lower = typed.trim().to_ascii_lowercase();
        let bare = lower.parse::<bool>().map(Value::from).or(lower.parse::<i64>().map(Value::from));
        let bare = bare.ok().or_else(|| {
            typed.trim().parse().ok().filter(|it: &Value| it.is_array() || it.is_inline_table())
        });
        let mut scratch = Settings::default();
        if bare.is_none_or(|value| self.apply(&mut scratch, &value).is_err()) {
            self.apply(&mut scratch, &typed.into())?;
        }
        Ok((self.read)(&scratch).unwrap_or_else(|| "".into()))
    }
}

pub fn too_many_profiles() -> String {
    format!("there may be at most {MAX_PROFILES} profiles. Remove some")
}

/// Splits a dotted key, whose first dot may be written as `_`.
pub fn split(key: &str) -> Result<Vec<String>, SettingsError> {
    let dotted = match key.trim().split_once('_') {
        Some((first, rest)) if first == PROFILES || SECTIONS.contains(&first) => {
            format!("{first}.{rest}")
        }
        _ => key.to_owned(),
    };
    let parts = toml_edit::Key::parse(&dotted).map_err(|_| malformed(key))?;
    Ok(parts.iter().map(|part| part.get().to_owned()).collect())
}

/// The setting that a split key names, and the profile that it is in.
pub fn resolve(path: &[String]) -> Result<(Option<&str>, &'static Setting), SettingsError> {
    let (profile, section, name) = match path {
        [first, profile, section, name] if first == PROFILES => (Some(&**profile), section, name),
        [section, name] if section != PROFILES => (None, section, name),
        _ => return Err(malformed(&path.join("."))),
    };
    Ok((profile, Setting::find(section, name)?))
}

pub fn names_a_backend(key: &str) -> bool {
    split(key).is_ok_and(|path| resolve(&path).is_ok_and(|(_, setting)| setting.name == "backend"))
}

fn malformed(key: &str) -> SettingsError {
    SettingsError::Argument(format!(
        "unknown key `{}`. Keys look like `computer.enabled` or `profiles.dev.shell.mode`; \
         `agent config get` lists them",
        one_line(key, 60)
    ))
}

pub fn switch(value: &Value) -> Checked<bool> {
    value.as_bool().ok_or(Expected::Switch)
}

fn number(value: &Value, range: RangeInclusive<u64>) -> Checked<u64> {
    let number = value.as_integer().and_then(|number| u64::try_from(number).ok());
    number.filter(|number| range.contains(number)).ok_or(Expected::Number(range))
}

fn integer(number: u64) -> Value {
    (number as i64).into()
}

/// Empty text unsets, so that a profile can take a setting away.
pub fn text(value: &Value) -> Checked<Option<String>> {
    let text = value.as_str().ok_or(Expected::Text)?.trim();
    if text.len() > MAX_TEXT_BYTES {
        return Err(Expected::AtMostBytes(MAX_TEXT_BYTES));
    }
    if text.contains(char::is_control) {
        return Err(Expected::OneLine);
    }
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

/// One path stands for a list of it.
fn whole_paths(value: &Value) -> Checked<Vec<PathBuf>> {
    let items = value.as_array().map_or(vec![value], |list| list.iter().collect());
    let paths = items.into_iter().filter_map(|item| text(item).transpose());
    let paths: Vec<PathBuf> = paths
        .map(|path| path.map(Into::into))
        .collect::<Checked<_>>()
        .map_err(|_| Expected::Paths)?;
    let is_whole = |path: &PathBuf| path.has_root() || path.starts_with("~");
    if paths.len() <= MAX_PATHS && paths.iter().all(is_whole) {
        Ok(paths)
    } else {
        Err(Expected::Paths)
    }
}

pub(super) fn word<W: Word>(value: &Value) -> Checked<W> {
    let given = value.as_str().unwrap_or_default().trim();
    let found = W::WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(given));
    found
        .map(|(_, value)| *value)
        .ok_or_else(|| Expected::OneOf(W::WORDS.iter().map(|(word, _)| *word).collect()))
}

fn backend(value: &Value) -> Checked<String> {
    let is_name = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    let name = text(value)?.filter(is_name).map(|name| name.to_ascii_lowercase());
    name.ok_or(Expected::Backend)
}

/// Some disks ignore letter case, and one folder must not pass for two places.
fn folder_name(value: &Value) -> Checked<Option<String>> {
    let name = text(value)?.map(|name| name.to_lowercase());
    let is_plain = |name: &String| {
        name.len() <= 64 && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    if name.iter().all(is_plain) { Ok(name) } else { Err(Expected::FolderName) }
}

pub fn variable(value: &Value) -> Checked<Option<String>> {
    let name = text(value)?;
    let is_word =
        |word: &str| word.len() <= LONGEST_WORD && word.chars().all(|c| c.is_ascii_alphanumeric());
    if name.iter().flat_map(|name| name.split('_')).all(is_word) {
        return Ok(name);
    }
    Err(Expected::Variable)
}

fn address(value: &Value) -> Checked<Option<String>> {
    let Some(address) = text(value)? else { return Ok(None) };
    let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or(Expected::Address)?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Expected::AddressWithoutPassword);
    }
    Ok(Some(url.as_str().trim_end_matches('/').into()))
}
