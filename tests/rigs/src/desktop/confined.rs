//! The product's own confined desktop, with a way to start any command on it.

use super::{Desktop, Kind, Session};
use crate::agent::{Agent, Tui};
use crate::provider::Puppet;
use serde_json::json;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

/// An app with a window, so that `open` succeeds. Its first line closes that.
const DOOR: &str = "zenity --info & exec bash <> door";
/// The confined desktop has its own of these.
const ITS_OWN: [&str; 4] = ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];

impl Desktop {
    /// `agent` must be unattended. Its workspace becomes the folder around [`Desktop::home`].
    pub fn confined(agent: Agent, puppet: &Puppet) -> (Self, Tui) {
        let mut session = Session::new();
        let (door, entries) =
            (session.path("door"), agent.user_home().join(".local/share/applications"));
        session.run("mkfifo", &[door.to_str().unwrap()]);
        fs::create_dir_all(&entries).unwrap();
        let entry =
            format!("[Desktop Entry]\nType=Application\nName=zenity\nExec=bash -c \"{DOOR}\"");
        fs::write(entries.join("door.desktop"), entry).unwrap();
        let workspace = session.path("");
        let agent = agent
            .config(format!("confined = true\n[shell]\nnetwork = true\nworkspace = {workspace:?}"));
        let mut tui = agent.tui(&[]);
        puppet.call(&mut tui, "computer", json!({"action": "open", "app": "door"})).ok();
        puppet.finish(&mut tui);
        fs::write(&door, "pkill zenity\n").unwrap();

        let own = agent.root().join("tmp").read_dir().unwrap().map(|it| it.unwrap().path());
        let own = own.into_iter().find(|it| it.join("x11").exists()).expect("the desktop's folder");
        let socket = own.join("x11").read_dir().unwrap().next().unwrap().unwrap().path();
        session.set("DISPLAY", socket.to_str().unwrap());
        session.set("XAUTHORITY", own.join("Xauthority").to_str().unwrap());
        session.door = Some(door);
        (Self { session, kind: Kind::X11 }, tui)
    }
}

/// A command that has `command` started behind the door.
pub(super) fn through(door: &Path, command: &Command) -> Command {
    let quoted = |word: &OsStr| format!("'{}'", word.to_str().unwrap().replace('\'', r"'\''"));
    let variables = command.get_envs().filter(|(name, _)| !ITS_OWN.iter().any(|it| it == name));
    let variables =
        variables.filter_map(|(name, to)| Some(format!("{}={}", name.display(), quoted(to?))));
    let words = [command.get_program()].into_iter().chain(command.get_args()).map(quoted);
    let line = Vec::from_iter(variables.chain(words)).join(" ");
    let folder = quoted(command.get_current_dir().unwrap().as_os_str());
    let mut relay = Command::new("sh");
    relay
        .args(["-c", r#"printf '%s\n' "$0" > "$1""#, &format!("cd {folder}; {line} < /dev/null &")])
        .arg(door);
    relay
}
