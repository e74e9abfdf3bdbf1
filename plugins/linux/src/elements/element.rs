//! An element that is about to be changed, and finding out what came of it.

use super::FOCUSING;
use super::roles::{EDITABLE, FOCUSED, Facts, MODAL, SHOWING};
use super::view::{View, application};
use crate::quirks::Quirks;
use agent_plugin_kit::atspi::{self, Item, Operation};
use agent_plugin_kit::types::{Effect, Error, ErrorCode, Settle, States, Window, WindowKind};
use agent_plugin_kit::{Result, atspi_hits, display};
use std::time::{Duration, Instant};

pub struct Element {
    /// As it was just before the input.
    pub item: Item,
    pub quirks: &'static Quirks,
    pub window: u64,
    frame: Item,
    pid: u32,
}

/// A node's handle names its object and its frame's.
pub fn handle(item: &Item, frame: &Item) -> String {
    [item.object.as_str(), " ", &frame.object].concat()
}

pub fn gone() -> Error {
    ErrorCode::ElementUnavailable.because("the element is no longer showing; observe again")
}

/// The title of a dialog that is modal, or that the display cannot say is not.
fn modal_in_front_of(window: &Window) -> Result<Option<String>> {
    for other in display::survey()?.windows.into_iter().take_while(|other| other.id != window.id) {
        let is_its_dialog = other.app.pid == window.app.pid && other.kind == WindowKind::Dialog;
        if is_its_dialog && !other.hidden && atspi_hits::is_modal(other.id)? != Some(false) {
            return Ok(Some(other.title));
        }
    }
    Ok(None)
}

/// GTK hands the keys for a blocked window to the dialog that blocks it, also if that is behind.
pub fn require_unblocked(window: &Window) -> Result<()> {
    let mut others = display::survey()?.windows.into_iter().filter(|other| other.id != window.id);
    let has_a_dialog =
        others.any(|it| it.app.pid == window.app.pid && it.kind == WindowKind::Dialog);
    let app = (has_a_dialog && window.kind == WindowKind::Normal).then(|| application(window).ok());
    let frames = app.flatten().map(|app| app.frames).unwrap_or_default();
    let modal = Vec::from_iter(frames.iter().filter(|it| it.is(MODAL) && !it.is_popup()));
    match modal.first().filter(|_| !modal.iter().any(|frame| frame.name == window.title)) {
        Some(dialog) => Err(blocked_by(&dialog.name)),
        None => Ok(()),
    }
}

fn blocked_by(dialog: &str) -> Error {
    ErrorCode::StaleState.because(format!(
        "the dialog {dialog:?} blocks that window; observe the app and deal with the dialog first"
    ))
}

impl Element {
    /// Qt 6 keeps a combo box's text, and what is selected of it, only in an entry inside.
    pub fn or_its_entry(self) -> Result<Self> {
        if self.item.kind() != "combo box" || self.item.text.is_some() {
            return Ok(self);
        }
        let parts = atspi::read(std::slice::from_ref(&self.item.object), true)?.items;
        let entry = parts.into_iter().find(|it| it.is(EDITABLE) && it.text.is_some());
        Ok(Self { item: entry.unwrap_or(self.item), ..self })
    }

    /// Refuses what a person could not operate either, since AT-SPI itself would go ahead.
    pub fn find(window: &Window, handle: &str) -> Result<Self> {
        let (object, frame) = handle.split_once(' ').ok_or_else(gone)?;
        let app = application(window)?;
        let frame = app.frames.iter().find(|own| own.object == frame).ok_or_else(gone)?;
        let item = atspi::inspect(object)?;
        let quirks = Quirks::of_running(&app);
        if !quirks.marks_only_windows && !item.is(SHOWING) {
            return Err(gone());
        }
        let is_in_the_way = |other: &&Item| other.is(MODAL) && !other.is_popup();
        let dialog = match quirks.hides_modality && app.frames.len() > 1 {
            true => modal_in_front_of(window)?,
            false => (app.frames.iter().find(is_in_the_way).filter(|_| !frame.is(MODAL)))
                .map(|dialog| dialog.name.clone()),
        };
        if let Some(dialog) = dialog {
            return Err(blocked_by(&dialog));
        }
        if item.shared_states().contains(States::DISABLED) {
            return Err(ErrorCode::ActionUnavailable
                .because("the element is disabled; something else has to be done first"));
        }
        Ok(Self { item, quirks, window: window.id, frame: frame.clone(), pid: window.app.pid })
    }

    pub fn of(window: &Window, view: &View, index: usize) -> Result<Self> {
        Self::find(window, &handle(&view.items[index], &view.items[0]))
    }

    /// The handle of the element itself, or of one of its parts.
    pub fn handle_of(&self, part: &Item) -> String {
        handle(part, &self.frame)
    }

    /// Whether it then has the focus.
    pub fn take_focus(&self) -> Result<bool> {
        self.send(&Operation::GrabFocus)?;
        let read = || Ok(atspi::inspect(&self.item.object)?.is(FOCUSED));
        Ok(self.read_back(FOCUSING, read, |focused| *focused)? == Some(true))
    }

    /// Whether the app accepted it. Its events are listened for from before it is sent.
    pub fn send(&self, operation: &Operation) -> Result<bool> {
        self.send_to(&self.item, operation)
    }

    /// As [`Element::send`], for one of its parts.
    pub fn send_to(&self, part: &Item, operation: &Operation) -> Result<bool> {
        atspi::watch(self.pid)?;
        atspi::operate(&part.object, operation)
    }

    /// Sends an operation that has nothing to read back, and judges it by the app's events.
    pub fn trigger(&self, operation: &Operation, settle: Settle) -> Result<Effect> {
        self.send(operation)?;
        let settle = match self.quirks.reports_late {
            true => Settle {
                first_ms: settle.first_ms.saturating_mul(4),
                quiet_ms: settle.quiet_ms.max(60),
                ..settle
            },
            false => settle,
        };
        Ok(if atspi::await_quiet(settle)? { Effect::Changed } else { Effect::Unchanged })
    }

    /// Lets the app settle and gives what `read` then says. It is None if the element has gone.
    pub fn read_back<T>(
        &self,
        settle: Settle,
        read: impl Fn() -> Result<T>,
        is_done: impl Fn(&T) -> bool,
    ) -> Result<Option<T>> {
        let began = Instant::now();
        loop {
            atspi::await_quiet(settle)?;
            let seen = match read() {
                Err(error) if error.code == ErrorCode::ElementUnavailable => return Ok(None),
                seen => seen?,
            };
            let is_late = began.elapsed() > Duration::from_millis(settle.cap_ms.into());
            if is_done(&seen) || !self.quirks.reports_late || is_late {
                return Ok(Some(seen));
            }
        }
    }

    /// The effect of an operation that should make `fact` differ from what it was.
    pub fn effect_on<T: PartialEq>(
        &self,
        settle: Settle,
        fact: impl Fn(&Item) -> T,
    ) -> Result<Effect> {
        let before = fact(&self.item);
        let read = || Ok(fact(&atspi::inspect(&self.item.object)?));
        let after = self.read_back(settle, read, |after| *after != before)?;
        Ok(if after == Some(before) { Effect::Unchanged } else { Effect::Changed })
    }
}
