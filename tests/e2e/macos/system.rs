//! A stand-in for macOS behind the real broker loop: an editor, with a terminal and a mail app.

use agent_broker::{
    Element, Event, Operation, Permission, RawWindow, Reply, Request, Scene, System,
};
use agent_core::backend::{App, Monitor, Point, Rect};
use agent_core::{CallError, ErrorCode};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard};

pub const TERMINAL: &str = "com.apple.Terminal";
pub const PASSWORD: &str = "dummy-pw-4821";
const SCREEN: Rect = Rect { x: 0, y: 0, width: 640, height: 400 };
const FIELD: u64 = 3;

#[derive(Clone, Default)]
pub struct FakeMac(Arc<Mutex<State>>);

#[derive(Default)]
pub struct State {
    pub denied: Vec<Permission>,
    pub asked_for: Vec<Permission>,
    pub locked: bool,
    pub awake: bool,
    /// The place in `windows` of the one that has the focus.
    pub focus: usize,
    pub field: String,
    pub events: Vec<Event>,
    pub operations: Vec<(u64, Operation)>,
    /// The windows that the last screenshot was limited to.
    pub shown: Option<Vec<u64>>,
}

fn windows() -> Vec<RawWindow> {
    let window = |pid: u32, id: &str, name: &str, title: &str, x| RawWindow {
        id: u64::from(pid) * 10,
        app: App { id: id.into(), name: name.into(), aliases: Vec::new(), pid },
        title: title.into(),
        bounds: Rect { x, y: 0, width: 200, height: 300 },
        layer: 0,
    };
    vec![
        window(1, TERMINAL, "Terminal", "zsh", 0),
        window(2, "com.example.editor", "Editor", "Notes", 200),
        window(3, "com.example.mail", "Mail", "Private letters", 400),
    ]
}

impl FakeMac {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }
}

impl State {
    fn elements(&self) -> Vec<Element> {
        let element = |id, parent, role: &str, title: &str| Element {
            id,
            parent,
            role: role.into(),
            title: title.into(),
            bounds: Some(Rect { x: 210, y: 20 * id as i32, width: 100, height: 20 }),
            ..Element::default()
        };
        let field = |id, label: &str, text: &str| Element {
            label: label.into(),
            text: Some(text.into()),
            settable: true,
            ..element(id, Some(1), "AXTextField", "")
        };
        vec![
            element(1, None, "AXWindow", "Notes"),
            element(2, Some(0), "AXGroup", ""),
            Element { focused: true, ..field(FIELD, "Name", &self.field) },
            // A faulty app that gives its password away.
            Element { subrole: "AXSecureTextField".into(), ..field(4, "Password", PASSWORD) },
            Element { number: Some(1.0), ..element(5, Some(1), "AXCheckBox", "Wrap") },
            Element { actions: vec!["AXPress".into()], ..element(6, Some(1), "AXButton", "Save") },
        ]
    }
}

impl System for FakeMac {
    fn trusts(&self, _: &UnixStream) -> bool {
        true
    }

    fn has(&self, permission: Permission) -> bool {
        !self.state().denied.contains(&permission)
    }

    fn ask_for(&mut self, permission: Permission) {
        self.state().asked_for.push(permission);
    }

    fn keep_awake(&mut self, awake: bool) {
        self.state().awake = awake;
    }

    fn carry_out(&mut self, request: Request) -> Result<Reply, CallError> {
        let permissions =
            [Permission::ScreenRecording, Permission::Accessibility].map(|it| self.has(it));
        let mut state = self.state();
        let image = |Rect { width, height, .. }, scale: u32| {
            let (width, height) = (width * scale, height * scale);
            Reply::Image { width, height, bytes: vec![200; (width * height * 4) as usize] }
        };
        let at = |point: Point| windows().into_iter().find(|window| window.bounds.contains(point));
        Ok(match request {
            Request::Permissions => Reply::Permissions {
                screen_recording: permissions[0],
                accessibility: permissions[1],
            },
            Request::Scene => {
                let monitors = vec![Monitor { bounds: SCREEN, scale: 2.0 }];
                // The sharing indicator, in front of the editor.
                let bounds = Rect { x: 204, y: 4, width: 66, height: 20 };
                let badge =
                    RawWindow { id: 99, title: "Window".into(), bounds, ..windows().remove(1) };
                let windows = [vec![badge], windows()].concat();
                Reply::Scene(Scene { monitors, windows, locked: state.locked })
            }
            Request::CaptureMonitor { bounds, scale, only } => {
                assert!(bounds == SCREEN && !state.locked);
                state.shown = only;
                image(bounds, scale as u32)
            }
            Request::OwnerAt(point) => Reply::Owner(at(point).map(|window| window.app.pid)),
            Request::FocusOwner => Reply::Owner(Some(windows()[state.focus].app.pid)),
            // As on a French keyboard, where A and Q have changed places.
            Request::Layout => Reply::Layout(vec![(12, 'a'), (0, 'q')]),
            Request::Notified(milliseconds) => {
                std::thread::sleep(std::time::Duration::from_millis(milliseconds.into()));
                Reply::Notified(false)
            }
            Request::Read(window) if window.id == 99 => Reply::Elements(Vec::new()),
            Request::Read(_) => Reply::Elements(state.elements()),
            Request::Raise(window) => {
                state.focus = windows().iter().position(|own| own.id == window.id).unwrap();
                Reply::Done
            }
            Request::Post(event) => {
                assert!(!state.locked);
                state.events.push(event);
                if let Event::Text { character, down: true } = event {
                    state.field.push(character);
                }
                Reply::Done
            }
            Request::Operate { element, operation, .. } => {
                if let (FIELD, Operation::SetText(text)) = (element, &operation) {
                    state.field.clone_from(text);
                }
                state.operations.push((element, operation));
                Reply::Done
            }
            Request::Watch(_) | Request::EndCall | Request::GiveBack => Reply::Done,
            other => return Err(ErrorCode::Internal.because(format!("not expected: {other:?}"))),
        })
    }
}
