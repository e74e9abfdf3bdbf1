//! What the browser has to tell since the last result.

use crate::events::text;
use agent_core::computer::quoted;
use agent_core::text::count;
use serde_json::Value;
use std::time::Instant;

const MAX_DOWNLOAD_MIB: u64 = 256;
/// More downloads than this between two results are a page's mischief.
const MAX_DOWNLOADS: usize = 10;
const MAX_REMARKS: usize = 5;

#[derive(Default)]
pub(crate) struct News {
    pub downloads: Vec<Download>,
    pub wants_files: bool,
    failures: Tally,
    errors: Tally,
    remarks: Vec<String>,
}

pub(crate) struct Download {
    /// Also its file's name, until it is delivered.
    pub id: String,
    pub name: String,
    pub begun: Instant,
    pub is_complete: bool,
}

#[derive(Default)]
struct Tally {
    count: u64,
    first: String,
}

impl Tally {
    fn add(&mut self, what: &str) {
        if self.count == 0 {
            self.first = quoted(what.lines().next().unwrap_or_default(), 120);
        }
        self.count += 1;
    }

    fn take(&mut self, noun: &str) -> Option<String> {
        let Self { count: number, first } = std::mem::take(self);
        (number > 0).then(|| format!("{} ({first})", count(number, noun)))
    }
}

impl News {
    pub fn failure(&mut self, what: &str) {
        self.failures.add(what);
    }

    pub fn error(&mut self, what: &str) {
        self.errors.add(what);
    }

    pub fn remark(&mut self, remark: String) {
        if self.remarks.len() < MAX_REMARKS && !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn refused(&mut self, url: &str) {
        if !url.starts_with("javascript:") {
            let url = quoted(url, 80);
            self.remark(format!("{url} was not opened, since only http and https addresses are"));
        }
    }

    pub fn download_began(&mut self, event: &Value) {
        let (id, name) = (text(event, "guid").into(), text(event, "suggestedFilename").into());
        match self.downloads.len() {
            MAX_DOWNLOADS => self.remark(format!("downloads past {MAX_DOWNLOADS} were cancelled")),
            _ => self.downloads.push(Download {
                id,
                name,
                begun: Instant::now(),
                is_complete: false,
            }),
        }
    }

    /// Notes a download's progress, and says whether it has to be cancelled.
    pub fn download_is_too_large(&mut self, event: &Value) -> bool {
        let (id, state) = (text(event, "guid"), text(event, "state"));
        let Some(at) = self.downloads.iter().position(|download| download.id == id) else {
            return state == "inProgress";
        };
        let limit = (MAX_DOWNLOAD_MIB << 20) as f64;
        let is_over = |field: &&str| event[*field].as_f64().is_some_and(|bytes| bytes > limit);
        let why = match state {
            _ if ["totalBytes", "receivedBytes"].iter().any(is_over) => {
                format!("it is over the limit of {MAX_DOWNLOAD_MIB} MiB")
            }
            "canceled" => "it broke off".into(),
            _ => {
                self.downloads[at].is_complete = state == "completed";
                return false;
            }
        };
        let name = quoted(&self.downloads.remove(at).name, 100);
        self.remark(format!("the download {name} was not saved: {why}"));
        state == "inProgress"
    }

    /// All but the downloads, which have to be delivered first.
    pub fn take(&mut self) -> Vec<String> {
        let troubles = [self.failures.take("failed request"), self.errors.take("script error")];
        let troubles = Vec::from_iter(troubles.into_iter().flatten());
        let mut notes = std::mem::take(&mut self.remarks);
        notes.extend(
            (!troubles.is_empty()).then(|| format!("the page had {}", troubles.join(" and "))),
        );
        if std::mem::take(&mut self.wants_files) {
            notes.push("the page asks for files; use `upload` on what you clicked".into());
        }
        notes
    }
}
