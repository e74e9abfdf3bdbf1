//! The linux plugin, connected to a desktop with tickets from the real gate.

use agent_core::backend::{
    ActRequest, Acted, Button, Chord, Delivery, Desktop, Input, Key, Modifiers, Point, Settle,
    Strategy, Subject, Target, Window,
};
use agent_core::{CallError, Class, Place};
use agent_home::Home;
use agent_plugins::{Backend, Catalogue, Environment};
use agent_rigs::desktop::Screenshot;
use agent_rigs::permits;
use agent_rigs::wait::wait_for;
use agent_ticket::Ticket;
use tempfile::TempDir;

pub const GREEN: [u8; 3] = [0, 255, 0];

pub struct Driver {
    pub backend: Backend,
    pub home: Home,
    /// The apps that calls are granted. Empty is all.
    pub apps: &'static [&'static str],
    _folder: TempDir,
}

impl Driver {
    pub fn on(desktop: &agent_rigs::desktop::Desktop) -> Self {
        Self::with(desktop.env().into_iter().map(|(name, value)| (name, Some(value)))).unwrap()
    }

    pub fn with(
        variables: impl IntoIterator<Item = (String, Option<String>)>,
    ) -> Result<Self, CallError> {
        agent_process::use_supervisor(crate::BINARY);
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let ours = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "WINDOWID", "AT_SPI_BUS_ADDRESS"];
        let environment: Environment =
            ours.into_iter().map(|name| (name.into(), None)).chain(variables).collect();
        let catalogue = Catalogue::new(&home, Default::default(), Default::default());
        let (ticket, _) = permits::ticket(&home, Class::Observe, &[]);
        let backend = catalogue.connect("linux", &Place::Mine, environment, &ticket)?;
        Ok(Self { backend, home, apps: &[], _folder: folder })
    }

    pub fn ticket(&self, class: Class) -> Ticket {
        permits::ticket(&self.home, class, self.apps).0
    }

    pub fn survey(&mut self) -> Desktop {
        self.backend.survey(&self.ticket(Class::Observe)).unwrap()
    }

    /// Waits for a window that is showing.
    pub fn window(&mut self, title: &str) -> Window {
        let is_it = |window: &Window| window.title == title && !window.hidden;
        wait_for(title, || self.survey().windows.into_iter().find(is_it))
    }

    pub fn capture(&mut self, subject: Subject) -> Result<Screenshot, CallError> {
        let (pixels, _) = self.backend.capture(&self.ticket(Class::Observe), &subject)?;
        Ok(Screenshot::from_png(&pixels.to_png().bytes))
    }

    /// Waits for a colour to show, and gives its top left corner in screen coordinates.
    pub fn find(&mut self, colour: [u8; 3]) -> Point {
        wait_for("a colour", || {
            let ticket = self.ticket(Class::Observe);
            let (pixels, area) = self.backend.capture(&ticket, &Subject::Desktop).unwrap();
            let (x, y, ..) = Screenshot::from_png(&pixels.to_png().bytes).find(colour)?;
            let unscaled = |length: u32| (length * area.width / pixels.width()) as i32;
            Some(Point { x: area.x + unscaled(x), y: area.y + unscaled(y) })
        })
    }

    pub fn send(&mut self, window: Option<&Window>, input: Input) -> Result<Acted, CallError> {
        self.backend.act(&self.ticket(Class::Input), &request(window, input))
    }

    /// The refusal of an input, of which nothing may have been sent.
    #[track_caller]
    pub fn refusal(&mut self, window: Option<&Window>, input: Input) -> CallError {
        let ticket = self.ticket(Class::Input);
        let error = self.backend.act(&ticket, &request(window, input)).unwrap_err();
        assert!(!ticket.was_sent(), "{error}");
        error
    }
}

pub fn request(window: Option<&Window>, input: Input) -> ActRequest {
    ActRequest {
        window: window.cloned(),
        input,
        strategy: Strategy::Event,
        delivery: Delivery::Auto,
        settle: Settle { first_ms: 100, quiet_ms: 30, cap_ms: 600 },
        then_capture: true,
    }
}

pub fn offset(point: Point, x: i32, y: i32) -> Target {
    Target::Point(Point { x: point.x + x, y: point.y + y })
}

pub fn click(target: Target) -> Input {
    Input::Click { target, button: Button::Left, count: 1, modifiers: Modifiers::default() }
}

pub fn control(character: char) -> Input {
    let modifiers = Modifiers { control: true, ..Modifiers::default() };
    Input::Key(Chord { modifiers, key: Some(Key::Character(character)), hold_ms: 0 })
}

pub fn text(text: &str) -> Input {
    Input::Type(text.into())
}
