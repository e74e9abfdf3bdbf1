//! Crashes, races and a failing disk, at seeded random points.
//!
//! `SOAK_ROUNDS` makes the runs longer, and `SOAK_SEED` picks other points.

mod crashes;
mod disk;
mod races;

use crate::consent::Stage;
use agent_rigs::desktop::MAGENTA;
use agent_rigs::provider::{Reply, Request};
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::time::Duration;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

fn random() -> Rng {
    Rng::with_seed(setting("SOAK_SEED", 1))
}

/// Picks the moment of a fault. No outcome depends on how long this is.
fn dawdle(random: &mut Rng, most: Duration) {
    std::thread::sleep(most.mul_f64(random.f64()));
}

/// The probe's button, on which every click gets a pixel of its own. That ties each press that the
/// app saw to the one call that asked for it.
#[derive(Clone, Copy)]
struct Board {
    x: u32,
    y: u32,
    width: u32,
    height: u32,
}

impl Board {
    fn of(stage: &Stage) -> Self {
        let (x, y, width, height) = stage.desktop.screenshot().find(MAGENTA).expect("the probe");
        Self { x, y, width, height }
    }

    /// A model that looks once, and then clicks until it is refused.
    fn player(self) -> impl FnMut(&Request) -> Reply + Send {
        let mut clicks = 0;
        move |request| {
            let result = request.results.last();
            let frame =
                result.filter(|result| !result.is_error).and_then(|it| it.field("frame_id"));
            match frame {
                _ if !request.offers("computer") => Reply::text("I have no access."),
                None => Reply::call("computer", json!({"action": "observe"})),
                Some(frame) => {
                    clicks += 1;
                    let (x, y) = (self.x + clicks % self.width, self.y + clicks / self.width);
                    assert!(y < self.y + self.height, "the board is full");
                    Reply::call(
                        "computer",
                        json!({"action": "click", "frame_id": frame, "x": x, "y": y}),
                    )
                }
            }
        }
    }

    /// Checks that every press has its `call_started` and that none came twice. Gives their number.
    fn check_presses(self, stage: &Stage, sessions: &[String]) -> usize {
        let point =
            |of: &Value| (of["x"].as_u64().unwrap() as u32, of["y"].as_u64().unwrap() as u32);
        let presses = stage.probe.events("press");
        let events = sessions.iter().flat_map(|session| stage.agent.events_of(session));
        let recorded: BTreeSet<_> = events
            .filter(|event| event["type"] == "call_started" && event["action"] == "click")
            .map(|event| point(&event["arguments"]))
            .collect();
        let mut seen = BTreeSet::new();
        for (x, y) in presses.iter().map(point) {
            assert!(
                recorded.contains(&(self.x + x, self.y + y)),
                "the press at {x},{y} is unrecorded"
            );
            assert!(seen.insert((x, y)), "the press at {x},{y} was repeated");
        }
        seen.len()
    }
}
