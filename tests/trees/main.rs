//! Records what real apps publish over AT-SPI into `tests/fixtures/trees`, on which `plugins/linux`
//! is tested with no desktop. `make trees` runs it; arguments pick recordings by name.

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../e2e/x11/driver.rs"]
mod driver;
#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../e2e/computer/elements/page.rs"]
mod page;

use agent_core::Class;
use agent_core::backend::{Rect, Window, WindowKind};
use agent_desktop::apps::Apps;
use agent_desktop::atspi::{Atspi, Item};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_for;
use driver::Driver;
use page::Page;
use serde_json::{Value, json};
use std::fs;
use std::time::{Duration, Instant};

const BINARY: &str = env!("CARGO_BIN_EXE_agent");
const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests");
/// A tree that has kept its size for this long is complete.
const STEADY: Duration = Duration::from_secs(1);

/// The recording's name, the command, and a name or a text that its finished window has.
const APPS: [(&str, &str, &str); 11] = [
    ("galculator", "galculator", "7"),
    ("galculator-2x", "env GDK_SCALE=2 galculator", "7"),
    ("mousepad", "mousepad files/notes.txt", "first line"),
    ("thunar", "thunar files", "File"),
    ("gtk3-widget-factory", "gtk3-widget-factory", "checkbutton"),
    ("gtk4-widget-factory", "env GSK_RENDERER=cairo gtk4-widget-factory", "checkbutton"),
    ("kate", "env QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 kate --block files/notes.txt", "first line"),
    ("writer", "env SAL_USE_VCLPLUGIN=gtk3 soffice --norestore files/notes.txt", "first line"),
    ("calc", "env SAL_USE_VCLPLUGIN=gtk3 soffice --norestore --calc", "Sheet1"),
    ("chromium", "chromium --force-device-scale-factor=1", "The end"),
    ("chromium-2x", "chromium --force-device-scale-factor=2", "Delete all"),
];

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1));
    for (name, command, sign) in APPS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            fs::write(format!("{TESTS}/fixtures/trees/{name}.jsonl"), record(command, sign))
                .unwrap();
            println!("Recorded {name}");
        }
    }
}

fn record(command: &str, sign: &str) -> String {
    let desktop = Desktop::x11(1600, 1000);
    // In the middle, the pointer would bring up a tooltip.
    desktop.run("xdotool", &["mousemove", "0", "0"]);
    start(&desktop, command);
    let mut driver = Driver::on(&desktop);
    let mut atspi = Atspi::new(Apps::new(desktop.env().into_iter().collect(), None));
    let mut last = (0, Instant::now());
    let text = wait_for(&format!("{command} to show {sign}"), || {
        let windows = driver.survey().windows;
        let plain = windows.iter().filter(|window| window.kind == WindowKind::Normal);
        let mut read = plain.filter_map(|window| read(&driver, &mut atspi, window));
        let text = read.find(|text| text.contains(sign))?;
        if text.lines().count() != last.0 {
            last = (text.lines().count(), Instant::now());
        }
        (last.1.elapsed() > STEADY).then_some(text)
    });
    text.replace(desktop.home().to_str().unwrap(), "/home/person")
}

fn start(desktop: &Desktop, command: &str) {
    let office = desktop.home().join("config/libreoffice/4/user");
    fs::create_dir_all(&office).unwrap();
    let no_tips = include_str!("../e2e/computer/elements/no-tips.xcu");
    fs::write(office.join("registrymodifications.xcu"), no_tips).unwrap();
    fs::create_dir(desktop.home().join("files")).unwrap();
    fs::write(desktop.home().join("files/notes.txt"), "first line\nlast line\n").unwrap();
    match Vec::from_iter(command.split(' '))[..] {
        ["chromium", scale] => {
            let page = Page::with(include_str!("../e2e/computer/elements/traps.html"));
            page.open(desktop, &["--force-renderer-accessibility", scale])
        }
        ref words => desktop.spawn(words[0], &words[1..]),
    };
}

/// A line for the window, and one for each item.
fn read(driver: &Driver, atspi: &mut Atspi, window: &Window) -> Option<String> {
    let ticket = driver.ticket(Class::Observe);
    let app = atspi.find_application(window.app.pid, &ticket).ok()??;
    let frame = app.frames.iter().find(|frame| window.title.starts_with(&frame.name))?;
    let items = atspi.read(std::slice::from_ref(&frame.object), false, &ticket).ok()?.items;
    let head = json!({"toolkit": format!("{:?}", app.toolkit), "bounds": corners(window.bounds)});
    let lines = [head].into_iter().chain(items.iter().map(|item| line(item, &items)));
    Some(lines.map(|line| format!("{line}\n")).collect())
}

/// Items are named by their position, and whatever is empty is left out.
fn line(item: &Item, all: &[Item]) -> Value {
    let position = |object: &String| all.iter().position(|it| it.object == *object);
    let has = item.interfaces;
    let interfaces = [has.action, has.text, has.editable_text, has.value, has.selection];
    let mut line = json!({
        "parent": item.parent,
        "role": item.role,
        "states": item.states,
        "interfaces": interfaces.into_iter().rfold(0, |bits, has| bits << 1 | u8::from(has)),
        "name": item.name,
        "description": item.description,
        "extents": item.extents.map(corners),
        "text": item.text,
        "number": item.number,
        "actions": item.actions,
        "labelled_by": Vec::from_iter(item.labelled_by.iter().filter_map(position)),
    });
    let is_empty = |key: &str, value: &Value| {
        value.is_null() || *value == json!([]) || *value == "" && key != "text"
    };
    line.as_object_mut().unwrap().retain(|key, value| !is_empty(key, value));
    line
}

fn corners(Rect { x, y, width, height }: Rect) -> Value {
    json!([x, y, width, height])
}
