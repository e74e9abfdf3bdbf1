//! Turns a package into something to instantiate, compiling it at most once per home.

use crate::package::Package;
use crate::state::State;
use crate::{imports, wasi};
use agent_core::Hash;
use agent_home::{Home, write_atomically};
use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash as _, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use wasmtime::component::{Component, InstancePre, Linker};
use wasmtime::{Config, Engine};

pub(crate) static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    Engine::new(Config::new().epoch_interruption(true)).expect("the configuration is valid")
});

/// Holds every import. A component links to those that it uses, so adding one breaks none.
static LINKER: LazyLock<Linker<State>> = LazyLock::new(|| {
    let mut linker = Linker::new(&ENGINE);
    wasi::link(&mut linker)
        .and_then(|()| imports::link(&mut linker))
        .expect("no import is defined twice");
    linker
});

static PREPARED: Mutex<BTreeMap<Hash, InstancePre<State>>> = Mutex::new(BTreeMap::new());

const FOLDER: &str = "cache";

/// Whether a component that had to be compiled is kept on disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cache {
    ReadWrite,
    ReadOnly,
}

pub(crate) fn prepare(
    package: &Package,
    home: &Home,
    cache: Cache,
) -> wasmtime::Result<InstancePre<State>> {
    let prepared = || PREPARED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(ready) = prepared().get(&package.hash) {
        return Ok(ready.clone());
    }
    let ready = LINKER.instantiate_pre(&component(package, home, cache)?)?;
    prepared().insert(package.hash, ready.clone());
    Ok(ready)
}

fn component(package: &Package, home: &Home, cache: Cache) -> wasmtime::Result<Component> {
    let path = cached_path(package, home);
    // SAFETY: only this function writes such a file, whole and by renaming, in a folder that only
    // its owner can use. The name holds the component's hash and the engine's.
    if let Ok(component) = unsafe { Component::deserialize_file(&ENGINE, &path) } {
        return Ok(component);
    }
    let component = Component::from_binary(&ENGINE, &package.bytes)?;
    if cache == Cache::ReadWrite
        && let Err(error) = keep(&component, &path, &package.manifest.name, home)
    {
        tracing::warn!("cannot cache {}: {error}", path.display());
    }
    Ok(component)
}

fn cached_path(package: &Package, home: &Home) -> PathBuf {
    let mut engine = DefaultHasher::new();
    ENGINE.precompile_compatibility_hash().hash(&mut engine);
    let Package { manifest, hash, .. } = package;
    home.path().join(FOLDER).join(format!("{}.{hash}.{:x}.cwasm", manifest.name, engine.finish()))
}

fn keep(component: &Component, path: &Path, name: &str, home: &Home) -> wasmtime::Result<()> {
    home.folder(FOLDER)?;
    forget(home, name);
    Ok(write_atomically(path, &component.serialize()?)?)
}

/// Deletes every compiled form of the plugin of this name. One that stays costs only space.
pub(crate) fn forget(home: &Home, name: &str) {
    let prefix = format!("{name}.");
    for entry in fs::read_dir(home.path().join(FOLDER)).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
