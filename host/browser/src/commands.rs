//! A backend's DevTools commands on their way to a tab, and what counts as their answer.

use crate::events::text;
use crate::link::refused;
use crate::state::{Stage, State};
use crate::{Browser, address};
use agent_core::{CallError, Class, ErrorCode};
use agent_ticket::Ticket;
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const LONGEST_LOAD: Duration = Duration::from_secs(20);
/// Commands that the browser answers itself, whatever state the page is in.
const FOR_ANY_STATE: &[&str] = &[
    "Page.bringToFront",
    "Page.close",
    "Page.getNavigationHistory",
    "Page.handleJavaScriptDialog",
    "Page.navigate",
    "Page.navigateToHistoryEntry",
    "Page.reload",
    "Page.stopLoading",
];

pub struct Command {
    pub method: String,
    pub parameters: Value,
    pub class: Class,
}

impl Browser {
    /// Sends commands without waiting between them. Input that ends in a dialog, a crash or a closed
    /// tab counts as answered, with no replies.
    pub fn send(
        &self,
        ticket: &Ticket,
        tab: u64,
        commands: Vec<Command>,
        mut on_sending: impl FnMut(&Command),
    ) -> Result<Vec<Value>, CallError> {
        let (mut state, mut ids) = (self.link.state(), Vec::new());
        let Some(last) = commands.last().map(|last| (last.method.clone(), last.class)) else {
            return Ok(Vec::new());
        };
        let session = state.tab(tab)?.session.clone();
        let needs_the_page = commands.iter().any(|it| !FOR_ANY_STATE.contains(&&*it.method));
        state.tab(tab)?.obstacle().filter(|_| needs_the_page).map_or(Ok(()), Err)?;
        for mut command in commands {
            command.parameters =
                self.screened(&mut state, tab, &command.method, command.parameters)?;
            ticket.about_to_send(command.class)?;
            on_sending(&command);
            ids.push(state.ask(&session, &command.method, command.parameters));
        }
        drop(state);
        match (&*last.0, last.1) {
            ("Page.navigate", _) => self.await_navigation(ticket, tab, &ids),
            (method, Class::Observe) => {
                let obstacle = |state: &mut State| {
                    state.tab(tab).map_or_else(Some, |it| it.obstacle().filter(|_| needs_the_page))
                };
                let replies = self.link.replies(ticket, tab, &ids, obstacle)??;
                replies
                    .into_iter()
                    .map(|reply| reply.map_err(|why| refused(method, &why)))
                    .collect()
            }
            (method, _) => self.await_input(ticket, tab, &ids, method),
        }
    }

    /// Takes out whatever would run a script, name a file or lead to another kind of address.
    fn screened(
        &self,
        state: &mut State,
        tab: u64,
        method: &str,
        mut given: Value,
    ) -> Result<Value, CallError> {
        let at = state.tabs.iter().position(|own| own.id == tab).unwrap_or_default();
        match method {
            "Page.navigate" => {
                let url = address::admit(text(&given, "url"), &self.home)?;
                given = state.fence.admit(&url).map(|()| json!({"url": url}))?;
            }
            "Page.reload" => given = json!({}),
            "Input.dispatchDragEvent" => {
                given["data"] = state.tabs[at].drag.clone().unwrap_or_default()
            }
            "Input.setInterceptDrags" => state.tabs[at].drag = None,
            // Files must not go to a field that an earlier click chose.
            "Input.dispatchMouseEvent" if given["type"] == "mousePressed" => {
                state.tabs[at].chooser = None
            }
            "Page.bringToFront" => state.tabs[..=at].rotate_right(1),
            _ => {}
        }
        if let ("Page.navigate" | "Page.reload" | "Page.navigateToHistoryEntry", Ok(tab)) =
            (method, state.tab(tab))
        {
            (tab.stage, tab.has_crashed, tab.refusal) = (Stage::Asked(Instant::now()), false, None);
        }
        Ok(given)
    }

    pub(crate) fn await_input(
        &self,
        ticket: &Ticket,
        tab: u64,
        ids: &[u64],
        method: &str,
    ) -> Result<Vec<Value>, CallError> {
        let earlier = self.link.state().tab(tab).ok().and_then(|tab| tab.dialog.clone());
        let earlier = earlier.filter(|_| FOR_ANY_STATE.contains(&method));
        let is_over = |state: &mut State| match state.tab(tab) {
            Ok(tab) => {
                (tab.has_crashed || tab.dialog.is_some() && tab.dialog != earlier).then_some(())
            }
            Err(_) => Some(()),
        };
        let Ok(replies) = self.link.replies(ticket, tab, ids, is_over)? else {
            return Ok(Vec::new());
        };
        match replies.into_iter().collect() {
            Err(_) if is_over(&mut self.link.state()).is_some() => Ok(Vec::new()),
            replies => replies.map_err(|why: String| refused(method, &why)),
        }
    }

    fn await_navigation(
        &self,
        ticket: &Ticket,
        tab: u64,
        ids: &[u64],
    ) -> Result<Vec<Value>, CallError> {
        let (time, id) = (LONGEST_LOAD.min(ticket.remaining() * 2 / 3), ids[ids.len() - 1]);
        let reply = self.link.until(ticket, time, |state| {
            let asks = state
                .tab(tab)
                .map_or(true, |it| it.dialog.as_ref().is_some_and(|it| it.kind == "beforeunload"));
            state.replies.get_mut(&id)?.take().or(asks.then(|| Ok(json!({}))))
        });
        let mut state = self.link.state();
        ids.iter().for_each(|id| drop(state.replies.remove(id)));
        let Some(reply) = reply? else {
            let session = state.tab(tab).map(|tab| {
                tab.stage = Stage::Shown;
                tab.session.clone()
            })?;
            state.tell(&session, "Page.stopLoading", json!({}));
            return Err(ErrorCode::Timeout.because(format!(
                "the page did not come within {} seconds, so its loading was stopped; check the address, or try later",
                time.as_secs()
            )));
        };
        state.tab(tab).ok().and_then(|tab| tab.refusal.take()).map_or(Ok(()), Err)?;
        Ok(vec![reply.map_err(|why| refused("Page.navigate", &why))?])
    }

    /// For letting go of what is held, which nothing waits for.
    pub fn tell(&self, tab: u64, method: &str, parameters: Value) {
        let mut state = self.link.state();
        if let Ok(session) = state.tab(tab).map(|tab| tab.session.clone()) {
            state.tell(&session, method, parameters);
        }
    }
}
