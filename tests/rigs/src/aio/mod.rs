//! A stand-in for an AIO Sandbox, on a real bash, real files and a real X display.
//!
//! It has the routes that `agent` uses, the quirks that are reported of the real server, and faults
//! that a test can switch on. Every request and reply is checked against the makers' OpenAPI file,
//! and one that does not fit fails the test when the stand-in is dropped.
#![cfg(target_os = "linux")]

mod contract;
mod desktop;
mod files;
mod makers;
mod server;
mod sessions;

pub use makers::MakersClient;

use crate::desktop::Desktop;
use crate::permits::RUNTIME;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use sessions::Session;
use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Instant;
use tempfile::TempDir;
use tokio::task::JoinHandle;

/// Set for every process in the stand-in, to its home.
pub const INSIDE: &str = "AIO_STAND_IN";
pub const EXEC: &str = "/v1/shell/exec";
pub const WRITE: &str = "/v1/file/write";
pub const LIST: &str = "/v1/file/list";
pub const ACTIONS: &str = "/v1/browser/actions";
pub const SCREENSHOT: &str = "/v1/browser/screenshot";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A proxy answers with this status, and the server never sees the request.
    Refuse(u16),
    /// The server carries the request out, and a proxy answers with this status.
    LoseReply(u16),
    /// The server carries the request out and never answers.
    Hang,
    /// A web page under status 200.
    WebPage,
    Redirect(String),
    /// A write stores half of its content and fails.
    DiskFull,
    /// A write stores half of its content, and the server answers 500.
    Crash,
    /// A write makes no directories.
    NoParents,
    /// A download is sent whole, whatever range it asks for.
    NoRanges,
}

/// A request that arrived.
#[derive(Clone, Debug)]
pub struct Seen {
    pub path: String,
    pub body: Value,
    pub at: Instant,
}

pub struct Sandbox {
    endpoint: String,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

struct Shared {
    home: TempDir,
    desktop: OnceLock<Desktop>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    token: Option<String>,
    faults: HashMap<String, VecDeque<Fault>>,
    sessions: HashMap<String, Arc<Session>>,
    seen: Vec<Seen>,
    violations: Vec<String>,
}

impl Sandbox {
    pub fn start() -> Self {
        let home = TempDir::with_prefix("aio-").expect("a temporary folder");
        let shared = Arc::new(Shared { home, desktop: OnceLock::new(), state: Mutex::default() });
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let server = RUNTIME.spawn(server::serve(listener, Arc::downgrade(&shared)));
        Self { endpoint, shared, server }
    }

    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    /// What stands for `/home/gem`.
    pub fn home(&self) -> &Path {
        self.shared.home.path()
    }

    /// The keys of a `[shell]` table that lead here.
    pub fn settings(&self) -> String {
        format!("mode = \"sandbox\"\nendpoint = {:?}\nworkspace = {:?}", self.endpoint, self.home())
    }

    /// Starts the display when it is first asked for.
    pub fn desktop(&self) -> &Desktop {
        self.shared.desktop()
    }

    pub fn require_token(&self, token: &str) {
        self.shared.state().token = Some(token.into());
    }

    /// Each of the next requests to `path` meets one of these faults.
    pub fn fail(&self, path: &str, faults: impl IntoIterator<Item = Fault>) {
        self.shared.state().faults.entry(path.into()).or_default().extend(faults);
    }

    /// The requests to `path` so far. An empty path gives all.
    pub fn seen(&self, path: &str) -> Vec<Seen> {
        let state = self.shared.state();
        state.seen.iter().filter(|seen| seen.path.starts_with(path)).cloned().collect()
    }

    pub fn sessions(&self) -> usize {
        self.shared.state().sessions.len()
    }

    pub fn expire_sessions(&self) {
        self.shared.state().sessions.drain().for_each(|(_, session)| session.kill());
    }

    /// As a container's restart does: every process ends, and scratch files are gone.
    pub fn restart(&self) {
        self.expire_sessions();
        while self.processes().into_iter().filter(|&id| kill(id)).count() > 0 {}
        self.scratch().iter().for_each(|it| drop(fs::remove_dir_all(it).or(fs::remove_file(it))));
    }

    /// The live processes that were started in here.
    pub fn processes(&self) -> Vec<i32> {
        let mark = format!("{INSIDE}={}\0", self.home().display());
        let ids = fs::read_dir("/proc").unwrap().flatten();
        let ids = ids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let environment = |id: &i32| fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        ids.filter(|id| String::from_utf8_lossy(&environment(id)).contains(&mark)).collect()
    }

    /// What `agent` has left in `/tmp`, which the stand-in shares with this machine.
    pub fn scratch(&self) -> Vec<PathBuf> {
        let written = self.seen(WRITE);
        let owners: Vec<_> =
            written.iter().filter_map(|it| files::scratch_of(it.body["file"].as_str()?)).collect();
        let all = fs::read_dir("/tmp").unwrap().flatten().map(|entry| entry.path());
        all.filter(|path| owners.iter().any(|own| path.to_string_lossy().starts_with(own)))
            .collect()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.server.abort();
        self.restart();
        let violations = std::mem::take(&mut self.shared.state().violations);
        assert!(violations.is_empty() || std::thread::panicking(), "{violations:#?}");
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn desktop(&self) -> &Desktop {
        // The size that the makers' compose file gives.
        self.desktop.get_or_init(|| Desktop::x11(1280, 1024))
    }
}

fn kill(id: i32) -> bool {
    Pid::from_raw(id).is_some_and(|id| kill_process(id, Signal::KILL).is_ok())
}
