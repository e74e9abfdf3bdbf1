//! The aim sweep: every kind of input goes to every listed element of seeded windows, and the app
//! says what it received. `docs/aim.md` has the method and the figures.

#[allow(dead_code, reason = "the benchmark uses more of it")]
#[path = "../bench/client.rs"]
mod client;
mod judge;
mod layout;
mod link;
mod listing;
mod options;
mod plan;
#[allow(dead_code, reason = "the benchmark uses more of it")]
#[path = "../bench/product.rs"]
mod product;
mod round;
mod stage;
mod tally;

use agent_rigs::agent::Agent;
use agent_rigs::desktop::Desktop;
use layout::{Layout, SCALES, scale_of};
use options::Options;
use product::Product;
use round::Round;
use stage::Stage;
use std::process::ExitCode;
use std::time::Instant;
use tally::Tally;

fn agent() -> Agent {
    Agent::chosen_or(env!("CARGO_BIN_EXE_agent"))
}

fn main() -> ExitCode {
    let options = match Options::parse(std::env::args().skip(1)) {
        Ok(Some(options)) => options,
        Ok(None) => return ExitCode::SUCCESS,
        Err(usage) => {
            eprintln!("{usage}");
            return ExitCode::from(2);
        }
    };
    let (options, began) = (&options, Instant::now());
    // Most of an input's time is spent waiting for the app, so the toolkits run side by side.
    let tallies: Vec<_> = std::thread::scope(|scope| {
        let start = |toolkit: &&'static str| {
            let toolkit = *toolkit;
            scope.spawn(move || sweep(toolkit, options))
        };
        let running = Vec::from_iter(options.toolkits.iter().map(start));
        running.into_iter().map(|it| it.join().expect("the sweep ran to its end")).collect()
    });
    let passed = tally::report(&tallies);
    println!("\n{} in {} s", if passed { "Passed" } else { "Failed" }, began.elapsed().as_secs());
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// On X11 each app scales itself, and on GNOME the monitor does, to 1, 1.5 or 2.
fn desktop(name: &str, scale: f64) -> Desktop {
    match name {
        "gnome" => Desktop::gnome_scaled((960, 720), (2.0 * scale).round() / 2.0),
        "plasma" => Desktop::plasma(960, 720),
        _ => Desktop::x11(1440, 1120),
    }
}

/// One desktop and one app process serve all layouts of a scale.
fn sweep(toolkit: &'static str, options: &Options) -> Tally {
    let mut tally = Tally::of(toolkit);
    let is_used = |scale: &f64| options.seeds.clone().any(|seed| scale_of(seed) == *scale);
    for scale in SCALES.into_iter().filter(is_used) {
        let desktop = desktop(options.desktop, scale);
        let (mut product, mut stage) = (Product::on(&desktop), None);
        let own_scale = (!desktop.is_wayland()).then_some(scale);
        for seed in options.seeds.clone().filter(|seed| scale_of(*seed) == scale) {
            tally.layouts += 1;
            let mut round = Round {
                desktop: &desktop,
                product: &mut product,
                stage: stage.get_or_insert_with(|| Stage::start(&desktop, toolkit, own_scale)),
                tally: &mut tally,
                layout: &Layout::new(seed),
                verbose: options.verbose,
                listing: Default::default(),
                look: Default::default(),
            };
            round.play(options.most_per_layout);
        }
    }
    tally
}
