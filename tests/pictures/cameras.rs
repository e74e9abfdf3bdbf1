//! Shows the TUI's output in xterm and the export in Chromium, and saves what they draw.

use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;
use std::fs;
use std::path::Path;
use std::process::Command;

pub const COLUMNS: u16 = 100;
pub const ROWS: u16 = 45;

/// The font's cell is the size that the pseudo-terminal reports, so pictures fill their rows.
const XTERM: &[&str] = &[
    "*faceName: DejaVu Sans Mono:pixelsize=16",
    "*decTerminalID: vt340",
    "*numColorRegisters: 256",
    "*internalBorder: 14",
    "*allowTitleOps: true",
    "*background: #1b1e24",
    "*foreground: #dfe3ea",
    "*color2: #8fd19e",
    "*color6: #6cc5d9",
];

pub fn terminal(output: &str, picture: &Path) {
    let desktop = Desktop::x11(1280, 1024);
    let file = desktop.home().join("output");
    fs::write(&file, format!("{output}\x1b]2;all drawn\x07")).expect("writing the output");
    let mut xterm = desktop.command("xterm");
    xterm.args(XTERM.iter().flat_map(|resource| ["-xrm", resource]));
    xterm.args(["-u8", "-geometry", &format!("{COLUMNS}x{ROWS}+0+0")]);
    xterm.args(["-e", "sh", "-c", "stty raw -echo; cat \"$0\"; exec sleep 600"]).arg(file);
    let _xterm = desktop.start(&mut xterm);

    let window = desktop.wait_for_window("all drawn").to_string();
    let mut before = Vec::new();
    wait_until("xterm to finish drawing", || {
        run(desktop.command("import").args(["-silent", "-window", &window, "-strip"]).arg(picture));
        let now = fs::read(picture).expect("the picture");
        std::mem::replace(&mut before, now.clone()) == now
    });
    shrink(picture);
}

pub fn browser(page: &Path, picture: &Path) {
    let profile = page.with_file_name("chromium");
    run(Command::new("chromium")
        .env("HOME", &profile)
        .args(["--headless", "--hide-scrollbars", "--window-size=1200,1160"])
        .args(agent_rigs::desktop::chromium_as_root())
        .args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"])
        .arg("--virtual-time-budget=5000")
        .arg(format!("--user-data-dir={}", profile.display()))
        .arg(format!("--screenshot={}", picture.display()))
        .arg(format!("file://{}", page.display())));
    shrink(picture);
}

fn shrink(picture: &Path) {
    run(Command::new("mogrify").args(["-strip", "+dither", "-colors", "255"]).arg(picture));
    println!("wrote {}", picture.display());
}

fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}
