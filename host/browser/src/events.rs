//! What the browser's messages mean for its state, and the commands that answer them.

use crate::launch::VIEWPORT;
use crate::state::{Dialog, Document, Request, Stage, State, Tab};
use crate::{address, scripts};
use agent_core::text::one_line;
use serde_json::{Value, json};
use std::time::{Duration, Instant};
use url::Url;

/// Dialogs that follow each other within this time count as one run.
const DIALOG_GAP: Duration = Duration::from_millis(500);
const MAX_REQUESTS: usize = 2000;
const MAX_DIALOG_TEXT: usize = 2000;

pub(crate) fn text<'a>(value: &'a Value, name: &str) -> &'a str {
    value[name].as_str().unwrap_or_default()
}

/// Each new page or frame waits until it has our scripts and settings.
pub(crate) fn auto_attach(filter: Value) -> Value {
    json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter})
}

impl State {
    pub fn receive(&mut self, mut message: Value) {
        if let Some(id) = message["id"].as_u64() {
            let reply = match message.get("error") {
                Some(error) => Err(text(error, "message").to_owned()),
                None => Ok(message["result"].take()),
            };
            return self.replies.get_mut(&id).into_iter().for_each(|it| *it = Some(reply.clone()));
        }
        let (session, event) = (text(&message, "sessionId"), &message["params"]);
        match text(&message, "method") {
            "Target.attachedToTarget" => self.attach(session, event),
            "Target.detachedFromTarget" => self.detach(text(event, "sessionId")),
            "Fetch.requestPaused" => self.screen(event),
            // The proxy stops it, and cannot tell a page's connections from the browser's own.
            "Network.webSocketCreated" => {
                self.fence
                    .admit(text(event, "url"))
                    .err()
                    .into_iter()
                    .for_each(|it| self.news.remark(it.message));
            }
            "Page.screencastFrame" => self.pictures.push((session.into(), event.clone())),
            "Browser.downloadWillBegin" => self.news.download_began(event),
            "Browser.downloadProgress" => {
                if self.news.download_is_too_large(event) {
                    self.tell("", "Browser.cancelDownload", json!({"guid": event["guid"]}));
                }
            }
            method => {
                if let Some(&tab) = self.sessions.get(session) {
                    self.hear_world(tab, session, method, event);
                    self.hear_page(tab, session, method, event);
                    self.hear_network(tab, method, event);
                }
            }
        }
    }

    fn attach(&mut self, parent: &str, event: &Value) {
        let (session, about) = (text(event, "sessionId"), &event["targetInfo"]);
        let is_a_tab = text(about, "type") == "page";
        let tab = match self.sessions.get(parent) {
            Some(tab) if text(about, "type") == "iframe" => *tab,
            // A page that is loaded ahead of time is no tab, and neither is a worker.
            _ if !is_a_tab || !text(about, "subtype").is_empty() => {
                self.tell(session, "Runtime.runIfWaitingForDebugger", json!({}));
                return;
            }
            _ => self.add_tab(session, text(about, "targetId")),
        };
        self.sessions.insert(session.into(), tab);
        let (width, height) = VIEWPORT;
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        let mut commands = vec![
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Network.enable", json!({"maxTotalBufferSize": 1, "maxPostDataSize": 1})),
            ("Page.setInterceptFileChooserDialog", json!({"enabled": true})),
            // A worker waits even if it is left out here, and could then never be let go.
            (
                "Target.setAutoAttach",
                auto_attach(json!([{"type": "service_worker", "exclude": true}, {}])),
            ),
        ];
        commands.extend(scripts::installations());
        if is_a_tab {
            commands.push(("Emulation.setFocusEmulationEnabled", json!({"enabled": true})));
            commands
                .extend(self.is_headless.then_some(("Emulation.setDeviceMetricsOverride", size)));
        }
        commands.push(("Runtime.runIfWaitingForDebugger", json!({})));
        for (method, parameters) in commands {
            self.tell(session, method, parameters);
        }
    }

    fn add_tab(&mut self, session: &str, target: &str) -> u64 {
        let (id, last_begun) = (self.new_id(), Some(Instant::now()));
        // Its first page may be on its way before we can hear of that.
        let stage =
            if self.tab_asked_for.take().is_some() { Stage::Fetching } else { Stage::Shown };
        let (session, target) = (session.into(), target.into());
        self.tabs.insert(0, Tab { id, target, session, stage, last_begun, ..Tab::default() });
        id
    }

    fn detach(&mut self, session: &str) {
        self.tabs.retain(|tab| tab.session != session);
        let is_open = |id: &u64| self.tabs.iter().any(|tab| tab.id == *id);
        self.sessions.retain(|own, tab| own != session && is_open(tab));
        self.documents.retain(|_, document| self.sessions.contains_key(&document.session));
    }

    /// Behind a fence every request is paused, and otherwise only documents from this machine.
    fn screen(&mut self, event: &Value) {
        let url = text(&event["request"], "url");
        let mut answer = json!({"requestId": event["requestId"]});
        let (remark, reason) = match self.fence.admit(url) {
            Err(refusal) => match self.tabs.iter_mut().find(|tab| event["frameId"] == tab.target) {
                // That leaves the tab on the page that it had.
                Some(tab) if event["resourceType"] == "Document" => {
                    (tab.refusal.insert(refusal).message.clone(), "Aborted")
                }
                _ => (refusal.message, "BlockedByClient"),
            },
            Ok(()) if Url::parse(url).is_ok_and(|url| !address::is_our_own(&url, &self.home)) => {
                self.tell("", "Fetch.continueRequest", answer);
                return;
            }
            Ok(()) => ("a page of this agent's own was not opened".into(), "BlockedByClient"),
        };
        answer["errorReason"] = reason.into();
        self.tell("", "Fetch.failRequest", answer);
        self.news.remark(remark);
    }

    fn hear_world(&mut self, tab: u64, session: &str, method: &str, event: &Value) {
        let context = &event["context"];
        match method {
            "Runtime.executionContextCreated" if text(context, "name") == scripts::WORLD => {
                let document = Document {
                    tab,
                    session: session.into(),
                    frame: text(&context["auxData"], "frameId").into(),
                    context: context["id"].as_i64().unwrap_or_default(),
                    unique_context: text(context, "uniqueId").into(),
                    ..Document::default()
                };
                let id = self.new_id();
                self.documents.insert(id, document);
            }
            "Runtime.executionContextDestroyed" => {
                let gone = text(event, "executionContextUniqueId");
                self.documents.retain(|_, document| document.unique_context != gone);
            }
            "Runtime.executionContextsCleared" | "Inspector.targetCrashed" => {
                self.documents.retain(|_, document| document.session != session);
            }
            "Runtime.exceptionThrown" => {
                let details = &event["exceptionDetails"];
                let said = details["exception"]["description"].as_str();
                self.news.error(said.unwrap_or(text(details, "text")));
            }
            _ => {}
        }
    }

    fn hear_page(&mut self, tab: u64, session: &str, method: &str, event: &Value) {
        let dialog_id = (method == "Page.javascriptDialogOpening").then(|| self.new_id());
        let Some(at) = self.tabs.iter().position(|own| own.id == tab) else { return };
        let (tab, now) = (&mut self.tabs[at], Instant::now());
        let frame = event["frameId"].as_str().unwrap_or(text(&event["frame"], "id"));
        let (is_main, url) = (frame == tab.target, text(event, "url"));
        match method {
            "Page.windowOpen" | "Page.frameRequestedNavigation" if !address::may_show(url) => {
                let is_inner = method != "Page.windowOpen" && !is_main;
                if !(is_inner && (url.starts_with("data:") || url.starts_with("about:"))) {
                    self.news.refused(url);
                }
            }
            "Page.windowOpen" if url.starts_with("http") => self.tab_asked_for = Some(now),
            "Page.frameRequestedNavigation" => match text(event, "disposition") {
                "newTab" | "newWindow" => self.tab_asked_for = Some(now),
                _ if is_main && tab.stage == Stage::Shown => tab.stage = Stage::Asked(now),
                _ => {}
            },
            "Page.frameStartedNavigating"
                if is_main
                    && !text(event, "navigationType").to_lowercase().ends_with("samedocument") =>
            {
                (tab.stage, tab.last_begun) = (Stage::Fetching, Some(now));
            }
            "Page.frameNavigated" if is_main => {
                (tab.stage, tab.has_crashed, tab.chooser) = (Stage::Parsing, false, None);
                (tab.overdue, tab.last_begun) = (None, Some(now));
                tab.address = text(&event["frame"], "url").into();
                tab.is_unused &= event["frame"]["url"] == address::BLANK;
                tab.requests.clear();
            }
            "Page.navigatedWithinDocument" if is_main && tab.stage != Stage::Parsing => {
                tab.address = url.into();
                tab.stage = if tab.stage == Stage::Fetching { tab.stage } else { Stage::Shown };
            }
            "Page.domContentEventFired"
                if session == tab.session && tab.stage == Stage::Parsing =>
            {
                tab.stage = Stage::Shown;
            }
            "Page.frameStoppedLoading" if is_main && !matches!(tab.stage, Stage::Asked(_)) => {
                tab.stage = Stage::Shown;
            }
            "Page.javascriptDialogOpening" => {
                let run = tab.last_dialog.filter(|(closed, _)| closed.elapsed() < DIALOG_GAP);
                tab.dialog = dialog_id.map(|id| Dialog {
                    id,
                    kind: text(event, "type").into(),
                    message: one_line(text(event, "message"), MAX_DIALOG_TEXT),
                    proposal: one_line(text(event, "defaultPrompt"), MAX_DIALOG_TEXT),
                    earlier: run.map_or(0, |(_, count)| count),
                });
            }
            "Page.javascriptDialogClosed" => {
                let closed = tab.dialog.take();
                // The person chose to stay, and nothing else says that the navigation has ended.
                if closed.as_ref().is_some_and(|it| it.kind == "beforeunload")
                    && event["result"] == false
                {
                    tab.stage = Stage::Shown;
                }
                tab.last_dialog = closed.map(|closed| (now, closed.earlier + 1));
            }
            "Page.fileChooserOpened" => {
                (tab.chooser, tab.last_begun) = (Some((session.into(), event.clone())), Some(now));
                self.news.wants_files = true;
            }
            "Input.dragIntercepted" => tab.drag = Some(event["data"].clone()),
            "Inspector.targetCrashed" if session == tab.session => {
                (tab.has_crashed, tab.stage, tab.dialog) = (true, Stage::Shown, None);
                tab.requests.clear();
            }
            _ => {}
        }
    }

    fn hear_network(&mut self, tab: u64, method: &str, event: &Value) {
        let Some(tab) = self.tabs.iter_mut().find(|own| own.id == tab) else { return };
        let (id, kind, now) = (text(event, "requestId"), text(event, "type"), Instant::now());
        match method {
            "Network.requestWillBeSent" if tab.requests.len() < MAX_REQUESTS => {
                let url = text(&event["request"], "url");
                let is_endless = matches!(kind, "EventSource" | "Media" | "Ping" | "Prefetch");
                // A worker's script is reported as finished only to the worker.
                let is_for_a_worker = text(event, "loaderId").is_empty();
                if url.starts_with("http") && !is_endless && !is_for_a_worker && kind != "Other" {
                    let is_decoration = matches!(kind, "Image" | "Font");
                    let url = one_line(url.split(['?', '#']).next().unwrap_or_default(), 100);
                    tab.requests
                        .insert(id.into(), Request { begun: now, heard: None, is_decoration, url });
                    tab.last_begun = if is_decoration { tab.last_begun } else { Some(now) };
                }
            }
            "Network.responseReceived" | "Network.dataReceived" => {
                let Some(request) = tab.requests.get_mut(id) else { return };
                request.heard = Some(now);
                if let Some(status @ 400..) = event["response"]["status"].as_u64() {
                    self.news.failure(&format!("{status} {}", request.url));
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                let (request, why) = (tab.requests.remove(id), text(event, "errorText"));
                let has_failed = !why.is_empty() && event["canceled"] != true;
                if let Some(request) = request.filter(|_| has_failed) {
                    self.news.failure(&format!("{why} {}", request.url));
                }
            }
            _ => {}
        }
    }
}
