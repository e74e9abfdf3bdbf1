//! How long until each product can be used. Cua's figure in both rows is from start to handshake.

use crate::client::Client;
use crate::measure::{Goal, Samples, compare, heading, rounds};
use crate::peer::driver;
use agent_rigs::agent::key;
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::PATIENCE;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub fn run() {
    let desktop = Desktop::x11(1920, 1080);
    let agent = crate::agent().envs(desktop.env());
    // A home compiles its backend once, ever, and both programs are read from disk once.
    agent.run(&["computer", "status"]).ok();
    drop(Client::start(driver(&desktop)));

    let [mut handshakes, mut frames, mut grants] = [(); 3].map(|()| Samples::default());
    for _ in 0..rounds() {
        drop(handshakes.time(|| Client::start(driver(&desktop))));
        let mut tui = frames.time(|| {
            let tui = agent.in_terminal(&[], 100, 40);
            watch(|| tui.footer().contains("mode"));
            tui
        });
        tui.session();
        tui.say("/computer on");
        tui.wait_for_prompt();
        tui.keys(key::TAB);
        tui.wait_for("Enter confirms");
        grants.time(|| {
            tui.keys(key::ENTER);
            watch(|| tui.footer().contains("computer on"));
        });
        tui.computer_off();
        tui.quit();
    }
    heading("Cua Driver", "agent");
    compare("From grant to ready", &handshakes, &grants, Goal::AtLeast(5.0));
    compare("From start to the TUI's first frame", &handshakes, &frames, Goal::AtLeast(5.0));
}

/// The rigs' own waits look too seldom to time with.
fn watch(holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "the TUI never showed it");
        sleep(Duration::from_micros(500));
    }
}
