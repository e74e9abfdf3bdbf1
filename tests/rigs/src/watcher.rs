//! A person at the page of `/computer watch`, in a real browser.

use crate::agent::Tui;
use crate::web_browser::Browser;
use serde_json::{Value, json};

pub struct Watcher {
    pub page: Browser,
    pub address: String,
}

impl Watcher {
    pub fn start(tui: &mut Tui) -> Self {
        let earlier = printed_address(&tui.screen());
        tui.say("/computer watch");
        tui.wait_until("a new address", |screen| printed_address(screen) != earlier);
        Self::at_the_address_in(tui)
    }

    pub fn at_the_address_in(tui: &Tui) -> Self {
        let screen = tui.wait_until("the address", |screen| printed_address(screen).is_some());
        let address = printed_address(&screen).unwrap();
        let mut page = Browser::open(&address);
        page.wait_for("!one('#switch').hidden");
        Self { page, address }
    }

    pub fn take_over(&mut self) {
        self.page.click("#switch");
        self.page.wait_for_text("#switch", "Give back");
    }

    pub fn give_back(&mut self) {
        self.page.click("#switch");
        self.page.wait_for("driver != 'person'");
    }

    /// An expression for the middle of all that the picture has in about this colour, or null.
    pub fn place_of([red, green, blue]: [u8; 3]) -> String {
        format!(
            "(() => {{
                const {{data, width}} = context.getImageData(0, 0, canvas.width, canvas.height);
                let [count, x, y] = [0, 0, 0];
                for (let at = 0; at < data.length; at += 4) {{
                    if (Math.abs(data[at] - {red}) + Math.abs(data[at + 1] - {green}) + Math.abs(data[at + 2] - {blue}) > 24) continue;
                    [count, x, y] = [count + 1, x + at / 4 % width, y + at / 4 / width];
                }}
                return count > 100 ? [x / count, y / count] : null;
            }})()"
        )
    }

    /// Waits until the picture shows the colour, and gives its middle.
    #[track_caller]
    pub fn find(&mut self, colour: [u8; 3]) -> (f64, f64) {
        crate::wait::wait_for("the colour", || {
            serde_json::from_value(self.page.eval(&Self::place_of(colour))).ok()
        })
    }

    /// `at` is in the picture's own pixels.
    pub fn mouse(&mut self, kind: &str, at: (f64, f64), mut more: Value) {
        let shown = self
            .page
            .eval("(r => [r.x, r.y, r.width / canvas.width])(canvas.getBoundingClientRect())");
        let [left, top, scale]: [f64; 3] = serde_json::from_value(shown).unwrap();
        (more["type"], more["x"], more["y"]) =
            (kind.into(), (left + at.0 * scale).into(), (top + at.1 * scale).into());
        self.page.send("Input.dispatchMouseEvent", more);
    }

    pub fn click(&mut self, at: (f64, f64)) {
        self.drag(&[at]);
    }

    pub fn drag(&mut self, path: &[(f64, f64)]) {
        let left = || json!({"button": "left", "clickCount": 1});
        self.mouse("mousePressed", path[0], left());
        path[1..].iter().for_each(|at| self.mouse("mouseMoved", *at, json!({"button": "left"})));
        self.mouse("mouseReleased", path[path.len() - 1], left());
    }

    /// As an input method or a paste gives it.
    pub fn insert(&mut self, text: &str) {
        self.page.send("Input.insertText", json!({"text": text}));
    }

    /// `modifiers` are DevTools' bits: 2 is Ctrl.
    pub fn key(&mut self, key: &str, code: u8, modifiers: u8) {
        for kind in ["rawKeyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "modifiers": modifiers});
            self.page.send("Input.dispatchKeyEvent", event);
        }
    }
}

fn printed_address(screen: &str) -> Option<String> {
    let is_ours = |line: &&str| {
        line.starts_with("http://127.0.0.1:") && line.ends_with('/') && line.len() > 50
    };
    screen.lines().map(str::trim).rfind(is_ours).map(String::from)
}
