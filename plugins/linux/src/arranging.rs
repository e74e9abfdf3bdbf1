//! The action `window`. It is judged by what the display then says of the window.

use crate::act::{require_foreground, window_of};
use crate::mechanism::Mechanism;
use crate::{elements, keys};
use agent_plugin_kit::display_windows::{self, Arrangement};
use agent_plugin_kit::types::{
    ActRequest, Acted, Chord, Desktop, Effect, Error, ErrorCode, Key, Modifiers, NamedInput,
    Window, WindowKind,
};
use agent_plugin_kit::{Properties, Result, display};
use std::time::{Duration, Instant};

/// An app may take this long to close, or to ask whether it should.
const CLOSING: Duration = Duration::from_secs(4);
const MOVING: Duration = Duration::from_secs(1);
/// Between two looks. A window that is the same in both has come to rest.
const LOOKING: Duration = Duration::from_millis(40);

pub fn arrange(request: &ActRequest, named: &NamedInput, mechanism: Mechanism) -> Result<Acted> {
    let (window, name) = (window_of(request)?, named.arguments.text("name").unwrap_or_default());
    let before = outline(window)?;
    let ask = |how| ask(request, window, how, mechanism);
    elements::forget_touch();
    match name {
        "focus" if window.active && !window.hidden && !is_covered(window)? => {
            return Ok(Acted::new(Effect::Unchanged, true));
        }
        "focus" => bring_forward(request, window)?,
        "restore" if window.hidden => bring_forward(request, window)?,
        "restore" => ask(Arrangement::Restore)?,
        "maximize" => ask(Arrangement::Maximize)?,
        "minimize" => ask(Arrangement::Minimize)?,
        "close" => ask(Arrangement::Close)?,
        "kill" => display_windows::kill(window.id)?,
        _ => return Err(Error::undeclared_input()),
    }
    let (began, mut last) = (Instant::now(), before.clone());
    let patience = if matches!(name, "close" | "kill") { CLOSING } else { MOVING };
    loop {
        std::thread::sleep(LOOKING);
        let now = outline(window)?;
        if now != before && now == last || began.elapsed() > patience {
            let effect = if now == before { Effect::Unchanged } else { Effect::Changed };
            return Ok(Acted::new(effect, false));
        }
        last = now;
    }
}

/// A window can have the focus while another lies over it.
pub fn is_covered(window: &Window) -> Result<bool> {
    let mut above = display::survey()?.windows.into_iter().take_while(|it| it.id != window.id);
    Ok(above.any(|it| {
        it.kind == WindowKind::Normal
            && !it.hidden
            && elements::overlap(it.bounds, window.bounds).is_some()
    }))
}

fn bring_forward(request: &ActRequest, window: &Window) -> Result<()> {
    require_foreground(request)?;
    display::activate(window.id)
}

fn ask(
    request: &ActRequest,
    window: &Window,
    how: Arrangement,
    mechanism: Mechanism,
) -> Result<()> {
    if display_windows::arrange(window.id, how)? {
        return Ok(());
    }
    if !matches!(mechanism, Mechanism::Mutter | Mechanism::Uinput) {
        return Err(ErrorCode::ActionUnavailable.because(
            "this desktop cannot do that to a window; use the window's own buttons or keys",
        ));
    }
    // GNOME takes no requests, only its usual shortcuts.
    let (modifiers, key) = match how {
        Arrangement::Close => (Modifiers::ALT, Key::Named("F4".into())),
        Arrangement::Maximize => (Modifiers::SUPER, Key::Named("Up".into())),
        Arrangement::Restore => (Modifiers::SUPER, Key::Named("Down".into())),
        Arrangement::Minimize => (Modifiers::SUPER, Key::Character('h')),
    };
    bring_forward(request, window)?;
    display::send(Some(window.id), &keys::chord(&Chord { modifiers, key: Some(key), hold_ms: 0 })?)
}

#[derive(Clone, PartialEq)]
struct Placed {
    id: u64,
    hidden: bool,
    active: bool,
    place: (i32, i32, u32, u32),
}

/// The windows of this one's app.
fn outline(window: &Window) -> Result<Vec<Placed>> {
    let all = Desktop::from(display::survey()?).windows.into_iter();
    let own = all.filter(|other| other.app.pid == window.app.pid);
    let placed = |it: Window| Placed {
        id: it.id,
        hidden: it.hidden,
        active: it.active,
        place: (it.bounds.x, it.bounds.y, it.bounds.width, it.bounds.height),
    };
    let mut outline = Vec::from_iter(own.map(placed));
    outline.sort_by_key(|placed| placed.id);
    Ok(outline)
}
