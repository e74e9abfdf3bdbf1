//! An app's accessibility notifications, as the sign that it is still changing.

use super::element::{Ax, copied};
use objc2_application_services::{AXObserver, AXUIElement};
use objc2_core_foundation::{
    CFRetained, CFRunLoop, CFRunLoopRunResult, CFString, kCFRunLoopDefaultMode,
};
use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const NOTIFICATIONS: [&str; 12] = [
    "AXCreated",
    "AXFocusedUIElementChanged",
    "AXFocusedWindowChanged",
    "AXLayoutChanged",
    "AXMenuClosed",
    "AXMenuOpened",
    "AXSelectedChildrenChanged",
    "AXSelectedRowsChanged",
    "AXSelectedTextChanged",
    "AXTitleChanged",
    "AXUIElementDestroyed",
    "AXValueChanged",
];

static NOTIFIED: AtomicBool = AtomicBool::new(false);

/// Releasing the observer takes its source off the run loop.
pub struct Watch {
    _observer: CFRetained<AXObserver>,
}

impl Watch {
    /// None without the Accessibility permission, or if the app has none to give.
    pub fn begin(pid: u32) -> Option<Self> {
        let app = Ax::app(pid);
        // SAFETY: creating stores an owned observer, the callback reads none of its arguments, and
        // the mode is a constant of the framework.
        unsafe {
            let observer = copied::<AXObserver>(|out| {
                AXObserver::create(pid as libc::pid_t, Some(note), out.cast())
            })
            .ok()?;
            for name in NOTIFICATIONS {
                observer.add_notification(
                    &app.0,
                    &CFString::from_static_str(name),
                    ptr::null_mut(),
                );
            }
            CFRunLoop::current()?
                .add_source(Some(&observer.run_loop_source()), kCFRunLoopDefaultMode);
            NOTIFIED.store(false, Ordering::Relaxed);
            Some(Self { _observer: observer })
        }
    }
}

pub fn notified(milliseconds: u32) -> bool {
    let time = Duration::from_millis(milliseconds.into());
    // SAFETY: the mode is a constant of the framework.
    let ran = CFRunLoop::run_in_mode(unsafe { kCFRunLoopDefaultMode }, time.as_secs_f64(), true);
    // With nothing to watch, the loop does not wait.
    if ran == CFRunLoopRunResult::Finished {
        std::thread::sleep(time);
    }
    NOTIFIED.swap(false, Ordering::Relaxed)
}

extern "C-unwind" fn note(
    _: NonNull<AXObserver>,
    _: NonNull<AXUIElement>,
    _: NonNull<CFString>,
    _: *mut c_void,
) {
    NOTIFIED.store(true, Ordering::Relaxed);
}
