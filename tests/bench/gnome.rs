//! A screenshot on GNOME Wayland, against `gnome-screenshot`.

use crate::measure::{Goal, Samples, compare, heading, rounds};
use crate::product::Product;
use agent_rigs::desktop::{Desktop, Screenshot};
use agent_rigs::wait::wait_until;
use serde_json::json;

pub fn run() {
    let desktop = Desktop::gnome(1920, 1080);
    let mut product = Product::on(&desktop);
    let mut shoot = || product.call(json!({"action": "observe"}));
    shoot().ok();

    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    for round in 0..rounds() {
        // Each round has a window of a new colour, which both shots must show.
        let shade = 40 + (round % 200) as u8;
        let probe = desktop.probe(&["--colour", &format!("#ff{shade:02x}ff")]);
        let shows = |shot: Screenshot| shot.find([255, shade, 255]).is_some();
        wait_until("the new window", || shows(shoot().image()));
        assert!(shows(ours.time(&mut shoot).image()));
        let name = format!("shot-{round}.png");
        theirs.time(|| desktop.run("gnome-screenshot", &["-f", &name]));
        assert!(shows(Screenshot::from_png(&std::fs::read(desktop.home().join(name)).unwrap())));
        probe.app.kill();
    }
    heading("gnome-screenshot", "agent");
    compare("Screenshot of 1920x1080 as PNG", &theirs, &ours, Goal::AtLeast(5.0));
}
