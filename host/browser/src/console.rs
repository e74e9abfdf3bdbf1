//! The front tab as the person sees it and drives it. No call and no backend comes this way.

use crate::Browser;
use crate::events::text;
use crate::launch::VIEWPORT;
use crate::link::{Link, ended};
use crate::state::State;
use agent_core::CallError;
use agent_core::backend::{Button, Modifiers, Point};
use agent_core::live::{Console, Handling, Hands, Patch, Sight, Tabs, Viewer};
use agent_core::text::one_line;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

/// Text up to this long goes as keys, since fields for a code often take nothing else.
const MOST_AS_KEYS: usize = 64;

struct BrowserConsole(Arc<Link>);

struct Screencast {
    link: Arc<Link>,
    session: Option<String>,
    tabs: Tabs,
}

struct Input {
    link: Arc<Link>,
    held: Option<(Button, Point)>,
}

type Commands = Vec<(&'static str, Value)>;

impl Browser {
    pub fn console(&self) -> Box<dyn Console> {
        Box::new(BrowserConsole(Arc::clone(&self.link)))
    }
}

impl Console for BrowserConsole {
    fn viewer(&self) -> Result<Box<dyn Viewer>, CallError> {
        Ok(Box::new(Screencast { link: Arc::clone(&self.0), session: None, tabs: Tabs::default() }))
    }

    fn hands(&self) -> Result<Box<dyn Hands>, CallError> {
        Ok(Box::new(Input { link: Arc::clone(&self.0), held: None }))
    }
}

fn tabs(state: &State) -> Tabs {
    Tabs {
        all: state.tabs.iter().map(|tab| (tab.id, one_line(&tab.address, 300))).collect(),
        dialog: state.tabs.first().and_then(|tab| Some(tab.dialog.as_ref()?.message.clone())),
    }
}

impl Viewer for Screencast {
    fn next(&mut self, wait: Duration) -> Result<Sight, CallError> {
        let mut state = self.link.when(wait, |it| !it.pictures.is_empty() || tabs(it) != self.tabs);
        if state.has_ended {
            return Err(ended());
        }
        let front = state.tabs.first().map(|tab| tab.session.clone());
        if front != self.session {
            let earlier = std::mem::replace(&mut self.session, front);
            earlier.iter().for_each(|it| _ = state.tell(it, "Page.stopScreencast", json!({})));
            let wanted = json!({"format": "jpeg", "quality": 80});
            self.session
                .iter()
                .for_each(|it| _ = state.tell(it, "Page.startScreencast", wanted.clone()));
        }
        let (pictures, now) = (std::mem::take(&mut state.pictures), tabs(&state));
        for (session, event) in &pictures {
            state.tell(
                session,
                "Page.screencastFrameAck",
                json!({"sessionId": event["sessionId"]}),
            );
        }
        drop(state);
        let latest = pictures.iter().rfind(|(session, _)| Some(session) == self.session.as_ref());
        let bytes = latest.and_then(|(_, event)| BASE64_STANDARD.decode(text(event, "data")).ok());
        let patch = bytes.map(|bytes| Patch { corner: Point::default(), screen: VIEWPORT, bytes });
        let is_new = std::mem::replace(&mut self.tabs, now) != self.tabs;
        Ok(Sight { patch, tabs: is_new.then(|| self.tabs.clone()) })
    }
}

impl Drop for Screencast {
    fn drop(&mut self) {
        self.session
            .iter()
            .for_each(|it| _ = self.link.state().tell(it, "Page.stopScreencast", json!({})));
    }
}

impl Hands for Input {
    fn handle(&mut self, handling: &Handling) -> Result<(), CallError> {
        let link = Arc::clone(&self.link);
        let mut state = link.state();
        if state.has_ended {
            return Err(ended());
        }
        if let Handling::Tab(id) = handling {
            let at = state.tabs.iter().position(|tab| tab.id == *id);
            at.into_iter().for_each(|at| state.tabs[..=at].rotate_right(1));
        }
        let Some(tab) = state.tabs.first_mut() else { return Ok(()) };
        let (session, commands) = (tab.session.clone(), self.commands(handling, &mut tab.drag));
        commands.into_iter().for_each(|(method, given)| _ = state.tell(&session, method, given));
        Ok(())
    }
}

impl Input {
    /// `drag` is what the page has begun to drag, which a headless browser leaves to us.
    fn commands(&mut self, handling: &Handling, drag: &mut Option<Value>) -> Commands {
        let dragged = |kind: &str, at: Point, data: &Value| {
            ("Input.dispatchDragEvent", json!({"type": kind, "x": at.x, "y": at.y, "data": data}))
        };
        let intercept = |is_on: bool| ("Input.setInterceptDrags", json!({"enabled": is_on}));
        match *handling {
            Handling::Move { at } => {
                self.held.iter_mut().for_each(|(_, last)| *last = at);
                match drag.as_ref().filter(|_| self.held.is_some()) {
                    Some(data) => {
                        vec![dragged("dragEnter", at, data), dragged("dragOver", at, data)]
                    }
                    None => vec![mouse("mouseMoved", at, self.held.map(|held| held.0), json!({}))],
                }
            }
            Handling::Button { at, button, is_down, count, modifiers } => {
                self.held = is_down.then_some((button, at));
                let more = json!({"clickCount": count, "modifiers": bits(modifiers)});
                let mut commands = match drag.take().filter(|_| !is_down) {
                    Some(data) => {
                        ["dragEnter", "dragOver", "drop"].map(|it| dragged(it, at, &data)).into()
                    }
                    None => vec![intercept(is_down)],
                };
                commands.push(mouse(
                    if is_down { "mousePressed" } else { "mouseReleased" },
                    at,
                    Some(button),
                    more,
                ));
                commands
            }
            Handling::Wheel { at, by } => {
                vec![mouse("mouseWheel", at, None, json!({"deltaX": by.x, "deltaY": by.y}))]
            }
            Handling::Key { ref name, code, modifiers } => {
                stroke(name, code, if name == "Enter" { "\r" } else { "" }, modifiers)
            }
            Handling::Text(ref text)
                if text.len() > MOST_AS_KEYS || text.contains(char::is_control) =>
            {
                vec![("Input.insertText", json!({"text": text}))]
            }
            Handling::Text(ref text) => Vec::from_iter(text.chars().flat_map(|it| {
                let code = if it.is_ascii_alphanumeric() || it == ' ' {
                    it.to_ascii_uppercase() as u16
                } else {
                    0
                };
                stroke(&it.to_string(), code, &it.to_string(), Modifiers::default())
            })),
            Handling::Tab(_) => vec![("Page.bringToFront", json!({}))],
            Handling::Back => vec![("Runtime.evaluate", json!({"expression": "history.back()"}))],
            Handling::Answer(ref given) => vec![(
                "Page.handleJavaScriptDialog",
                json!({"accept": given.is_some(), "promptText": given.as_deref().unwrap_or_default()}),
            )],
        }
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        if let Some((button, at)) = self.held {
            let _ = self.handle(&Handling::Button {
                at,
                button,
                is_down: false,
                count: 0,
                modifiers: Modifiers::default(),
            });
        }
    }
}

fn mouse(kind: &str, at: Point, button: Option<Button>, mut given: Value) -> (&'static str, Value) {
    (given["type"], given["x"], given["y"]) = (kind.into(), at.x.into(), at.y.into());
    given["button"] = button.map_or("none".into(), |it| format!("{it:?}").to_lowercase()).into();
    ("Input.dispatchMouseEvent", given)
}

fn stroke(key: &str, code: u16, text: &str, modifiers: Modifiers) -> Commands {
    let event = |kind: &str, text: &str| {
        let given = json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code, "modifiers": bits(modifiers)});
        ("Input.dispatchKeyEvent", given)
    };
    vec![event(if text.is_empty() { "rawKeyDown" } else { "keyDown" }, text), event("keyUp", "")]
}

fn bits(Modifiers { shift, control, alt, super_key }: Modifiers) -> u8 {
    u8::from(alt) | u8::from(control) << 1 | u8::from(super_key) << 2 | u8::from(shift) << 3
}
