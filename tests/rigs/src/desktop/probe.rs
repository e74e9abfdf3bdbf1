//! A GTK window with an entry above a coloured button, which reports what it receives.

use super::{App, Desktop};
use crate::wait::poll;
use serde_json::Value;

/// `probe.py` lists the options and the events.
pub struct Probe {
    pub app: App,
}

impl Desktop {
    /// Starts a probe and waits until it has drawn itself.
    pub fn probe(&self, options: &[&str]) -> Probe {
        let script = self.session.path("probe.py");
        if !script.exists() {
            std::fs::write(&script, include_str!("probe.py")).unwrap();
        }
        let app = self.start(self.command("/usr/bin/python3").arg(script).args(options));
        let probe = Probe { app };
        self.session.wait_for("the probe", || probe.events("shown").pop());
        probe
    }
}

impl Probe {
    /// Every event of this kind so far, oldest first.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let printed = self.app.stdout();
        let events = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        events.filter(|event| event["event"] == kind).collect()
    }

    /// Waits until there are at least `count` events of this kind, and gives them all.
    #[track_caller]
    pub fn wait_for(&self, kind: &str, count: usize) -> Vec<Value> {
        let found = poll(|| Some(self.events(kind)).filter(|events| events.len() >= count));
        let Some(events) = found else { panic!("no {count} of {kind} in:\n{}", self.app.stdout()) };
        events
    }

    /// What the entry holds.
    pub fn text(&self) -> String {
        self.events("text").last().map_or("", |event| event["text"].as_str().unwrap()).into()
    }

    #[track_caller]
    pub fn wait_for_text(&self, expected: &str) {
        poll(|| (self.text() == expected).then_some(()));
        assert_eq!(self.text(), expected);
    }
}
