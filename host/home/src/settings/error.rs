//! What can be wrong with the settings.

use super::keys::MAX_PATHS;
use agent_core::text::one_line;
use std::io;
use std::ops::RangeInclusive;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("cannot read {}: {cause}. Check that it is a UTF-8 text file that you may read", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}. Check its folder's permissions and the free space", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("{}, line {line}: {problem}", path.display())]
    Invalid { path: PathBuf, line: usize, problem: String },
    #[error("there is no profile {name:?}. {}", choices(known))]
    NoProfile { name: String, known: Vec<String> },
    /// A key or a value that the caller gave. The file was not changed.
    #[error("{0}")]
    Argument(String),
}

/// What is wrong with one key, wherever it was given. It never repeats the value, which may be a
/// secret pasted in the wrong place.
#[derive(Debug, thiserror::Error)]
pub enum BadSetting {
    #[error(
        "unknown key `{}`. Settings go in lower case under [model], [computer], [shell] or \
         [browser], under one such as [profiles.NAME.shell], or under [[rules]] or [secrets.NAME]",
        one_line(.0, 60)
    )]
    UnknownSection(String),
    #[error(
        "unknown key `{section}.{}`. The keys of [{section}] are {}",
        one_line(name, 60),
        names.join(", ")
    )]
    UnknownKey { section: String, name: String, names: Vec<&'static str> },
    #[error("`{section}.{name}` must be {expected}")]
    Value { section: &'static str, name: &'static str, expected: Expected },
}

/// What a value must be, when it is not.
#[derive(Debug, thiserror::Error)]
pub enum Expected {
    #[error("true or false, without quotes")]
    Switch,
    #[error("a whole number from {} to {}, without quotes", .0.start(), .0.end())]
    Number(RangeInclusive<u64>),
    #[error("a short name of letters, digits, - and _, such as \"work\", and not a path")]
    FolderName,
    #[error("a list of at most {MAX_PATHS} paths that start with / or ~/, such as [\"~/.rustup\"]")]
    Paths,
    #[error(
        "a table of up to 32 headers with plain ASCII text, such as {{ x-team = \"blue\", \
         x-token = \"${{MY_TOKEN}}\" }}, and none that describes the connection or the body"
    )]
    Headers,
    #[error("text in quotes")]
    Text,
    #[error("at most {0} bytes")]
    AtMostBytes(usize),
    #[error("one line of text; write a path with backslashes in 'single quotes'")]
    OneLine,
    #[error("one of \"{}\"", .0.join("\", \""))]
    OneOf(Vec<&'static str>),
    #[error("\"auto\" or a name that `agent plugin list` shows")]
    Backend,
    #[error("the name of an environment variable, such as \"MY_KEY\", and not the secret itself")]
    Variable,
    #[error("an address that starts with http:// or https://")]
    Address,
    #[error("an address with no password in it, since addresses are logged")]
    AddressWithoutPassword,
}

impl From<BadSetting> for SettingsError {
    fn from(bad: BadSetting) -> Self {
        Self::Argument(bad.to_string())
    }
}

fn choices(known: &[String]) -> String {
    match known {
        [] => "Make one with, for example, `agent config set profiles.NAME.shell.mode confined`"
            .into(),
        _ => format!("Choose one of: {}", known.join(", ")),
    }
}
