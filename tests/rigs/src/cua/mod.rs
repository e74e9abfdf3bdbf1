//! Cua Driver for the tests: the real one, a fake for its faults, and a stand-in for its download.

mod download;
mod fake;

pub use download::Download;
pub use fake::FakeDriver;

use crate::agent::Agent;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The makers' binary, from the virtual environment that `make test` creates.
pub fn real_driver() -> PathBuf {
    let libraries = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/venv/lib");
    let pythons = fs::read_dir(libraries).into_iter().flatten().flatten();
    pythons
        .filter_map(|python| {
            python.path().join("site-packages/cua_driver/bin/cua-driver").canonicalize().ok()
        })
        .next()
        .expect("cua-driver is in target/venv; `make test` puts it there")
}

/// Puts the real driver where Cua's installer would.
pub fn install_real_driver(agent: &Agent) {
    symlink(real_driver(), installed_path(agent)).expect("a link to the driver");
}

/// `~/.local/bin/cua-driver`, with its folder made.
pub fn installed_path(agent: &Agent) -> PathBuf {
    let folder = agent.user_home().join(".local/bin");
    fs::create_dir_all(&folder).expect("a folder for the driver");
    folder.join("cua-driver")
}

/// Whether the process exists and is more than a zombie.
pub fn is_alive(pid: u32) -> bool {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    stat.rsplit_once(") ").is_some_and(|(_, rest)| !rest.starts_with(['Z', 'X']))
}

/// Whether a signal has suspended the process.
pub fn is_frozen(pid: u32) -> bool {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with('T'))
}

/// The live processes that have this agent's `$HOME` and whose program has this name.
pub fn processes(agent: &Agent, program: &str) -> Vec<u32> {
    let home = format!("HOME={}", agent.user_home().display());
    let listed = fs::read_dir("/proc").expect("the process table").flatten();
    let read =
        |pid: u32, file| fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
    listed
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|&pid| read(pid, "comm").trim() == program && is_alive(pid))
        .filter(|&pid| read(pid, "environ").split('\0').any(|variable| variable == home))
        .collect()
}

/// `install` writes it, since a file that this process holds open for writing cannot be run by a
/// child that another test forks meanwhile.
pub fn write_program(path: &Path, text: &str) {
    let source = path.with_extension("source");
    fs::write(&source, text).expect("writing a script");
    let installed = Command::new("install").arg(&source).arg(path).status();
    assert!(installed.expect("install runs").success());
}
