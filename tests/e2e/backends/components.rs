//! The example and test components, built once for all tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const PACKAGES: [&str; 6] =
    ["clicker", "first-wit-narrow", "first-wit-whole", "pages", "rogue", "second-wit"];

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = target_folder();
    let built = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["build", "--locked", "--profile=plugin", "--target=wasm32-wasip2"])
        .args(PACKAGES.map(|name| format!("--package={name}")))
        .arg("--target-dir")
        .arg(&target)
        .env_remove("RUSTFLAGS")
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    target.join("wasm32-wasip2/plugin")
});

pub fn component(name: &str) -> String {
    BUILT.join(format!("{}.wasm", name.replace('-', "_"))).display().to_string()
}

/// The one that the built-in backends were compiled in, which has the kit built already.
fn target_folder() -> PathBuf {
    let builds = fs::read_dir(Path::new(crate::BINARY).with_file_name("build")).unwrap().flatten();
    let newest = builds.map(|build| build.path().join("out")).filter_map(|out| {
        Some((out.join("cua.wasm").metadata().ok()?.modified().ok()?, out.join("target")))
    });
    newest.max().map_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join("components"), |found| found.1)
}
