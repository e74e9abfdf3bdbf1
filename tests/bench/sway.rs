//! A screenshot on sway, against `grim`.

use crate::measure::{Goal, Samples, compare, heading, rounds};
use crate::product::Product;
use agent_rigs::desktop::{Desktop, MAGENTA, Screenshot};
use agent_rigs::wait::wait_for;
use serde_json::json;

pub fn run() {
    let desktop = Desktop::sway(1920, 1080);
    let mut product = Product::on(&desktop);
    let _apps = (desktop.spawn("gtk3-widget-factory", &[]), desktop.probe(&["--size", "300x200"]));
    let mut shoot = || product.call(json!({"action": "observe"}));
    let mut last = wait_for("the probe", || shoot().image().find(MAGENTA));

    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    for round in 0..rounds() {
        // Each round has a new picture, which both shots must show.
        desktop.run("swaymsg", &[&format!("gaps outer all set {}", 20 + 20 * (round % 2))]);
        let moved = |shot: Screenshot| shot.find(MAGENTA).filter(|now| *now != last);
        wait_for("the new layout", || moved(shoot().image()));
        let grim = theirs.time(|| desktop.command("grim").arg("-").output().unwrap());
        assert!(Screenshot::from_png(&grim.stdout).find(MAGENTA).is_some());
        last = moved(ours.time(&mut shoot).image()).expect("the new layout");
    }
    heading("grim", "agent");
    compare("Screenshot of 1920x1080 as PNG", &theirs, &ours, Goal::AtLeast(1.0));
}
