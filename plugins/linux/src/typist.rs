//! Keys and text as real events, at the pace that the app takes them.

use crate::act::{Settling, effect_of};
use crate::elements::completion::{self, ACCEPTING};
use crate::elements::{self, Space};
use crate::keys;
use agent_plugin_kit::types::{
    ActRequest, Chord, Effect, ErrorCode, Key, Paste, Settle, Window, WindowKind,
};
use agent_plugin_kit::{Result, display};
use std::time::{Duration, Instant};

/// Half of a call's usual time. Running out of that would leave the outcome unknown.
const TIME_TO_TYPE: Duration = Duration::from_secs(15);

/// A file chooser lists the folder before it suggests, and a list that opens late swallows Enter.
const COMPLETING: Settle = Settle { first_ms: 250, quiet_ms: 150, cap_ms: 1500 };

pub struct Typist<'a> {
    pub request: &'a ActRequest,
    pub space: Space,
}

impl Typist<'_> {
    pub fn press(&self, chord: &Chord) -> Result<Effect> {
        let is_enter = matches!(&chord.key, Some(Key::Named(name)) if matches!(&**name, "Return" | "KP_Enter"));
        if is_enter {
            self.prepare_for_enter();
        }
        self.settled(is_enter, || {
            display::send(self.window().map(|it| it.id), &keys::chord(chord)?)
        })
    }

    pub fn paste(&self, Paste { text, format }: &Paste) -> Result<Effect> {
        self.read_back(text, || self.settled(false, || keys::paste(self.window(), text, *format)))
    }

    pub fn write(&self, text: &str) -> Result<Effect> {
        let is_cut = self.window().is_some_and(|it| completion::takes_entries(it, self.space));
        let is_in_a_dialog = self.window().is_some_and(|it| it.kind == WindowKind::Dialog);
        let entries = if is_cut { completion::entries(text, is_in_a_dialog) } else { vec![text] };
        let (began, mut typed, mut effects) = (Instant::now(), 0, Vec::new());
        for entry in entries {
            if began.elapsed() > TIME_TO_TYPE {
                return Err(ErrorCode::Timeout.because(format!(
                    "the app is slow, so only the first {typed} characters were typed; observe, \
                     then type the rest or paste it"
                )));
            }
            if entry.starts_with(['\n', '\r']) {
                self.prepare_for_enter();
            }
            let send = || keys::type_text(self.window(), entry);
            effects.push(self.read_back(entry, || self.settled(entry.ends_with('\n'), send))?);
            if is_cut && entry.ends_with('\t') {
                self.await_idle()?;
            }
            if is_cut && is_in_a_dialog && entry.contains('/') && !entry.ends_with('\n') {
                elements::Watch::begin(self.window()).settle(COMPLETING)?;
            }
            is_cut.then(|| self.drop_guess(entry)).transpose()?;
            typed += entry.chars().count();
        }
        let mut telling = [Effect::Changed, Effect::Unknown].into_iter();
        Ok(telling.find(|effect| effects.contains(effect)).unwrap_or(Effect::Unchanged))
    }

    /// Deletes what the app has added to text that was just typed.
    pub fn drop_guess(&self, typed: &str) -> Result<()> {
        let last = typed.rsplit(ACCEPTING).next().filter(|last| !last.is_empty());
        if let Some((window, last)) = self.window().zip(last)
            && completion::is_shown(window, self.space, last)
        {
            self.press(&keys::named("Delete"))?;
        }
        Ok(())
    }

    /// A sheet acts on Tab when it has nothing else to do, and says nothing until then. Only the
    /// wait for pixels also waits for its process.
    fn await_idle(&self) -> Result<()> {
        let settle = self.request.settle;
        display::watch(self.window().map(|it| it.id))?;
        display::await_quiet(Settle { first_ms: settle.quiet_ms, ..settle }).map(drop)
    }

    fn prepare_for_enter(&self) {
        self.window().into_iter().for_each(|it| elements::await_default_button(it, self.space));
    }

    fn window(&self) -> Option<&Window> {
        self.request.window.as_ref()
    }

    fn settled(&self, ends_in_enter: bool, send: impl FnOnce() -> Result<()>) -> Result<Effect> {
        let entered = self.window().filter(|_| ends_in_enter);
        let delay = entered.and_then(|window| elements::delay_after_enter(window, self.space));
        let settling = Settling::begin(self.window(), self.request.then_capture)?;
        send()?;
        if let Some(delay) = delay {
            // Whatever the app does meanwhile is not yet the answer.
            std::thread::sleep(delay);
        }
        settling.finish(elements::with_time_to_answer(self.window(), self.request.settle))
    }

    fn read_back(&self, text: &str, send: impl FnOnce() -> Result<Effect>) -> Result<Effect> {
        // Tab and Enter can do their work and leave the field as it was.
        let window = self.window().filter(|_| !text.contains(ACCEPTING));
        let focused_text = || elements::focused_text(window?, self.space);
        let before = focused_text();
        let effect = send()?;
        let field = before.filter(|_| effect != Effect::Changed);
        let after = field.as_ref().and_then(|_| focused_text());
        Ok(after.map_or(effect, |after| effect_of(Some(Some(after) != field))))
    }
}
