//! The browser backend: each tab is a window, and each input is the browser's own.

mod aim;
mod dialog;
mod fields;
mod keyboard;
mod keys;
mod menu;
mod navigation;
mod pointer;
mod reading;
mod roles;
mod script;
mod settle;
mod tab;
mod tree;

use agent_plugin_kit::images::Picture;
use agent_plugin_kit::types::{
    ActRequest, Acted, App, Desktop, Environment, Error, ErrorCode, Excerpt, Features, Input,
    Monitor, Property, Readiness, Rect, Settle, Subject, TextRequest, Tree, Value, Window,
    WindowKind,
};
use agent_plugin_kit::{Backend, Properties, Result, devtools};
use settle::Settling;
use tab::Tab;

const ACTIONS: &[&str] = &[
    "click side_button triple",
    "drag via",
    "elements find",
    "hover",
    "key",
    "menu",
    "navigate",
    "open url",
    "paste",
    "read",
    "reveal",
    "scroll modifiers",
    "select_text",
    "set_value submit",
    "type",
    "upload",
    "window",
];

struct Browser;

agent_plugin_kit::backend!(Browser, include_str!("../manifest.json"));

impl Backend for Browser {
    fn probe(_: &Environment) -> Result<Readiness> {
        let features = Features::WINDOWS | Features::ELEMENTS | Features::APP_GRANTS;
        Ok(Readiness::new("devtools", features, ACTIONS.iter().copied()))
    }

    fn connect(environment: &Environment) -> Result<Readiness> {
        keys::set_platform(&environment.os);
        devtools::prepare()?;
        Self::probe(environment)
    }

    fn survey() -> Result<Desktop> {
        let mut windows = Vec::new();
        if let Some(devtools::Browser { app, tabs }) = devtools::survey()? {
            for (tab, at) in tabs.into_iter().zip(0..) {
                let window = Window {
                    id: tab.id,
                    app: app.clone(),
                    title: tab.title,
                    bounds: tab.bounds,
                    kind: WindowKind::Normal,
                    active: at == 0 && tab.dialog.is_none(),
                    hidden: false,
                    protected: false,
                    attributes: vec![Property { name: "url".into(), value: Value::Text(tab.url) }],
                };
                windows.extend(tab.dialog.map(|it| dialog::window(&it, &window, at == 0)));
                windows.push(window);
            }
        }
        let monitors =
            Vec::from_iter(windows.first().map(|it| Monitor { bounds: it.bounds, scale: 1.0 }));
        Ok(Desktop { monitors, windows, locked: false, attributes: Vec::new() })
    }

    fn capture(subject: Subject) -> Result<Picture> {
        let window = window_of(subject)?;
        if window.kind == WindowKind::Dialog {
            return Err(ErrorCode::ActionUnavailable
                .because("a page's dialog has no image; observe its tree"));
        }
        let tab = Tab::of(&window);
        let (width, height) = tab.size()?;
        let area = Rect { width, height, ..window.bounds };
        Ok(Picture { image: devtools::screenshot(tab.id)?, area })
    }

    fn read_tree(window: Window) -> Result<Tree> {
        match window.kind {
            WindowKind::Dialog => dialog::tree(&window),
            _ => tree::look(Tab::of(&window)),
        }
    }

    fn find_out_of_view(window: Window, name: &str) -> Result<Tree> {
        match window.kind {
            WindowKind::Dialog => Ok(Tree::new(Vec::new(), None)),
            _ => tree::find(Tab::of(&window), name),
        }
    }

    fn read_text(request: TextRequest) -> Result<Excerpt> {
        match request.window.kind {
            WindowKind::Dialog => dialog::text(&request.window),
            _ => reading::read(&request),
        }
    }

    fn await_quiet(subject: Subject, settle: Settle, _pixels: bool) -> Result<()> {
        let window = window_of(subject)?;
        if window.kind == WindowKind::Dialog {
            return Ok(());
        }
        Settling::from_now(Tab::of(&window), settle).until_quiet()
    }

    fn launch(_: String) -> Result<App> {
        Err(ErrorCode::ActionUnavailable.because("the browser opens no apps; give `open` a url"))
    }

    fn open_url(url: &str) -> Result<App> {
        navigation::open(url)
    }

    fn act(request: ActRequest) -> Result<Acted> {
        let window = window_of(request.window.clone().map_or(Subject::Desktop, Subject::Window))?;
        if window.kind == WindowKind::Dialog {
            return dialog::answer(&window, &request);
        }
        let (tab, settle) = (Tab::of(&window), request.settle);
        match &request.input {
            Input::Click(click) => pointer::click(tab, click, settle),
            Input::Drag(drag) => pointer::drag(tab, drag, request.options.points("via"), settle),
            Input::Scroll(scroll) => {
                pointer::scroll(tab, scroll, request.options.modifiers(), settle)
            }
            Input::TypeText(text) => keyboard::type_text(tab, text, settle),
            Input::Key(chord) => keyboard::press(tab, chord, settle),
            Input::Paste(paste) => keyboard::paste(tab, paste, settle),
            Input::SetValue(set) => fields::set_value(tab, &set.element, &set.value, settle),
            Input::Named(named) => {
                let (arguments, text) =
                    (&named.arguments, |name| named.arguments.text(name).unwrap_or_default());
                match (&*named.action, named.targets.first()) {
                    ("hover", Some(target)) => pointer::hover(tab, target, settle),
                    ("reveal", Some(target)) => aim::reveal_target(tab, target),
                    ("select_text", Some(target)) => {
                        fields::select_text(tab, target, arguments, settle)
                    }
                    ("upload", Some(target)) => {
                        fields::upload(tab, target, arguments.texts("paths"), settle)
                    }
                    ("menu", target) => menu::follow(tab, target, arguments.texts("path"), settle),
                    ("click", _) if arguments.flag("forward") => {
                        navigation::navigate(tab, "forward", settle)
                    }
                    ("click", _) => navigation::navigate(tab, "back", settle),
                    ("navigate", _) => navigation::navigate(tab, text("url"), settle),
                    ("window", _) => navigation::arrange(tab, text("name"), settle),
                    _ => Err(Error::undeclared_input()),
                }
            }
            Input::SelectText(_) | Input::Perform(_) => Err(Error::undeclared_input()),
        }
    }
}

/// The desktop of a browser is the tab in front.
fn window_of(subject: Subject) -> Result<Window> {
    match subject {
        Subject::Window(window) => Ok(window),
        Subject::Desktop => {
            Browser::survey()?.windows.into_iter().next().ok_or_else(|| {
                ErrorCode::AppNotFound.because("the browser has no tab; `open` a url")
            })
        }
    }
}
