//! A reference solution's seat: it is the model of a real session, and its calls are counted.

use crate::stage::Stage;
use crate::steps::{Target, until, with};
use agent_rigs::agent::{Agent, Tui};
use agent_rigs::provider::Puppet;
use agent_rigs::rows;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub calls: usize,
    /// Of the results' text.
    pub bytes: usize,
    pub time: Duration,
}

pub struct Solver {
    pub cost: Cost,
    /// Each call with its result.
    pub transcript: String,
    pub prompts: Vec<String>,
    tui: Tui,
    /// None on a confined desktop.
    agent: Option<Agent>,
    puppet: Puppet,
    files: PathBuf,
    frame: String,
    latest: String,
}

pub struct Seat {
    pub tui: Tui,
    pub puppet: Puppet,
}

pub fn unattended(asks_first: bool) -> (Agent, Puppet) {
    let (puppet, ask) = (Puppet::start(), if asks_first { "risky" } else { "never" });
    let agent = puppet.attach(Agent::chosen_or(env!("CARGO_BIN_EXE_agent")));
    (agent.config(format!("[computer]\nenabled = true\nunattended = true\nask = {ask:?}")), puppet)
}

impl Solver {
    pub fn ask(stage: &mut Stage, asks_first: bool) -> Self {
        let mut agent = None;
        let Seat { mut tui, puppet } = stage.seat.take().unwrap_or_else(|| {
            let (own, puppet) = unattended(asks_first);
            let tui = agent.insert(own.envs(stage.desktop.env())).tui(&[]);
            tui.wait_for("Unattended");
            Seat { tui, puppet }
        });
        puppet.ask(&mut tui, &stage.instruction());
        let (cost, transcript, prompts, frame, latest) = Default::default();
        let files = stage.files.clone();
        Self { cost, transcript, prompts, tui, agent, puppet, files, frame, latest }
    }

    /// The session so far, as `agent replay --flow` saves it.
    pub fn flow(&self) -> Result<String, String> {
        let saved = self.agent.as_ref().ok_or("its session has no flow")?;
        let saved = saved.run(&["replay", "--flow", "/dev/stdout"]);
        if saved.status == 0 { Ok(saved.stdout) } else { Err(saved.stderr) }
    }

    /// A path that the instruction gives as `{files}/name`.
    pub fn path(&self, name: &str) -> String {
        self.files.join(name).to_str().unwrap().into()
    }

    /// Observes an app once it shows this, since it may still be loading.
    #[track_caller]
    pub fn look(&mut self, app: &str, target: impl Target) {
        self.call(with(until(target), json!({"app": app})));
    }

    #[track_caller]
    pub fn act(&mut self, input: Value) {
        self.call(with(input, json!({"frame_id": self.frame})));
    }

    #[track_caller]
    pub fn batch(&mut self, steps: impl IntoIterator<Item = Value>) {
        self.act(json!({"action": "batch", "steps": Value::from_iter(steps)}));
    }

    /// Whether the latest result has this text.
    pub fn sees(&self, text: &str) -> bool {
        self.latest.contains(text)
    }

    pub fn times_seen(&self, text: &str) -> usize {
        self.latest.matches(text).count()
    }

    /// The rest of the row that was read with this cell.
    #[track_caller]
    pub fn cells_after(&self, cell: &str) -> Vec<String> {
        let found = self.latest.lines().find_map(|line| line.split_once(&format!("| {cell} |")));
        found.expect("the result has the cell").1.split('|').map(|it| it.trim().into()).collect()
    }

    /// The word that follows this text in the latest result.
    #[track_caller]
    pub fn word_after(&self, text: &str) -> String {
        let (_, rest) = self.latest.split_once(text).expect("the result has the text");
        rest.split_whitespace().next().unwrap_or_default().trim_end_matches(['.', ',']).into()
    }

    /// The cells of the first row that was read with this text, after its number.
    #[track_caller]
    pub fn row_with(&self, text: &str) -> (u32, Vec<String>) {
        let mut rows = self.latest.lines().filter_map(|line| line.strip_prefix("> | "));
        let row = rows.find(|row| row.contains(text)).expect("the result has such a row");
        let mut cells = row.split('|').map(|cell| cell.trim().to_owned());
        (cells.next().unwrap().parse().unwrap(), cells.collect())
    }

    /// The index of the first row of the latest result that has this text.
    #[track_caller]
    pub fn index(&self, text: &str) -> u32 {
        self.index_below(text, 0)
    }

    /// As [`Solver::index`], for the row after that one.
    #[track_caller]
    pub fn index_after(&self, text: &str) -> u32 {
        self.index_below(text, 1)
    }

    /// As [`Solver::index`], within the row of a table that has all these cells.
    pub fn index_in_row(&self, cells: &[&str], text: &str) -> Option<u32> {
        let all = rows::of(&self.latest);
        let mut tables_rows = all.split(|(_, row)| row.starts_with("row"));
        let has = |rows: &[(u32, &str)], cell| rows.iter().any(|(_, row)| row.contains(cell));
        let rows = tables_rows.find(|rows| cells.iter().all(|cell| has(rows, cell)))?;
        Some(rows.iter().find(|(_, row)| row.contains(text))?.0)
    }

    #[track_caller]
    fn index_below(&self, text: &str, distance: usize) -> u32 {
        let rows = rows::of(&self.latest).into_iter();
        let found = rows.skip_while(|(_, row)| !row.contains(text)).nth(distance);
        let Some((index, _)) = found else { panic!("the result has no row with {text:?}") };
        index
    }

    fn approve_prompts(&mut self) {
        const TITLE: &str = "Allow this action?";
        let is_over = |solver: &Self| solver.puppet.held(&solver.tui).is_some();
        loop {
            self.tui.wait_until("a result or a prompt", |screen| {
                screen.contains(TITLE) || is_over(self)
            });
            if is_over(self) {
                return;
            }
            let screen = self.tui.confirm();
            let text = screen
                .split(TITLE)
                .last()
                .and_then(|it| it.split("[ Cancel").next())
                .unwrap_or_default();
            self.prompts
                .push(Vec::from_iter(text.split_whitespace().filter(|it| *it != "│")).join(" "));
        }
    }

    /// The call must succeed.
    #[track_caller]
    pub fn call(&mut self, arguments: Value) {
        let steps = arguments["steps"].as_array().into_iter().flatten();
        let is_a_sleep = |step: &Value| step["action"] == "wait" && step["until"].is_null();
        assert!(!steps.chain([&arguments]).any(is_a_sleep), "a solution may not sleep");

        self.transcript += &format!("> {arguments}\n");
        let began = Instant::now();
        self.puppet.send(&mut self.tui, "computer", arguments);
        self.approve_prompts();
        let result = self.puppet.result(&mut self.tui);
        let took = began.elapsed();
        self.transcript += &format!("{}\n({took:.2?})\n", result.text);
        let Cost { calls, bytes, time } = self.cost;
        self.cost = Cost { calls: calls + 1, bytes: bytes + result.text.len(), time: time + took };

        let failed = result.is_error || result.field("until") == Some("missing");
        assert!(!failed, "{}", result.text.lines().next().unwrap_or_default());
        self.frame = result.field("frame_id").unwrap_or(&self.frame).to_owned();
        self.latest = result.text;
    }
}
