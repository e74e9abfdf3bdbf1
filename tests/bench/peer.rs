//! Single steps against Cua Driver, tuned, on one desktop and through one client.
//!
//! The two take turns, so that both meet the same load. What sets a step up or checks it is not timed.

use crate::client::{Client, Outcome};
use crate::elements::{tasks, witness};
use crate::measure::{Goal, Samples, compare, heading, megabytes, rounds, row};
use crate::product::Product;
use agent_rigs::cua::real_driver;
use agent_rigs::desktop::{App, Desktop, MAGENTA, Probe};
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

/// What our screenshot of 1920x1080 is scaled to, and so what Cua is asked for.
const IMAGE_WIDTH: u32 = 1456;

/// The fastest set-up that Cua documents, with its telemetry and update check off.
pub fn driver(desktop: &Desktop) -> Command {
    let mut driver = desktop.command(real_driver().to_str().unwrap());
    driver.args(["mcp", "--no-overlay"]).envs([
        ("CUA_DRIVER_RS_TELEMETRY_ENABLED", "false"),
        ("CUA_TELEMETRY_ENABLED", "false"),
        ("CUA_DRIVER_RS_UPDATE_CHECK", "false"),
        ("CUA_DRIVER_WINDOW_CHANGE_TIMEOUT_MS", "0"),
        ("CUA_DRIVER_KEY_GAP_MS", "0"),
    ]);
    driver
}

/// The arguments that name the window of a process to Cua, once it has one.
pub fn window_of(cua: &mut Client, pid: u32) -> Value {
    wait_for("Cua to list the window", || {
        let listed = cua.call("list_windows", json!({ "pid": pid })).0;
        let id = listed["structuredContent"]["windows"][0]["window_id"].as_u64()?;
        Some(json!({"pid": pid, "window_id": id}))
    })
}

/// Both objects' fields.
pub fn joined(first: &Value, second: Value) -> Value {
    let fields = [first, &second].into_iter().flat_map(|it| it.as_object().unwrap().clone());
    Value::Object(fields.collect())
}

struct Pair<'a> {
    desktop: &'a Desktop,
    cua: Client,
    ours: Product,
}

pub fn run() {
    let desktop = &Desktop::x11(1920, 1080);
    let mut pair =
        Pair { desktop, cua: Client::start(driver(desktop)), ours: Product::on(desktop) };
    heading("Cua Driver", "agent");
    let factory = desktop.spawn("gtk3-widget-factory", &[]);
    pair.trees("widget-factory", &factory, "page 3");
    // It animates, which would slow every later row of both.
    factory.kill();
    let mousepad = desktop.spawn("mousepad", &["--disable-server"]);
    pair.trees("mousepad", &mousepad, "Document");
    pair.changed_trees("mousepad", &mousepad, "ctrl+a");
    let galculator = desktop.spawn("galculator", &[]);
    pair.trees("galculator", &galculator, "sqrt");
    pair.changed_trees("galculator", &galculator, "Escape");
    pair.clicks(&galculator);
    let probe = desktop.probe(&["--title", "Probe"]);
    pair.screenshots();
    pair.typing(&probe);
    pair.memory();
}

impl Pair<'_> {
    /// Cua's arguments for a whole tree, and ours.
    fn reads(&mut self, app: &App) -> (Value, Value) {
        let whole =
            json!({"include_screenshot": false, "max_elements": 5000, "timeout_ms": 20_000});
        let read = joined(&window_of(&mut self.cua, app.pid()), whole);
        (read, json!({"action": "observe", "pid": app.pid(), "full": true}))
    }

    /// Nobody touches the app, so ours can reuse its tree unless the app moves by itself.
    fn trees(&mut self, name: &str, app: &App, label: &str) {
        let (read, observe) = self.reads(app);
        wait_until("both to see the app", || {
            self.cua.call("get_window_state", read.clone()).text().contains(label)
                && self.ours.call(observe.clone()).text().contains(label)
        });
        let (mut theirs, mut ours) = (Samples::default(), Samples::default());
        for _ in 0..rounds() {
            shows(&theirs.time(|| self.cua.call("get_window_state", read.clone())), label);
            shows(&ours.time(|| self.ours.call(observe.clone())), label);
        }
        compare(&format!("Whole tree of {name}"), &theirs, &ours, Goal::AtLeast(10.0));
    }

    /// A number is typed before each read, which has to show it. The key `clear` makes room.
    fn changed_trees(&mut self, name: &str, app: &App, clear: &str) {
        let (read, observe) = self.reads(app);
        let (mut theirs, mut ours) = (Samples::default(), Samples::default());
        for round in 0..2 * rounds() {
            // galculator loses a key that comes twice in quick succession.
            let number = format!("{}{}", 1 + round % 4, 5 + round % 5);
            self.desktop.run("xdotool", &["key", clear, "type", &number]);
            wait_until("the number", || self.display(app) == number);
            let tree = if round % 2 == 0 {
                theirs.time(|| self.cua.call("get_window_state", read.clone()))
            } else {
                ours.time(|| self.ours.call(observe.clone()))
            };
            shows(&tree, &format!("\"{number}\""));
        }
        let work = format!("Whole tree of {name}, changed between reads");
        compare(&work, &theirs, &ours, Goal::AtLeast(10.0));
    }

    /// Cua gets the click and the read in one `run_steps`, which is its quickest way.
    fn clicks(&mut self, app: &App) {
        let window = window_of(&mut self.cua, app.pid());
        let read = joined(&window, json!({"include_screenshot": false}));
        let observe = json!({"action": "observe", "pid": app.pid(), "full": true});
        let (mut theirs, mut ours) = (Samples::default(), Samples::default());
        let mut clear = true;
        for round in 0..2 * rounds() {
            if clear {
                // After the point, the display is never taken for a digit's button.
                let steps = ["AC", "."].map(|name| tasks::click("toggle button", name));
                let frame = self.ours.call(observe.clone()).frame_id();
                self.ours.call(json!({"action": "batch", "frame_id": frame, "steps": steps})).ok();
            }
            let digit = (1 + round % 9).to_string();
            let wanted = format!("{}{digit}", self.display(app));
            let button = format!("toggle button \"{digit}\"");
            let result = if round % 2 == 0 {
                let state = self.cua.call("get_window_state", read.clone());
                let snapshot = state.0["structuredContent"]["snapshot_id"].as_str().unwrap();
                let token = format!("{snapshot}:{}", index(&state, &button));
                let steps = json!({"steps": [{"click": {"element_token": token}}], "observe": {}});
                theirs.time(|| self.cua.call("run_steps", joined(&window, steps)))
            } else {
                let seen = self.ours.call(observe.clone());
                let (frame, element) = (seen.frame_id(), index(&seen, &button));
                let click = json!({"action": "click", "frame_id": frame, "element": element});
                ours.time(|| self.ours.call(click))
            };
            shows(&result, &format!("\"{wanted}\""));
            assert_eq!(self.display(app), wanted);
            clear = wanted.len() > 7;
        }
        compare("Click an element and get the settled result", &theirs, &ours, Goal::AtLeast(5.0));
    }

    fn display(&self, app: &App) -> String {
        let facts = witness::facts(self.desktop, app);
        facts.into_iter().find(|fact| fact.role == "text").expect("the display").text
    }

    /// A window moves before each shot, which has to show it where it now is.
    fn screenshots(&mut self) {
        let window = self.desktop.wait_for_window("Probe").to_string();
        let (mut theirs, mut ours) = (Samples::default(), Samples::default());
        let place = || self.desktop.screenshot().find(MAGENTA);
        for round in 0..2 * rounds() {
            let (before, x) = (place(), 100 + round % 7 * 150);
            self.desktop.run("xdotool", &["windowmove", "--sync", &window, &x.to_string(), "100"]);
            wait_until("the window to move", || place() != before);
            let shot = if round % 2 == 0 {
                let size = json!({ "max_image_dimension": IMAGE_WIDTH });
                theirs.time(|| self.cua.call("get_desktop_state", size))
            } else {
                ours.time(|| self.ours.call(json!({"action": "observe"})))
            };
            let (shot, real) =
                (shot.image(), self.desktop.screenshot().centre_of(MAGENTA).unwrap());
            assert_eq!(shot.width, IMAGE_WIDTH);
            assert!(shot.centre_of(MAGENTA).unwrap().0.abs_diff(real.0 * IMAGE_WIDTH / 1920) <= 3);
        }
        compare("Desktop screenshot, changed between shots", &theirs, &ours, Goal::AtLeast(10.0));
    }

    /// Our time includes the observation that shows the text. Cua's is the typing alone.
    fn typing(&mut self, probe: &Probe) {
        let pid = probe.app.pid();
        let (window, mut early) = (window_of(&mut self.cua, pid), 0);
        self.desktop.activate(self.desktop.wait_for_window("Probe"));
        let [mut theirs, mut ours, mut bare] = <[Samples; 3]>::default();
        for round in 0..3 * rounds() {
            self.desktop.run("xdotool", &["key", "ctrl+a", "BackSpace"]);
            probe.wait_for_text("");
            let text = format!("Round {round:04}, the quick brown fox: jumps!").repeat(6);
            let text = &text[..200];
            if round % 3 == 0 {
                let typing = joined(&window, json!({"text": text, "delivery_mode": "foreground"}));
                theirs.time(|| self.cua.call("type_text", typing)).ok();
            } else if round % 3 == 1 {
                bare.time(|| {
                    self.desktop.run("xdotool", &["type", "--delay", "0", text]);
                    probe.wait_for_text(text);
                });
            } else {
                let frame = self.ours.call(json!({"action": "observe", "pid": pid})).frame_id();
                let typing =
                    json!({"action": "type", "frame_id": frame, "text": text, "strategy": "event"});
                let look = json!({"action": "observe", "pid": pid, "full": true});
                ours.time(|| {
                    // A result that came too early does not stop the clock.
                    if !self.ours.call(typing).ok().contains(text) {
                        early += 1;
                        wait_until("the text", || self.ours.call(look.clone()).ok().contains(text));
                    }
                });
            }
            probe.wait_for_text(text);
        }
        let work = format!("200 characters as key events ({early} of our results came too early)");
        compare(&work, &theirs, &ours, Goal::AtLeast(10.0));
        let work = "The same from `xdotool` in place of agent, until the app has the text";
        compare(work, &theirs, &bare, Goal::AtLeast(10.0));
    }

    /// Ours is the TUI and `agent mcp`, with whatever they started. PSS counts a shared page once.
    fn memory(&self) {
        let ours = [family(self.ours.tui.pid()), family(self.ours.client.pid())].concat();
        for (name, field) in [("RSS", "VmRSS"), ("PSS", "Pss")] {
            let [theirs, ours] = [&family(self.cua.pid()), &ours]
                .map(|pids| pids.iter().map(|pid| megabytes(*pid, field)).sum::<f64>());
            let [first, second] = [theirs, ours].map(|size| format!("{size:.1} MB"));
            let work = format!("Memory after the run, all processes, {name}");
            row(&work, first, second, theirs / ours, Goal::AtLeast(1.0));
        }
    }
}

#[track_caller]
pub fn shows(result: &Outcome, wanted: &str) {
    let text = result.ok();
    assert!(text.contains(wanted), "{wanted} is not in:\n{text}");
}

fn index(tree: &Outcome, row: &str) -> u32 {
    index_in(&tree.ok(), row)
}

/// Both write a row as `[N] role "name"`, and Cua puts a dash before it.
pub fn index_in(tree: &str, row: &str) -> u32 {
    tasks::index_of(&tree.replace("- [", "["), |own| own.starts_with(row))
}

/// A process and its descendants.
fn family(pid: u32) -> Vec<u32> {
    let is_child = |other: &u32| {
        let status = fs::read_to_string(format!("/proc/{other}/status")).unwrap_or_default();
        status.contains(&format!("\nPPid:\t{pid}\n")) && status.contains("\nVmRSS:")
    };
    let all = fs::read_dir("/proc").unwrap().flatten();
    let all = all.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    all.filter(is_child).flat_map(family).chain([pid]).collect()
}
