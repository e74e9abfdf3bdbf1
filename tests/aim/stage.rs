//! An instrumented app, and its own account of itself. None of this goes through the product.

use crate::layout::{Layout, Part, SIZE};
use crate::link::Link;
use agent_rigs::desktop::{App, Desktop};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::process::Command;

pub const TITLE: &str = "Aim";
pub const TOOLKITS: [&str; 4] = ["gtk3", "gtk4", "qt", "web"];
/// A person's hand is tried at points this far apart.
const GRID: f64 = 6.0;
/// And this close to each edge.
const EDGE: f64 = 3.0;

pub struct Stage<'a> {
    pub app: App,
    desktop: &'a Desktop,
    link: Link,
}

/// How the parts stand, and what has happened since the last look.
#[derive(Clone, Debug, Default)]
pub struct Look {
    pub events: Vec<Event>,
    pub parts: BTreeMap<usize, State>,
}

#[derive(Clone, Debug)]
pub struct Event {
    /// `press` or `release` of the pointer, `act` of a button, or `open` of an item.
    pub what: String,
    pub part: Option<usize>,
    pub button: u64,
    pub control: bool,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: String,
    /// For a pane or a list, the area in which its rows show.
    pub area: Area,
    /// Its text, or whether it is ticked or selected.
    pub value: Value,
    pub selection: Option<(usize, usize)>,
    pub focused: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Area {
    left: f64,
    right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl<'a> Stage<'a> {
    /// With no `scale`, the app takes its monitor's.
    pub fn start(desktop: &'a Desktop, toolkit: &str, scale: Option<f64>) -> Self {
        let link = Link::listen();
        let app = match toolkit {
            "web" => chromium(desktop, &link, scale),
            script => desktop.start(&mut python(desktop, script, &link, scale.unwrap_or(1.0))),
        };
        Self { app, desktop, link }
    }

    pub fn show(&mut self, layout: &Layout) {
        self.ask(json!({"do": "begin", "seed": layout.seed, "delay_ms": layout.delay_ms}));
        self.add(&layout.parts[..layout.modal]);
    }

    pub fn add(&mut self, parts: &[Part]) {
        self.ask(json!({"do": "add", "parts": Vec::from_iter(parts.iter().map(Part::to_json))}));
    }

    pub fn remove(&mut self, root: usize) {
        self.ask(json!({"do": "remove", "root": root}));
    }

    /// `what` is `name` or `rect`.
    pub fn swap(&mut self, pair: [usize; 2], what: &str) {
        self.ask(json!({"do": "swap", "pair": pair, "what": what}));
    }

    pub fn look(&mut self) -> Look {
        let answer = self.ask(json!({"do": "look"}));
        let parts = answer["parts"].as_object().unwrap().iter();
        Look {
            events: answer["events"].as_array().unwrap().iter().map(event).collect(),
            parts: parts.map(|(id, part)| (id.parse().unwrap(), state(part))).collect(),
        }
    }

    /// Whether a person could put the pointer on a part, if need be after scrolling.
    pub fn is_within_reach(&mut self, layout: &Layout, look: &Look, part: usize) -> bool {
        let mut area = look.parts[&part].area;
        let scroller = layout.scroller_of(part);
        if let Some(scroller) = scroller.filter(|scroller| *scroller != part) {
            let (view, (above, below)) = (look.parts[&scroller].area, look.room(layout, scroller));
            area.top = (area.top - below).max(view.top);
            area.bottom = (area.bottom + above).min(view.bottom);
        }
        let along = |from: f64, to: f64| {
            let all = (0..).map(move |step| from + EDGE + GRID * f64::from(step));
            all.take_while(move |at| *at < to - EDGE).chain((to - from > EDGE).then_some(to - EDGE))
        };
        let row = |y| along(area.left, area.right).map(move |x| [x, y]);
        let points = Vec::from_iter(along(area.top, area.bottom).flat_map(row));
        let wanted: Vec<_> = match scroller {
            Some(scroller) => layout.children(scroller).map(|row| row.id).collect(),
            None => vec![part],
        };
        self.ask(json!({"do": "reaches", "wanted": wanted, "points": points}))["reaches"] == true
    }

    fn ask(&mut self, order: Value) -> Value {
        let answer = self.link.ask(&order);
        let answer =
            answer.unwrap_or_else(|| panic!("no answer to {order}:\n{}", self.desktop.log()));
        assert!(answer["broken"].is_null(), "{order}: {}", answer["broken"].as_str().unwrap());
        answer
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        self.app.kill();
    }
}

impl Look {
    /// How much of a pane's or a list's rows lies above its view, and how much below.
    pub fn room(&self, layout: &Layout, scroller: usize) -> (f64, f64) {
        let view = self.parts[&scroller].area;
        let rows = layout.children(scroller).map(|row| self.parts[&row.id].area);
        rows.fold((0.0, 0.0), |(above, below), row| {
            (above.max(view.top - row.top), below.max(row.bottom - view.bottom))
        })
    }

    /// The share of a row's height that is in its scroller's view.
    pub fn share_in_view(&self, row: &Part) -> f64 {
        let (own, view) = (self.parts[&row.id].area, self.parts[&row.parent.unwrap()].area);
        (own.bottom.min(view.bottom) - own.top.max(view.top)).max(0.0) / (own.bottom - own.top)
    }
}

fn event(event: &Value) -> Event {
    Event {
        what: event["what"].as_str().unwrap().into(),
        part: event["part"].as_u64().map(|id| id as usize),
        button: event["button"].as_u64().unwrap(),
        control: event["control"] == true,
    }
}

fn state(part: &Value) -> State {
    let [left, top, width, height] = [0, 1, 2, 3].map(|at| part["rect"][at].as_f64().unwrap());
    let end = |at: usize| part["selection"][at].as_u64().map(|offset| offset as usize);
    State {
        name: part["name"].as_str().unwrap().into(),
        area: Area { left, right: left + width, top, bottom: top + height },
        value: part["value"].clone(),
        selection: end(0).zip(end(1)),
        focused: part["focused"] == true,
    }
}

fn python(desktop: &Desktop, script: &str, link: &Link, scale: f64) -> Command {
    let mut command = desktop.command("/usr/bin/python3");
    command.arg("-B").arg(format!("{}/../tests/aim/apps/{script}.py", env!("CARGO_MANIFEST_DIR")));
    command.args([link.address.to_string(), (scale / scale.floor()).to_string()]);
    command.env("GDK_SCALE", scale.floor().to_string()).env("GSK_RENDERER", "cairo");
    command.env("QT_SCALE_FACTOR", scale.to_string()).env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1");
    command
}

fn chromium(desktop: &Desktop, link: &Link, scale: Option<f64>) -> App {
    let size = format!("--window-size={},{}", SIZE.0 + 30, SIZE.1 + 70);
    let scale = scale.map(|scale| format!("--force-device-scale-factor={scale}"));
    let mut flags = vec!["--force-renderer-accessibility", &size];
    flags.extend(scale.as_deref());
    desktop.chromium(&format!("--app=http://{}/", link.address), &flags)
}
