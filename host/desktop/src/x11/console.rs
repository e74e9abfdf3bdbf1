//! A private desktop as the person sees it and drives it. No call and no backend comes this way.

use super::X11;
use super::link::Outcome;
use crate::apps::Apps;
use crate::display::{Binding, Event, Position, Stroke};
use agent_core::backend::{Button, Key, Modifiers, Point};
use agent_core::live::{Console, Handling, Hands, Patch, Sight, Viewer};
use agent_core::{CallError, ErrorCode, computer};
use agent_image::Pixels;
use agent_ticket::Ticket;
use std::time::Duration;
use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};

const PATIENCE: Duration = Duration::from_secs(5);
const PIXELS_PER_WHEEL_STEP: i32 = 100;
const MOST_WHEEL_STEPS: i32 = 30;

pub struct X11Console {
    pub apps: Apps,
    pub ticket: Ticket,
}

struct Screen {
    x11: X11,
    damage: u32,
    shown: Option<Pixels>,
}

struct Input {
    x11: X11,
    held: Vec<Button>,
    /// Pixels of scrolling that have not come to a step yet.
    unturned: Point,
}

impl X11Console {
    fn connect(&self) -> Result<X11, CallError> {
        let x11 = X11::connect(&self.apps, &self.ticket.afterwards(PATIENCE))?;
        x11.link.set_ticket(None);
        Ok(x11)
    }
}

impl Console for X11Console {
    fn viewer(&self) -> Result<Box<dyn Viewer>, CallError> {
        Ok(Box::new(Screen::of(self.connect()?)?))
    }

    fn hands(&self) -> Result<Box<dyn Hands>, CallError> {
        Ok(Box::new(Input { x11: self.connect()?, held: Vec::new(), unturned: Point::default() }))
    }
}

impl Screen {
    fn of(x11: X11) -> Outcome<Self> {
        let damage = x11.link.generate_id()?;
        x11.link.damage_create(damage, x11.link.root, ReportLevel::NON_EMPTY)?;
        Ok(Self { x11, damage, shown: None })
    }

    fn patch(&mut self, wait: Duration) -> Outcome<Option<Patch>> {
        let X11 { link, camera, .. } = &mut self.x11;
        if self.shown.is_some() && link.event_within(wait)?.is_none() {
            return Ok(None);
        }
        link.damage_subtract(self.damage, NONE, NONE)?;
        let now = camera.screen(link)?;
        let changed =
            self.shown.replace(now.clone()).map_or(Some(now.bounds()), |it| now.difference(&it));
        Ok(changed.and_then(|area| {
            let (corner, screen) = (Point { x: area.x, y: area.y }, (now.width(), now.height()));
            Some(Patch { corner, screen, bytes: now.crop(area)?.to_png().bytes })
        }))
    }
}

impl Viewer for Screen {
    fn next(&mut self, wait: Duration) -> Result<Sight, CallError> {
        Ok(Sight { patch: self.patch(wait)?, tabs: None })
    }
}

impl Hands for Input {
    fn handle(&mut self, handling: &Handling) -> Result<(), CallError> {
        let handled = self.carry_out(handling);
        self.x11.keyboard.restore(&self.x11.link, PATIENCE)?;
        Ok(handled.and(self.x11.link.sync())?)
    }
}

impl Input {
    fn carry_out(&mut self, handling: &Handling) -> Outcome<()> {
        match *handling {
            Handling::Move { at } => self.x11.send(&Event::Move(at)),
            Handling::Button { at, button, is_down, modifiers, .. } => {
                self.held.retain(|held| *held != button);
                self.held.extend(is_down.then_some(button));
                let stroke = if is_down { Stroke::Down } else { Stroke::Up };
                self.holding(modifiers, &[Event::Move(at), Event::Button(button, stroke)])
            }
            Handling::Wheel { at, by } => {
                let steps = |left: &mut i32, by: i32| {
                    let all = left.saturating_add(by);
                    *left = all % PIXELS_PER_WHEEL_STEP;
                    (all / PIXELS_PER_WHEEL_STEP).clamp(-MOST_WHEEL_STEPS, MOST_WHEEL_STEPS)
                };
                let (x, y) = (steps(&mut self.unturned.x, by.x), steps(&mut self.unturned.y, by.y));
                self.x11.send(&Event::Move(at))?;
                let part = |all: i32, done: i32| all.signum() * i32::from(done < all.abs());
                (0..x.abs().max(y.abs())).try_for_each(|done| {
                    self.x11.send(&Event::Wheel(Point { x: part(x, done), y: part(y, done) }))
                })
            }
            Handling::Key { ref name, modifiers, .. } => {
                let key = computer::chord(name).ok().and_then(|chord| chord.key);
                self.strike(&Vec::from_iter(key), modifiers)
            }
            Handling::Text(ref text) => {
                let key = |character| match character {
                    '\n' => Some(Key::Named("Return".into())),
                    '\t' => Some(Key::Named("Tab".into())),
                    _ => (!char::is_control(character)).then_some(Key::Character(character)),
                };
                self.strike(&Vec::from_iter(text.chars().filter_map(key)), Modifiers::default())
            }
            Handling::Tab(_) | Handling::Back | Handling::Answer(_) => Ok(()),
        }
    }

    /// A key that the layout lacks borrows a spare one.
    fn strike(&mut self, keys: &[Key], modifiers: Modifiers) -> Outcome<()> {
        let layout = self.x11.keyboard.find(&self.x11.link, keys)?;
        for (key, position) in keys.iter().zip(layout.positions) {
            self.x11.focused_entry()?;
            let Position { code, shift } = match position {
                Some(position) => position,
                None => {
                    let code = *layout
                        .spare
                        .last()
                        .ok_or_else(|| ErrorCode::Internal.because("no key is spare"))?;
                    self.x11.send(&Event::Bind(vec![Binding {
                        code,
                        plain: key.clone(),
                        shifted: key.clone(),
                    }]))?;
                    Position { code, shift: false }
                }
            };
            let modifiers = Modifiers { shift: shift || modifiers.shift, ..modifiers };
            self.holding(
                modifiers,
                &[Event::Key(code, Stroke::Down), Event::Key(code, Stroke::Up)],
            )?;
        }
        Ok(())
    }

    fn holding(&mut self, modifiers: Modifiers, events: &[Event]) -> Outcome<()> {
        let Modifiers { shift, control, alt, super_key } = modifiers;
        let all =
            [(shift, "Shift_L"), (control, "Control_L"), (alt, "Alt_L"), (super_key, "Super_L")];
        let keys = Vec::from_iter(all.iter().filter(|it| it.0).map(|it| Key::Named(it.1.into())));
        let found = (!keys.is_empty())
            .then(|| self.x11.keyboard.find(&self.x11.link, &keys))
            .transpose()?;
        let each = |stroke| {
            found
                .iter()
                .flat_map(|it| it.positions.iter().flatten())
                .map(move |it| Event::Key(it.code, stroke))
        };
        each(Stroke::Down)
            .chain(events.iter().cloned())
            .chain(each(Stroke::Up))
            .try_for_each(|it| self.x11.send(&it))
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        for button in std::mem::take(&mut self.held) {
            let _ = self
                .x11
                .send(&Event::Button(button, Stroke::Up))
                .and_then(|()| self.x11.link.sync());
        }
    }
}
