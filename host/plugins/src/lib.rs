//! Runs backends as components, and checks every import against the manifest and the call's permit.

mod backend;
mod bindings;
mod catalogue;
mod compile;
mod convert;
mod environment;
mod epoch;
mod imports;
mod manifest;
mod package;
mod plugin;
mod state;
mod wasi;
mod workspace;

pub use backend::{Backend, Diagnosis, Health, OwnResult};
pub use catalogue::{Catalogue, ChosenBackend, Status};
pub use environment::Environment;
pub use manifest::{Manifest, Route};
pub use package::Package;
pub use workspace::{Job, Progress, Sandbox, SandboxCommand};
