//! What is known of the browser: its tabs and their documents, and the replies that are awaited.

use crate::Fence;
use crate::news::News;
use agent_core::{CallError, ErrorCode};
use agent_home::Home;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

/// How long a page may take to begin a navigation that it asked for. It may never.
const TIME_TO_BEGIN: Duration = Duration::from_millis(500);

pub(crate) type Reply = Result<Value, String>;

pub(crate) struct State {
    pub home: Home,
    pub fence: Fence,
    pub is_headless: bool,
    pub has_ended: bool,
    /// Front to back.
    pub tabs: Vec<Tab>,
    /// The tab of each DevTools session. A frame of another site has a session of its own.
    pub sessions: HashMap<String, u64>,
    pub documents: BTreeMap<u64, Document>,
    /// None until it comes. A reply that is not listed is dropped.
    pub replies: HashMap<u64, Option<Reply>>,
    pub news: News,
    /// The sessions and the events of those that the person has yet to be shown.
    pub pictures: Vec<(String, Value)>,
    /// When a page last asked for a tab with an address in it.
    pub tab_asked_for: Option<Instant>,
    outgoing: Sender<Vec<u8>>,
    last_command: u64,
    last_id: u64,
}

#[derive(Default)]
pub(crate) struct Tab {
    pub id: u64,
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
    /// As of the latest survey.
    pub url: String,
    /// As of its latest navigation.
    pub address: String,
    /// Nothing has been loaded in it, and no page has opened it.
    pub is_unused: bool,
    pub stage: Stage,
    pub has_crashed: bool,
    pub dialog: Option<Dialog>,
    /// When its last dialog closed, and how many had followed each other by then.
    pub last_dialog: Option<(Instant, u32)>,
    pub requests: HashMap<String, Request>,
    /// When a request or a navigation last began.
    pub last_begun: Option<Instant>,
    /// The session and the event of a file chooser that the page wants.
    pub chooser: Option<(String, Value)>,
    pub drag: Option<Value>,
    /// Why the fence stopped its latest navigation.
    pub refusal: Option<CallError>,
    /// A command that it has not answered in time.
    pub overdue: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Shown,
    Asked(Instant),
    /// The browser holds back all commands for the page until the server has answered.
    Fetching,
    Parsing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dialog {
    pub id: u64,
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    pub proposal: String,
    /// How many came right before it.
    pub earlier: u32,
}

pub(crate) struct Request {
    pub begun: Instant,
    /// When a part of its answer last came.
    pub heard: Option<Instant>,
    /// A picture or a font, for which nothing waits.
    pub is_decoration: bool,
    pub url: String,
}

/// Our own world in one frame, for as long as the frame shows one document.
#[derive(Default)]
pub(crate) struct Document {
    pub tab: u64,
    pub session: String,
    pub frame: String,
    pub context: i64,
    /// The document and the element that hold it, once that has been asked.
    pub outer: Option<(u64, u32)>,
    /// The frames of its elements.
    pub frames: HashMap<u32, String>,
    /// The nodes that its script knows to have listeners.
    pub listening: HashSet<i64>,
    pub unique_context: String,
}

impl State {
    pub fn new(home: Home, fence: Fence, is_headless: bool, outgoing: Sender<Vec<u8>>) -> Self {
        let (tabs, sessions, documents, replies, news) = Default::default();
        Self {
            home,
            fence,
            pictures: Vec::new(),
            is_headless,
            has_ended: false,
            tabs,
            sessions,
            documents,
            replies,
            news,
            tab_asked_for: None,
            outgoing,
            last_command: 0,
            last_id: 0,
        }
    }

    /// Sends a command whose reply nobody needs. An empty `session` is the browser's own.
    pub fn tell(&mut self, session: &str, method: &str, parameters: Value) -> u64 {
        self.last_command += 1;
        let mut message = json!({"id": self.last_command, "method": method, "params": parameters});
        if !session.is_empty() {
            message["sessionId"] = session.into();
        }
        // If the browser has gone, the reader sees that too.
        let _ = self.outgoing.send(format!("{message}\0").into());
        self.last_command
    }

    /// As [`State::tell`], keeping the reply under the id that this gives.
    pub fn ask(&mut self, session: &str, method: &str, parameters: Value) -> u64 {
        let id = self.tell(session, method, parameters);
        self.replies.insert(id, None);
        id
    }

    /// For a tab, a dialog or a document.
    pub fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn tab(&mut self, id: u64) -> Result<&mut Tab, CallError> {
        let closed = || ErrorCode::ElementUnavailable.because("the tab has closed; observe again");
        self.tabs.iter_mut().find(|tab| tab.id == id).ok_or_else(closed)
    }

    pub fn document(&mut self, id: u64) -> Result<&mut Document, CallError> {
        self.documents.get_mut(&id).ok_or_else(replaced)
    }

    pub fn document_in(&self, frame: &str) -> Option<u64> {
        self.documents.iter().rfind(|(_, document)| document.frame == frame).map(|(id, _)| *id)
    }
}

impl Tab {
    pub fn is_fetching(&self) -> bool {
        match self.stage {
            Stage::Asked(at) => at.elapsed() < TIME_TO_BEGIN,
            stage => stage == Stage::Fetching,
        }
    }

    /// Why its page can answer nothing now.
    pub fn obstacle(&self) -> Option<CallError> {
        let unavailable = |why: String| Some(ErrorCode::ActionUnavailable.because(why));
        match &self.dialog {
            _ if self.has_crashed => Some(ErrorCode::HelperUnavailable.because(
                "the tab has crashed; `navigate` with reload loads it again, and what was entered \
                 there is lost",
            )),
            Some(Dialog { id, .. }) => unavailable(format!(
                "its page shows a dialog; observe window_id={id} and answer it"
            )),
            None if self.stage == Stage::Fetching => {
                unavailable("the tab is waiting for its server; wait, or navigate elsewhere".into())
            }
            None => None,
        }
    }
}

pub(crate) fn replaced() -> CallError {
    ErrorCode::StaleState.because("the page has been replaced by another; observe again")
}
