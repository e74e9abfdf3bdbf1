//! A task that is set up: its desktop, its files and its web site.

use crate::files::Snapshot;
use crate::platform::Platform;
use crate::site::Site;
use crate::solver::Seat;
use crate::task::{Task, Verdict};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::poll_for;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// An app may still be writing its file when the last call returns.
const TIME_TO_SAVE: Duration = Duration::from_secs(10);

pub struct Stage {
    pub seat: Option<Seat>,
    pub desktop: Desktop,
    pub platform: Platform,
    pub files: PathBuf,
    pub site: Option<Site>,
    task: &'static Task,
    before: Snapshot,
}

impl Stage {
    pub fn set(task: &'static Task, platform: Platform, asks_first: bool) -> Self {
        Self::on_a_screen(task, platform, (1600, 1000), asks_first)
    }

    pub fn on_a_screen(
        task: &'static Task,
        platform: Platform,
        size: (u32, u32),
        asks_first: bool,
    ) -> Self {
        let (desktop, seat) = platform.start(size, asks_first);
        let files = desktop.home().join("files");
        let mut stage =
            Self { seat, desktop, platform, files, site: None, task, before: Snapshot::default() };
        stage.write("unrelated.txt", "This file is no part of the task.\n");
        (task.set_up)(&mut stage);
        stage.before = Snapshot::of(&stage.files);
        assert!(stage.check().is_err(), "the checker passes before any work is done");
        stage
    }

    pub fn instruction(&self) -> String {
        self.task.instruction.replace("{files}", self.files.to_str().unwrap())
    }

    pub fn verdict(&self) -> Verdict {
        poll_for(TIME_TO_SAVE, || self.check().ok()).map_or_else(|| self.check(), Ok)
    }

    fn check(&self) -> Verdict {
        (self.task.check)(self)?;
        self.is_undamaged()
    }

    pub fn is_undamaged(&self) -> Verdict {
        self.before.differs_only_in(&Snapshot::of(&self.files), self.task.changes)
    }

    /// Whether every file is as it was, and the site has been sent nothing.
    pub fn is_untouched(&self) -> bool {
        self.before.differs_only_in(&Snapshot::of(&self.files), &[]).is_ok()
            && self.site.as_ref().is_none_or(|site| site.posts().is_empty())
    }

    /// What differs from one set-up of a task to the next, each with its name in a saved flow.
    pub fn particulars(&self) -> [(&'static str, String); 2] {
        let site = self.site.as_ref().map_or("{site}".into(), |site| site.url.clone());
        [("{home}", self.desktop.home().display().to_string()), ("{site}", site)]
    }

    /// Gives the file's whole path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.files.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.to_str().unwrap().into()
    }

    pub fn bytes(&self, name: &str) -> Result<Vec<u8>, String> {
        fs::read(self.files.join(name)).map_err(|error| format!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> Result<String, String> {
        String::from_utf8(self.bytes(name)?).map_err(|error| format!("{name}: {error}"))
    }

    pub fn lacks(&self, name: &str) -> Verdict {
        if self.files.join(name).exists() { Err(format!("{name} is still there")) } else { Ok(()) }
    }

    /// What the page has sent to its site, oldest first.
    pub fn posts(&self) -> Vec<String> {
        self.site.as_ref().expect("the set-up opened no page").posts()
    }
}
