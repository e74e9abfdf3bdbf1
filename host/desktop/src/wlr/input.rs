//! The virtual keyboard and pointer.

use super::keymap::{self, Symbols};
use super::link::Link;
use crate::display::keysyms::{self, Keymap};
use crate::display::{Event, Layout, Result, Stroke, lost};
use agent_core::backend::{Key, Rect};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::time::{ClockId, clock_gettime};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use wayland_client::protocol::wl_keyboard::KeymapFormat;
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;

/// How far one click of a wheel turns it.
const DEGREES_PER_STEP: f64 = 15.0;

pub struct Devices {
    keyboard: ZwpVirtualKeyboardV1,
    pointer: ZwlrVirtualPointerV1,
    symbols: Symbols,
    positions: Keymap,
    /// The compositor may not have `symbols`: it resets them when its settings are reloaded.
    pub needs_keymap: bool,
    down: BTreeSet<u32>,
}

impl Devices {
    /// Plugs both in at once: on a seat that had none, apps need time to start listening.
    pub fn new(link: &Link, seat: &WlSeat) -> Result<Self> {
        let keyboards: ZwpVirtualKeyboardManagerV1 = link.bind(1, ())?;
        let pointers: ZwlrVirtualPointerManagerV1 = link.bind(1, ())?;
        let symbols = Symbols::standard();
        Ok(Self {
            keyboard: keyboards.create_virtual_keyboard(seat, &link.queue, ()),
            pointer: pointers.create_virtual_pointer(Some(seat), &link.queue, ()),
            positions: symbols.positions(),
            symbols,
            needs_keymap: true,
            down: BTreeSet::new(),
        })
    }

    pub fn find_keys(&self, keys: &[Key]) -> Result<Layout> {
        Ok(Layout { positions: self.positions.find_all(keys)?, spare: keymap::spare().collect() })
    }

    /// `screen` is the box around every monitor.
    pub fn emit(&mut self, event: &Event, screen: Rect) -> Result<()> {
        let now = clock_gettime(ClockId::Monotonic);
        let time = (now.tv_sec * 1000 + now.tv_nsec / 1_000_000) as u32;
        match event {
            Event::Move(point) => {
                let along = |at: i32, from: i32| at.saturating_sub(from).max(0) as u32;
                // A quarter of a pixel in, so that rounding cannot tip it into the one before.
                let [x, y] = [along(point.x, screen.x), along(point.y, screen.y)];
                let [x, y] = [x, y].map(|at| at.saturating_mul(4).saturating_add(1));
                self.pointer.motion_absolute(time, x, y, screen.width * 4, screen.height * 4);
                self.pointer.frame();
            }
            Event::Button(button, stroke) => {
                let code = crate::remote::button_code(*button).into();
                let is_down = *stroke == Stroke::Down;
                let state = if is_down { ButtonState::Pressed } else { ButtonState::Released };
                self.pointer.button(time, code, state);
                self.pointer.frame();
            }
            Event::Wheel(steps) => {
                let axes = [(Axis::HorizontalScroll, steps.x), (Axis::VerticalScroll, steps.y)];
                for (axis, step) in axes.into_iter().filter(|(_, step)| *step != 0) {
                    let step = step.signum();
                    self.pointer.axis_source(AxisSource::Wheel);
                    self.pointer.axis_discrete(
                        time,
                        axis,
                        DEGREES_PER_STEP * f64::from(step),
                        step,
                    );
                    self.pointer.frame();
                }
            }
            Event::Key(code, stroke) => self.key(time, *code, *stroke)?,
            Event::Bind(bindings) => {
                let is_spare = |code| keymap::spare().any(|spare| spare == code);
                for binding in bindings.iter().filter(|binding| is_spare(binding.code)) {
                    let levels = [keysyms::of(&binding.plain)?, keysyms::of(&binding.shifted)?];
                    self.symbols.0.insert(binding.code, levels);
                }
                self.needs_keymap = true;
            }
            // What the person holds or has locked belongs to their keyboard, not to this one.
            Event::Lift | Event::Unlock | Event::Pause(_) => {}
        }
        Ok(())
    }

    fn key(&mut self, time: u32, code: u32, stroke: Stroke) -> Result<()> {
        if std::mem::take(&mut self.needs_keymap) {
            let text = self.symbols.to_xkb();
            let mut file = File::from(memfd_create("keymap", MemfdFlags::CLOEXEC).map_err(lost)?);
            file.write_all(text.as_bytes()).map_err(lost)?;
            self.keyboard.keymap(KeymapFormat::XkbV1.into(), file.as_fd(), text.len() as u32);
        }
        match stroke {
            Stroke::Down => self.down.insert(code),
            Stroke::Up => self.down.remove(&code),
        };
        self.keyboard.key(time, code, u32::from(stroke == Stroke::Down));
        // The compositor does not work the modifiers out from a virtual keyboard's keys.
        if keymap::modifier(code) != 0 {
            let held = self.down.iter().fold(0, |held, code| held | keymap::modifier(*code));
            self.keyboard.modifiers(held, 0, 0, 0);
        }
        Ok(())
    }
}
