//! Why a backend cannot be read, loaded or chosen. Each error names the cause and the next step.

use crate::Version;
use agent_core::{CallError, Place};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use thiserror::Error;

const REBUILD: &str = "build it for wasm32-wasip2 as docs/plugins.md describes";

/// Each completes a sentence that starts with the file's name.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum ManifestError {
    #[error("is not a WebAssembly component; {REBUILD}")]
    NotAComponent,
    #[error("is damaged ({0}); get a new copy")]
    Damaged(String),
    #[error("has {0} manifests and needs one; {REBUILD}")]
    Count(usize),
    #[error(
        "is for WIT version {0}, and this agent has {supported}; get a build of the plugin for one \
         of those, or update agent",
        supported = Version::supported()
    )]
    Version(String),
    #[error("has an invalid manifest: {0}; see docs/plugins.md")]
    Invalid(String),
}

#[derive(Clone, Debug, Error)]
pub enum LoadError {
    #[error("cannot read {}: {cause}; give a .wasm file's path", path.display())]
    Unreadable { path: PathBuf, cause: Arc<io::Error> },
    #[error("{file} {fault}")]
    Manifest { file: String, fault: ManifestError },
    #[error(
        "there is no backend called {name}; set computer.backend to auto or one of {}",
        known.join(", ")
    )]
    Unknown { name: String, known: Vec<String> },
    #[error(
        "the plugin {name} is not loaded: {} cannot be read ({cause}); {}",
        path.display(),
        reinstall(name)
    )]
    Lost { name: String, path: PathBuf, cause: Arc<io::Error> },
    #[error(
        "the plugin {name} is not loaded: {} has changed since it was installed; {}",
        path.display(),
        reinstall(name)
    )]
    Changed { name: String, path: PathBuf },
    #[error("the name {0} is reserved; give the plugin another")]
    Reserved(String),
    #[error("the component {name} does not fit this agent ({cause:#}); rebuild it against wit/")]
    Misfit { name: String, cause: Arc<wasmtime::Error> },
}

/// Why one backend was passed over.
#[derive(Clone, Debug, Error)]
pub(crate) enum NotReady {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("{}", agent_cua::NOT_FOUND)]
    NoDriver,
    #[error("{0}")]
    NoBrowser(String),
    #[error("its apps cannot be confined, as {0}")]
    Unconfined(String),
    #[error("it cannot drive {0}; change computer.backend")]
    WrongPlace(Place),
    #[error("not checked, since the settings use no sandbox")]
    SandboxUnused,
    /// The answer to a call of the backend.
    #[error("{}", .0.message)]
    Said(CallError),
}

/// The backends that were passed over, each with what it lacks.
#[derive(Clone, Debug, Default, Error)]
#[error("{}", self.lacks().join(". "))]
pub struct NoBackend(pub(crate) Vec<(String, NotReady)>);

impl NoBackend {
    pub(crate) fn lacks(&self) -> Vec<String> {
        self.0.iter().map(|(name, lack)| format!("{name}: {lack}")).collect()
    }
}

/// So that it can be the message of a [`CallError`].
impl From<NoBackend> for String {
    fn from(error: NoBackend) -> Self {
        error.to_string()
    }
}

fn reinstall(name: &str) -> String {
    format!(
        "install it again with `agent plugin install FILE`, or run `agent plugin remove {name}`"
    )
}
