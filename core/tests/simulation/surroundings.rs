//! What all processes share, and what the person, the model and other programs come up with.

use crate::log::Log;
use agent_core::backend::Features;
use agent_core::conversation::Limits;
use agent_core::flow::Flow;
use agent_core::gate::{Gate, Policy};
use agent_core::session::{Config, ModelInfo, Now, OnRequest, Op, Opening, Problem};
use agent_core::{Place, Reply, Seq, SessionId, Surface, Time, ToolCall};
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fmt::Arguments;
use std::time::Duration;

pub struct Surroundings {
    pub rng: Rng,
    pub now: Now,
    pub log: Log,
    pub sessions: Vec<SessionId>,
    pub locked: BTreeSet<SessionId>,
    /// Out of 100, how many things that can fail do.
    pub fault_rate: u32,
    /// The model has no more calls to make, so that everything can come to rest.
    pub calm: bool,
    /// The session whose `/computer on` has just reached the log.
    pub switched_on_by: Option<SessionId>,
    pub inputs_sent: BTreeSet<String>,
    pub seen: BTreeSet<String>,
    tells_story: bool,
    names: u64,
}

impl Surroundings {
    pub fn new(seed: u64, tells_story: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            fault_rate: [0, 0, 2, 10, 30][rng.usize(..5)],
            rng,
            now: Now { wall: Time(1 << 40), uptime: Duration::ZERO },
            log: Log::default(),
            sessions: Vec::new(),
            locked: BTreeSet::new(),
            calm: false,
            switched_on_by: None,
            inputs_sent: BTreeSet::new(),
            seen: BTreeSet::new(),
            tells_story,
            names: 0,
        }
    }

    pub fn tell(&self, what: Arguments) {
        if self.tells_story {
            println!("{:>9?} {:.400}", self.now.uptime, what.to_string());
        }
    }

    pub fn note(&mut self, what: &str) {
        self.seen.insert(what.into());
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub fn fails(&mut self) -> bool {
        self.chance(self.fault_rate)
    }

    pub fn pass(&mut self, time: Duration) {
        self.now = Now { wall: self.now.wall.after(time), uptime: self.now.uptime + time };
    }

    /// Never the same twice, so that an input can be known again.
    pub fn name(&mut self) -> u64 {
        self.names += 1;
        self.names
    }

    pub fn open(&mut self, resume: Option<SessionId>) -> Result<Opening, Problem> {
        let id = resume.unwrap_or_else(|| SessionId(self.name()));
        if resume.is_some() && self.log.of(id).next().is_none() {
            return Err(Problem::new("there is no such session"));
        }
        if !self.locked.insert(id) {
            return Err(Problem::new("it is open elsewhere"));
        }
        self.sessions.extend(resume.is_none().then_some(id));
        Ok(Opening { id, resumed: resume.is_some(), news: Some(self.log.news(id, Seq::ZERO)) })
    }

    pub fn some_session(&mut self) -> Option<SessionId> {
        self.rng.choice(&self.sessions).copied()
    }

    pub fn config(&mut self) -> Config {
        let (may_ask, unattended) = (self.chance(70), self.chance(60));
        let own = if self.chance(50) { Place::Private } else { Place::browser(None) };
        let place = if self.chance(70) { Place::Mine } else { own };
        let shells =
            [None, Some(Place::Mine), Some(Place::Mine), Some(Place::Sandbox("box".into()))];
        let shell = self.rng.choice(shells).unwrap();
        let policy = Policy {
            bar: None,
            may_ask,
            unattended,
            place,
            confinement: Default::default(),
            browser_profile: None,
            backend_ready: may_ask,
            shell,
            rules: Default::default(),
        };
        let limits = Limits { tokens: 100_000, images: 4, image_bytes: 1 << 20 };
        Config {
            surface: Surface::Tui,
            gate: Gate::interactive(policy),
            model: Ok(ModelInfo {
                provider: "test".into(),
                name: "test".into(),
                limits,
                coordinates: Default::default(),
            }),
            max_turn_calls: None,
            backend: may_ask.then(|| Ok(features())),
            has_display: true,
            profile: None,
            profiles: Vec::new(),
            shell_mode: "local",
            workspace: "here".into(),
            warning: None,
        }
    }

    pub fn command(&mut self) -> Op {
        let of_control = [Op::Watch, Op::TakeOver, Op::TakeOver, Op::GiveBack, Op::ForgetAnswers];
        match self.rng.u32(..112) {
            100.. => self.rng.choice(of_control).unwrap(),
            0..2 => Op::RepairFlow,
            2 => Op::KeepRepair,
            3..5 => Op::ContinueFlow,
            5..36 => Op::Say("go on".into()),
            36..56 => Op::On(OnRequest {
                place: self.chance(40).then_some(Place::Private),
                apps: if self.chance(15) { vec!["app".into()] } else { Vec::new() },
                duration: self.chance(30).then(|| Duration::from_secs(self.rng.u64(1..20))),
                ..OnRequest::default()
            }),
            56..62 => Op::Cancel,
            62..70 => Op::Share,
            70..75 => Op::RunFlow(Default::default()),
            75..79 => Op::Plan(self.chance(40)),
            79..83 => Op::New,
            83..88 => Op::Resume(self.some_session().unwrap().to_string()),
            88..91 => Op::Profile(None),
            91..93 => Op::Close,
            93..95 => Op::Setup,
            95..97 => Op::Refresh,
            97 => Op::SaveFlow("flow".into(), Default::default()),
            98 => Op::AskToQuit,
            _ => Op::Quit,
        }
    }

    pub fn reply(&mut self) -> Reply {
        let count = if self.calm { 0 } else { [0, 1, 1, 2, 2, 3][self.rng.usize(..6)] };
        let calls = (0..count).map(|_| {
            let id = self.name().to_string();
            let (name, arguments) = match self.rng.u32(..10) {
                0..4 => ("shell", json!({"command": format!("run {id}")})),
                4 => ("read_file", json!({"path": id})),
                _ => ("computer", self.desktop_call()),
            };
            ToolCall { id, name: name.into(), arguments: arguments.to_string() }
        });
        Reply { text: "so".into(), calls: calls.collect(), raw: String::new() }
    }

    pub fn desktop_call(&mut self) -> Value {
        let typing = json!({"action": "type", "text": self.name().to_string()});
        match self.rng.u32(..20) {
            0..5 => json!({"action": "observe"}),
            5..11 => json!({"action": "type", "frame_id": "f1", "text": typing["text"]}),
            11..17 => json!({"action": "batch", "frame_id": "f1", "steps": [typing]}),
            17 => json!({"action": "stop"}),
            18 => json!({"action": "request_access"}),
            _ => json!({"action": "fly"}),
        }
    }

    pub fn flow(&mut self) -> Flow {
        let asks = self.chance(30);
        let mut steps = Vec::from_iter(
            (0..2).map(|_| json!({"action": "open", "app": format!("app{}", self.name())})),
        );
        steps.extend(asks.then(|| json!({"action": "type", "secret": "password"})));
        Flow::parse(json!({"steps": steps}).to_string()).unwrap()
    }
}

pub fn features() -> Features {
    Features::ALL
}
