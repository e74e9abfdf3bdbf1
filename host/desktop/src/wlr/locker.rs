//! Whether the screen is locked. No wlroots protocol says, so this looks for the locking program.

use crate::apps::Apps;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const LOCKERS: [&str; 4] = ["swaylock", "gtklock", "waylock", "hyprlock"];

pub fn is_running(apps: &Apps) -> bool {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten().map(|it| it.path());
    processes.filter(|process| is_a_locker(process)).any(|process| locks_this(&process, apps))
}

fn is_a_locker(process: &Path) -> bool {
    // Some distributions wrap programs as `.NAME-wrapped`.
    let name = fs::read_to_string(process.join("comm")).unwrap_or_default();
    let has_ended = || fs::read(process.join("cmdline")).unwrap_or_default().is_empty();
    LOCKERS.iter().any(|locker| name.trim_start_matches('.').starts_with(locker)) && !has_ended()
}

/// One that guards its memory hides its variables too, and then its owner has to decide.
fn locks_this(process: &Path, apps: &Apps) -> bool {
    let Ok(variables) = fs::read(process.join("environ")) else {
        let owner = fs::metadata(process).map(|process| process.uid());
        return owner.is_ok_and(|owner| [0, rustix::process::getuid().as_raw()].contains(&owner));
    };
    ["XDG_RUNTIME_DIR", "WAYLAND_DISPLAY"].iter().all(|name| {
        let ours = format!("{name}={}", apps.variable(name).unwrap_or_default());
        variables.split(|byte| *byte == 0).any(|variable| variable == ours.as_bytes())
    })
}
