//! Pointer and key events through CGEvent.

use crate::Event;
use agent_core::backend::{Button, Point};
use agent_core::{CallError, ErrorCode};
use objc2_core_foundation::{CFRetained, CGPoint};
use objc2_core_graphics::{
    CGEvent, CGEventField, CGEventFlags, CGEventSource, CGEventSourceStateID, CGEventTapLocation,
    CGEventType, CGMouseButton, CGScrollEventUnit,
};
use std::thread::sleep;
use std::time::{Duration, Instant};

const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(100);
/// The window server drops events that come with no gap at all.
const GAP: Duration = Duration::from_millis(1);
const LINES_PER_STEP: i32 = 3;
/// The codes above these are the keypad, and keys that give no character.
const CHARACTER_CODES: std::ops::RangeInclusive<u16> = 0..=50;

pub struct Input {
    /// A private state, so that the person's held keys and Caps Lock play no part.
    source: Option<CFRetained<CGEventSource>>,
    pointer: Point,
    held: Option<Button>,
    modifiers: CGEventFlags,
    /// When the last press was, and which of a run of clicks.
    clicks: Option<(Instant, i64)>,
}

impl Input {
    pub fn new() -> Self {
        let source = CGEventSource::new(CGEventSourceStateID::Private);
        Self {
            source,
            pointer: Point::default(),
            held: None,
            modifiers: CGEventFlags::empty(),
            clicks: None,
        }
    }

    pub fn layout(&self) -> Vec<(u16, char)> {
        let character = |code| {
            let event = CGEvent::new_keyboard_event(self.source.as_deref(), code, true)?;
            let (mut units, mut count) = ([0; 4], 0);
            // SAFETY: `units` has room for as many as it is said to.
            unsafe {
                CGEvent::keyboard_get_unicode_string(
                    Some(&event),
                    4,
                    &mut count,
                    units.as_mut_ptr(),
                )
            };
            Some((code, char::decode_utf16(units.into_iter().take(count as usize)).next()?.ok()?))
        };
        CHARACTER_CODES.filter_map(character).collect()
    }

    pub fn post(&mut self, event: Event) -> Result<(), CallError> {
        let made = self
            .make(event)
            .ok_or_else(|| ErrorCode::Internal.because("macOS made no input event; try again"))?;
        // Arrow and function keys come with flags of their own, which shortcuts look at.
        let own = CGEvent::flags(Some(&made))
            & (CGEventFlags::MaskSecondaryFn | CGEventFlags::MaskNumericPad);
        CGEvent::set_flags(Some(&made), self.modifiers | own);
        CGEvent::post(CGEventTapLocation::HIDEventTap, Some(&made));
        sleep(GAP);
        Ok(())
    }

    fn make(&mut self, event: Event) -> Option<CFRetained<CGEvent>> {
        let source = self.source.clone();
        let source = source.as_deref();
        match event {
            Event::Move(point) => {
                (self.pointer, self.clicks) = (point, None);
                let kind = self.held.map_or(CGEventType::MouseMoved, |held| types_of(held).1[2]);
                self.mouse(kind, self.held.unwrap_or_default())
            }
            Event::Button { button, down } => {
                self.held = down.then_some(button);
                if down {
                    let run = self.clicks.filter(|(last, _)| last.elapsed() < DOUBLE_CLICK_TIME);
                    self.clicks = Some((Instant::now(), run.map_or(1, |(_, count)| count + 1)));
                }
                let event = self.mouse(types_of(button).1[usize::from(!down)], button)?;
                let count = self.clicks.map_or(1, |(_, count)| count);
                CGEvent::set_integer_value_field(
                    Some(&event),
                    CGEventField::MouseEventClickState,
                    count,
                );
                Some(event)
            }
            Event::Wheel(steps) => {
                let [up, left] = [steps.y, steps.x].map(|steps| -steps.signum() * LINES_PER_STEP);
                CGEvent::new_scroll_wheel_event2(source, CGScrollEventUnit::Line, 2, up, left, 0)
            }
            Event::Key { code, down } => {
                self.modifiers.set(modifier_of(code), down);
                CGEvent::new_keyboard_event(source, code, down)
            }
            Event::Text { character, down } => {
                let event = CGEvent::new_keyboard_event(source, 0, down)?;
                let mut buffer = [0; 2];
                let units = character.encode_utf16(&mut buffer);
                // SAFETY: the pointer and the length are those of one slice.
                unsafe {
                    CGEvent::keyboard_set_unicode_string(
                        Some(&event),
                        units.len() as _,
                        units.as_ptr(),
                    )
                };
                Some(event)
            }
        }
    }

    fn mouse(&self, kind: CGEventType, button: Button) -> Option<CFRetained<CGEvent>> {
        let at = CGPoint::new(self.pointer.x.into(), self.pointer.y.into());
        CGEvent::new_mouse_event(self.source.as_deref(), kind, at, types_of(button).0)
    }
}

/// With its events for down, up and dragged.
fn types_of(button: Button) -> (CGMouseButton, [CGEventType; 3]) {
    use CGEventType as Type;
    let other = [Type::OtherMouseDown, Type::OtherMouseUp, Type::OtherMouseDragged];
    match button {
        Button::Left => {
            (CGMouseButton::Left, [Type::LeftMouseDown, Type::LeftMouseUp, Type::LeftMouseDragged])
        }
        Button::Right => (
            CGMouseButton::Right,
            [Type::RightMouseDown, Type::RightMouseUp, Type::RightMouseDragged],
        ),
        Button::Middle => (CGMouseButton::Center, other),
        Button::Back => (CGMouseButton(3), other),
        Button::Forward => (CGMouseButton(4), other),
    }
}

fn modifier_of(code: u16) -> CGEventFlags {
    match code {
        0x36 | 0x37 => CGEventFlags::MaskCommand,
        0x38 | 0x3c => CGEventFlags::MaskShift,
        0x3a | 0x3d => CGEventFlags::MaskAlternate,
        0x3b | 0x3e => CGEventFlags::MaskControl,
        _ => CGEventFlags::empty(),
    }
}
