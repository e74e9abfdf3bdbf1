//! Getting keys to the right window in GNOME, whose shell takes no orders about the focus.

use super::Remote;
use crate::display::{Event, Result, Server, Stroke, gone};
use agent_core::backend::WindowKind;
use agent_core::{CallError, ErrorCode};
use agent_process::Spec;
use std::time::{Duration, Instant};

/// The shell says nothing when it has passed a key on.
const TIME_TO_DELIVER: Duration = Duration::from_millis(5);
const TIME_TO_RAISE: Duration = Duration::from_secs(5);
const TIME_TO_HIGHLIGHT: Duration = Duration::from_secs(1);
const RAISE_POLL: Duration = Duration::from_millis(10);

/// Linux's codes for Alt and Escape.
const KEY_ALT: u32 = 56;
const KEY_ESCAPE: u32 = 1;

impl Remote {
    /// Windows of one size cannot be told apart until they have had the focus, so another may
    /// come forward. That one is known from then on, and the next try passes it over.
    pub(super) fn raise_by_keys(&mut self, id: u64) -> Result<()> {
        for _ in 0..self.windows.len().max(1) {
            let before = self.focus()?.map(|window| window.id);
            self.cycle_to(id)?;
            if self.await_focus_after(before)?.is_none_or(|now| now == id) {
                break;
            }
        }
        Ok(())
    }

    /// Otherwise its keys would go to the window in front, which may be our terminal.
    pub(super) fn require_the_default_shortcut(&self) -> Result<()> {
        let setting = ["get", "org.gnome.desktop.wm.keybindings", "cycle-windows"];
        let program = Spec::new("gsettings").args(setting).env_clear().envs(self.apps.variables());
        let ran = program.output(self.ticket.remaining(), 4096, || self.ticket.is_stopped());
        self.ticket.check()?;
        match ran.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains("'<Alt>Escape'")) {
            true => Ok(()),
            false => {
                Err(cannot_raise("`gsettings` does not give Alt+Esc as GNOME's cycle-windows"))
            }
        }
    }

    /// No client may move the focus here, so this uses GNOME's key for the next window down.
    fn cycle_to(&mut self, id: u64) -> Result<()> {
        let mut windows = self.windows.iter().filter(|window| window.kind != WindowKind::Popup);
        let depth = windows.position(|window| window.id == id).ok_or_else(gone)?;
        if !self.scanner.knows_the_shell() || self.grabber()?.is_some() {
            return Err(cannot_raise("the shell shows a dialog, or does not answer"));
        }
        let codes = self.seat.codes();
        let key = |code, stroke| Event::Key(codes.of_hardware(code), stroke);
        let [hold, release] = [Stroke::Down, Stroke::Up].map(|stroke| key(KEY_ALT, stroke));
        let step = [Stroke::Down, Stroke::Up].map(|stroke| key(KEY_ESCAPE, stroke));
        let drawn = self.ticket.block_on(self.scanner.count_actors())?;
        self.seat.emit(&hold, &self.ticket)?;
        let stepped = (0..depth.max(1)).try_for_each(|done| {
            step.iter().try_for_each(|event| self.seat.emit(event, &self.ticket))?;
            // If the shell finds Alt released when it gets to the first step, each step starts anew.
            if done == 0 {
                self.await_the_highlight(drawn, true)?;
            }
            self.ticket.sleep(TIME_TO_DELIVER)?;
            self.ticket.block_on(self.scanner.count_actors())?;
            self.ticket.block_on(self.scanner.count_actors()).map(drop)
        });
        self.seat.emit(&release, &self.ticket).and(stepped)?;
        // Until it has gone, it would pass for a window that has taken the focus.
        self.await_the_highlight(drawn, false)
    }

    /// While it cycles, the shell draws one more thing than were `drawn` before.
    fn await_the_highlight(&self, drawn: Option<usize>, shows: bool) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < TIME_TO_HIGHLIGHT
            && (self.ticket.block_on(self.scanner.count_actors())? > drawn) != shows
        {
            self.ticket.sleep(TIME_TO_DELIVER)?;
        }
        Ok(())
    }

    /// The window that takes the focus from this one, if any does.
    fn await_focus_after(&mut self, before: Option<u64>) -> Result<Option<u64>> {
        let start = Instant::now();
        while start.elapsed() < TIME_TO_RAISE {
            self.scan()?;
            let front = self.windows.iter().find(|it| it.kind != WindowKind::Popup);
            if let Some(window) = front.filter(|it| it.active && Some(it.id) != before) {
                return Ok(Some(window.id));
            }
            self.ticket.sleep(RAISE_POLL)?;
        }
        Ok(None)
    }

    /// A list of suggestions holds the keyboard. If the last key closes it, the next is lost
    /// unless the app and then the shell have dealt with that.
    pub(super) fn let_a_popup_close(&self) -> Result<()> {
        let windows = self.windows.iter().filter(|it| it.kind != WindowKind::Popup).count();
        let actors = self.ticket.block_on(self.scanner.count_actors())?;
        // One is the wallpaper.
        if actors.is_some_and(|actors| actors > windows + 1) {
            self.ticket.sleep(TIME_TO_DELIVER)?;
            self.ticket.block_on(async {
                for _ in 0..2 {
                    self.scanner.await_active_app().await;
                    self.scanner.count_actors().await;
                }
            })?;
        }
        Ok(())
    }
}

fn cannot_raise(cause: &str) -> CallError {
    ErrorCode::ForegroundRequired
        .because(format!("the window cannot be raised, as {cause}; click it in a desktop image"))
}
