//! Where a grant does not reach: another session's turn, our own terminal, other apps.

use super::driver::{Driver, assert_refused, picture};
use agent_rigs::desktop::{Desktop, MAGENTA, Screenshot};
use agent_rigs::provider::{Api, Provider, Reply};
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

#[test]
fn one_session_drives_until_its_turn_ends_or_its_process_dies() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let Driver { tui: mut first, puppet, agent, .. } = Driver::on(&desktop);
    let mut second = agent.tui(&[]);
    second.wait_for_footer("computer on");
    let press = |tui: &mut _, key: &str| {
        let seen = puppet.call(tui, "computer", json!({"action": "observe", "app": "probe"}));
        puppet.call(
            tui,
            "computer",
            json!({"action": "key", "frame_id": seen.frame_id(), "key": key}),
        )
    };

    press(&mut first, "a").ok();
    let busy = press(&mut second, "x");
    assert_refused(&busy, "CONTROLLER_BUSY", &first.session());
    assert!(busy.text.contains("retry=never"));
    puppet.finish(&mut first);
    press(&mut second, "b").ok();
    assert_refused(&press(&mut first, "x"), "CONTROLLER_BUSY", &second.session());
    second.kill();
    press(&mut first, "c").ok();
    probe.wait_for_text("abc");
}

#[test]
fn the_terminal_that_shows_the_agent_takes_no_input_and_another_does() {
    let desktop = Desktop::x11(1400, 700);
    let provider = Provider::start(Api::Anthropic);
    let agent = provider.attach(crate::agent()).envs(desktop.env());
    let agent = agent.config("[computer]\nenabled = true\nunattended = true");
    let typed = agent.workspace().join("typed.txt");
    let script = format!("head -1 > {}", typed.display());
    let other = ["-T", "Other", "-geometry", "40x10+900+0", "-e", "sh", "-c", &script];
    let other = desktop.spawn("xterm", &other);
    desktop.wait_for_window("Other");

    let input = |mut arguments: Value| {
        provider.then(move |request| {
            let frame = request.results.iter().rev().find_map(|result| result.field("frame_id"));
            arguments["frame_id"] = frame.into();
            Reply::call("computer", arguments.clone())
        });
    };
    provider.script([Reply::call("computer", json!({"action": "observe"})).stall()]);
    input(json!({"action": "type", "text": "/quit\n"}));
    input(json!({"action": "key", "key": "ctrl+c"}));
    input(json!({"action": "paste", "text": "/quit"}));
    input(json!({"action": "click", "x": 200, "y": 200, "button": "middle"}));
    input(json!({"action": "drag", "from": {"x": 950, "y": 60}, "to": {"x": 200, "y": 200}}));
    let observe = json!({"action": "observe", "pid": other.pid(), "show": "image"});
    provider.script([Reply::call("computer", observe)]);
    input(json!({"action": "type", "text": "hello\n"}));
    provider.script([Reply::text("Done.")]);

    let inside = agent.command(&[]);
    let mut xterm = desktop.command("xterm");
    xterm.args(["-name", "ours", "-geometry", "100x40+0+0", "-e", crate::BINARY, "Go"]);
    xterm.envs(inside.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let _ours = desktop.start(xterm.current_dir(agent.workspace()));
    let window =
        desktop.run("xdotool", &["search", "--sync", "--onlyvisible", "--classname", "ours"]);
    desktop.activate(window.trim().parse().unwrap());
    provider.wait_for_request(1);
    provider.release();

    wait_until("the turn to end", || provider.last_request().results.len() == 8);
    for result in &provider.last_request().results[1..6] {
        assert_refused(result, "NOT_AUTHORIZED", "the terminal that shows");
    }
    wait_until("the other terminal's line", || fs::read(&typed).is_ok_and(|it| it == b"hello\n"));
}

#[test]
fn an_app_over_the_granted_one_is_in_no_request_and_nowhere_in_the_record() {
    const GREEN: [u8; 3] = [0, 255, 0];
    let desktop = Desktop::x11(1000, 700);
    let probe = desktop.probe(&["--at", "50,50"]);
    let bank =
        ["--name", "bankapp", "--title", "Savings", "--colour", "#00ff00", "--at", "300,150"];
    let bank = desktop.probe(&bank);
    desktop.activate(desktop.wait_for_window("Savings"));
    let covered = desktop.screenshot().centre_of(GREEN).unwrap();
    let mut driver = Driver::granted(crate::agent().envs(desktop.env()), "--app probe");

    assert!(driver.call(json!({"action": "apps"})).ok().starts_with("apps=1\n"));
    assert!(driver.call(json!({"action": "windows"})).ok().starts_with("windows=1\n"));
    let by_pid = json!({"action": "observe", "pid": bank.app.pid()});
    assert_refused(&driver.call(by_pid), "APP_NOT_FOUND", "");
    for action in ["observe", "open"] {
        let other = driver.call(json!({"action": action, "app": "xterm"}));
        assert_refused(&other, "NOT_AUTHORIZED", "covers only \"probe\"");
    }
    let whole = driver.call(json!({"action": "observe", "show": "both"}));
    assert!(picture(&whole).find(MAGENTA).is_some());
    assert_refused(&driver.click(covered), "NOT_AUTHORIZED", "covers only");
    assert_refused(
        &driver.act(json!({"action": "key", "key": "a"})),
        "NOT_AUTHORIZED",
        "covers only",
    );
    driver.act(json!({"action": "zoom", "x": 200, "y": 100, "width": 500, "height": 400})).ok();
    driver.call(json!({"action": "observe", "app": "probe", "show": "both"})).ok();
    driver.act(json!({"action": "click", "match": {"name": "Target"}})).ok();
    probe.wait_for("clicked", 1);
    assert!(bank.events("press").is_empty() && bank.events("key").is_empty());
    driver.puppet.finish(&mut driver.tui);

    let request = driver.puppet.last_request();
    assert!(request.images().len() >= 4);
    for image in request.images() {
        assert_eq!(Screenshot::from_png(&image.png()).find(GREEN), None);
    }
    // The record's images are those of the request, and the rest of it is searched as bytes.
    let stored = String::from_utf8_lossy(&files_in(driver.agent.home())).to_lowercase();
    assert!(stored.contains("target"));
    for word in ["bankapp", "Bankapp", "Savings"] {
        assert!(!request.contains(word) && !stored.contains(&word.to_lowercase()), "{word}");
    }
}

/// Every regular file's bytes, one after another.
fn files_in(folder: &Path) -> Vec<u8> {
    let read = |entry: fs::DirEntry| match entry.file_type().unwrap() {
        kind if kind.is_dir() => files_in(&entry.path()),
        kind if kind.is_file() => fs::read(entry.path()).unwrap(),
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flatten().flat_map(read).collect()
}

#[test]
fn a_result_keeps_to_max_output_bytes() {
    let desktop = Desktop::x11(800, 600);
    let _app = desktop.spawn("galculator", &[]);
    desktop.wait_for_window("galculator");
    let agent = crate::agent().envs(desktop.env()).config("[computer]\nmax_output_bytes = 1024");
    let mut driver = Driver::granted(agent, "");
    driver.call(json!({"action": "wait", "app": "galculator", "until": {"name": "7"}})).ok();
    let tree = driver.call(json!({"action": "observe", "app": "galculator", "full": true}));
    let all = driver.act(json!({"action": "elements"}));
    for result in [tree, all] {
        assert!(result.ok().len() <= 1024 && result.field("trimmed").is_some());
    }
    assert!(driver.act(json!({"action": "elements", "query": "sqrt"})).ok().contains("actions="));
}
