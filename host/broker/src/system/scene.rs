//! Monitors, windows and the lock screen, from the window server.

use super::element::Ax;
use crate::{RawWindow, Scene};
use agent_core::backend::{App, Monitor, Rect};
use objc2_app_kit::{NSRunningApplication, NSWorkspace};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFDictionary, CFNumber, CFRetained, CFRunLoop, CFString, CFType, CGRect,
    ConcreteType, kCFRunLoopDefaultMode,
};
use objc2_core_graphics::{
    CGDisplayBounds, CGDisplayCopyDisplayMode, CGDisplayMode, CGGetActiveDisplayList,
    CGRectMakeWithDictionaryRepresentation, CGSessionCopyCurrentDictionary,
    CGWindowListCopyWindowInfo, CGWindowListOption,
};

type Facts = CFDictionary<CFString, CFType>;

pub fn scene() -> Scene {
    Scene { monitors: monitors(), windows: windows(), locked: is_locked() }
}

pub fn focus_owner() -> Option<u32> {
    // Only the accessibility API knows of panels such as Spotlight, which take keys from the front app.
    Ax::system().element("AXFocusedApplication").and_then(|app| app.pid()).or_else(|| {
        // SAFETY: the mode is a constant of the framework. The workspace learns of changes there.
        CFRunLoop::run_in_mode(unsafe { kCFRunLoopDefaultMode }, 0.0, false);
        NSWorkspace::sharedWorkspace().frontmostApplication()?.processIdentifier().try_into().ok()
    })
}

pub fn rect(CGRect { origin, size }: CGRect) -> Rect {
    let (x, y) = (origin.x.round() as i32, origin.y.round() as i32);
    Rect { x, y, width: size.width.round() as u32, height: size.height.round() as u32 }
}

fn monitors() -> Vec<Monitor> {
    let (mut displays, mut count) = ([0; 32], 0);
    // SAFETY: the array has room for as many as it is said to.
    unsafe { CGGetActiveDisplayList(displays.len() as u32, displays.as_mut_ptr(), &mut count) };
    let monitor = |display: &u32| {
        let bounds = rect(CGDisplayBounds(*display));
        let pixels = CGDisplayMode::pixel_width(CGDisplayCopyDisplayMode(*display).as_deref());
        Monitor { bounds, scale: (pixels as f32 / bounds.width as f32).max(1.0) }
    };
    displays.iter().take(count as usize).map(monitor).collect()
}

fn windows() -> Vec<RawWindow> {
    let showing =
        CGWindowListOption::OptionOnScreenOnly | CGWindowListOption::ExcludeDesktopElements;
    let Some(list) = CGWindowListCopyWindowInfo(showing, 0) else { return Vec::new() };
    // SAFETY: the list is documented to hold dictionaries with string keys.
    let list: CFRetained<CFArray<Facts>> = unsafe { CFRetained::cast_unchecked(list) };
    list.iter().filter_map(|facts| window(&facts)).collect()
}

fn window(facts: &Facts) -> Option<RawWindow> {
    let number = |key| get::<CFNumber>(facts, key)?.as_i64();
    let text = |key| get::<CFString>(facts, key).map(|text| text.to_string()).unwrap_or_default();
    get::<CFNumber>(facts, "kCGWindowAlpha")?.as_f64().filter(|alpha| *alpha > 0.0)?;
    let (written, mut bounds) = (get::<CFDictionary>(facts, "kCGWindowBounds")?, CGRect::ZERO);
    // SAFETY: that key holds a rectangle in this representation, and `bounds` is one.
    unsafe { CGRectMakeWithDictionaryRepresentation(Some(&written), &mut bounds) }.then_some(())?;
    let pid = i32::try_from(number("kCGWindowOwnerPID")?).ok()?;
    let running = NSRunningApplication::runningApplicationWithProcessIdentifier(pid);
    let name = text("kCGWindowOwnerName");
    let id = running.as_ref().and_then(|app| app.bundleIdentifier());
    let file =
        running.and_then(|app| app.bundleURL()?.URLByDeletingPathExtension()?.lastPathComponent());
    let app = App {
        id: id.map_or_else(|| name.clone(), |id| id.to_string()),
        name,
        aliases: Vec::from_iter(file.map(|file| file.to_string())),
        pid: pid.try_into().ok()?,
    };
    Some(RawWindow {
        id: number("kCGWindowNumber")?.try_into().ok()?,
        app,
        title: text("kCGWindowName"),
        bounds: rect(bounds),
        layer: number("kCGWindowLayer")?,
    })
}

fn is_locked() -> bool {
    let Some(session) = CGSessionCopyCurrentDictionary() else { return true };
    // SAFETY: the dictionary is documented to have string keys.
    let session: CFRetained<Facts> = unsafe { CFRetained::cast_unchecked(session) };
    let holds = |key| get::<CFBoolean>(&session, key).is_some_and(|value| value.as_bool());
    holds("CGSSessionScreenIsLocked") || !holds("kCGSSessionOnConsoleKey")
}

fn get<T: ConcreteType>(facts: &Facts, key: &'static str) -> Option<CFRetained<T>> {
    facts.get(&CFString::from_static_str(key))?.downcast().ok()
}
