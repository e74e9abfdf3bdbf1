//! One running browser: its tabs, and the commands that go to them.

use crate::events::{auto_attach, text};
use crate::launch::{Launch, VIEWPORT};
use crate::link::Link;
use crate::profile::Profile;
use crate::proxy::Proxy;
use crate::state::{Dialog, Request, Stage};
use crate::{Fence, address, find_program};
use agent_core::backend::{App, Rect};
use agent_core::computer::BROWSER;
use agent_core::text::one_line;
use agent_core::{CallError, ErrorCode};
use agent_home::Home;
use agent_process::Supervised;
use agent_ticket::{POLL, Ticket};
use serde_json::{Value, json};
use std::fs;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// For it to write its cookies to the disk.
const TIME_TO_CLOSE: Duration = Duration::from_secs(2);
/// For a tab that a page has asked for to appear. A blocked one never does.
const TIME_TO_OPEN: Duration = Duration::from_secs(1);
const TIME_TO_PROBE: Duration = Duration::from_secs(15);
/// A page that does not read an answer to its end leaves the request open for ever.
const STALLED: Duration = Duration::from_millis(500);

/// Dropping it ends the browser, and removes a fresh profile.
pub struct Browser {
    pub app: App,
    pub(crate) home: Home,
    pub(crate) link: Arc<Link>,
    process: Mutex<Supervised>,
    pub(crate) profile: Profile,
    /// Only a browser that may not reach every site has one.
    proxy: Option<Proxy>,
}

pub struct TabInfo {
    pub id: u64,
    pub title: String,
    pub url: String,
    /// Of its window, on a desktop.
    pub bounds: Rect,
    pub dialog: Option<Dialog>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    /// Its server has yet to answer, or a tab that it asked for has yet to appear.
    pub is_fetching: bool,
    pub is_parsing: bool,
    /// Requests and downloads that began since the given time, and have not ended.
    pub requests: u32,
    /// Whether anything at all began since then.
    pub has_begun: bool,
    pub has_dialog: bool,
    pub is_dragging: bool,
    /// The tab that is in front now.
    pub front: u64,
}

impl Browser {
    pub(crate) fn start(
        launch: &Launch,
        fence: &Fence,
        ticket: &Ticket,
    ) -> Result<Self, CallError> {
        let failed = |why: String| {
            ErrorCode::LaunchFailed.because(format!("the browser did not start: {why}"))
        };
        let program = find_program(&launch.settings.browser).map_err(failed)?;
        let profile = Profile::open(&launch.home, launch.profile.as_deref());
        let profile = profile.map_err(|error| failed(error.to_string()))?;
        let proxy = fence.is_up().then(|| Proxy::start(fence.clone())).transpose();
        let proxy = proxy.map_err(|error| failed(error.to_string()))?;
        let (process, commands, messages) = launch
            .spawn(&program, &profile, proxy.as_ref())
            .map_err(|error| failed(error.to_string()))?;
        let link =
            Link::start(launch.home.clone(), fence.clone(), launch.is_headless, commands, messages);
        let aliases = Vec::from_iter(program.file_stem().map(|it| it.to_string_lossy().into()));
        let app =
            App { id: BROWSER.to_lowercase(), name: BROWSER.into(), aliases, pid: process.id() };
        let (home, process) = (launch.home.clone(), Mutex::new(process));
        let mut browser = Self { app, home, link, process, profile, proxy };
        match browser.set_up(ticket) {
            Ok(()) => Ok(browser),
            Err(error) if ticket.is_stopped() => Err(error),
            Err(error) => Err(failed(browser.explain(&error))),
        }
    }

    fn set_up(&mut self, ticket: &Ticket) -> Result<(), CallError> {
        let local =
            |host| json!({"urlPattern": format!("http*{host}*"), "resourceType": "Document"});
        let folder = self.profile.downloads();
        let downloads = json!({"behavior": "allowAndName", "downloadPath": folder.to_string_lossy(), "eventsEnabled": true});
        self.link.call(ticket, "Browser.setDownloadBehavior", downloads)?;
        let patterns = match &self.proxy {
            Some(proxy) => {
                self.require_use_of(proxy, ticket).map(|()| json!([{"urlPattern": "http*"}]))?
            }
            None => json!([local("127.0.0.1"), local("localhost")]),
        };
        self.link.call(ticket, "Fetch.enable", json!({"patterns": patterns}))?;
        self.link.call(
            ticket,
            "Target.setAutoAttach",
            auto_attach(json!([{"type": "page"}, {"exclude": true}])),
        )?;
        // The program may be a wrapper, and windows belong to the process that it starts.
        let all =
            self.link.call(ticket, "SystemInfo.getProcessInfo", json!({})).unwrap_or_default();
        let main =
            all["processInfo"].as_array().into_iter().flatten().find(|it| it["type"] == "browser");
        self.app.pid = main.and_then(|it| it["id"].as_u64()).map_or(self.app.pid, |id| id as u32);
        Ok(())
    }

    /// A policy or a wrapper script can override the flags that name it.
    fn require_use_of(&self, proxy: &Proxy, ticket: &Ticket) -> Result<(), CallError> {
        let probe = json!({"url": format!("http://{}/", proxy.address)});
        let tab = self.link.call(ticket, "Target.createTarget", probe)?;
        let used = self.link.until(ticket, TIME_TO_PROBE, |_| proxy.was_probed().then_some(()))?;
        self.link.call(ticket, "Target.closeTarget", tab.clone())?;
        let is_open = |all: Value| {
            all["targetInfos"]
                .as_array()
                .into_iter()
                .flatten()
                .any(|it| it["targetId"] == tab["targetId"])
        };
        while is_open(self.link.call(ticket, "Target.getTargets", json!({}))?) {
            ticket.sleep(POLL)?;
        }
        used.ok_or_else(|| {
            ErrorCode::LaunchFailed
                .because("it ignores the proxy that holds it to some sites, perhaps by a policy")
        })
    }

    fn explain(&self, error: &CallError) -> String {
        if self.profile.folder.join("SingletonLock").is_symlink() && self.has_ended() {
            let folder = self.profile.folder.display();
            return format!("another browser may have its profile, {folder}; close that one");
        }
        let said = fs::read(self.profile.messages()).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let last = said.lines().rfind(|line| !line.trim().is_empty());
        let cause =
            if self.has_ended() { last.unwrap_or("it ended at once") } else { &error.message };
        format!("{}; check that it runs, or set browser.program", one_line(cause, 400))
    }

    pub fn has_ended(&self) -> bool {
        self.link.state().has_ended
    }

    pub fn is_headless(&self) -> bool {
        self.link.state().is_headless
    }

    /// Front to back. One that has got to an address that may not show is closed.
    pub fn tabs(&self, ticket: &Ticket) -> Result<Vec<TabInfo>, CallError> {
        let targets = self.link.call(ticket, "Target.getTargets", json!({}))?;
        let targets = targets["targetInfos"].as_array().map_or(&[][..], Vec::as_slice);
        let known = Vec::from_iter(
            self.link
                .state()
                .tabs
                .iter()
                .map(|tab| (tab.id, tab.target.clone(), tab.dialog.clone())),
        );
        let mut tabs = Vec::new();
        for (id, target, dialog) in known {
            let Some(about) = targets.iter().find(|it| it["targetId"] == target) else { continue };
            let (title, url) = (text(about, "title").into(), text(about, "url").to_owned());
            if address::may_show(&url) {
                self.link.state().tab(id).into_iter().for_each(|tab| tab.url.clone_from(&url));
                tabs.push(TabInfo { id, title, url, bounds: self.bounds(ticket, &target), dialog });
            } else {
                let mut state = self.link.state();
                state.tell("", "Target.closeTarget", json!({"targetId": target}));
                state.tabs.retain(|tab| tab.id != id);
                state.news.refused(&url);
            }
        }
        Ok(tabs)
    }

    fn bounds(&self, ticket: &Ticket, target: &str) -> Rect {
        if self.is_headless() {
            return Rect { x: 0, y: 0, width: VIEWPORT.0, height: VIEWPORT.1 };
        }
        let window =
            self.link.call(ticket, "Browser.getWindowForTarget", json!({"targetId": target}));
        let window = window.unwrap_or_default();
        let [x, y, width, height] = ["left", "top", "width", "height"]
            .map(|side| window["bounds"][side].as_i64().unwrap_or_default() as i32);
        Rect { x, y, width: width.unsigned_abs(), height: height.unsigned_abs() }
    }

    /// As [`Browser::open_tab`], unless the one in front has never been used.
    pub fn blank_tab(&self, ticket: &Ticket) -> Result<u64, CallError> {
        let unused = self.link.state().tabs.first().filter(|tab| tab.is_unused).map(|tab| tab.id);
        unused.map_or_else(|| self.open_tab(ticket), Ok)
    }

    /// A blank one, in front.
    pub fn open_tab(&self, ticket: &Ticket) -> Result<u64, CallError> {
        self.link.state().tab_asked_for = None;
        let made = self.link.call(ticket, "Target.createTarget", json!({"url": address::BLANK}))?;
        let attached = self.link.until(ticket, ticket.remaining(), |state| {
            state.document_in(text(&made, "targetId"))?;
            let tab = state.tabs.iter_mut().find(|tab| made["targetId"] == tab.target)?;
            tab.is_unused = true;
            Some(tab.id)
        });
        attached?.ok_or_else(|| ErrorCode::LaunchFailed.because("the browser opened no tab"))
    }

    /// Without asking its page.
    pub fn end_tab(&self, ticket: &Ticket, tab: u64) -> Result<(), CallError> {
        let target = self.link.state().tab(tab)?.target.clone();
        self.link.call(ticket, "Target.closeTarget", json!({"targetId": target}))?;
        self.link.until(ticket, TIME_TO_CLOSE * 2, |state| state.tab(tab).err()).map(drop)
    }

    pub fn activity(&self, tab: u64, since: Instant) -> Result<Activity, CallError> {
        let mut state = self.link.state();
        if state.has_ended {
            return Err(crate::link::ended());
        }
        let awaits_a_tab = state.tab_asked_for.is_some_and(|at| at.elapsed() < TIME_TO_OPEN);
        state.tab_asked_for.take_if(|_| !awaits_a_tab);
        let downloads = Vec::from_iter(
            state.news.downloads.iter().filter(|it| it.begun >= since).map(|it| it.is_complete),
        );
        let front = state.tabs.first().map_or(0, |tab| tab.id);
        let Ok(tab) = state.tab(tab) else {
            return Ok(Activity { front, has_begun: true, ..Activity::default() });
        };
        let is_open = |it: &&Request| {
            it.begun >= since
                && !it.is_decoration
                && it.heard.is_none_or(|at| at.elapsed() < STALLED)
        };
        let requests = tab.requests.values().filter(is_open).count()
            + downloads.iter().filter(|is_complete| !**is_complete).count();
        Ok(Activity {
            is_fetching: tab.is_fetching() || awaits_a_tab,
            is_parsing: tab.stage == Stage::Parsing,
            requests: requests as u32,
            has_begun: tab.last_begun.is_some_and(|at| at >= since) || !downloads.is_empty(),
            has_dialog: tab.dialog.is_some(),
            is_dragging: tab.drag.is_some(),
            front,
        })
    }

    fn process(&self) -> MutexGuard<'_, Supervised> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[cfg(unix)]
    pub(crate) fn set_frozen(&self, is_frozen: bool) {
        if is_frozen { self.process().freeze() } else { self.process().thaw(|_| true) }
    }

    /// Processes cannot be suspended here, so each page is told to stop its tasks.
    #[cfg(not(unix))]
    pub(crate) fn set_frozen(&self, is_frozen: bool) {
        let state = json!({"state": if is_frozen { "frozen" } else { "active" }});
        let tabs = Vec::from_iter(self.link.state().tabs.iter().map(|tab| tab.id));
        tabs.into_iter().for_each(|tab| self.tell(tab, "Page.setWebLifecycleState", state.clone()));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Only a profile that is kept has anything to save.
        if !self.profile.folder.starts_with(self.profile.scratch.path()) {
            self.link.state().tell("", "Browser.close", json!({}));
            self.set_frozen(false);
            let _ = self.process().wait_timeout(TIME_TO_CLOSE);
        }
        self.process().kill();
    }
}
