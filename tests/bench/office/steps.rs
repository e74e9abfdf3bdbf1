//! Single steps in full documents. The two take turns, and what sets a step up is not timed.

use super::{Document, Office, typed_by_cua};
use crate::elements::tasks::{click, index_of};
use crate::elements::witness::{Fact, facts_of_process};
use crate::measure::{Goal, Samples, compare, heading, rounds};
use crate::peer::{joined, shows};
use crate::tasks::{Read, key};
use agent_rigs::documents::{letter, spreadsheet, texts};
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::{Value, json};

const GOAL: Goal = Goal::AtLeast(5.0);

struct Subject {
    name: &'static str,
    file: &'static str,
    content: fn() -> String,
    /// The keys that go before and after a number, to enter it in place of the last.
    entering: [&'static [&'static str]; 2],
    /// The button that each round presses, as each product lists it when it is off and on.
    switch: [Switch; 2],
    /// Our target for a value, given the tree.
    field: fn(&str) -> Value,
    set_by_cua: fn(&Read, &str) -> Value,
    /// What Cua's tree has of a value that was entered, if anything.
    cua_shows: fn(&str) -> String,
}

struct Switch {
    role: &'static str,
    name: &'static str,
    ours: &'static str,
    cuas: &'static str,
    is_on: bool,
}

const BOLD: [Switch; 2] = {
    let (role, name) = ("toggle button", "Bold");
    [
        Switch {
            role,
            name,
            ours: "\"Bold\" focused (no longer checked",
            cuas: "\"Bold\" value=\"0.0\"",
            is_on: false,
        },
        Switch {
            role,
            name,
            ours: "\"Bold\" focused checked",
            cuas: "\"Bold\" value=\"1.0\"",
            is_on: true,
        },
    ]
};

const SUBJECTS: [Subject; 3] = [
    Subject {
        name: "Calc",
        file: "full.fods",
        content: || {
            let row = |row: u32| {
                Vec::from_iter((0..30).map(|at| format!("{}", 100 * row + at))).join("|")
            };
            spreadsheet(&texts(&Vec::from_iter((1..100).map(row))))
        },
        entering: [&["ctrl+Home"], &["Return", "Up"]],
        switch: BOLD,
        field: |_| json!({"match": {"role": "cell", "name": "A1"}}),
        // It lists no cells. The cursor is on this one, and the status bar shows its sum.
        set_by_cua: |_, value| json!([typed_by_cua(&format!("{value}\n")), key("up", &[])]),
        cua_shows: |value| format!("Sum: {value}"),
    },
    Subject {
        name: "Writer",
        file: "full.fodt",
        content: || letter(&texts(&lines())),
        entering: [&["ctrl+Home", "shift+End"], &[]],
        switch: BOLD,
        field: first_text_area,
        set_by_cua: |read, value| json!([read.set("paragraph", value)]),
        cua_shows: str::to_owned,
    },
    Subject {
        name: "Kate",
        file: "full.txt",
        content: || lines().join("\n"),
        entering: [&["ctrl+Home", "shift+End"], &[]],
        switch: [
            Switch { role: "button", name: "INSERT", ours: "INSERT", cuas: "INSERT", is_on: false },
            Switch {
                role: "button",
                name: "OVERWRITE",
                ours: "OVERWRITE",
                cuas: "OVERWRITE",
                is_on: false,
            },
        ],
        field: first_text_area,
        // It has no token for the editor, and does not give its text.
        set_by_cua: |_, value| json!([key("a", &["ctrl"]), typed_by_cua(value)]),
        cua_shows: |_| String::new(),
    },
];

fn first_text_area(tree: &str) -> Value {
    json!({"element": index_of(tree, |row| row.starts_with("text area"))})
}

fn lines() -> Vec<String> {
    (0..200).map(|line| format!("Line {line} says that the library closes on Monday.")).collect()
}

pub fn run() {
    let mut office = Office::begin();
    heading("Cua Driver", "agent");
    for subject in &SUBJECTS {
        let document = office.open(subject.file, &(subject.content)());
        let mut bench = Bench { office: &mut office, document: &document, subject };
        bench.trees();
        bench.clicks();
        bench.values();
        document.close();
    }
}

struct Bench<'a> {
    office: &'a mut Office,
    document: &'a Document,
    subject: &'a Subject,
}

impl Bench<'_> {
    /// A number is typed before each read. Neither has read the window since the one before.
    fn trees(&mut self) {
        let (mut theirs, mut ours) = (Samples::default(), Samples::default());
        self.observe();
        for round in 0..rounds() {
            let number = format!("7{round:04}");
            self.press(self.subject.entering[0]);
            self.office.desktop.run("xdotool", &["type", &number]);
            self.press(self.subject.entering[1]);
            self.await_value(&number);
            let look = json!({"action": "observe", "pid": self.document.pid, "full": true});
            shows(&ours.time(|| self.office.ours.call(look)), &number);
            let read = theirs.time(|| self.office.read_by_cua(self.document));
            assert!(read.outline().contains(&(self.subject.cua_shows)(&number)));
        }
        compare(
            &format!("{}: the whole tree after a change", self.subject.name),
            &theirs,
            &ours,
            GOAL,
        );
    }

    fn clicks(&mut self) {
        let (mut theirs, mut ours) = (Samples::default(), Samples::default());
        // Each gets both ways round.
        for round in 0..4 * rounds().div_ceil(2) {
            let [before, after] = [round, round + 1].map(|it| &self.subject.switch[it % 2]);
            if round % 4 < 2 {
                let read = self.office.read_by_cua(self.document);
                let role = if before.role == "button" { "push button" } else { before.role };
                let steps = json!([read.click(&format!("{role} \"{}\"", before.name))]);
                theirs.time(|| self.by_cua(steps, after.cuas));
            } else {
                let input =
                    joined(&click(before.role, before.name), json!({"frame_id": self.observe().0}));
                ours.time(|| self.by_us(input, after.ours));
            }
            self.await_fact(|it| it.name == after.name && it.checked == after.is_on);
        }
        compare(&format!("{}: click and settled result", self.subject.name), &theirs, &ours, GOAL);
    }

    fn values(&mut self) {
        let (mut theirs, mut ours) = (Samples::default(), Samples::default());
        for round in 0..2 * rounds() {
            let value = format!("8{round:04}");
            self.press(&["ctrl+Home"]);
            if round % 2 == 0 {
                let steps =
                    (self.subject.set_by_cua)(&self.office.read_by_cua(self.document), &value);
                theirs.time(|| self.by_cua(steps, &(self.subject.cua_shows)(&value)));
            } else {
                let (frame, tree) = self.observe();
                let setting = json!({"action": "set_value", "frame_id": frame, "value": value});
                let input = joined(&(self.subject.field)(&tree), setting);
                ours.time(|| self.by_us(input, &value));
            }
            self.press(&["ctrl+Home"]);
            self.await_value(&value);
        }
        compare(
            &format!("{}: set a value and settled result", self.subject.name),
            &theirs,
            &ours,
            GOAL,
        );
    }

    /// The clock runs on until a result shows what is `wanted`.
    fn by_us(&mut self, input: Value, wanted: &str) {
        let look = json!({"action": "observe", "pid": self.document.pid});
        if !self.office.ours.call(input).ok().contains(wanted) {
            eprintln!("our result came too early for {wanted}");
            wait_until(wanted, || self.office.ours.call(look.clone()).ok().contains(wanted));
        }
    }

    fn by_cua(&mut self, steps: Value, wanted: &str) {
        if !self.office.cua.call("run_steps", self.document.run_steps(steps)).ok().contains(wanted)
        {
            wait_until(wanted, || {
                self.office.read_by_cua(self.document).outline().contains(wanted)
            });
        }
    }

    /// The frame, and the tree.
    fn observe(&mut self) -> (String, String) {
        let look = json!({"action": "observe", "pid": self.document.pid, "full": true});
        let seen = self.office.ours.call(look);
        (seen.frame_id(), seen.ok())
    }

    fn press(&self, keys: &[&str]) {
        keys.iter().for_each(|key| _ = self.office.desktop.run("xdotool", &["key", key]));
    }

    fn await_value(&self, value: &str) {
        self.await_fact(|it| it.text.contains(value) || it.name.contains(value));
    }

    fn await_fact(&self, is_it: impl Fn(&Fact) -> bool) {
        let facts = || facts_of_process(&self.office.desktop, self.document.pid);
        wait_for("the app to have it", || facts().into_iter().find(&is_it));
    }
}
