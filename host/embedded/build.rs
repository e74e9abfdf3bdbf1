//! Compiles the built-in backends for `wasm32-wasip2`, so that no `.wasm` file is ever committed.

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const TARGET: &str = "wasm32-wasip2";
const PLUGINS: [&str; 5] = ["linux", "macos", "cua", "aio", "browser"];

fn main() {
    let root = PathBuf::from(variable("CARGO_MANIFEST_DIR")).join("../..");
    let out = PathBuf::from(variable("OUT_DIR"));
    println!("cargo::rerun-if-changed=../../plugins");
    println!("cargo::rerun-if-changed=../../wit");
    require_target();

    // Sharing the outer build's target folder would deadlock on its lock.
    let target_dir = env::var_os("AGENT_PLUGIN_TARGET_DIR").map_or(out.join("target"), Into::into);
    let mut cargo = Command::new(variable("CARGO"));
    cargo.current_dir(root).args(["build", "--locked", "--profile", "plugin", "--target", TARGET]);
    cargo.arg("--target-dir").arg(&target_dir);
    cargo.args(PLUGINS.map(|name| format!("--package=agent-plugin-{name}")));
    for outer in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS"]
    {
        cargo.env_remove(outer);
    }
    if !cargo.status().expect("cargo runs").success() {
        exit(1);
    }
    for name in PLUGINS {
        let built = target_dir.join(format!("{TARGET}/plugin/agent_plugin_{name}.wasm"));
        fs::copy(built, out.join(format!("{name}.wasm"))).expect("cargo built the component");
    }
}

fn require_target() {
    let printed = Command::new(variable("RUSTC"))
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()
        .expect("rustc runs");
    if !Path::new(String::from_utf8_lossy(&printed.stdout).trim()).is_dir() {
        eprintln!("The {TARGET} target is missing. Add it with: rustup target add {TARGET}");
        exit(1);
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}
