//! The keys and the button that a backend has pressed in a tab, and not let go.

use agent_browser::{Browser, Command};
use serde_json::{Value, json};
use std::sync::Arc;

const KEY: &str = "Input.dispatchKeyEvent";
const MOUSE: &str = "Input.dispatchMouseEvent";
const DRAGS: &str = "Input.setInterceptDrags";

#[derive(Default)]
pub(super) struct Held(Vec<Release>);

struct Release {
    browser: Arc<Browser>,
    tab: u64,
    method: &'static str,
    parameters: Value,
}

impl Held {
    pub fn note(&mut self, browser: &Arc<Browser>, tab: u64, command: &Command) {
        let given = &command.parameters;
        let released = |kind: &str| {
            let mut parameters = given.clone();
            parameters["type"] = kind.into();
            parameters
        };
        let (method, parameters, is_pressed) = match (&*command.method, given["type"].as_str()) {
            (KEY, Some(kind)) => (KEY, released("keyUp"), kind != "keyUp"),
            // Away from the page, so that letting go is no click.
            (MOUSE, Some(kind @ ("mousePressed" | "mouseReleased"))) => {
                let away =
                    json!({"type": "mouseReleased", "button": given["button"], "x": -1, "y": -1});
                (MOUSE, away, kind == "mousePressed")
            }
            (DRAGS, _) => (DRAGS, json!({"enabled": false}), given["enabled"] == true),
            _ => return,
        };
        let is_same = |it: &Release| {
            (it.tab, it.method) == (tab, method)
                && ["key", "button"].iter().all(|name| it.parameters[*name] == parameters[*name])
        };
        self.0.retain(|it| !is_same(it));
        if is_pressed {
            self.0.push(Release { browser: Arc::clone(browser), tab, method, parameters });
        }
    }

    pub fn let_go(&mut self) {
        for Release { browser, tab, method, parameters } in self.0.drain(..).rev() {
            browser.tell(tab, method, parameters);
        }
    }
}
