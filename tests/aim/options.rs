//! The command line.

use crate::stage::TOOLKITS;
use std::ops::Range;

const USAGE: &str = "With no options, a small fixed sample runs.
  --seeds A..B    every input of the layouts from A up to B
  --most N        only that many inputs of each layout
  --toolkit NAME  only gtk3, gtk4, qt or web
  --desktop NAME  x11, gnome (two monitors, one of them scaled) or plasma
  --verbose       print each call and its result";

const SAMPLE_SEEDS: Range<u64> = 0..3;
const SAMPLE_PER_LAYOUT: usize = 12;

const DESKTOPS: [&str; 3] = ["x11", "gnome", "plasma"];

pub struct Options {
    pub desktop: &'static str,
    pub toolkits: Vec<&'static str>,
    pub seeds: Range<u64>,
    pub most_per_layout: usize,
    pub verbose: bool,
}

impl Options {
    /// None if `cargo test` was asked for other tests.
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Option<Self>, String> {
        let (mut toolkits, mut seeds, mut most) = (TOOLKITS.to_vec(), None, None);
        let (mut filters, mut is_skipped, mut verbose) = (Vec::new(), false, false);
        let mut desktop = DESKTOPS[0];
        while let Some(argument) = arguments.next() {
            let bad = || format!("{argument} needs a value as shown here\n{USAGE}");
            let mut value = || arguments.next().ok_or_else(bad);
            match argument.as_str() {
                "--seeds" => seeds = Some(range(&value()?).ok_or_else(bad)?),
                "--most" => most = Some(value()?.parse::<u16>().map_err(|_| bad())?.into()),
                "--toolkit" => {
                    let name = value()?;
                    toolkits = vec![TOOLKITS.into_iter().find(|it| *it == name).ok_or_else(bad)?];
                }
                "--desktop" => {
                    let name = value()?;
                    desktop = DESKTOPS.into_iter().find(|it| *it == name).ok_or_else(bad)?;
                }
                "--verbose" => verbose = true,
                "--help" | "-h" => return Err(USAGE.into()),
                // The rest are what `cargo test` gives every test binary.
                "--skip" => is_skipped |= "aim".contains(&value()?),
                "--test-threads" | "--color" | "--format" | "--logfile" | "-Z" => drop(value()?),
                "--list" | "--ignored" => is_skipped = true,
                flag if flag.starts_with('-') => {}
                _ => filters.push(argument),
            }
        }
        let is_wanted = filters.is_empty() || filters.iter().any(|it| "aim".contains(it.as_str()));
        let usual = if seeds.is_some() { u16::MAX.into() } else { SAMPLE_PER_LAYOUT };
        let (seeds, most_per_layout) = (seeds.unwrap_or(SAMPLE_SEEDS), most.unwrap_or(usual));
        let options = Self { desktop, toolkits, seeds, most_per_layout, verbose };
        Ok(Some(options).filter(|_| is_wanted && !is_skipped))
    }
}

fn range(text: &str) -> Option<Range<u64>> {
    let (first, end) = text.split_once("..")?;
    Some(first.parse().ok()?..end.parse().ok()?).filter(|range| !range.is_empty())
}
