//! The rules of `docs/architecture.md` that the compiler does not hold by itself.

use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Each package of the workspace with what it depends on, tests aside.
fn packages() -> Vec<(String, BTreeSet<String>)> {
    let args = ["metadata", "--no-deps", "--format-version", "1"];
    let printed = Command::new(env!("CARGO")).args(args).current_dir(root()).output().unwrap();
    let metadata: Value = serde_json::from_slice(&printed.stdout).unwrap();
    let name = |of: &Value| of["name"].as_str().unwrap().to_owned();
    let package = |package: &Value| {
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        (name(package), dependencies.filter(|each| each["kind"] != "dev").map(name).collect())
    };
    metadata["packages"].as_array().unwrap().iter().map(package).collect()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| if path.is_dir() { sources(&path) } else { vec![path] };
    paths.flat_map(within).filter(|path| path.extension().is_some_and(|it| it == "rs")).collect()
}

/// The product's files that hold `text`, relative to the root.
fn mentioning(folders: &[&str], text: &str) -> Vec<String> {
    let files = folders.iter().flat_map(|folder| sources(&root().join(folder)));
    let files = files.filter(|file| {
        let source = fs::read_to_string(file).unwrap();
        source.split("#[cfg(test)]\nmod tests {").next().unwrap().contains(text)
    });
    let names = files.map(|file| file.strip_prefix(root()).unwrap().display().to_string());
    names.filter(|name| !name.contains("/tests")).collect()
}

#[test]
fn core_has_no_io_clock_or_async() {
    let (_, dependencies) = packages().into_iter().find(|(name, _)| name == "agent-core").unwrap();
    assert_eq!(
        Vec::from_iter(dependencies),
        ["csv", "serde", "serde_json", "unicode-normalization", "url", "wildmatch"]
    );
    let modules =
        ["fs", "io", "net", "env", "process", "thread"].map(|name| format!("std::{name}"));
    let others = ["Instant", "SystemTime", "async fn", ".await", "println!", "unsafe "];
    for forbidden in modules.iter().map(String::as_str).chain(others) {
        assert_eq!(mentioning(&["core/src"], forbidden), [""; 0], "core uses {forbidden}");
    }
}

#[test]
fn each_powerful_dependency_has_its_few_users() {
    let rules: [(&str, &[&str]); 6] = [
        ("redb", &["agent-store"]),
        ("wasmtime", &["agent-plugins"]),
        ("agent-store", &["agent", "agent-audit", "agent-link", "agent-runtime"]),
        ("agent-computer", &["agent-runtime"]),
        ("agent-shell", &["agent-runtime"]),
        ("agent-rigs", &[]),
    ];
    for (package, dependencies) in packages() {
        for (dependency, users) in rules {
            let allowed = users.contains(&package.as_str()) || !dependencies.contains(dependency);
            assert!(allowed, "{package} must not depend on {dependency}");
        }
        if package.starts_with("agent-plugin-") {
            let ours = dependencies.iter().filter(|name| name.starts_with("agent"));
            assert!(
                ours.into_iter().all(|name| name == "agent-plugin-kit"),
                "{package} reaches the host"
            );
        }
    }
}

#[test]
fn one_place_builds_a_gate_that_grants_and_one_takes_permits() {
    let product = ["cli", "core", "host", "store"];
    assert_eq!(mentioning(&product, "Gate::interactive("), ["host/runtime/src/config.rs"]);
    assert_eq!(mentioning(&product, "Gate::permit("), ["core/src/session/calls.rs"]);
    let interactive = mentioning(&product, "Session::interactive(");
    assert!(
        matches!(&interactive[..], [only] if only.starts_with("cli/src/tui/")),
        "{interactive:?}"
    );
}
