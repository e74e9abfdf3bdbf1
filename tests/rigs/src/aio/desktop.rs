//! The desktop routes, through `xdotool`. Like the real server, it types only ASCII as keys.

use super::server::{Answer, succeeded};
use crate::desktop::Desktop;
use crate::wait::wait_until;
use axum::response::IntoResponse;
use serde_json::{Value, json};

/// The names that it takes beside X's own.
const KEYS: [(&str, &str); 6] = [
    ("pageup", "Page_Up"),
    ("pagedown", "Page_Down"),
    ("ctrl", "Control_L"),
    ("shift", "Shift_L"),
    ("alt", "Alt_L"),
    ("win", "Super_L"),
];

pub fn info(desktop: &Desktop) -> Answer {
    let size = desktop.run("xdotool", &["getdisplaygeometry"]);
    let size: Vec<u32> = size.split_whitespace().map(|side| side.parse().unwrap()).collect();
    let viewport = json!({"width": size[0], "height": size[1]});
    succeeded(json!({"user_agent": "", "cdp_url": "", "vnc_url": "", "viewport": viewport}))
}

pub fn screenshot(desktop: &Desktop) -> Answer {
    Answer::Other(([("content-type", "image/png")], desktop.screenshot().to_png()).into_response())
}

pub fn act(desktop: &Desktop, action: &Value) -> Answer {
    let xdotool = |args: &[&str]| drop(desktop.run("xdotool", args));
    let number = |name: &str| action[name].as_f64().map(|number| number as i64);
    let button = match action["button"].as_str() {
        Some("middle") => "2",
        Some("right") => "3",
        _ => "1",
    };
    let click = |times: i64, button| {
        xdotool(&["click", "--repeat", &times.to_string(), "--delay", "10", button]);
    };
    if let Some((x, y)) = number("x").zip(number("y")) {
        xdotool(&["mousemove", &x.to_string(), &y.to_string()]);
    }
    let kind = action["action_type"].as_str().unwrap();
    match kind {
        "MOVE_TO" => {}
        "CLICK" => click(number("num_clicks").unwrap_or(1), button),
        "MOUSE_DOWN" => xdotool(&["mousedown", button]),
        "MOUSE_UP" => xdotool(&["mouseup", button]),
        "SCROLL" => {
            for (axis, back, on) in [("dx", "6", "7"), ("dy", "4", "5")] {
                if let Some(steps) = number(axis).filter(|&steps| steps != 0) {
                    click(steps.abs(), if steps < 0 { back } else { on });
                }
            }
        }
        "TYPING" if action["use_clipboard"] == false => {
            let text = action["text"].as_str().unwrap().replace(|c: char| !c.is_ascii(), "");
            xdotool(&["type", "--delay", "2", "--", &text]);
        }
        "TYPING" => {
            copy(desktop, action["text"].as_str().unwrap());
            xdotool(&["key", "ctrl+v"]);
        }
        "PRESS" => xdotool(&["key", &keysym(&action["key"])]),
        "KEY_DOWN" => xdotool(&["keydown", &keysym(&action["key"])]),
        "KEY_UP" => xdotool(&["keyup", &keysym(&action["key"])]),
        "HOTKEY" => {
            let keys: Vec<_> = action["keys"].as_array().unwrap().iter().map(keysym).collect();
            xdotool(&["key", &keys.join("+")]);
        }
        _ => panic!("the stand-in has no {kind}"),
    }
    succeeded(json!({"status": "success", "action_performed": kind}))
}

fn copy(desktop: &Desktop, text: &str) {
    let file = desktop.home().join("clipboard");
    std::fs::write(&file, text).unwrap();
    desktop.spawn("xclip", &["-quiet", "-selection", "clipboard", file.to_str().unwrap()]);
    wait_until("the clipboard to be taken", || {
        let read = desktop.command("xclip").args(["-out", "-selection", "clipboard"]).output();
        read.unwrap().stdout == text.as_bytes()
    });
}

fn keysym(name: &Value) -> String {
    let name = name.as_str().unwrap();
    match KEYS.iter().find(|(own, _)| *own == name) {
        Some((_, keysym)) => keysym.to_string(),
        None if name.len() == 1 => format!("0x{:x}", name.as_bytes()[0]),
        None => name.into(),
    }
}
