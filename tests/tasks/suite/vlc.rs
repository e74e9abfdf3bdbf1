use crate::platform::Platform;
use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, Verdict, same};
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

const APP: &str = "vlc";
const SETTINGS: &str = "vlc/vlcrc";
const BEFORE: &str = "[qt]\nqt-privacy-ask=0\n[core]\nmetadata-network-access=0\n";
const NOBODY: u32 = 65534;

fn open_vlc(stage: &mut Stage) {
    stage.configure(SETTINGS, BEFORE);
    let mut command = stage.desktop.command(APP);
    let is_root = fs::metadata(stage.desktop.home()).unwrap().uid() == 0;
    if is_root && stage.platform == Platform::Confined {
        // That desktop has one user, so a copy of VLC is kept from seeing that it is root.
        let copy = format!("sed s/geteuid/getppid/ /usr/bin/{APP} > {APP}; chmod +x {APP}");
        stage.desktop.run("sh", &["-c", &copy]);
        command = stage.desktop.command(stage.desktop.home().join(APP).to_str().unwrap());
    } else if is_root {
        admit_nobody(stage);
        command.uid(NOBODY).gid(NOBODY);
    }
    stage.desktop.start(command.env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"));
    stage.desktop.wait_for_window("VLC media player");
}

/// VLC does not run as root, so this desktop is opened to an unprivileged user. An accessibility
/// bus admits only its owner and root, so that user has to start it.
fn admit_nobody(stage: &Stage) {
    const LAUNCHER: &str = "/usr/libexec/at-spi-bus-launcher";
    const REGISTRY: &str = "/usr/libexec/at-spi2-registryd";
    let (desktop, folder) = (&stage.desktop, stage.desktop.home().parent().unwrap());
    [REGISTRY, LAUNCHER].into_iter().for_each(|program| desktop.kill(program));
    desktop.run("chown", &["-R", &NOBODY.to_string(), folder.to_str().unwrap()]);
    let rules = fs::read_to_string(folder.join("session.conf")).unwrap();
    let rules = rules.replace("</policy>", &format!("<allow user=\"{NOBODY}\"/></policy>"));
    fs::write(folder.join("session.conf"), rules).unwrap();
    let bus = ["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/"];
    desktop.run("dbus-send", &[&bus[..], &["org.freedesktop.DBus.ReloadConfig"]].concat());
    let mut launcher = desktop.command(LAUNCHER);
    desktop.start(launcher.args(["--launch-immediately", "--a11y=1"]).uid(NOBODY).gid(NOBODY));
    desktop.run("gdbus", &["wait", "--session", "--timeout", "20", "org.a11y.Bus"]);
    desktop.spawn(REGISTRY, &[]);
}

/// VLC writes every setting that has its default as a comment.
fn has_only(stage: &Stage, wanted: &[&str]) -> Verdict {
    let saved = fs::read_to_string(stage.config(SETTINGS)).unwrap_or_default();
    // A page of the settings that was shown writes its "Automatic" out.
    let is_set = |line: &&str| {
        line.starts_with(char::is_alphabetic) && !BEFORE.contains(line) && *line != "vout=any"
    };
    same(
        saved.contains("\nqt-privacy-ask=0") && !saved.contains("\nmetadata-network-access=1"),
        true,
    )?;
    same(
        BTreeSet::from_iter(saved.lines().filter(is_set)),
        wanted.iter().copied().collect::<BTreeSet<_>>(),
    )
}

pub const TASKS: &[Task] = &[
    Task {
        name: "vlc-keep-size",
        instruction: "VLC keeps changing the size of its window to fit each video. Make it stop.",
        set_up: open_vlc,
        changes: &[],
        check: |stage| has_only(stage, &["qt-video-autoresize=0"]),
        solve: |solver| {
            solver.look(APP, "Tools");
            solver.batch([menu("Tools > Preferences"), until(("button", "Save"))]);
            solver
                .batch([set("Resize interface to video size", "false"), click(("button", "Save"))]);
        },
    },
    Task {
        name: "vlc-snapshots",
        instruction: "Have VLC save its snapshots as JPEG files whose names begin with holiday-.",
        set_up: open_vlc,
        changes: &[],
        check: |stage| has_only(stage, &["snapshot-format=jpg", "snapshot-prefix=holiday-"]),
        solve: |solver| {
            solver.look(APP, "Tools");
            solver.batch([menu("Tools > Preferences"), click("Video"), until("Prefix")]);
            solver.batch([
                set(("entry", "Prefix"), "holiday-"),
                set(("combo box", "Format"), "jpg"),
                click(("button", "Save")),
            ]);
        },
    },
];
