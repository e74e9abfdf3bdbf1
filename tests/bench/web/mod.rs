//! The browser beside Playwright MCP and agent-browser: the same pages, in turns.

mod pages;
mod tools;

use crate::measure::{Goal, Samples, rounds, verdict};
use agent_rigs::site::Site;
use serde_json::json;
use std::fmt::Display;
use tools::{AgentBrowser, Ours, Playwright, Tool};

type Tools<'a> = [&'a mut dyn Tool; 3];

pub fn run() {
    let (form, long) = (pages::form(), pages::long());
    let site = Site::serve(&[("/form", &form), ("/long", &long)]);
    let (mut ours, mut playwright) = (Ours::start(), Playwright::start());
    let mut agent_browser = AgentBrowser::start();
    let mut tools: Tools = [&mut ours, &mut playwright, &mut agent_browser];

    println!("The long page has {} kB.\n", long.len() / 1000);
    println!("| Work | Ours | Playwright MCP | agent-browser | Better peer over ours | Goal |");
    println!("|---|---|---|---|---|---|");
    time_row("Click and result, form", clicks(&mut tools, &site.url("/form")), Some(1.5));
    time_row("Click and result, long page", clicks(&mut tools, &site.url("/long")), Some(5.0));
    let (looks, loads) = first_looks(&mut tools, &site.url("/long"));
    time_row("First look, long page", looks, Some(5.0));
    time_row("Load and first look, long page", loads, None);

    let [_, peers @ ..] = tools;
    let peers = peers.map(|tool| task_by_looks(tool, &site.url("/long")));
    let own = task_by_our_search(&mut ours, &site.url("/long"));
    let kilobytes = |bytes: usize| format!("{:.1} kB", bytes as f64 / 1000.0);
    let ratio = peers[0].min(peers[1]) as f64 / own as f64;
    row("Text for a task, long pages", [own, peers[0], peers[1]].map(kilobytes), ratio, Some(10.0));
    let frugal = task_by_playwrights_search(&mut playwright, &site.url("/long"));
    let cells = [kilobytes(own), kilobytes(frugal), "has no search".into()];
    row("The same, with only `browser_find`", cells, frugal as f64 / own as f64, None);
}

fn row(work: &str, [ours, first, second]: [impl Display; 3], ratio: f64, least: Option<f64>) {
    let goal = least.map_or("none".into(), |least| verdict(ratio, Goal::AtLeast(least)));
    println!("| {work} | {ours} | {first} | {second} | {ratio:.2} | {goal} |");
}

fn time_row(work: &str, times: [Samples; 3], least: Option<f64>) {
    let [ours, first, second] = times.each_ref().map(Samples::median);
    row(work, times, first.min(second) / ours, least);
}

fn clicks(tools: &mut Tools, url: &str) -> [Samples; 3] {
    let targets = tools.each_mut().map(|tool| {
        tool.load(url);
        let look = tool.look();
        tool.target(&look, "button", "Add")
    });
    let mut times = <[Samples; 3]>::default();
    for count in 1..=rounds() {
        for ((tool, target), times) in tools.iter_mut().zip(&targets).zip(&mut times) {
            let result = times.time(|| tool.click(target));
            assert!(result.contains(&format!("Count {count}")), "{result}");
        }
    }
    times
}

/// Alone, and with the loading before it, since a tool may do some of the work then.
fn first_looks(tools: &mut Tools, url: &str) -> ([Samples; 3], [Samples; 3]) {
    let (mut looks, mut loads) = <([Samples; 3], [Samples; 3])>::default();
    for round in 0..rounds() {
        for ((tool, looks), loads) in tools.iter_mut().zip(&mut looks).zip(&mut loads) {
            let look = loads.time(|| {
                tool.load(&format!("{url}?round={round}"));
                looks.time(|| tool.look())
            });
            assert!(look.contains("Count 0") && look.contains("Report 3"), "{look}");
        }
    }
    (looks, loads)
}

/// The task: find a part's stock in the table, follow a link far down, and press `Add` there.
fn task_by_looks(tool: &mut dyn Tool, url: &str) -> usize {
    let first = tool.load(url) + &tool.look();
    let second = tool.click(&tool.target(&first, "link", "Report 450"));
    let third = tool.click(&tool.target(&second, "button", "Add"));
    checked_size(&[first, second, third].concat())
}

fn task_by_our_search(ours: &mut Ours, url: &str) -> usize {
    let texts = [
        json!({"action": "navigate", "url": url}),
        json!({"action": "read", "query": "Part 150"}),
        json!({"action": "click", "match": {"name": "Report 450"}}),
        json!({"action": "click", "match": {"name": "Add"}}),
    ];
    checked_size(&texts.map(|arguments| ours.call(arguments)).concat())
}

fn task_by_playwrights_search(tool: &mut Playwright, url: &str) -> usize {
    let mut text = tool.load(url) + &tool.call("find", json!({"text": "Part 150"}));
    for (role, name) in [("link", "Report 450"), ("button", "Add")] {
        let found = tool.call("find", json!({"text": format!("{role} {name:?}")}));
        text += &(tool.call("click", json!({"target": tool.target(&found, role, name)})) + &found);
    }
    checked_size(&(text + &tool.call("find", json!({"text": "Count 1"}))))
}

fn checked_size(text: &str) -> usize {
    assert!(["7150", "Count 1"].iter().all(|part| text.contains(part)), "{text}");
    text.len()
}
