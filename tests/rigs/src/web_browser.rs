//! Headless Chromium, driven through its DevTools protocol on a pair of pipes.

use crate::wait::wait_until;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use tempfile::TempDir;

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    last_id: u64,
    /// Every address that a page asked for.
    pub requests: Vec<String>,
    /// Exceptions, and whatever a page's policy blocked.
    pub errors: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn open(address: &str) -> Self {
        let profile = TempDir::new().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.args(["--headless", "--remote-debugging-pipe", "--disable-gpu"]);
        command.args(crate::desktop::chromium_as_root());
        command.args(["--disable-background-networking", "--hide-scrollbars", "--no-proxy-server"]);
        command.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        command.env_clear().env("PATH", "/usr/bin:/bin");
        command.envs(["HOME", "TMPDIR"].map(|name| (name, profile.path())));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        let mut process = command.spawn().expect("starting Chromium");
        let answers = BufReader::new(process.stdout.take().unwrap());
        let (session, requests, errors) = Default::default();
        let mut browser =
            Self { process, answers, session, last_id: 0, requests, errors, _profile: profile };

        let tab = browser.send("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = browser.send("Target.attachToTarget", attach)["sessionId"].take();
        for domain in ["Network", "Runtime", "Log"] {
            browser.send(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1200, 800);
        browser.go(address);
        browser
    }

    pub fn go(&mut self, address: &str) {
        self.eval("window.left = true");
        self.send("Page.navigate", json!({"url": address}));
        self.wait_for("!window.left && document.readyState == 'complete'");
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.send("Emulation.setDeviceMetricsOverride", size);
    }

    /// `light` or `dark`, as the system's preference.
    pub fn prefer(&mut self, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.send("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    /// Null if it throws.
    pub fn eval(&mut self, expression: &str) -> Value {
        let asked = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        self.send("Runtime.evaluate", asked)["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        wait_until(condition, || self.eval(condition) == true);
    }

    #[track_caller]
    pub fn wait_for_text(&mut self, selector: &str, text: &str) {
        self.wait_for(&format!("{}.textContent.includes({})", find(selector), json!(text)));
    }

    /// The text of each match that is not hidden.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let texts = self
            .eval(&format!("{all}.filter(e => !e.closest('[hidden]')).map(e => e.textContent)"));
        serde_json::from_value(texts).unwrap()
    }

    /// Left, top, width and height, once it is in view.
    #[track_caller]
    pub fn bounds(&mut self, selector: &str) -> [f64; 4] {
        let bounds = self.eval(&format!(
            "(async e => {{
                e.scrollIntoView({{block: 'nearest'}});
                for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
                const r = e.getBoundingClientRect();
                return [r.x, r.y, r.width, r.height];
            }})({})",
            find(selector)
        ));
        serde_json::from_value(bounds).unwrap_or_else(|_| panic!("the page has no {selector}"))
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        let [left, top, width, height] = self.bounds(selector);
        let (x, y) = (left + width / 2.0, top + height / 2.0);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.send("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, keys: &str) {
        for key in keys.chars() {
            self.send(
                "Input.dispatchKeyEvent",
                json!({"type": "keyDown", "key": key, "text": key}),
            );
            self.send("Input.dispatchKeyEvent", json!({"type": "keyUp", "key": key}));
        }
    }

    pub fn set(&mut self, selector: &str, value: &str) {
        assert_eq!(self.eval(&format!("{}.value = {}", find(selector), json!(value))), value);
    }

    pub fn send(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        let commands = self.process.stdin.as_mut().unwrap();
        commands.write_all(format!("{message}\0").as_bytes()).expect("Chromium is running");
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium ended during {method}");
            let mut answer: Value = serde_json::from_slice(&bytes).unwrap();
            let params = answer["params"].take();
            match answer["method"].as_str() {
                None if answer["id"] == self.last_id => return answer["result"].take(),
                Some("Network.requestWillBeSent") => {
                    self.requests.push(params["request"]["url"].as_str().unwrap().into());
                }
                Some("Runtime.exceptionThrown") => self.errors.push(params),
                Some("Log.entryAdded") if params["entry"]["source"] == "security" => {
                    self.errors.push(params);
                }
                _ => {}
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}

fn find(selector: &str) -> String {
    format!("document.querySelector({})", json!(selector))
}
