//! Windows, screenshots and launching.

use crate::driver::Driver;
use crate::reads;
use agent_plugin_kit::images::Picture;
use agent_plugin_kit::types::{
    App, Desktop, ErrorCode, Monitor, Rect, Subject, Window, WindowKind,
};
use agent_plugin_kit::{Result, mcp};
use serde_json::{Value, json};
use std::cmp::Reverse;

pub fn survey(driver: &Driver) -> Result<Desktop> {
    let screen = driver.call("get_screen_size", &json!({}))?.structured;
    let scale = screen["scale_factor"].as_f64().unwrap_or(1.0) as f32;
    let monitors = vec![Monitor { bounds: rect(&screen).unwrap_or(NOWHERE), scale }];
    Ok(Desktop {
        monitors,
        windows: windows(driver)?,
        locked: mcp::is_locked()?,
        attributes: Vec::new(),
    })
}

/// Front to back. The driver does not say which has the focus, so the front one is taken to.
pub fn windows(driver: &Driver) -> Result<Vec<Window>> {
    let listed = driver.call("list_windows", &json!({}))?.structured;
    let mut listed: Vec<_> = listed["windows"].as_array().into_iter().flatten().collect();
    listed.sort_by_key(|window| Reverse(window["z_index"].as_i64()));
    let mut windows = listed.into_iter().map(window).collect::<Result<Vec<_>>>()?;
    if let Some(front) = windows.iter_mut().find(|window| !window.hidden) {
        front.active = true;
    }
    Ok(windows)
}

fn window(listed: &Value) -> Result<Window> {
    let name = text(&listed["app_name"]);
    let process = mcp::identify(pid(listed), name)?;
    Ok(Window {
        id: listed["window_id"].as_u64().unwrap_or_default(),
        app: process.app.unwrap_or_else(|| app(name, text(&listed["bundle_id"]), pid(listed))),
        title: text(&listed["title"]).into(),
        bounds: rect(&listed["bounds"]).or_else(|| rect(listed)).unwrap_or(NOWHERE),
        kind: WindowKind::Normal,
        active: false,
        hidden: listed["is_on_screen"] == false,
        protected: process.protected,
        attributes: Vec::new(),
    })
}

pub fn capture(driver: &Driver, subject: &Subject) -> Result<Picture> {
    let (answer, area) = match subject {
        Subject::Desktop => {
            let answer = driver.call("get_desktop_state", &json!({}))?;
            let state = &answer.structured;
            let area =
                rect(&json!({"width": state["screen_width"], "height": state["screen_height"]}));
            (answer, area)
        }
        Subject::Window(window) => {
            let mut arguments = aimed_at(window);
            arguments["include_accessibility_tree"] = false.into();
            arguments["max_image_dimension"] = 0.into();
            // Otherwise a screenshot makes the tokens of the last read stale.
            arguments["display_only"] = true.into();
            let answer = driver.call("get_window_state", &arguments)?;
            let area = rect(&answer.structured["window_bounds"]).or(Some(window.bounds));
            (answer, area)
        }
    };
    let Some(image) = answer.image else {
        return Err(ErrorCode::HelperUnavailable.because(format!(
            "cua-driver gave no usable image ({}); run `agent computer doctor`",
            answer.text.lines().last().unwrap_or("and no reason")
        )));
    };
    let area = area.unwrap_or(Rect { width: image.width(), height: image.height(), ..NOWHERE });
    Ok(Picture { image, area })
}

pub fn launch(driver: &Driver, name: &str) -> Result<App> {
    let listed = driver.call("list_apps", &json!({}))?.structured;
    let wanted = name.to_lowercase();
    let is_called = |app: &&Value| {
        let program = text(&app["launch_path"]).rsplit(['/', '\\']).next().unwrap_or_default();
        let names = [text(&app["name"]), text(&app["bundle_id"]), program];
        !program.is_empty() && names.iter().any(|own| own.to_lowercase() == wanted)
    };
    let installed = listed["apps"].as_array().into_iter().flatten().find(is_called);
    let arguments = match installed {
        Some(app) if driver.takes("launch_app", "launch_path") => {
            json!({ "launch_path": app["launch_path"] })
        }
        Some(app) => json!({ "name": app["name"] }),
        None if is_only_a_name(name) => json!({ "name": name }),
        None => {
            return Err(ErrorCode::InvalidApp
                .because("give an app's name or id, not a command line, a path or an address"));
        }
    };
    reads::forget();
    let launched = driver.call("launch_app", &arguments).map_err(|mut error| {
        if error.code == ErrorCode::Internal {
            let is_missing = installed.is_none() && error.message.contains("matches no installed");
            error.code = if is_missing { ErrorCode::AppNotFound } else { ErrorCode::LaunchFailed };
        }
        error
    })?;
    let launched = launched.structured;
    match launched["windows"].get(0) {
        Some(first) => Ok(window(first)?.app),
        None => Ok(app(name, text(&launched["bundle_id"]), pid(&launched))),
    }
}

/// The driver runs a name that it does not know as a command.
fn is_only_a_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.+".contains(c);
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| is_plain(c) || c == ' ' && !crate::runs_on("linux"))
}

/// The arguments that name a window.
pub fn aimed_at(window: &Window) -> Value {
    json!({ "pid": window.app.pid, "window_id": window.id })
}

const NOWHERE: Rect = Rect { x: 0, y: 0, width: 0, height: 0 };

/// The driver spells a size `width` and `height`, or `w` and `h`.
pub fn rect(value: &Value) -> Option<Rect> {
    let at = |name: &str| value[name].as_f64().unwrap_or_default().round() as i32;
    let size =
        |name: &str| Some(value[name].as_f64().or(value[&name[..1]].as_f64())?.round() as u32);
    Some(Rect { x: at("x"), y: at("y"), width: size("width")?, height: size("height")? })
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn pid(value: &Value) -> u32 {
    value["pid"].as_u64().and_then(|pid| pid.try_into().ok()).unwrap_or_default()
}

fn app(name: &str, id: &str, pid: u32) -> App {
    let id = if id.is_empty() { name } else { id };
    let aliases = name.strip_suffix(".exe").map(Into::into).into_iter().collect();
    App { id: id.into(), name: name.into(), aliases, pid }
}
