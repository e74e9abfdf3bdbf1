//! Lets a test be the model.
//!
//! Each request waits until the test answers it, so between two calls the turn is still running.
//! One puppet can serve several TUIs.

use super::server::Answerer;
use super::{Api, Provider, Reply, Request, ToolResult};
use crate::agent::Tui;
use crate::wait::wait_until;
use serde_json::Value;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

/// Also a [`Provider`], for `attach`, `config`, `env` and `requests`.
pub struct Puppet {
    provider: Provider,
    /// Each message that started a turn, with the pid of its TUI.
    asked: Mutex<Vec<(String, u32)>>,
}

impl Puppet {
    pub fn start() -> Self {
        Self::speaking(Api::Anthropic)
    }

    pub fn speaking(api: Api) -> Self {
        let provider = Provider::start(api);
        provider.shared.state().otherwise = Answerer::Puppet;
        Self { provider, asked: Mutex::default() }
    }

    /// Calls a tool and waits for its result. Starts a turn if none is running.
    #[track_caller]
    pub fn call(&self, tui: &mut Tui, tool: &str, arguments: Value) -> ToolResult {
        self.send(tui, tool, arguments);
        self.result(tui)
    }

    /// The first half of [`Puppet::call`], for a test that acts while the call runs or asks.
    #[track_caller]
    pub fn send(&self, tui: &mut Tui, tool: &str, arguments: Value) {
        self.reply(tui, Reply::call(tool, arguments));
    }

    /// The second half. If the turn has been cancelled, use [`Puppet::result_next_turn`].
    #[track_caller]
    pub fn result(&self, tui: &mut Tui) -> ToolResult {
        self.wait_for_held(tui).last_result().clone()
    }

    /// The last call's result, as the model gets it once the person says something more.
    #[track_caller]
    pub fn result_next_turn(&self, tui: &mut Tui) -> ToolResult {
        self.wait_for_end(tui);
        self.request(tui).last_result().clone()
    }

    /// The request that is waiting for an answer. Starts a turn if none is running. One that was
    /// already waiting does not show what has changed since: `finish` first for a fresh one.
    #[track_caller]
    pub fn request(&self, tui: &mut Tui) -> Arc<Request> {
        match self.held(tui) {
            Some(request) => request,
            None => self.ask(tui, &format!("Go on ({}).", tui.pid())),
        }
    }

    /// Starts a turn with these words. Use it in place of `tui.say`, which does not wait.
    #[track_caller]
    pub fn ask(&self, tui: &mut Tui, text: &str) -> Arc<Request> {
        self.asked.lock().unwrap().push((text.trim().into(), tui.pid()));
        tui.say(text);
        self.wait_for_held(tui)
    }

    /// Answers with anything, such as several calls. Starts a turn if none is running.
    #[track_caller]
    pub fn reply(&self, tui: &mut Tui, reply: Reply) {
        let number = self.request(tui).number;
        let held = &mut self.shared.state().held;
        let at = held.iter().position(|(request, _)| request.number == number);
        let sent = at.map(|at| held.remove(at).1.send(reply));
        assert!(matches!(sent, Some(Ok(()))), "the request was withdrawn before its reply");
    }

    /// Ends the turn with a short answer, if one is running, and waits until the TUI is idle.
    #[track_caller]
    pub fn finish(&self, tui: &mut Tui) {
        if let Some(request) = self.held(tui) {
            let answer = format!("Finished ({}).", request.number);
            self.reply(tui, Reply::text(&answer));
            tui.wait_for(&answer);
        }
        tui.wait_idle();
    }

    /// Cancels the turn with Esc, and waits until it has ended.
    #[track_caller]
    pub fn interrupt(&self, tui: &mut Tui) {
        tui.escape();
        self.wait_for_end(tui);
    }

    #[track_caller]
    fn wait_for_end(&self, tui: &Tui) {
        tui.wait_idle();
        wait_until("the request to be withdrawn", || self.held(tui).is_none());
    }

    #[track_caller]
    pub fn wait_for_held(&self, tui: &Tui) -> Arc<Request> {
        let mut held = None;
        tui.wait_until("a request to the model", |_| {
            held = self.held(tui);
            held.is_some() || !self.shared.state().rejections.is_empty()
        });
        held.expect("the provider rejected the request")
    }

    pub fn held(&self, tui: &Tui) -> Option<Arc<Request>> {
        let asked = self.asked.lock().unwrap();
        let is_for_this_tui = |request: &Request| {
            let asker = asked.iter().rfind(|(text, _)| request.last_said().ends_with(text));
            asker.is_none_or(|(_, pid)| *pid == tui.pid())
        };
        let held = &mut self.shared.state().held;
        held.retain(|(_, sender)| !sender.is_closed());
        held.iter().map(|(request, _)| request).find(|request| is_for_this_tui(request)).cloned()
    }
}

impl Deref for Puppet {
    type Target = Provider;

    fn deref(&self) -> &Provider {
        &self.provider
    }
}
