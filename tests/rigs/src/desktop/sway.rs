//! Headless sway.

use super::{Desktop, Kind, Screenshot, Session};
use serde_json::Value;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown, symlink};

/// sway refuses to run as root.
const NOBODY: u32 = 65534;

impl Desktop {
    pub fn sway(width: u32, height: u32) -> Self {
        let mut session = Session::new();
        let folder = session.path("sway");
        fs::create_dir(&folder).unwrap();
        let config = format!(
            "xwayland disable\nswaybg_command -\nswaynag_command -\n\
             output HEADLESS-1 resolution {width}x{height} position 0 0\n"
        );
        fs::write(folder.join("config"), config).unwrap();
        session.set("SWAYSOCK", folder.join("ipc").to_str().unwrap());

        let mut command = session.command("setpriv");
        if rustix::process::geteuid().is_root() {
            fs::set_permissions(session.path(""), Permissions::from_mode(0o711)).unwrap();
            chown(&folder, Some(NOBODY), None).unwrap();
            chown(folder.join("config"), Some(NOBODY), None).unwrap();
            command.args([format!("--reuid={NOBODY}"), format!("--regid={NOBODY}")]);
            command.arg("--clear-groups");
        }
        command.args(["sway", "-c", "config"]).current_dir(&folder);
        command.envs(["HOME", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME"].map(|name| (name, &folder)));
        command.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]);
        session.start(command.env("WLR_LIBINPUT_NO_DEVICES", "1"));
        session.start_bus("session");
        session.start_accessibility();
        session.wait_for("sway", || session.try_run("swaymsg", &["-t", "get_outputs"]).ok());

        // That is sway's first choice of name, and its folder is new.
        symlink(folder.join("wayland-1"), session.path("run/wayland-1")).unwrap();
        session.set("WAYLAND_DISPLAY", "wayland-1");
        session.set("XDG_SESSION_TYPE", "wayland");
        session.set("XDG_CURRENT_DESKTOP", "sway");
        session.set("GDK_BACKEND", "wayland");
        session.set("QT_QPA_PLATFORM", "wayland");
        Self { session, kind: Kind::Sway }
    }

    pub(super) fn sway_screenshot(&self) -> Screenshot {
        let file = self.session.path("screen.png");
        self.run("grim", &["-l", "0", file.to_str().unwrap()]);
        Screenshot::from_png(&fs::read(file).unwrap())
    }

    pub(super) fn sway_window(&self, part: &str) -> Option<u32> {
        let tree = self.run("swaymsg", &["-t", "get_tree"]);
        window_below(&serde_json::from_str(&tree).unwrap(), part)
    }
}

fn window_below(node: &Value, part: &str) -> Option<u32> {
    if node["visible"] == true && node["name"].as_str()?.contains(part) {
        return node["id"].as_u64()?.try_into().ok();
    }
    let children = ["nodes", "floating_nodes"].into_iter().filter_map(|it| node[it].as_array());
    children.flatten().find_map(|child| window_below(child, part))
}
