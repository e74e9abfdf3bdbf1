//! A model whose every effect is unique, so that each can be tied to the one call that asked for it.

use crate::consent::{Stage, observe};
use agent_rigs::desktop::MAGENTA;
use agent_rigs::provider::{Reply, Request};
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// The probe's button, on which every click gets a pixel of its own.
#[derive(Clone, Copy)]
pub struct Board {
    x: u32,
    y: u32,
    width: u32,
    height: u32,
}

/// Each also leaves a job behind that has a session of its own.
fn command(number: u32) -> String {
    format!("echo {number} >> ran; setsid sleep 600 &")
}

impl Board {
    pub fn of(stage: &Stage) -> Self {
        let (x, y, width, height) = stage.desktop.screenshot().find(MAGENTA).expect("the probe");
        Self { x, y, width, height }
    }

    /// Looks, and then sends clicks, batches and commands for as long as it has access.
    pub fn player(self, mut random: Rng) -> impl FnMut(&Request) -> Reply + Send {
        let (mut number, mut frame) = (0, None::<String>);
        move |request| {
            match request.results.last() {
                Some(last) if !last.is_error && last.image.is_some() => {
                    frame = Some(last.frame_id().into());
                }
                Some(last) if !last.is_error => {}
                _ => frame = None,
            }
            let mut next = || {
                number += 1;
                number
            };
            let mut call = match (&frame, random.u8(..5)) {
                _ if !request.offers("computer") => return Reply::text("I have no access."),
                (None, _) => return Reply::call("computer", observe()),
                (_, 0) => return Reply::call("shell", json!({"command": command(next())})),
                (_, 1) => {
                    json!({"action": "batch", "steps": [self.click(next()), self.click(next())]})
                }
                _ => self.click(next()),
            };
            call["frame_id"] = json!(frame);
            call["observe"] = if random.u8(..4) == 0 { "image" } else { "none" }.into();
            Reply::call("computer", call)
        }
    }

    fn click(self, number: u32) -> Value {
        // Far enough apart that GTK counts no triple click, which it reports as one more press.
        let place = number * 13;
        let (x, y) = (self.x + place % self.width, self.y + place / self.width);
        assert!(y < self.y + self.height, "the board is full");
        json!({"action": "click", "x": x, "y": y})
    }

    /// Checks that every press and every command that ran has its `call_started`, that none came
    /// twice, and that each call that is recorded as done had its effect. Gives their numbers.
    pub fn check(self, stage: &Stage, events: &[Value]) -> [usize; 2] {
        let point = |of: &Value| [&of["x"], &of["y"]].map(|it| it.as_u64().unwrap() as u32);
        let presses = stage.probe.events("press");
        let pressed =
            presses.iter().map(point).map(|[x, y]| format!("{:?}", [self.x + x, self.y + y]));
        let ran = std::fs::read_to_string(stage.agent.workspace().join("ran")).unwrap_or_default();
        let commands = ran.lines().map(|number| command(number.parse().unwrap()));
        let mut effects = BTreeSet::new();
        for effect in pressed.chain(commands) {
            assert!(effects.insert(effect.clone()), "{effect} was repeated");
        }

        let done = events.iter().filter(|event| event["outcome"] == "done");
        let done: BTreeSet<_> = done.map(|event| event["call"].as_u64()).collect();
        for call in events.iter().filter(|event| event["type"] == "call_started") {
            let effect = match call["arguments"]["command"].as_str() {
                Some(command) => command.into(),
                None if call["action"] == "click" => format!("{:?}", point(&call["arguments"])),
                None => continue,
            };
            let happened = effects.remove(&effect);
            assert!(happened || !done.contains(&call["seq"].as_u64()), "{call} had no effect");
        }
        assert!(effects.is_empty(), "unrecorded: {effects:?}");
        [presses.len(), ran.lines().count()]
    }
}
