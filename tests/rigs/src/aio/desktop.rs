//! The desktop routes. As in the real server, input goes through PyAutoGUI.

use super::makers::PYTHON;
use super::server::{Answer, succeeded};
use crate::desktop::Desktop;
use crate::wait::wait_until;
use axum::response::IntoResponse;
use serde_json::{Value, json};

pub fn info(desktop: &Desktop) -> Answer {
    let shot = desktop.screenshot();
    let viewport = json!({"width": shot.width, "height": shot.height});
    succeeded(json!({"user_agent": "", "cdp_url": "", "vnc_url": "", "viewport": viewport}))
}

pub fn screenshot(desktop: &Desktop) -> Answer {
    let shot = desktop.screenshot();
    let (width, height) = (shot.width.to_string(), shot.height.to_string());
    let headers = [
        ("content-type", "image/png"),
        ("x-screen-width", &width),
        ("x-screen-height", &height),
        ("x-image-width", &width),
        ("x-image-height", &height),
    ];
    Answer::Other((headers, shot.to_png()).into_response())
}

pub fn act(desktop: &Desktop, action: &Value) -> Answer {
    let kind = action["action_type"].as_str().unwrap();
    if kind == "TYPING" && action["use_clipboard"] != false {
        copy(desktop, action["text"].as_str().unwrap());
    }
    // Its X library wants this file, though the server takes any client.
    std::fs::write(desktop.home().join(".Xauthority"), "").unwrap();
    desktop.run(PYTHON, &["-c", include_str!("act.py"), &action.to_string()]);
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
