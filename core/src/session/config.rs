//! What the settings, the flags and the machine come to.

use super::Problem;
use crate::Surface;
use crate::backend::Features;
use crate::computer::Coordinates;
use crate::conversation::Limits;
use crate::gate::Gate;

#[derive(Clone, Debug)]
pub struct Config {
    pub surface: Surface,
    pub gate: Gate,
    pub model: Result<ModelInfo, Problem>,
    pub max_turn_calls: Option<u64>,
    /// The backend that calls may ask for, once it has been probed.
    pub backend: Option<Result<Features, Problem>>,
    pub has_display: bool,
    pub profile: Option<String>,
    pub profiles: Vec<String>,
    /// As the settings spell it.
    pub shell_mode: &'static str,
    /// The workspace and, for a sandbox, its endpoint.
    pub workspace: String,
    /// What the person should hear about these settings.
    pub warning: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ModelInfo {
    pub provider: String,
    pub name: String,
    pub limits: Limits,
    pub coordinates: Coordinates,
}

impl Config {
    /// A backend is loaded only if the settings let calls ask for one.
    pub fn needs_probe(&self) -> bool {
        let policy = self.gate.policy();
        policy.may_ask && policy.bar.is_none()
    }
}
