//! A virtual keyboard and a virtual tablet-like pointer in the kernel.

use crate::display::{Event, Stroke};
use crate::remote::button_code;
use agent_core::backend::{Button, Point, Rect};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::time::Duration;

pub const PATH: &str = "/dev/uinput";

const EV_SYN: u16 = 0;
const EV_KEY: u16 = 1;
const EV_REL: u16 = 2;
const EV_ABS: u16 = 3;
const ABS_X: u16 = 0;
const ABS_Y: u16 = 1;
const REL_HWHEEL: u16 = 6;
const REL_WHEEL: u16 = 8;
const BUS_VIRTUAL: u16 = 6;
const LAST_KEY: u16 = 248;
/// The pointer's axes span all monitors with this many steps.
const STEPS: i64 = 1 << 16;
/// A reader's queue is short, and the kernel drops what does not fit.
const BETWEEN_EVENTS: Duration = Duration::from_millis(1);

const UI_DEV_CREATE: libc::Ioctl = libc::_IO(b'U' as u32, 1);
const UI_DEV_SETUP: libc::Ioctl = libc::_IOW::<libc::uinput_setup>(b'U' as u32, 3);
const UI_ABS_SETUP: libc::Ioctl = libc::_IOW::<libc::uinput_abs_setup>(b'U' as u32, 4);
/// The request that allows codes of one kind is this plus the kind.
const UI_SET_EVBIT: libc::Ioctl = libc::_IOW::<libc::c_int>(b'U' as u32, 100);

/// Closing them lets go of whatever they hold.
pub struct Devices {
    keyboard: File,
    pointer: File,
}

impl Devices {
    pub fn create() -> io::Result<Self> {
        let keys = Vec::from_iter((1..=LAST_KEY).map(|code| (EV_KEY, code)));
        let buttons = [Button::Left, Button::Right, Button::Middle, Button::Back, Button::Forward]
            .map(|it| (EV_KEY, button_code(it)));
        let axes = [(EV_ABS, ABS_X), (EV_ABS, ABS_Y), (EV_REL, REL_WHEEL), (EV_REL, REL_HWHEEL)];
        let keyboard = create("agent keyboard", &keys)?;
        Ok(Self { keyboard, pointer: create("agent pointer", &[&buttons[..], &axes].concat())? })
    }

    /// `area` is the rectangle around all monitors.
    pub fn send(&mut self, event: &Event, area: Rect) -> io::Result<()> {
        let value = |stroke| i32::from(stroke == Stroke::Down);
        let step = |at: i32, start: i32, length: u32| {
            // The middle of the pixel, so that rounding either way stays inside it.
            ((2 * (i64::from(at) - i64::from(start)) + 1) * STEPS / (2 * i64::from(length.max(1))))
                as i32
        };
        let (device, events) = match *event {
            Event::Key(code, stroke) => {
                (&self.keyboard, vec![(EV_KEY, code as u16, value(stroke))])
            }
            Event::Button(button, stroke) => {
                (&self.pointer, vec![(EV_KEY, button_code(button), value(stroke))])
            }
            Event::Move(Point { x, y }) => {
                let (x, y) = (step(x, area.x, area.width), step(y, area.y, area.height));
                // The kernel drops a position that repeats the last, though the mouse has moved since.
                write(&self.pointer, &[(EV_ABS, ABS_X, x ^ 1)])?;
                (&self.pointer, vec![(EV_ABS, ABS_X, x), (EV_ABS, ABS_Y, y)])
            }
            Event::Wheel(Point { x, y }) => (
                &self.pointer,
                vec![(EV_REL, REL_HWHEEL, x.signum()), (EV_REL, REL_WHEEL, -y.signum())],
            ),
            Event::Pause(_) | Event::Bind(_) | Event::Lift | Event::Unlock => return Ok(()),
        };
        write(device, &events)
    }
}

fn write(mut device: &File, events: &[(u16, u16, i32)]) -> io::Result<()> {
    let no_time = [0; size_of::<libc::input_event>() - 8];
    let encode = |(kind, code, value): &(u16, u16, i32)| {
        [&no_time[..], &kind.to_ne_bytes(), &code.to_ne_bytes(), &value.to_ne_bytes()].concat()
    };
    device.write_all(&Vec::from_iter(events.iter().chain(&[(EV_SYN, 0, 0)]).flat_map(encode)))?;
    std::thread::sleep(BETWEEN_EVENTS);
    Ok(())
}

fn create(name: &str, codes: &[(u16, u16)]) -> io::Result<File> {
    let file = File::options().write(true).open(PATH)?;
    let control = |request: libc::Ioctl, argument: usize| {
        // SAFETY: each request below takes a number, or the address of a live value of its type.
        let result = unsafe { libc::ioctl(file.as_raw_fd(), request, argument) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    };
    for &(kind, code) in codes {
        control(UI_SET_EVBIT, kind.into())?;
        control(UI_SET_EVBIT + libc::Ioctl::from(kind), code.into())?;
        if kind == EV_ABS {
            let maximum = STEPS as i32 - 1;
            let absinfo = libc::input_absinfo {
                value: 0,
                minimum: 0,
                maximum,
                fuzz: 0,
                flat: 0,
                resolution: 0,
            };
            let axis = libc::uinput_abs_setup { code, absinfo };
            control(UI_ABS_SETUP, &raw const axis as usize)?;
        }
    }
    let id = libc::input_id { bustype: BUS_VIRTUAL, vendor: 0, product: 0, version: 1 };
    let name =
        std::array::from_fn(|at| name.as_bytes().get(at).map_or(0, |it| *it as libc::c_char));
    let setup = libc::uinput_setup { id, name, ff_effects_max: 0 };
    control(UI_DEV_SETUP, &raw const setup as usize)?;
    control(UI_DEV_CREATE, 0)?;
    Ok(file)
}
