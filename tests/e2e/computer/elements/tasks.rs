//! Six tasks on real apps, for any backend and any way of calling the tool.
//!
//! Each starts its app, does the work in at most four calls with no coordinates, asks the app or
//! the disk whether it was done, and ends the app.

use super::page::Page;
use super::witness;
use agent_rigs::desktop::{App, Desktop};
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::{Value, json};
use std::fs;
use std::time::{Duration, Instant};

const MAX_CALLS: usize = 4;

pub const PASSWORD: &str = "dummy-pw-4821";

/// Calls the `computer` tool with these arguments, and gives the text of its result or its error.
pub type Call<'a> = &'a mut dyn FnMut(Value) -> Result<String, String>;

pub type Task = fn(&Desktop, Call) -> Cost;

/// What the calls of a task took. Waiting for its app to start does not count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub calls: usize,
    pub bytes: usize,
    pub time: Duration,
}

pub fn galculator(desktop: &Desktop, call: Call) -> Cost {
    let mut work = Work::on(desktop.spawn("galculator", &[]), "galculator", call);
    work.observe();
    work.batch(["1", "2", "*", "3", "4", "="].map(|key| click("button", key)));
    wait_until("408 on the display", || work.facts(desktop).iter().any(|it| it.text == "408"));
    work.finish()
}

pub fn mousepad(desktop: &Desktop, call: Call) -> Cost {
    const TEXT: &str = "héllo wörld 你好";
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("greeting.txt");
    let mut work = Work::on(desktop.spawn("mousepad", &["--disable-server"]), "Mousepad", call);
    work.observe();
    work.batch([
        set("text area", "", TEXT),
        click("menu", "File"),
        click("menu item", "Save As"),
        set("entry", "Name", file.to_str().unwrap()),
        click("button", "Save"),
    ]);
    wait_until("the text in the file", || fs::read_to_string(&file).is_ok_and(|it| it == TEXT));
    work.finish()
}

pub fn zenity(desktop: &Desktop, call: Call) -> Cost {
    let fields = ["--add-entry=First name", "--add-entry=Town", "--add-password=Password"];
    let app = desktop.spawn("zenity", &[&["--forms", "--title=Sign up"][..], &fields].concat());
    let mut work = Work::on(app, "Sign up", call);
    work.observe();
    let result = work.batch([
        set("entry", "First name", "Zoë"),
        set("entry", "Town", "Łódź"),
        set("entry", "Password", PASSWORD),
        click("button", "OK"),
    ]);
    assert!(!result.contains(PASSWORD), "{result}");
    assert!(work.app.wait().success());
    assert_eq!(work.app.stdout(), format!("Zoë|Łódź|{PASSWORD}\n"));
    work.finish()
}

pub fn widget_factory(desktop: &Desktop, call: Call) -> Cost {
    let mut work = Work::on(desktop.spawn("gtk3-widget-factory", &[]), "", call);
    let tree = work.observe();
    let state = |work: &Work| {
        let facts = work.facts(desktop);
        let count = |fits: fn(&witness::Fact) -> bool| facts.iter().filter(|it| fits(it)).count();
        [
            count(|it| it.role == "check box" && it.checked),
            count(|it| it.role == "slider" && it.number == Some(73.0)),
            count(|it| it.role == "combo box" && it.name == "Right"),
        ]
    };
    let before = state(&work);
    // Its controls share their names, so they go by index.
    let first = |start: &str| {
        let is_plain =
            |row: &str| ["checked", "mixed", "disabled"].iter().all(|s| !row.contains(s));
        index_of(&tree, |row| row.starts_with(start) && is_plain(row))
    };
    work.batch([
        json!({"action": "click", "element": first("checkbox")}),
        json!({"action": "set_value", "element": first("slider"), "value": "73"}),
        set("combo box", "Left", "Right"),
    ]);
    // Some of its sliders move together.
    wait_until("all three changes", || {
        state(&work).iter().zip(before).all(|(now, then)| *now > then)
    });
    work.finish()
}

pub fn replace_word(desktop: &Desktop, call: Call) -> Cost {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("fish.txt");
    fs::write(&file, "één fish, two fish, red\n").unwrap();
    let app = desktop.spawn("mousepad", &["--disable-server", file.to_str().unwrap()]);
    let mut work = Work::on(app, "fish.txt", call);
    work.observe();
    let area = json!({"role": "text area", "name": ""});
    work.batch([
        json!({"action": "select_text", "match": area, "text": "fish", "prefix": "two "}),
        json!({"action": "type", "text": "birds"}),
        click("menu", "File"),
        click("menu item", "Save"),
    ]);
    let saved = || fs::read_to_string(&file).is_ok_and(|it| it == "één fish, two birds, red\n");
    wait_until("the new word in the file", saved);
    work.finish()
}

pub fn chromium(desktop: &Desktop, call: Call) -> Cost {
    let page = Page::serve();
    let mut work = Work::on(page.open(desktop, &["--force-renderer-accessibility"]), "Order", call);
    work.observe();
    work.call(json!({
        "action": "wait", "pid": work.app.pid(), "duration_ms": 10_000,
        "until": {"match": {"role": "button", "name": "Send"}},
    }));
    work.batch([
        set("entry", "Name", "Zoë 你好"),
        set("combo box", "Size", "Large"),
        click("checkbox", "Gift wrap"),
        click("button", "Send"),
    ]);
    assert_eq!(page.sent(), "name=Zo%C3%AB+%E4%BD%A0%E5%A5%BD&size=Large&wrap=on");
    work.finish()
}

pub fn click(role: &str, name: &str) -> Value {
    json!({"action": "click", "match": {"role": role, "name": name}})
}

pub fn set(role: &str, name: &str, value: &str) -> Value {
    json!({"action": "set_value", "match": {"role": role, "name": name}, "value": value})
}

/// The index of the first row that fits. `fits` gets the row from its role on.
#[track_caller]
pub fn index_of(tree: &str, fits: impl Fn(&str) -> bool) -> u32 {
    let found = agent_rigs::rows::of(tree).into_iter().find(|(_, row)| fits(row)).map(|it| it.0);
    found.unwrap_or_else(|| panic!("no such row in:\n{tree}"))
}

pub fn frame_of(result: &str) -> Option<&str> {
    result.split_once("frame_id=")?.1.split_whitespace().next()
}

/// Waits until the tool lists a window of the app with `title` in its title.
pub fn await_window(app: &App, title: &str, call: Call) {
    let pid = format!("pid={} ", app.pid());
    wait_for(&format!("a window called {title:?}"), || {
        let windows = call(json!({"action": "windows"})).ok()?;
        let mut titles = windows.lines().filter_map(|row| row.split_once(&pid));
        let found = titles.any(|(_, rest)| rest.contains(title));
        // Each look is a recorded call, and a starting app needs the processor more.
        (!found).then(|| std::thread::sleep(Duration::from_millis(100)));
        found.then_some(())
    });
}

struct Work<'a> {
    app: App,
    call: Call<'a>,
    frame: String,
    cost: Cost,
}

impl<'a> Work<'a> {
    fn on(app: App, title: &str, call: Call<'a>) -> Self {
        await_window(&app, title, call);
        Self { app, call, frame: String::new(), cost: Cost::default() }
    }

    #[track_caller]
    fn call(&mut self, arguments: Value) -> String {
        let began = Instant::now();
        let result = (self.call)(arguments.clone());
        self.cost.time += began.elapsed();
        let text = result.unwrap_or_else(|error| panic!("{arguments}\nfailed: {error}"));
        self.cost.calls += 1;
        self.cost.bytes += text.len();
        self.frame = frame_of(&text).unwrap_or(&self.frame).to_owned();
        text
    }

    #[track_caller]
    fn observe(&mut self) -> String {
        self.call(json!({"action": "observe", "pid": self.app.pid()}))
    }

    #[track_caller]
    fn batch<const N: usize>(&mut self, steps: [Value; N]) -> String {
        self.call(json!({"action": "batch", "frame_id": self.frame, "steps": steps[..]}))
    }

    fn facts(&self, desktop: &Desktop) -> Vec<witness::Fact> {
        witness::facts(desktop, &self.app)
    }

    fn finish(self) -> Cost {
        self.app.kill();
        assert!(self.cost.calls <= MAX_CALLS, "{:?}", self.cost);
        self.cost
    }
}
