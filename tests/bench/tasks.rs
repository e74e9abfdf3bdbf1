//! The six element tasks, done by each product in its own best way and judged by the same code.
//!
//! Each reads the window once, as a model would have to, and then acts in one call. Cua's bytes are
//! its text alone: the structured copy beside it is not counted.

use crate::client::Client;
use crate::elements::tasks::{self, Cost, PASSWORD, Task};
use crate::measure::{Goal, Samples, compare, heading, rounds, row};
use crate::peer::{driver, joined, window_of};
use crate::product::Product;
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::{Value, json};
use std::time::Instant;

/// Cua's `run_steps` for a task, given its read of the window and the steps of our batch.
type Plan = fn(&Read, &Value) -> Value;

/// The structured part of `get_window_state`. Steps that name its tokens are Cua's quickest, since
/// a step that names a label walks the tree again.
#[derive(Default)]
pub struct Read(pub Value);

impl Read {
    pub fn outline(&self) -> &str {
        self.0["tree_markdown"].as_str().unwrap_or_default()
    }

    /// Of the first row that starts so.
    fn token(&self, row: &str) -> String {
        let index = crate::peer::index_in(self.outline(), row);
        format!("{}:{index}", self.0["snapshot_id"].as_str().unwrap())
    }

    pub fn click(&self, row: &str) -> Value {
        json!({"click": {"element_token": self.token(row)}})
    }

    pub fn set(&self, row: &str, value: impl Into<Value>) -> Value {
        json!({"set_value": {"element_token": self.token(row), "value": value.into()}})
    }
}

const MAX_REREADS: usize = 10;

/// The last is what our closing observation must show. An unsaved file's title starts with a star.
const TASKS: [(&str, Task, Plan, &str); 6] = [
    ("galculator", tasks::galculator, galculator, "\"408\""),
    ("mousepad", tasks::mousepad, mousepad, "greeting.txt - Mousepad"),
    ("zenity", tasks::zenity, zenity, "no window any more"),
    ("widget-factory", tasks::widget_factory, widget_factory, "\"Right\""),
    ("replace a word", tasks::replace_word, replace_word, "title=\"/"),
    ("Chromium", tasks::chromium, chromium, "Thanks"),
];

pub fn run() {
    let desktop = Desktop::x11(1920, 1080);
    let (mut cua, mut product) = (Client::start(driver(&desktop)), Product::on(&desktop));
    let mut early = 0;
    // For each round and task, Cua's cost and ours.
    let costs: Vec<[[Cost; 2]; 6]> = (0..rounds().min(10))
        .map(|_| {
            TASKS.map(|(_, task, plan, outcome)| {
                let theirs = by_cua(&desktop, &mut cua, task, plan);
                [theirs, by_us(&desktop, &mut product, task, outcome, &mut early)]
            })
        })
        .collect();

    report(TASKS.map(|(name, ..)| name), &costs, (5.0, 3.0));
    println!("\n{early} of our results came too early, and the clock ran on until one showed it.");
    println!(
        "The goals are for all six together. Cua cannot select text, so for \"replace a word\" it \
         sets the whole text. It opens Save As by its shortcut, since it cannot read a dialog that its own \
         click on a menu item opened."
    );
}

/// `costs` has Cua's and ours for each round and task. The goals are for time and for bytes.
pub fn report<const N: usize>(names: [&str; N], costs: &[[[Cost; 2]; N]], goals: (f64, f64)) {
    heading("Cua Driver", "agent");
    let each = names.into_iter().enumerate().map(|(at, name)| (name, at..at + 1));
    for (name, which) in each.chain([("All of them", 0..N)]) {
        let sides = |side: usize| {
            let which = which.clone();
            costs.iter().map(move |round| round[which.clone()].iter().map(move |it| it[side]))
        };
        let [theirs, ours]: [Samples; 2] =
            [0, 1].map(|side| sides(side).map(|round| round.map(|it| it.time).sum()).collect());
        compare(&format!("{name}: wall time"), &theirs, &ours, Goal::AtLeast(goals.0));
        let [theirs, ours] = [0, 1]
            .map(|side| sides(side).flatten().map(|it| it.bytes).sum::<usize>() / costs.len());
        let ratio = theirs as f64 / ours as f64;
        row(&format!("{name}: text bytes"), theirs, ours, ratio, Goal::AtLeast(goals.1));
    }
}

fn by_us(
    desktop: &Desktop,
    ours: &mut Product,
    task: Task,
    outcome: &str,
    early: &mut u32,
) -> Cost {
    let mut look = Value::Null;
    task(desktop, &mut |call| {
        let mut text = ours.call(call.clone()).result()?;
        if call["action"] == "observe" {
            look = call;
        } else if call["action"] == "batch" && !text.contains(outcome) {
            *early += 1;
            eprintln!("too early for {outcome}:\n{text}");
            wait_until(outcome, || {
                let seen = ours.call(look.clone());
                text += &seen.text();
                text.contains(outcome) || seen.text().contains("APP_NOT_FOUND")
            });
        }
        Ok(text)
    })
}

/// Answers the task's calls with Cua's, and counts those in their place.
fn by_cua(desktop: &Desktop, cua: &mut Client, task: Task, plan: Plan) -> Cost {
    let (mut cost, mut window, mut read) = (Cost::default(), Value::Null, Read::default());
    let look = json!({"include_screenshot": false, "timeout_ms": 10_000});
    task(desktop, &mut |call| {
        let mut counted = |cua: &mut Client, tool, arguments| {
            let began = Instant::now();
            let mut result = cua.call(tool, arguments);
            cost.time += began.elapsed();
            cost.calls += 1;
            cost.bytes += result.ok().len();
            Read(result.0["structuredContent"].take())
        };
        match call["action"].as_str().unwrap() {
            "windows" => return Ok(windows(cua)),
            "observe" => {
                window = window_of(cua, call["pid"].as_u64().unwrap() as u32);
                read = counted(cua, "get_window_state", joined(&window, look.clone()));
            }
            "wait" => {
                let name = call["until"]["match"]["name"].as_str().unwrap();
                for _ in 0..MAX_REREADS {
                    if !read.outline().contains(&format!("{name:?}")) {
                        read = counted(cua, "get_window_state", joined(&window, look.clone()));
                    }
                }
            }
            _ if call["steps"][2]["match"]["name"] == "Save As" => {
                let steps = json!({"steps": plan(&read, &call["steps"])});
                counted(cua, "run_steps", joined(&window, steps));
                save_as(cua, &window, &call["steps"][3]["value"], &mut cost);
            }
            _ => {
                let steps = json!({"steps": plan(&read, &call["steps"]), "observe": look});
                counted(cua, "run_steps", joined(&window, steps));
            }
        }
        // The task looks these rows up for its own batch, which the plan replaces.
        Ok("[0] checkbox\n[0] slider".into())
    });
    cost
}

/// As our `windows` lists them, for the task's wait until its app has started.
fn windows(cua: &mut Client) -> String {
    let listed = cua.call("list_windows", json!({})).0;
    let listed = listed["structuredContent"]["windows"].as_array().unwrap();
    listed.iter().map(|window| format!("pid={} {}\n", window["pid"], window["title"])).collect()
}

fn galculator(read: &Read, _: &Value) -> Value {
    "12*34=".chars().map(|key| read.click(&format!("toggle button \"{key}\""))).collect()
}

fn mousepad(read: &Read, ours: &Value) -> Value {
    json!([read.set("text ", ours[0]["value"].clone()), key("s", &["ctrl", "shift"])])
}

/// The rest of the mousepad task. A step that names a label gives up on this dialog's large tree,
/// and Save has no token until there is a name. So it is read twice, the first time only in part.
/// The time of those reads counts, and their bytes do not.
fn save_as(cua: &mut Client, window: &Value, name: &Value, cost: &mut Cost) {
    const NAME: &str = "text \"Name:";
    const SAVE: &str = "push button \"Save\"";
    let read_up_to = |cua: &mut Client, row: &str, max_elements: u32| {
        let front =
            json!({"pid": window["pid"], "include_screenshot": false, "timeout_ms": 20_000});
        let front = joined(&front, json!({ "max_elements": max_elements }));
        wait_for("Cua to read the dialog", || {
            let read =
                Read(cua.call("get_window_state", front.clone()).0["structuredContent"].take());
            (read.0["window_title"] == "Save As" && read.outline().contains(row)).then_some(read)
        })
    };
    let began = Instant::now();
    let start = read_up_to(cua, NAME, 40);
    let dialog = json!({"pid": window["pid"], "window_id": start.0["window_id"]});
    let naming = json!({"steps": [start.set(NAME, name.clone())]});
    cost.bytes += cua.call("run_steps", joined(&dialog, naming)).ok().len();
    let saving = json!({"steps": [read_up_to(cua, SAVE, 5000).click(SAVE)], "observe": window});
    cost.bytes += cua.call("run_steps", joined(&dialog, saving)).ok().len();
    cost.time += began.elapsed();
    cost.calls += 4;
}

/// Cua gives each of this form's fields the next one's label.
fn zenity(read: &Read, _: &Value) -> Value {
    json!([
        read.set("text \"Town", "Zoë"),
        read.set("text \"Password", "Łódź"),
        read.set("password text", PASSWORD),
        read.click("push button \"OK"),
    ])
}

fn widget_factory(read: &Read, _: &Value) -> Value {
    json!([
        read.click("check box"),
        read.set("slider", "73"),
        read.set("combo box \"Left", "Right")
    ])
}

fn replace_word(read: &Read, _: &Value) -> Value {
    json!([read.set("text ", "één fish, two birds, red\n"), key("s", &["ctrl"])])
}

fn chromium(read: &Read, _: &Value) -> Value {
    let size = json!({"element_token": read.token("combo box \"Size")});
    // A page's entry takes only keys, and those only in the foreground.
    let mut name = read.set("entry \"Name", "Zoë 你好");
    name["set_value"]["delivery_mode"] = "foreground".into();
    json!([
        name,
        // Its `set_value` cannot pick from a page's list.
        json!({"press_key": joined(&key("l", &[])["press_key"], size)}),
        read.click("check box \"Gift wrap"),
        read.click("push button \"Send"),
    ])
}

pub fn key(key: &str, modifiers: &[&str]) -> Value {
    json!({"press_key": {"key": key, "modifiers": modifiers, "delivery_mode": "foreground"}})
}
