//! What each mechanism provides. `wit/1.0.0/display.wit` documents the types.

use crate::clipboard::{Loan, Taken};
use agent_core::CallError;
use agent_core::backend::{Button, Desktop, Key, Point, Rect, Settle, Window};
use agent_image::Pixels;
use agent_ticket::Ticket;

pub type Result<T, E = CallError> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Move(Point),
    Button(Button, Stroke),
    Wheel(Point),
    Key(u32, Stroke),
    Pause(u32),
    Bind(Vec<Binding>),
    Lift,
    Unlock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Down,
    Up,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub code: u32,
    pub plain: Key,
    pub shifted: Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub code: u32,
    pub shift: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub positions: Vec<Option<Position>>,
    pub spare: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub mime_type: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Clipboard,
    /// The text that was selected last, which the middle button pastes.
    Primary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Close,
    Maximize,
    Minimize,
    Restore,
}

/// What a desktop tells of where input would go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    /// Every window with its place, so that what reaches none reaches the bare desktop.
    Whole,
    /// Which window has the focus, if that is one that it lists.
    FocusOnly,
    /// Any of its windows may be the terminal that shows `agent`.
    Blind,
}

/// Raw access to a display server. It decides nothing: [`Display`](super::Display) does.
///
/// `HELPER_UNAVAILABLE` from any method means that the connection is no longer usable.
pub trait Server: Send {
    /// Bounds every wait until [`Server::end`].
    fn begin(&mut self, ticket: &Ticket);

    /// Puts back the key map and the lock keys, and stops watching.
    fn end(&mut self);

    /// Whether every pixel and every event can be tied to an app.
    fn tells_apps_apart(&self) -> bool;

    /// As of the latest survey.
    fn sight(&self) -> Sight {
        Sight::Whole
    }

    /// Whether, as of the latest look, keys may reach an app although no window is said to have the
    /// focus.
    fn may_miss_the_focus(&self) -> bool {
        false
    }

    /// It comes before [`Server::activate`], and sends nothing.
    fn require_a_way_to_activate(&mut self) -> Result<()> {
        Ok(())
    }

    fn has_clipboard(&self) -> bool {
        true
    }

    fn survey(&mut self) -> Result<Desktop>;

    /// Every monitor, with everything black but the windows that `shown` accepts, if it is given.
    fn capture(&mut self, shown: Option<&dyn Fn(&Window) -> bool>) -> Result<(Pixels, Rect)>;

    /// One window with its menus, and none of the pixels of whatever covers it.
    fn capture_window(&mut self, id: u64) -> Result<(Pixels, Rect)>;

    /// The window that a click here would reach.
    fn window_at(&mut self, point: Point) -> Result<Option<Window>>;

    /// The window that a key would reach.
    fn focus(&mut self) -> Result<Option<Window>>;

    /// A window that takes all input, wherever it is aimed.
    fn grabber(&mut self) -> Result<Option<Window>> {
        Ok(None)
    }

    /// While this is on, no other program can move the focus. It never lasts over a wait.
    fn pin_focus(&mut self, _on: bool) -> Result<()> {
        Ok(())
    }

    fn find_keys(&mut self, keys: &[Key], shortcut: bool) -> Result<Layout>;

    /// Asks for the focus to move, without waiting for it.
    fn activate(&mut self, id: u64) -> Result<()>;

    fn can_arrange(&self, _how: Arrangement) -> bool {
        false
    }

    /// Asks the window manager, without waiting for it. Only called if it [can](Server::can_arrange).
    fn arrange(&mut self, _id: u64, _how: Arrangement) -> Result<()> {
        Ok(())
    }

    /// May only queue the event. It is never a pause.
    fn emit(&mut self, event: &Event) -> Result<()>;

    /// Returns once the server has every event.
    fn flush(&mut self) -> Result<()>;

    /// The same one each time, since it keeps what the person had on the clipboard.
    fn loan(&mut self) -> Result<Loan>;

    /// Whether an app reads the offer that is on the clipboard.
    fn await_taken(&mut self, taken: &Taken) -> Result<bool>;

    /// The process that holds it, or 0 for an unknown one. None if it is empty, or if this desktop
    /// never says.
    fn selection_owner(&mut self, _selection: Selection) -> Result<Option<u32>> {
        Ok(None)
    }

    fn watch(&mut self, window: Option<u64>) -> Result<()>;

    fn await_quiet(&mut self, settle: Settle) -> Result<bool>;

    /// True only if nothing was drawn in the window since this was last asked of it.
    fn is_unchanged(&mut self, _window: u64) -> Result<bool> {
        Ok(false)
    }

    /// Where the window was drawn in since this was last asked of it. None if that is not known.
    fn drawn(&mut self, _window: u64) -> Result<Option<Vec<Rect>>> {
        Ok(None)
    }

    /// Where `area` of the window looks other than when this was last asked. None if that is not known.
    fn changed(&mut self, _window: u64, _area: Rect) -> Result<Option<Vec<Rect>>> {
        Ok(None)
    }

    /// Waits until the clicks that were sent have gone on to their window.
    fn await_clicks(&mut self) -> Result<()> {
        Ok(())
    }

    /// None if the display server does not say.
    fn is_modal(&mut self, _window: u64) -> Result<Option<bool>> {
        Ok(None)
    }
}
