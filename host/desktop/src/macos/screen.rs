//! The broker as a display server.

use super::pasteboard::Pasteboard;
use super::{Mac, out_of_turn, reference};
use crate::clipboard::{Loan, Taken};
use crate::display::{Event, Layout, Position, Result, Server, Stroke, gone, quiet};
use agent_broker::{Event as Posted, Reply, Request};
use agent_core::ErrorCode;
use agent_core::backend::{Desktop, Key, Monitor, Point, Rect, Settle, Window};
use agent_image::Pixels;
use agent_ticket::Ticket;
use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

/// Codes past the real ones. A key event can carry any character, so every one of these is spare.
const SPARE: Range<u32> = 0x1000..0x1400;
/// The pasteboard does not say when it has been read.
const TIME_TO_PASTE: Duration = Duration::from_millis(400);

pub struct Screen {
    mac: Mac,
    ticket: Ticket,
    bound: HashMap<u32, char>,
    loan: Loan,
}

impl Screen {
    pub fn new(mac: Mac, ticket: &Ticket) -> Self {
        let loan = Loan::new(Pasteboard(mac.clone()));
        Self { mac, ticket: ticket.clone(), bound: HashMap::new(), loan }
    }

    fn ask(&self, request: &Request) -> Result<Reply> {
        self.mac.ask(request, &self.ticket)
    }

    fn image(&self, request: &Request) -> Result<Pixels> {
        let Reply::Image { width, height, bytes } = self.ask(request)? else {
            return Err(out_of_turn());
        };
        Pixels::from_bgrx(width, height, bytes).ok_or_else(out_of_turn)
    }

    fn find(&mut self, wanted: impl FnMut(&Window) -> bool) -> Result<Option<Window>> {
        Ok(self.survey()?.windows.into_iter().find(wanted))
    }
}

impl Server for Screen {
    fn begin(&mut self, ticket: &Ticket) {
        self.ticket = ticket.clone();
    }

    fn end(&mut self) {
        self.bound.clear();
        let _ = self.mac.with_broker(|broker| broker.tell(&Request::EndCall));
    }

    fn tells_apps_apart(&self) -> bool {
        true
    }

    fn survey(&mut self) -> Result<Desktop> {
        self.mac.desktop(&self.ticket)
    }

    fn capture(&mut self, shown: Option<&dyn Fn(&Window) -> bool>) -> Result<(Pixels, Rect)> {
        let Desktop { monitors, windows, .. } = self.mac.unlocked(&self.ticket)?;
        let only =
            shown.map(|shown| windows.iter().filter(|it| shown(it)).map(|it| it.id).collect());
        let area = around(&monitors).ok_or_else(|| {
            ErrorCode::ActionUnavailable
                .because("no display is on; ask the person to wake or connect one")
        })?;
        let scale = monitors.iter().map(|monitor| monitor.scale).fold(1.0, f32::max);
        let scaled = |points: f32| (points * scale).round();
        let mut whole =
            Pixels::black(scaled(area.width as f32) as u32, scaled(area.height as f32) as u32);
        for Monitor { bounds, .. } in monitors {
            let part =
                self.image(&Request::CaptureMonitor { bounds, scale, only: only.clone() })?;
            let [x, y] =
                [bounds.x - area.x, bounds.y - area.y].map(|offset| scaled(offset as f32) as i32);
            whole.draw(&part, x, y);
        }
        Ok((whole, area))
    }

    fn capture_window(&mut self, id: u64) -> Result<(Pixels, Rect)> {
        let window = self.mac.covered_window(id, &self.ticket)?;
        Ok((self.image(&Request::CaptureWindow(id))?, window.bounds))
    }

    fn window_at(&mut self, point: Point) -> Result<Option<Window>> {
        // The list of windows does not say which let clicks through, but a hit test does.
        let owner = self.mac.owner(&Request::OwnerAt(point), &self.ticket)?;
        let windows =
            self.survey()?.windows.into_iter().filter(|window| window.bounds.contains(point));
        Ok(windows.min_by_key(|window| !window.protected && Some(window.app.pid) != owner))
    }

    fn focus(&mut self) -> Result<Option<Window>> {
        self.find(|window| window.active)
    }

    fn find_keys(&mut self, keys: &[Key], _shortcut: bool) -> Result<Layout> {
        let Reply::Layout(layout) = self.ask(&Request::Layout)? else { return Err(out_of_turn()) };
        let position = |key: &Key| {
            let (code, _) =
                layout.iter().find(|(_, character)| *key == Key::Character(*character))?;
            Some(Position { code: (*code).into(), shift: false })
        };
        Ok(Layout { positions: keys.iter().map(position).collect(), spare: SPARE.collect() })
    }

    fn activate(&mut self, id: u64) -> Result<()> {
        let window = self.find(|window| window.id == id)?.ok_or_else(gone)?;
        self.ask(&Request::Raise(reference(&window))).map(drop)
    }

    fn emit(&mut self, event: &Event) -> Result<()> {
        let posted = match *event {
            Event::Move(point) => Posted::Move(point),
            Event::Button(button, stroke) => {
                Posted::Button { button, down: stroke == Stroke::Down }
            }
            Event::Wheel(steps) => Posted::Wheel(steps),
            Event::Key(code, stroke) => match (self.bound.get(&code), stroke == Stroke::Down) {
                (Some(&character), down) => Posted::Text { character, down },
                (None, down) => Posted::Key { code: code as u16, down },
            },
            Event::Bind(ref bindings) => {
                self.bound.extend(bindings.iter().filter_map(|binding| match binding.plain {
                    Key::Character(character) => Some((binding.code, character)),
                    Key::Named(_) => None,
                }));
                return Ok(());
            }
            // Each event carries its own modifiers, so the person's keys play no part.
            Event::Lift | Event::Unlock | Event::Pause(_) => return Ok(()),
        };
        // The request is written even if the call has been stopped, so a release always gets out.
        self.ask(&Request::Post(posted)).map(drop)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn loan(&mut self) -> Result<Loan> {
        Ok(self.loan.clone())
    }

    fn await_taken(&mut self, taken: &Taken) -> Result<bool> {
        self.ticket.sleep(TIME_TO_PASTE)?;
        taken.set(true);
        Ok(true)
    }

    fn watch(&mut self, window: Option<u64>) -> Result<()> {
        let watched = self.find(|it| window.map_or(it.active, |id| it.id == id))?;
        watched.map_or(Ok(()), |window| self.ask(&Request::Watch(window.app.pid)).map(drop))
    }

    fn await_quiet(&mut self, settle: Settle) -> Result<bool> {
        quiet::await_quiet(settle, 0, &self.ticket, |time| {
            Ok(self.ask(&Request::Notified(time.as_millis() as u32))? == Reply::Notified(true))
        })
    }
}

fn around(monitors: &[Monitor]) -> Option<Rect> {
    let all = || monitors.iter().map(|monitor| monitor.bounds);
    let (x, y) = (all().map(|it| it.x).min()?, all().map(|it| it.y).min()?);
    let width = (all().map(|it| it.right()).max()? - i64::from(x)).try_into().ok()?;
    let height = (all().map(|it| it.bottom()).max()? - i64::from(y)).try_into().ok()?;
    Some(Rect { x, y, width, height })
}
