//! macOS 14 or later: ScreenCaptureKit, CGEvent and AXUIElement. Everything runs on the main thread.

mod apps;
mod capture;
mod clipboard;
mod element;
mod input;
mod scene;
mod trees;
mod watch;

use crate::{Permission, Reply, Request, System};
use agent_core::CallError;
use element::Ax;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::{NSObjectProtocol, ProtocolObject};
use objc2_application_services::{AXIsProcessTrusted, AXIsProcessTrustedWithOptions};
use objc2_core_foundation::{CFBoolean, CFDictionary, CFString};
use objc2_core_graphics::{
    CGMainDisplayID, CGPreflightScreenCaptureAccess, CGRequestScreenCaptureAccess,
};
use objc2_foundation::{NSActivityOptions, NSProcessInfo, ns_string};
use std::ffi::OsString;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

pub struct Mac {
    input: input::Input,
    trees: trees::Trees,
    lent_clipboard: Option<clipboard::Lent>,
    watch: Option<watch::Watch>,
    activity: Option<Retained<ProtocolObject<dyn NSObjectProtocol>>>,
}

impl Mac {
    pub fn new() -> Self {
        // Connects to the window server, which ScreenCaptureKit takes for granted.
        CGMainDisplayID();
        Ax::bound_every_wait();
        Self {
            input: input::Input::new(),
            trees: trees::Trees::default(),
            lent_clipboard: None,
            watch: None,
            activity: None,
        }
    }

    fn dispatch(&mut self, request: Request) -> Result<Reply, CallError> {
        match request {
            Request::Permissions => {
                return Ok(Reply::Permissions {
                    screen_recording: self.has(Permission::ScreenRecording),
                    accessibility: self.has(Permission::Accessibility),
                });
            }
            Request::Scene => return Ok(Reply::Scene(scene::scene())),
            Request::CaptureMonitor { bounds, scale, only } => {
                return capture::monitor(bounds, scale, only.as_deref());
            }
            Request::CaptureWindow(id) => return capture::window(id),
            Request::OwnerAt(point) => {
                return Ok(Reply::Owner(Ax::at(point).and_then(|it| it.pid())));
            }
            Request::FocusOwner => return Ok(Reply::Owner(scene::focus_owner())),
            Request::Layout => return Ok(Reply::Layout(self.input.layout())),
            Request::Notified(milliseconds) => {
                return Ok(Reply::Notified(watch::notified(milliseconds)));
            }
            Request::Read(window) => return self.trees.read(&window).map(Reply::Elements),
            Request::FindApp(name) => return apps::find(&name),
            Request::Post(event) => self.input.post(event)?,
            Request::Raise(window) => trees::raise(&window)?,
            Request::Offer(contents) => {
                self.lent_clipboard.take_if(|lent| !lent.is_still_ours());
                self.lent_clipboard.get_or_insert_with(clipboard::Lent::take).offer(&contents);
            }
            Request::GiveBack => self.lent_clipboard = None,
            Request::EndCall => self.watch = None,
            Request::Watch(pid) => self.watch = watch::Watch::begin(pid),
            Request::Operate { window, element, operation } => {
                self.trees.operate(window, element, operation)?
            }
            Request::Launch(path) => apps::launch(&path)?,
        }
        Ok(Reply::Done)
    }
}

impl System for Mac {
    fn trusts(&self, peer: &UnixStream) -> bool {
        let own = std::env::current_exe().and_then(|path| path.canonicalize());
        own.is_ok_and(|own| binary_of(peer) == Some(own))
    }

    fn has(&self, permission: Permission) -> bool {
        match permission {
            Permission::ScreenRecording => CGPreflightScreenCaptureAccess(),
            // SAFETY: it takes no arguments.
            Permission::Accessibility => unsafe { AXIsProcessTrusted() },
        }
    }

    fn ask_for(&mut self, permission: Permission) {
        match permission {
            Permission::ScreenRecording => CGRequestScreenCaptureAccess(),
            Permission::Accessibility => {
                let prompt = CFString::from_static_str("AXTrustedCheckOptionPrompt");
                let options = CFDictionary::from_slices(&[&*prompt], &[CFBoolean::new(true)]);
                // SAFETY: the one option is a string with a boolean, as documented.
                unsafe { AXIsProcessTrustedWithOptions(Some(options.as_opaque())) }
            }
        };
    }

    fn keep_awake(&mut self, awake: bool) {
        let process = NSProcessInfo::processInfo();
        if awake {
            let options =
                NSActivityOptions::IdleDisplaySleepDisabled | NSActivityOptions::UserInitiated;
            let reason = ns_string!("agent is using the desktop");
            self.activity
                .get_or_insert_with(|| process.beginActivityWithOptions_reason(options, reason));
        } else if let Some(activity) = self.activity.take() {
            // SAFETY: this is the token that beginning the activity gave.
            unsafe { process.endActivity(&activity) };
        }
    }

    fn carry_out(&mut self, request: Request) -> Result<Reply, CallError> {
        autoreleasepool(|_| self.dispatch(request))
    }
}

fn binary_of(peer: &UnixStream) -> Option<PathBuf> {
    let mut pid: libc::pid_t = 0;
    let mut size = size_of_val(&pid) as libc::socklen_t;
    let mut path = vec![0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: each buffer is as large as the size that goes with it. A failure leaves the pid 0,
    // which has no path.
    let length = unsafe {
        let (level, option) = (libc::SOL_LOCAL, libc::LOCAL_PEERPID);
        libc::getsockopt(peer.as_raw_fd(), level, option, (&raw mut pid).cast(), &mut size);
        libc::proc_pidpath(pid, path.as_mut_ptr().cast(), path.len() as u32)
    };
    path.truncate(usize::try_from(length).ok()?);
    PathBuf::from(OsString::from_vec(path)).canonicalize().ok()
}
