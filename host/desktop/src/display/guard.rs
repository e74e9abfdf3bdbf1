//! Which windows a call may see, and where its input may land.

use super::{Event, Result, Server, Sight, Stroke, gone};
use agent_core::ErrorCode;
use agent_core::backend::{App, Desktop, Point, Window, WindowKind};
use agent_core::computer::windows::outside_grant;
use agent_core::gate::Permit;

/// The variable in which macOS names the app that `agent` was started from.
pub const TERMINAL_APP: &str = "__CFBundleIdentifier";

/// The apps of macOS and Windows that show the login window, or ask for a password or a permission.
const AUTHORISERS: [&str; 9] = [
    "com.apple.LocalAuthentication.UIAgent",
    "com.apple.SecurityAgent",
    "com.apple.UserNotificationCenter",
    "com.apple.accessibility.universalAccessAuthWarn",
    "com.apple.coreservices.uiagent",
    "com.apple.loginwindow",
    "consent.exe",
    "CredentialUIBroker.exe",
    "LogonUI.exe",
];

/// What can be told without `/proc`. A driver may give only a part of an id, such as `loginwindow`.
pub fn is_protected_by_name(app: &App, title: &str, terminal_app: Option<&str>) -> bool {
    let is_it = |known: &str| {
        let short = known.strip_suffix(".exe").or(known.rsplit('.').next()).unwrap_or(known);
        [known, short].iter().any(|name| name.eq_ignore_ascii_case(&app.id))
    };
    shows_agent(title) || AUTHORISERS.into_iter().chain(terminal_app).any(is_it)
}

/// Whether a title is the one that the TUI gives its terminal: `agent` and a session's id.
pub fn shows_agent(title: &str) -> bool {
    title.match_indices("agent ").any(|(at, word)| {
        title[at + word.len()..].bytes().take_while(u8::is_ascii_hexdigit).count() == 16
    })
}

/// Leaves only the outline of each window that the grant does not cover, and whose dialog it is.
pub(super) fn withhold(windows: &mut Vec<Window>, permit: &Permit) {
    windows.retain(|window| !window.hidden || permit.covers(&window.app));
    for window in windows {
        let shown_for = window.shown_for.take().filter(|app| permit.covers(app));
        if !permit.covers(&window.app) {
            *window = Window { bounds: window.bounds, kind: window.kind, ..Window::default() };
        }
        window.shown_for = shown_for;
    }
}

pub(super) fn find(desktop: &Desktop, id: u64) -> Result<&Window> {
    desktop.windows.iter().find(|window| window.id == id).ok_or_else(gone)
}

pub(crate) fn require_covered(app: &App, permit: &Permit) -> Result<()> {
    if permit.covers(app) { Ok(()) } else { Err(outside_grant(permit)) }
}

pub(crate) fn require_unlocked(locked: bool) -> Result<()> {
    let why = "the screen is locked; ask the person to unlock it";
    if locked { Err(ErrorCode::ScreenLocked.because(why)) } else { Ok(()) }
}

/// A caller that `has_a_target` refuses by itself where no window has the focus.
fn identified_focus(server: &mut dyn Server, has_a_target: bool) -> Result<Option<Window>> {
    match (server.focus()?, server.sight()) {
        (None, Sight::Whole) if !has_a_target && server.may_miss_the_focus() => {
            Err(ErrorCode::NotAuthorized.because(
                "no window says that it has the keyboard focus, so keys could reach the terminal \
                 that shows agent; observe an app's window, and use that frame",
            ))
        }
        (focus, Sight::Whole) | (focus @ Some(_), Sight::FocusOnly) => Ok(focus),
        _ => Err(ErrorCode::NotAuthorized.because(
            "this desktop does not say whether keys would reach the terminal that shows agent; act \
             on elements, or ask the person for `/computer on private`",
        )),
    }
}

fn require_places(server: &dyn Server) -> Result<()> {
    if server.sight() == Sight::Whole {
        return Ok(());
    }
    Err(ErrorCode::NotAuthorized.because(
        "this desktop does not say where windows are, so the pointer could reach the terminal that \
         shows agent; use elements and keys, or ask the person for `/computer on private`",
    ))
}

/// Judges each event just before it is sent.
#[derive(Clone)]
pub(super) struct Guard<'a> {
    permit: &'a Permit,
    target: Option<Window>,
    pointer: Option<Point>,
}

impl<'a> Guard<'a> {
    pub fn new(desktop: &Desktop, target: Option<u64>, permit: &'a Permit) -> Result<Self> {
        require_unlocked(desktop.locked)?;
        let target = target.map(|id| find(desktop, id)).transpose()?;
        let guard = Self { permit, target: target.cloned(), pointer: None };
        if target.is_some() {
            guard.allow(target)?;
        }
        Ok(guard)
    }

    pub fn target(&self) -> Option<&Window> {
        self.target.as_ref()
    }

    /// Judges all of `events` by the desktop as it is now, so that a refusal sends nothing.
    pub fn rehearse(&self, server: &mut dyn Server, events: &[Event]) -> Result<()> {
        if let Some(grabber) = server.grabber()? {
            self.allow(Some(&grabber))?;
        }
        let is_key = |event: &&Event| matches!(event, Event::Key(..));
        let mut guard = self.clone();
        let mut judged =
            events.iter().filter(|event| !is_key(event)).chain(events.iter().find(is_key));
        judged.try_for_each(|event| guard.judge(server, event, true))
    }

    pub fn admit(&mut self, server: &mut dyn Server, event: &Event) -> Result<()> {
        self.judge(server, event, false)
    }

    pub fn admit_repeat(&self, server: &mut dyn Server) -> Result<()> {
        // In this order, a lock that has just taken the focus is named as the cause.
        let focus = identified_focus(server, false);
        require_unlocked(server.survey()?.locked)?;
        self.allow(focus?.as_ref())
    }

    pub fn has_focus(&self, server: &mut dyn Server) -> Result<bool> {
        Ok(self.is_target(server.focus()?.as_ref()))
    }

    fn judge(&mut self, server: &mut dyn Server, event: &Event, rehearsal: bool) -> Result<()> {
        match event {
            Event::Move(point) => self.pointer = Some(*point),
            Event::Key(_, Stroke::Down) => {
                let focus = identified_focus(server, self.target.is_some())?;
                self.require_target(focus.as_ref(), "the window no longer has the keyboard focus")?;
            }
            Event::Button(_, Stroke::Down) | Event::Wheel(_) => {
                require_places(server)?;
                let under = server.window_at(self.pointer()?)?;
                self.require_target(under.as_ref(), "another window is now at that point")?;
            }
            // A drop is input too. Later the button has to come up, wherever it then is.
            Event::Button(_, Stroke::Up) if rehearsal => {
                self.allow(server.window_at(self.pointer()?)?.as_ref())?;
            }
            _ => {}
        }
        Ok(())
    }

    fn pointer(&self) -> Result<Point> {
        self.pointer.ok_or_else(|| {
            ErrorCode::Internal
                .because("the backend used the pointer without placing it; tell its author")
        })
    }

    fn require_target(&self, reached: Option<&Window>, otherwise: &str) -> Result<()> {
        if !self.is_target(reached) {
            return Err(ErrorCode::StaleState.because(format!("{otherwise}; observe again")));
        }
        self.allow(reached)
    }

    /// A menu counts as part of its app's window.
    fn is_target(&self, reached: Option<&Window>) -> bool {
        let Some(target) = &self.target else { return true };
        reached.is_some_and(|reached| {
            let is_menu = [reached.kind, target.kind].contains(&WindowKind::Popup);
            reached.id == target.id || is_menu && reached.app == target.app
        })
    }

    /// None is the bare desktop.
    fn allow(&self, reached: Option<&Window>) -> Result<()> {
        match reached {
            Some(window) if window.protected => Err(ErrorCode::NotAuthorized.because(
                "that input would reach the terminal that shows agent or an authorisation \
                 dialog; leave those to the person",
            )),
            Some(window) => require_covered(&window.app, self.permit),
            None if self.permit.apps().is_empty() => Ok(()),
            None => Err(outside_grant(self.permit)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_title_of_a_session_is_known_inside_a_longer_one() {
        assert!(shows_agent("agent 00c0ffee00c0ffee"));
        assert!(shows_agent("0:1:agent - \"agent 00c0ffee00c0ffee\" host"));
        assert!(!shows_agent("agent design.md - Editor"));
    }
}
