//! Keys and clicks that make an app paste what is on the clipboard already.

use super::{Event, Result, Selection, Server, Stroke};
use crate::clipboard::{Loan, TIME_TO_HAND_OVER};
use agent_core::ErrorCode;
use agent_core::backend::{Button, Key};
use agent_ticket::{POLL, Ticket};
use std::time::Instant;

/// What a display knows of its own pastes.
#[derive(Default)]
pub(super) struct Pasting {
    loan: Option<Loan>,
    /// The process whose content we serve once we have put it back.
    lent_by: u32,
}

impl Pasting {
    pub fn borrow(&mut self, server: &mut dyn Server) -> Result<&Loan> {
        self.lent_by = self.copier(server, Selection::Clipboard)?.unwrap_or_default();
        Ok(self.loan.insert(server.loan()?))
    }

    pub fn end_call(&self) {
        self.loan.iter().for_each(Loan::release);
    }

    /// Returns once `events` would paste what their sender expects, and may have.
    pub fn admit(&self, server: &mut dyn Server, events: &[Event], ticket: &Ticket) -> Result<()> {
        let permit = ticket.permit();
        let loan = self.loan.as_ref().filter(|loan| loan.is_out());
        if loan.is_none() && !permit.leaves_apps_out() {
            return Ok(());
        }
        for selection in pasted_by(server, events)? {
            if let Some(loan) = loan.filter(|_| *selection == Selection::Clipboard) {
                await_return(loan, ticket)?;
            }
            let copier = self.copier(server, *selection)?.filter(|_| permit.leaves_apps_out());
            let Some(pid) = copier else { continue };
            let windows = server.survey()?.windows;
            if pid == 0 || !windows.iter().any(|it| it.app.pid == pid && permit.covers(&it.app)) {
                return Err(ErrorCode::NotAuthorized.because(
                    "that could paste what an app outside the grant has copied; use paste or \
                     type with your own text",
                ));
            }
        }
        Ok(())
    }

    fn copier(&self, server: &mut dyn Server, selection: Selection) -> Result<Option<u32>> {
        let owner = server.selection_owner(selection)?;
        Ok(owner.map(|pid| if pid == std::process::id() { self.lent_by } else { pid }))
    }
}

fn await_return(loan: &Loan, ticket: &Ticket) -> Result<()> {
    loan.release();
    let started = Instant::now();
    while loan.is_out() {
        if started.elapsed() > TIME_TO_HAND_OVER {
            return Err(ErrorCode::ActionUnavailable.because(
                "the clipboard still holds your last paste, which its app has not read; wait, \
                 or use paste",
            ));
        }
        ticket.sleep(POLL)?;
    }
    Ok(())
}

fn pasted_by(server: &mut dyn Server, events: &[Event]) -> Result<&'static [Selection]> {
    if events.contains(&Event::Button(Button::Middle, Stroke::Down)) {
        return Ok(&[Selection::Primary]);
    }
    if !events.iter().any(|event| matches!(event, Event::Key(..))) {
        return Ok(&[]);
    }
    let named = |name: &str| Key::Named(name.into());
    let keys = [Key::Character('v'), named("Insert"), named("KP_Insert"), named("XF86Paste")];
    let wanted = [&keys[..], &[named("Shift_L")]].concat();
    let found = server.find_keys(&wanted, true)?.positions;
    let mut codes = Vec::from_iter(found.into_iter().map(|it| it.map(|position| position.code)));
    let mut held = Vec::new();
    for event in events {
        match event {
            Event::Bind(bindings) => {
                for (key, code) in keys.iter().zip(&mut codes) {
                    *code = bindings.iter().find(|it| it.plain == *key).map(|it| it.code).or(*code);
                }
            }
            Event::Key(code, Stroke::Down) => {
                let [v, insert, keypad, paste, shift] = codes[..] else { break };
                let code = Some(*code);
                if code == paste || code == v && held.iter().any(|key| *key != shift) {
                    return Ok(&[Selection::Clipboard]);
                }
                // Terminals paste the selection on Shift+Insert, and other apps the clipboard.
                if [insert, keypad].contains(&code) && !held.is_empty() {
                    return Ok(&[Selection::Clipboard, Selection::Primary]);
                }
                held.push(code);
            }
            Event::Key(code, Stroke::Up) => held.retain(|key| *key != Some(*code)),
            _ => {}
        }
    }
    Ok(&[])
}
