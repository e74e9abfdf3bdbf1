//! Runs backends as components, and checks every import against the manifest and the call's permit.

#[macro_use]
mod convert;

mod bindings;
mod catalogue;
mod compile;
mod connection;
mod environment;
mod epoch;
mod error;
mod imports;
mod manifest;
mod package;
mod plugin;
mod router;
mod state;
mod versions;
mod wasi;
mod workspace;

pub use catalogue::{BROWSER_BACKEND, Catalogue, ChosenBackend, Status, set_accessibility};
pub use connection::{Diagnosis, Health, OwnResult};
pub use environment::Environment;
pub use error::{LoadError, ManifestError, NoBackend};
pub use manifest::{Manifest, Route};
pub use package::Package;
pub use router::Router;
pub use versions::Version;
pub use workspace::{Job, Progress, Sandbox, SandboxCommand};

/// To those who call it, a router is one backend.
pub type Backend = Router;
