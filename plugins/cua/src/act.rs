//! Each input as a call to one of the driver's tools.

use crate::desktop::aimed_at;
use crate::driver::{Answer, Driver};
use crate::{reads, runs_on, settle};
use agent_plugin_kit::types::{
    ActRequest, Acted, Button, Chord, Click, Delivery, Drag, Effect, Error, ErrorCode, Input, Key,
    Modifiers, Node, Point, Scroll, ScrollUnit, SetValue, States, Strategy, Target,
};
use agent_plugin_kit::{Properties, Result};
use serde_json::{Value, json};

pub const ACTIONS: &[&str] = &[
    "open",
    "click triple",
    "drag",
    "scroll",
    "type",
    "key",
    "set_value",
    "perform",
    "hover",
    "menu",
];

/// A stop takes effect between two pieces of a text.
const PIECE: usize = 24;
const DRAG_MS: u32 = 200;

struct Act<'a> {
    driver: &'a Driver,
    request: &'a ActRequest,
}

/// Whether the driver's background delivery can be relied on for an input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Background {
    Reliable,
    /// It may report success and do nothing, so it is used only when asked for.
    Doubtful,
}

pub fn act(driver: &Driver, request: &ActRequest) -> Result<Acted> {
    let before = request.window.as_ref().and_then(reads::latest);
    let acted = Act { driver, request }.send()?;
    let watched = request.window.as_ref().filter(|_| !request.then_capture);
    // The input was answered, so a look that fails or is not granted does not undo that.
    let _ = settle::wait(driver, watched, request.settle, before.as_ref().map(settle::signature));
    Ok(acted)
}

impl Act<'_> {
    fn send(&self) -> Result<Acted> {
        match &self.request.input {
            Input::Click(click) => self.click(click),
            Input::Drag(drag) => self.drag(drag),
            Input::Scroll(scroll) => self.scroll(scroll),
            Input::TypeText(text) => self.type_text(text),
            Input::Key(chord) => self.key(chord),
            Input::SetValue(set) => self.set_value(set),
            Input::Perform(perform) if perform.element.actions.contains(&perform.name) => {
                self.on_element("click", json!({}), &perform.element)
            }
            Input::Perform(_) => Err(lacks("run that action", "use one that the element lists")),
            Input::Named(named) => match (&*named.action, &named.targets[..]) {
                ("hover", [target]) => {
                    let Point { x, y } = self.point(target)?;
                    self.on_desktop("move_cursor", json!({"x": x, "y": y}))
                }
                ("menu", []) => self.menu(named.arguments.texts("path")),
                ("menu", _) => {
                    Err(lacks("walk a context menu", "right-click, then click its entry"))
                }
                _ => Err(Error::undeclared_input()),
            },
            _ => Err(Error::undeclared_input()),
        }
    }

    fn menu(&self, path: &[String]) -> Result<Acted> {
        let no_window = || ErrorCode::InvalidArgument.because("observe the menu's app first");
        let aim = aimed_at(self.request.window.as_ref().ok_or_else(no_window)?);
        let arguments = json!({"pid": aim["pid"], "window_id": aim["window_id"], "path": path});
        acted(self.ask("invoke_menu", &arguments)?, false)
    }

    fn click(&self, click: &Click) -> Result<Acted> {
        let button = match click.button {
            Button::Left => "left",
            Button::Right => "right",
            Button::Middle => "middle",
        };
        let is_plain =
            click.button == Button::Left && click.count == 1 && click.modifiers.is_empty();
        let (count, modifier) = (click.count, modifier_names(click.modifiers));
        let arguments = json!({"button": button, "count": count, "modifier": modifier});
        match &click.target {
            Target::Element(node) if self.needs_pointer(node) => {
                let Point { x, y } = self.point(&Target::Element(self.current(node)?))?;
                let mut arguments = arguments;
                (arguments["x"], arguments["y"]) = (x.into(), y.into());
                // Aiming at the window would activate it, and so close the menu.
                self.on_desktop("click", arguments)
            }
            // The driver would activate a field, which is to press Enter in it.
            Target::Element(node)
                if is_plain
                    && self.request.strategy != Strategy::Event
                    && !node.states.contains(States::EDITABLE) =>
            {
                self.on_element("click", json!({}), node)
            }
            target => self.at_points("click", arguments, &[("", self.point(target)?)]),
        }
    }

    /// GTK runs a modal dialog inside the action that opened it, and until that returns the driver
    /// cannot read the app. Menu items often open one.
    fn needs_pointer(&self, node: &Node) -> bool {
        runs_on("linux")
            && node.role == "menu item"
            && node.bounds.is_some()
            && self.request.window.as_ref().is_some_and(|window| window.active)
            && self.request.strategy != Strategy::Accessibility
            && self.request.delivery != Delivery::Background
    }

    fn drag(&self, drag: &Drag) -> Result<Acted> {
        let arguments = json!({"duration_ms": DRAG_MS, "modifier": modifier_names(drag.modifiers)});
        let points = [("from_", self.point(&drag.start)?), ("to_", self.point(&drag.end)?)];
        self.at_points("drag", arguments, &points)
    }

    fn scroll(&self, scroll: &Scroll) -> Result<Acted> {
        let by = if scroll.unit == ScrollUnit::Pages { "page" } else { "line" };
        let point = self.point(&scroll.target)?;
        let mut acted = Acted::new(Effect::Unchanged, true);
        for (amount, back, on) in [(scroll.dy, "up", "down"), (scroll.dx, "left", "right")] {
            if amount != 0 {
                let direction = if amount < 0 { back } else { on };
                let arguments =
                    json!({"direction": direction, "amount": amount.unsigned_abs(), "by": by});
                acted = self.at_points("scroll", arguments, &[("", point)])?;
            }
        }
        Ok(acted)
    }

    fn type_text(&self, text: &str) -> Result<Acted> {
        if runs_on("linux") && self.request.delivery == Delivery::Background && !text.is_ascii() {
            return Err(ErrorCode::ForegroundRequired.because(
                "in the background Cua Driver cuts non-ASCII text short; use set_value, or \
                 delivery=foreground",
            ));
        }
        let characters: Vec<char> = text.chars().collect();
        let mut acted = Acted::new(Effect::Unchanged, true);
        for piece in characters.chunks(PIECE) {
            let arguments = json!({ "text": String::from_iter(piece) });
            acted = self.deliver("type_text", arguments, doubtful_on_linux())?;
        }
        Ok(acted)
    }

    fn key(&self, chord: &Chord) -> Result<Acted> {
        if chord.hold_ms > 0 {
            return Err(lacks("hold a key", "leave hold_ms out"));
        }
        let mut modifiers = modifier_names(chord.modifiers);
        let key = match &chord.key {
            Some(Key::Character(' ')) => "space".into(),
            Some(Key::Character(c)) if modifiers.is_empty() && !c.is_ascii_alphanumeric() => {
                return self.type_text(&c.to_string());
            }
            Some(Key::Character(c)) => c.to_string(),
            Some(Key::Named(name)) => name.replace("Page_", "page").to_lowercase(),
            None => modifiers.pop().unwrap_or_default().into(),
        };
        self.deliver("press_key", json!({"key": key, "modifiers": modifiers}), Background::Reliable)
    }

    fn set_value(&self, set: &SetValue) -> Result<Acted> {
        // Where it finds no other way the driver types the value, and Enter would send a form.
        if set.value.contains(char::is_control) && !set.element.states.contains(States::MULTI_LINE)
        {
            return Err(ErrorCode::NotSettable
                .because("Cua Driver may press a tab or line break as a key here; leave it out"));
        }
        let acted = self.on_element("set_value", json!({ "value": set.value }), &set.element);
        let is_password = set.element.states.contains(States::PASSWORD);
        match acted {
            // The driver reads bullets back, and takes that for a failure.
            Ok(acted) if is_password => Ok(Acted { effect: Effect::Unknown, ..acted }),
            Err(error) if error.code == ErrorCode::Internal => {
                Err(ErrorCode::NotSettable.because(error.message))
            }
            other => other,
        }
    }

    fn on_element(&self, tool: &str, mut arguments: Value, element: &Node) -> Result<Acted> {
        arguments["element_token"] = self.current(element)?.handle.into();
        self.deliver(tool, arguments, Background::Reliable)
    }

    fn current(&self, element: &Node) -> Result<Node> {
        let no_window = || ErrorCode::ElementUnavailable.because("observe the element's app first");
        reads::current(self.driver, self.request.window.as_ref().ok_or_else(no_window)?, element)
    }

    fn point(&self, target: &Target) -> Result<Point> {
        if self.request.strategy == Strategy::Accessibility {
            return Err(lacks("do that through accessibility", "use strategy=auto"));
        }
        match target {
            Target::Point(point) => Ok(*point),
            Target::Element(node) => {
                // Outside its window, the point would be some other app's.
                let is_own = |point: &Point| {
                    let window = self.request.window.as_ref();
                    window.is_some_and(|it| {
                        it.bounds.contains(*point) || it.active && node.role == "menu item"
                    })
                };
                node.bounds.map(|bounds| bounds.centre()).filter(is_own).ok_or_else(|| {
                    ErrorCode::ElementUnavailable.because("it is out of view; scroll to it")
                })
            }
        }
    }

    /// Each point comes with the prefix of its arguments' names.
    fn at_points(
        &self,
        tool: &str,
        mut arguments: Value,
        points: &[(&str, Point)],
    ) -> Result<Acted> {
        for (prefix, Point { x, y }) in points {
            arguments[format!("{prefix}x")] = (*x).into();
            arguments[format!("{prefix}y")] = (*y).into();
        }
        let window = self.request.window.as_ref();
        let is_inside =
            window.is_some_and(|it| points.iter().all(|(_, at)| it.bounds.contains(*at)));
        if !is_inside || !self.driver.takes(tool, "coordinate_frame") {
            return self.on_desktop(tool, arguments);
        }
        arguments["coordinate_frame"] = "desktop".into();
        self.deliver(tool, arguments, doubtful_on_linux())
    }

    fn on_desktop(&self, tool: &str, mut arguments: Value) -> Result<Acted> {
        if self.request.delivery == Delivery::Background {
            return Err(ErrorCode::ForegroundRequired
                .because("this input is not inside one window; use delivery=foreground"));
        }
        arguments["scope"] = "desktop".into();
        acted(self.ask(tool, &arguments)?, false)
    }

    fn deliver(&self, tool: &str, mut arguments: Value, background: Background) -> Result<Acted> {
        let Some(window) = &self.request.window else { return self.on_desktop(tool, arguments) };
        let aim = aimed_at(window);
        for name in ["pid", "window_id"] {
            arguments[name] = aim[name].clone();
        }
        let delivery = self.request.delivery;
        if delivery == Delivery::Background
            || delivery == Delivery::Auto && background == Background::Reliable
        {
            let answer = self.ask(tool, &arguments)?;
            // These two codes mean that the driver found no route, and so sent nothing.
            let no_route =
                matches!(answer.code(), "background_unavailable" | "wm_chord_unavailable");
            if !(answer.failed && no_route && delivery == Delivery::Auto) {
                return acted(answer, true);
            }
        }
        arguments["delivery_mode"] = "foreground".into();
        acted(self.ask(tool, &arguments)?, false)
    }

    fn ask(&self, tool: &str, arguments: &Value) -> Result<Answer> {
        reads::unsettle();
        let mut answer = self.driver.ask(tool, arguments)?;
        answer.text = crate::own::without_echo(&answer.text, arguments);
        Ok(answer)
    }
}

fn acted(answer: Answer, background: bool) -> Result<Acted> {
    let effect = match answer.succeeded()?.structured["effect"].as_str() {
        Some("confirmed") => Effect::Changed,
        Some("suspected_noop") => Effect::Unchanged,
        _ => Effect::Unknown,
    };
    Ok(Acted::new(effect, background))
}

fn doubtful_on_linux() -> Background {
    if runs_on("linux") { Background::Doubtful } else { Background::Reliable }
}

fn modifier_names(held: Modifiers) -> Vec<&'static str> {
    let command = if runs_on("macos") { "cmd" } else { "super" };
    let flags = [Modifiers::CONTROL, Modifiers::ALT, Modifiers::SHIFT, Modifiers::SUPER];
    let named = flags.into_iter().zip(["ctrl", "alt", "shift", command]);
    named.filter(|(flag, _)| held.contains(*flag)).map(|(_, name)| name).collect()
}

fn lacks(what: &str, instead: &str) -> Error {
    ErrorCode::ActionUnavailable.because(format!("Cua Driver cannot {what}; {instead}"))
}
