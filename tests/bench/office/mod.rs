//! Calc, Writer and Kate beside Cua Driver, each filling a screen of 1920x1080.

pub mod steps;
pub mod tasks;

use crate::client::Client;
use crate::peer::{driver, joined, window_of};
use crate::product::Product;
use crate::tasks::Read;
use agent_rigs::desktop::{App, Desktop};
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;

const OFFICE_SETTINGS: &str = include_str!("../../tasks/office.xcu");
/// Cua gives what it has read when its time is up, and Kate never answers one of its questions.
const CUAS_TIME_LIMITS: [u32; 5] = [100, 200, 400, 1000, 20_000];

struct Office {
    desktop: Desktop,
    cua: Client,
    ours: Product,
    opened: u32,
}

/// The only one of its process, since Cua reads all of a process's windows.
struct Document {
    app: App,
    file: PathBuf,
    pid: u32,
    /// As Cua's tools take it.
    window: Value,
    /// Cua's arguments for its quickest read that still has all of the window's elements.
    look: Value,
}

impl Office {
    fn begin() -> Self {
        let desktop = Desktop::x11(1920, 1080);
        let profile = desktop.home().join("config/libreoffice/4/user");
        fs::create_dir_all(&profile).unwrap();
        fs::write(profile.join("registrymodifications.xcu"), OFFICE_SETTINGS).unwrap();
        Self {
            cua: Client::start(driver(&desktop)),
            ours: Product::on(&desktop),
            desktop,
            opened: 0,
        }
    }

    /// In Kate if its name ends in `.txt`.
    fn open(&mut self, name: &str, content: &str) -> Document {
        // The window of the one before can outlast its process for a moment.
        self.opened += 1;
        let name = &format!("{:02}-{name}", self.opened);
        let file = self.desktop.home().join(name);
        fs::write(&file, content).unwrap();
        let (program, arguments, last) = match name.ends_with(".txt") {
            true => ("kate", ["--block", "--new"], "\"Redo\""),
            false => ("soffice", ["--nologo", "--norestore"], "\"100%\""),
        };
        let mut command = self.desktop.command(program);
        command.env("SAL_USE_VCLPLUGIN", "gtk3").env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1");
        let app = self.desktop.start(command.args(arguments).arg(&file));
        let id = self.desktop.wait_for_window(name).to_string();
        self.desktop
            .run("xdotool", &["windowmove", &id, "0", "0", "windowsize", &id, "1916", "1054"]);
        let pid = self.desktop.run("xdotool", &["getwindowpid", &id]).trim().parse().unwrap();
        let window = window_of(&mut self.cua, pid);
        let look =
            |time| json!({"include_screenshot": false, "max_elements": 5000, "timeout_ms": time});
        let mut is_whole = |look: &Value| {
            self.cua.call("get_window_state", joined(&window, look.clone())).text().contains(last)
        };
        wait_until("the app to be ready", || is_whole(&look(20_000)));
        let look = match program {
            "kate" => {
                CUAS_TIME_LIMITS.map(look).into_iter().find(|it| is_whole(it) && is_whole(it))
            }
            _ => Some(look(20_000)),
        };
        Document { app, file, pid, window, look: look.unwrap() }
    }

    fn read_by_cua(&mut self, document: &Document) -> Read {
        let arguments = joined(&document.window, document.look.clone());
        Read(self.cua.call("get_window_state", arguments).0["structuredContent"].take())
    }
}

impl Document {
    fn run_steps(&self, steps: Value) -> Value {
        joined(&self.window, json!({"steps": steps, "observe": self.look}))
    }

    fn close(self) {
        self.app.kill();
        let is_gone =
            || fs::read(format!("/proc/{}/cmdline", self.pid)).unwrap_or_default().is_empty();
        wait_until("the app to end", is_gone);
    }
}

fn typed_by_cua(text: &str) -> Value {
    json!({"type_text": {"text": text, "delivery_mode": "foreground"}})
}
