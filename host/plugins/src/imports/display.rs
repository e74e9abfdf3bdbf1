//! Windows, pixels and input events, on whichever display server a mechanism has opened.

use super::Mechanism;
use crate::bindings::added::display_windows;
use crate::bindings::{display as wit, images, types};
use crate::convert::Each;
use crate::state::{Context, State};
use agent_core::backend::Button;
use agent_core::{CallError, ErrorCode, Place};
use agent_desktop::apps::Apps;
use agent_desktop::display::{self as own, Server, Stroke};
use agent_ticket::Ticket;

/// A function of `agent_desktop` that only Linux has, or elsewhere one that says so.
macro_rules! on_linux {
    ($($function:ident)::+ $(, $more:expr)?) => {{
        #[cfg(target_os = "linux")]
        let function = |apps: &agent_desktop::apps::Apps, ticket: &agent_ticket::Ticket| {
            agent_desktop::$($function)::+(apps, ticket $(, $more)?)
        };
        #[cfg(not(target_os = "linux"))]
        let function = |_: &agent_desktop::apps::Apps, _: &agent_ticket::Ticket| {
            $(let _ = $more;)?
            Err(agent_core::ErrorCode::HelperUnavailable.because("this mechanism needs Linux"))
        };
        function
    }};
}
pub(super) use on_linux;

/// The display, and the import that opened it.
#[derive(Default)]
pub(crate) struct Display(Option<(&'static str, own::Display)>);

impl Mechanism for Display {
    const IMPORT: &'static str = "display";
    const GIVES: &'static str = "see the desktop and send it input";
    const ENFORCES_APPS: bool = true;

    #[cfg(target_os = "linux")]
    fn holds(fact: &str, site: &super::Site) -> bool {
        let names = agent_desktop::apps::SESSION_VARIABLES.into_iter();
        let variables = names.filter_map(|name| Some((name.into(), site.environment.get(name)?)));
        let apps = Apps::new(variables.collect(), None);
        fact.strip_prefix("wayland:").is_some_and(|fact| agent_desktop::wayland::holds(&apps, fact))
    }

    fn call_ended(&mut self) {
        if let Some((_, display)) = &mut self.0 {
            display.end_call();
        }
    }
}

impl Display {
    /// Does nothing if `import` has opened it already, since a new instance asks again. A private
    /// desktop is opened only once.
    pub fn open(
        cx: &mut Context,
        import: &'static str,
        open: impl Fn(&Apps, &Ticket) -> own::Result<Box<dyn Server>> + Send + 'static,
    ) -> Result<(), CallError> {
        let apps = super::apps::Apps::shared(cx);
        let mut this = cx.others.take::<Self>();
        let mut result = Ok(());
        let is_private = cx.site.place.as_ref().is_some_and(Place::is_a_private_desktop);
        if this.0.as_ref().is_none_or(|(opener, _)| *opener != import && !is_private) {
            let opened = own::Display::open(Box::new(open), &apps, &cx.ticket);
            result = opened.map(|mut display| {
                if is_private {
                    display.never_reconnect();
                }
                this.0 = Some((import, display));
            });
        }
        cx.others.put(this);
        result
    }
}

impl State {
    pub(super) fn display<T>(
        &mut self,
        body: impl FnOnce(&mut own::Display, &mut Context) -> Result<T, CallError>,
    ) -> Result<T, types::Error> {
        self.import(|this: &mut Display, cx| {
            let (_, display) = this.0.as_mut().ok_or_else(|| {
                ErrorCode::Internal.because("the backend opened no display; tell its author")
            })?;
            body(display, cx).map_err(|error| cx.fatal_if_uncertain(error))
        })
    }
}

impl wit::Host for State {
    fn survey(&mut self) -> Result<types::Desktop, types::Error> {
        self.display(|display, cx| {
            let desktop = display.survey(&cx.ticket)?;
            let foreign = desktop.windows.iter().filter(|window| window.shown_for.is_some());
            cx.foreign_dialogs = foreign.cloned().collect();
            Ok(desktop.into())
        })
    }

    fn capture(&mut self, window: Option<u64>) -> Result<images::Picture, types::Error> {
        self.display(|display, cx| {
            let (pixels, area) = display.capture(&cx.ticket, window)?;
            Ok(images::Picture { image: cx.image(pixels)?, area: area.into() })
        })
    }

    fn find_keys(
        &mut self,
        keys: Vec<types::Key>,
        shortcut: bool,
    ) -> Result<wit::Layout, types::Error> {
        let keys: Vec<_> = keys.each();
        let (found, clipboard) = self.display(|display, cx| {
            Ok((display.find_keys(&cx.ticket, &keys, shortcut)?, display.has_clipboard()))
        })?;
        let positions = found.positions.into_iter().map(Each::each).collect();
        Ok(wit::Layout { positions, spare: found.spare, clipboard })
    }

    fn activate(&mut self, window: u64) -> Result<(), types::Error> {
        self.display(|display, cx| display.activate(&cx.ticket, window))
    }

    fn send(&mut self, window: Option<u64>, sent: Vec<wit::Event>) -> Result<(), types::Error> {
        self.display(|display, cx| display.send(&cx.ticket, window, &events(sent)))
    }

    fn paste(
        &mut self,
        window: Option<u64>,
        contents: Vec<wit::Content>,
        sent: Vec<wit::Event>,
    ) -> Result<bool, types::Error> {
        let contents: Vec<_> = contents.each();
        self.display(|display, cx| display.paste(&cx.ticket, window, &contents, &events(sent)))
    }

    fn watch(&mut self, window: Option<u64>) -> Result<(), types::Error> {
        self.display(|display, cx| display.watch(&cx.ticket, window))
    }

    fn is_unchanged(&mut self, window: u64) -> Result<bool, types::Error> {
        self.display(|display, cx| display.is_unchanged(&cx.ticket, window))
    }

    fn await_quiet(&mut self, settle: types::Settle) -> Result<bool, types::Error> {
        self.display(|display, cx| display.await_quiet(&cx.ticket, settle.into()))
    }
}

impl display_windows::Host for State {
    fn arrange(
        &mut self,
        window: u64,
        how: display_windows::Arrangement,
    ) -> Result<bool, types::Error> {
        let how = match how {
            display_windows::Arrangement::Close => own::Arrangement::Close,
            display_windows::Arrangement::Maximize => own::Arrangement::Maximize,
            display_windows::Arrangement::Minimize => own::Arrangement::Minimize,
            display_windows::Arrangement::Restore => own::Arrangement::Restore,
        };
        self.display(|display, cx| display.arrange(&cx.ticket, window, how))
    }

    fn kill(&mut self, window: u64) -> Result<(), types::Error> {
        self.display(|display, cx| display.kill(&cx.ticket, window))
    }

    fn drawn(&mut self, window: u64) -> Result<Option<Vec<types::Rect>>, types::Error> {
        let drawn = self.display(|display, cx| display.drawn(&cx.ticket, window))?;
        Ok(drawn.map(|parts| parts.into_iter().map(Into::into).collect()))
    }

    fn changed(
        &mut self,
        window: u64,
        area: types::Rect,
    ) -> Result<Option<Vec<types::Rect>>, types::Error> {
        let changed =
            self.display(|display, cx| display.changed(&cx.ticket, window, area.into()))?;
        Ok(changed.map(|parts| parts.into_iter().map(Into::into).collect()))
    }

    fn click_side_button(
        &mut self,
        window: Option<u64>,
        point: types::Point,
        forward: bool,
    ) -> Result<(), types::Error> {
        let button = if forward { Button::Forward } else { Button::Back };
        let [down, up] =
            [Stroke::Down, Stroke::Up].map(|stroke| own::Event::Button(button, stroke));
        let events = [own::Event::Lift, own::Event::Move(point.into()), down, up];
        self.display(|display, cx| display.send(&cx.ticket, window, &events))
    }
}

records! {
    Position { code, shift }
    Binding { code, plain, shifted }
    Content { mime_type, text }
}

fn events(events: Vec<wit::Event>) -> Vec<own::Event> {
    use wit::Event::*;
    let event = |event| match event {
        Move(point) => own::Event::Move(types::Point::into(point)),
        ButtonDown(button) => own::Event::Button(button.into(), Stroke::Down),
        ButtonUp(button) => own::Event::Button(button.into(), Stroke::Up),
        Wheel(steps) => own::Event::Wheel(steps.into()),
        KeyDown(code) => own::Event::Key(code, Stroke::Down),
        KeyUp(code) => own::Event::Key(code, Stroke::Up),
        Pause(milliseconds) => own::Event::Pause(milliseconds),
        Bind(bindings) => own::Event::Bind(bindings.each()),
        Lift => own::Event::Lift,
        Unlock => own::Event::Unlock,
    };
    events.into_iter().map(event).collect()
}
