//! `config.toml`, with one profile laid over it.

mod edit;
mod error;
mod headers;
mod keys;
mod read;
mod rules;
mod secrets;
#[cfg(test)]
mod tests;

pub use edit::{change, set, unset};
pub use error::SettingsError;
pub use headers::Header;
pub use keys::names_a_backend;
pub use read::get;
pub use secrets::SecretSource;

use agent_core::computer::Coordinates;
use agent_core::rules::Rules;
use agent_core::{AskBefore, Confinement};
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// The variables that hold the providers' keys, unless `model.api_key_env` names another.
pub const ANTHROPIC_KEY: &str = "ANTHROPIC_API_KEY";
pub const OPENAI_KEY: &str = "OPENAI_API_KEY";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The profile in use.
    pub profile: Option<String>,
    /// Every profile in the file.
    pub profiles: Vec<String>,
    /// The variables that any profile, or the top level, names for a key or a token.
    pub named_secrets: Vec<String>,
    pub model: ModelSettings,
    pub computer: ComputerSettings,
    pub shell: ShellSettings,
    pub browser: BrowserSettings,
    /// With `computer.ask`, and where each secret may go.
    pub rules: Rules,
    pub secret_sources: BTreeMap<String, SecretSource>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BrowserSettings {
    /// A path, or a name on PATH.
    pub program: Option<String>,
    /// None is a fresh one for each session.
    pub profile: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModelSettings {
    pub provider: Option<Provider>,
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    /// The `anthropic-version` header, for a gateway that knows only an older one.
    pub api_version: Option<String>,
    pub context_tokens: Option<u64>,
    pub max_output_tokens: Option<u64>,
    pub max_retries: Option<u64>,
    pub max_turn_calls: Option<u64>,
    pub coordinates: Coordinates,
    pub headers: Vec<Header>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    OpenAiChat,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ComputerSettings {
    pub enabled: Option<bool>,
    pub unattended: bool,
    /// `auto` or a backend's name.
    pub backend: String,
    pub desktop: DesktopSetting,
    pub confined: bool,
    pub max_output_bytes: usize,
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DesktopSetting {
    #[default]
    Mine,
    Private,
    Browser,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellSettings {
    pub mode: ShellMode,
    pub endpoint: String,
    pub token_env: Option<String>,
    pub workspace: Option<PathBuf>,
    /// For whatever is confined.
    pub network: bool,
    /// What it may read besides the system and the workspace.
    pub read: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShellMode {
    #[default]
    None,
    Sandbox,
    Local,
    Confined,
}

impl Default for ComputerSettings {
    fn default() -> Self {
        Self {
            enabled: None,
            unattended: false,
            backend: "auto".into(),
            desktop: DesktopSetting::Mine,
            confined: false,
            max_output_bytes: 32_768,
            timeout: Duration::from_secs(30),
        }
    }
}

impl Default for ShellSettings {
    fn default() -> Self {
        Self {
            mode: ShellMode::None,
            endpoint: "http://localhost:8080".into(),
            token_env: None,
            workspace: None,
            network: false,
            read: Vec::new(),
        }
    }
}

impl ShellSettings {
    pub fn confinement(&self) -> Confinement {
        Confinement { network: self.network }
    }
}

/// A setting that is one of a few words.
trait Word: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(_, value)| *value == self).map_or("", |(word, _)| word)
    }
}

impl Word for Provider {
    const WORDS: &[(&str, Self)] = &[
        ("anthropic", Self::Anthropic),
        ("openai", Self::OpenAi),
        ("openai-chat", Self::OpenAiChat),
    ];
}

impl Word for DesktopSetting {
    const WORDS: &[(&str, Self)] =
        &[("mine", Self::Mine), ("private", Self::Private), ("browser", Self::Browser)];
}

impl Word for Coordinates {
    const WORDS: &[(&str, Self)] = &[("pixels", Self::Pixels), ("1000", Self::Grid)];
}

impl Word for AskBefore {
    const WORDS: &[(&str, Self)] =
        &[("never", Self::Never), ("risky", Self::Risky), ("always", Self::Always)];
}

impl Word for ShellMode {
    const WORDS: &[(&str, Self)] = &[
        ("none", Self::None),
        ("confined", Self::Confined),
        ("sandbox", Self::Sandbox),
        ("local", Self::Local),
    ];
}

impl Provider {
    /// As it is written in the file.
    pub fn name(self) -> &'static str {
        self.word()
    }
}

impl ShellMode {
    /// As it is written in the file.
    pub fn name(self) -> &'static str {
        self.word()
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for ShellMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
