//! `config.toml`, with one profile laid over it.

use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The profile in use.
    pub profile: Option<String>,
    /// Every profile in the file.
    pub profiles: Vec<String>,
    pub model: ModelSettings,
    pub computer: ComputerSettings,
    pub shell: ShellSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModelSettings {
    pub provider: Option<Provider>,
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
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
    pub max_output_bytes: usize,
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DesktopSetting {
    #[default]
    Mine,
    Private,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellSettings {
    pub mode: ShellMode,
    pub endpoint: String,
    pub token_env: Option<String>,
    pub workspace: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShellMode {
    #[default]
    None,
    Sandbox,
    Local,
}

impl Default for ComputerSettings {
    fn default() -> Self {
        Self {
            enabled: None,
            unattended: false,
            backend: "auto".into(),
            desktop: DesktopSetting::Mine,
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
        }
    }
}
