//! Runs commands and apps under bubblewrap, where they can write only to the workspace.

mod bounds;
mod enclosure;
mod git;
#[cfg(target_os = "linux")]
mod isolation;
mod refusal;
mod system;

pub use bounds::Bounds;
pub use enclosure::{Enclosure, try_out};
pub use git::GitGuard;
pub use refusal::Refusal;

use agent_core::Confinement;
use agent_home::Home;
use agent_home::settings::ShellSettings;

/// Whether these settings can be kept to on this machine. It starts one confined `true`.
pub fn check(home: &Home, shell: &ShellSettings, confinement: Confinement) -> Result<(), Refusal> {
    Bounds::new(home, shell, confinement)?.bare().try_out()
}
