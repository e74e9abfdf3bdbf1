//! What the TUI shows, and how updates and commands change it.

use super::command::{self, Command};
use super::composer::Composer;
use super::panel::Pager;
use super::picker::Picker;
use super::pictures::Pictures;
use super::question::Question;
use super::transcript::{Transcript, Viewport};
use agent_core::session::{Op, Status, Update};
use agent_core::{Detail, Event, Record, SessionId};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// How often the spinner turns.
pub const TICK: Duration = Duration::from_millis(120);

pub struct App {
    /// None until the runtime has opened one.
    pub session: Option<SessionId>,
    pub status: Status,
    pub transcript: Transcript,
    pub viewport: Viewport,
    pub pictures: Pictures,
    pub composer: Composer,
    pub overlay: Option<Overlay>,
    pub question: Option<Question>,
    /// Messages that were sent during a turn, and wait for it to end.
    pub waiting: VecDeque<String>,
    pub busy_since: Option<Instant>,
    /// `/computer on` has no answer yet. The first one compiles a backend, which takes a while.
    pub checking: bool,
    /// Why the request is being tried again.
    pub retrying: Option<String>,
    /// When the person last changed the draft, unless they have sent it since.
    pub last_typed: Option<Instant>,
    /// The last key was Ctrl+C with nothing to cancel, so another one quits.
    pub about_to_quit: bool,
    pub quitting: bool,
    pub repaint: bool,
    /// For the runtime, in order.
    pub ops: Vec<Op>,
}

pub enum Overlay {
    Dashboard(Pager),
    Help(Pager),
    Sessions(Picker),
}

impl App {
    pub fn new() -> Self {
        Self {
            session: None,
            status: Status::default(),
            transcript: Transcript::default(),
            viewport: Viewport::default(),
            pictures: Pictures::for_this_terminal(),
            composer: Composer::default(),
            overlay: None,
            question: None,
            waiting: VecDeque::new(),
            busy_since: None,
            checking: false,
            retrying: None,
            last_typed: None,
            about_to_quit: false,
            quitting: false,
            repaint: false,
            ops: Vec::new(),
        }
    }

    pub fn update(&mut self, update: Update) {
        self.checking &= !matches!(update, Update::Prompt(_) | Update::Warning(_));
        match update {
            Update::Opened { session, records, images } => {
                // What was said before the first session opened is about that session.
                if self.session.replace(session).is_some() {
                    self.transcript = Transcript::default();
                }
                self.viewport = Viewport::default();
                self.pictures.read_from(images);
                self.waiting.clear();
                records.iter().for_each(|record| self.transcript.apply(record));
                for message in records.iter().filter_map(message) {
                    self.composer.remember(&self.transcript.mask(message));
                }
            }
            Update::Recorded(record) => {
                if message(&record).is_some() {
                    self.waiting.pop_front();
                }
                self.retrying = None;
                self.transcript.apply(&record);
            }
            Update::Delta(text) => {
                self.retrying = None;
                self.transcript.stream(&text);
            }
            Update::Retrying(reason) => {
                self.retrying = Some(reason);
                self.transcript.drop_stream();
            }
            Update::Output { call, text } => self.transcript.output(call, &text),
            Update::Status(status) => {
                self.busy_since = status.busy.then(|| self.busy_since.unwrap_or_else(Instant::now));
                self.composer.profiles.clone_from(&status.profiles);
                self.status = *status;
                if !self.status.busy {
                    self.waiting.clear();
                }
            }
            Update::Prompt(prompt) => {
                let shown = self.question.take().filter(|old| Some(&old.prompt) == prompt.as_ref());
                self.question = shown.or(prompt.map(|new| Question::new(new, self.last_typed)));
            }
            Update::Sessions { sessions, complete } => {
                if let Some(Overlay::Sessions(picker)) = &mut self.overlay {
                    picker.fill(sessions, complete, self.session);
                }
            }
            Update::Info(text) => self.transcript.inform(&text),
            Update::Warning(text) => self.transcript.warn(&text),
            Update::SetupInstalled if self.is_idle() => self.ops.push(Op::Setup),
            Update::SetupInstalled => self.transcript.inform(
                "Cua Driver is installed. Run /computer setup again to go on to desktop access.",
            ),
            Update::MayQuit | Update::Exited => self.quitting = true,
        }
    }

    /// Acts on a message or a command that the person has entered.
    pub fn submit(&mut self, line: String) {
        let command = match command::parse(&line) {
            None => Command::Send(Op::Say(line)),
            Some(Ok(command)) => command,
            Some(Err(usage)) => {
                self.viewport.follow();
                return self.transcript.warn(&usage.to_string());
            }
        };
        if !matches!(command, Command::Dashboard | Command::Help | Command::Sessions) {
            self.viewport.follow();
        }
        match command {
            Command::Send(op) => {
                if let (Op::Say(text), true) = (&op, self.status.busy) {
                    self.waiting.push_back(text.clone());
                }
                self.checking |= matches!(op, Op::On(_));
                self.ops.push(op);
            }
            Command::Dashboard => {
                self.overlay = Some(Overlay::Dashboard(Pager::default()));
                self.ops.push(Op::Refresh);
            }
            Command::Help => self.overlay = Some(Overlay::Help(Pager::default())),
            Command::Sessions => {
                self.overlay = Some(Overlay::Sessions(Picker::default()));
                self.ops.push(Op::ListSessions);
            }
            Command::TogglePlan => self.ops.push(Op::Plan(!self.status.consent.plan)),
            Command::ShowModel => {
                self.transcript.inform(&super::help::model(&self.status));
                self.ops.push(Op::ListModels);
            }
            Command::ShowProfiles => self.transcript.inform(&super::help::profiles(&self.status)),
            Command::Profile(name) => {
                let none = ["none", "default"].iter().any(|word| name.eq_ignore_ascii_case(word));
                let named = !none || self.status.profiles.contains(&name);
                self.ops.push(Op::Profile(named.then_some(name)));
            }
            Command::Reload => self.ops.push(Op::Profile(self.status.profile.clone())),
            Command::Quit => self.quit(),
        }
    }

    /// Only a private desktop can hold something to lose, so otherwise nothing is waited for.
    pub fn quit(&mut self) {
        match self.status.private_desktop {
            Some(_) => self.ops.push(Op::AskToQuit),
            None => self.quitting = true,
        }
    }

    /// The runtime drops the messages that were waiting, so they go back into the draft.
    pub fn cancel_turn(&mut self) {
        self.ops.push(Op::Cancel);
        if !self.waiting.is_empty() {
            self.waiting.extend(Some(self.composer.text()).filter(|draft| !draft.is_empty()));
            self.composer.set(&self.waiting.drain(..).collect::<Vec<_>>().join("\n"));
        }
    }

    /// When the view changes of its own accord. An idle one never does.
    pub fn next_change(&self) -> Option<Instant> {
        let moving = match &self.question {
            Some(question) => question.next_change(),
            None => self.busy_since.map(|_| Instant::now() + TICK),
        };
        moving.into_iter().chain(self.pictures.next_change()).min()
    }

    fn is_idle(&self) -> bool {
        !self.status.busy
            && self.composer.is_empty()
            && self.overlay.is_none()
            && self.question.is_none()
    }
}

fn message(record: &Record) -> Option<&str> {
    match (&record.event, record.detail()) {
        (Event::UserMessage, Some(Detail::Text(text))) => Some(text),
        _ => None,
    }
}
