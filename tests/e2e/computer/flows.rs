//! Flows: saved from a session, and run again with no model.

use super::driver::Driver;
use agent_rigs::agent::{Agent, Tui};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const FINISHED: &str = "The flow is done";

/// A TUI with no model, and with access.
fn modelless(agent: &Agent, terms: &str) -> Tui {
    let mut tui = agent.tui(&[]);
    tui.computer_on(terms);
    tui
}

fn run(tui: &mut Tui, flow: &Path) {
    tui.say(&format!("/flow run {}", flow.display()));
}

/// The actions of the inputs that the session sent.
fn inputs(agent: &Agent) -> Vec<Value> {
    let is_input = |event: &Value| event["type"] == "call_started" && event["class"] != "observe";
    agent.events().into_iter().filter(is_input).map(|event| event["action"].clone()).collect()
}

#[test]
fn the_mousepad_task_runs_again_on_another_desktop_and_stops_where_its_button_is_missing() {
    const TEXT: &str = "héllo wörld 你好";
    let folder = tempfile::tempdir().unwrap();
    let (file, flow) = (folder.path().join("greeting.txt"), folder.path().join("flow.json"));
    let saved = || fs::read_to_string(&file).is_ok_and(|it| it == TEXT);
    {
        let desktop = Desktop::x11(1600, 1000);
        let _app = desktop.spawn("mousepad", &[]);
        let mut driver = Driver::on(&desktop);
        let area = json!({"role": "text area", "name": ""});
        driver.call(json!({"action": "wait", "app": "mousepad", "until": area})).ok();
        assert!(driver.act(json!({"action": "click", "element": 9999})).is_error);
        driver
            .act(json!({"action": "batch", "steps": [
                {"action": "set_value", "match": area, "value": TEXT},
                {"action": "key", "key": "ctrl+s"},
                {"action": "wait", "until": {"name": "Save As"}},
                {"action": "set_value", "match": {"role": "entry", "name": "Name"}, "value": file},
                {"action": "click", "match": {"name": "Save"}},
            ]}))
            .ok();
        wait_until("the file", saved);
        driver.puppet.finish(&mut driver.tui);
        driver.tui.say(&format!("/flow save {}", flow.display()));
        driver.tui.wait_for("Saved 7 steps");
        assert_eq!(flow.metadata().unwrap().permissions().mode() & 0o077, 0);
        let inside = driver.agent.home().join("flow.json");
        for (path, refusal) in [(&flow, "File exists"), (&inside, "`forget` would miss it")] {
            driver.tui.say(&format!("/flow save {}", path.display()));
            driver.tui.wait_for(refusal);
        }
        let exported = folder.path().join("exported.json");
        driver.agent.run(&["replay", "--flow", exported.to_str().unwrap()]).ok();
        assert_eq!(fs::read_to_string(exported).unwrap(), fs::read_to_string(&flow).unwrap());
    }
    let text = fs::read_to_string(&flow).unwrap();
    println!("{text}");

    for is_whole in [true, false] {
        fs::remove_file(&file).unwrap();
        let desktop = Desktop::x11(1100, 850);
        let agent = crate::agent().envs(desktop.env());
        let mut tui = modelless(&agent, "");
        if is_whole {
            // As an editor on Windows would save it.
            fs::write(&flow, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
            run(&mut tui, &flow);
            tui.wait_for(FINISHED);
            wait_until("the file", saved);
            assert_eq!(inputs(&agent), ["open", "set_value", "key", "set_value", "click"]);
            let again = folder.path().join("again.json");
            agent.run(&["replay", "--flow", again.to_str().unwrap()]).ok();
            assert_eq!(fs::read_to_string(again).unwrap(), text);
        } else {
            fs::write(&flow, text.replace(r#""name": "Save"}"#, r#""name": "Keep"}"#)).unwrap();
            run(&mut tui, &flow);
            tui.wait_for("step 7 of 7");
            tui.wait_for("is missing");
            assert_eq!(inputs(&agent), ["open", "set_value", "key", "set_value"]);
            assert!(!file.exists());
        }
        agent.run(&["replay", "--verify"]).ok();
    }
}

#[test]
fn the_examples_run_with_no_key_and_no_display() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/flows");
    for (name, result) in [("calculator.json", "408"), ("note.json", "héllo again 你好")] {
        let agent = crate::agent();
        let mut tui = modelless(&agent, "private");
        run(&mut tui, &examples.join(name));
        tui.wait_for(FINISHED);
        let events = agent.events();
        let last = events.iter().rfind(|event| event["type"] == "call_finished").unwrap();
        assert!(last.to_string().contains(&format!("= \\\"{result}\\\"")), "{last}");
        agent.run(&["replay", "--verify"]).ok();
    }
}

#[test]
fn a_password_is_asked_for_and_shows_nowhere() {
    const PASSWORD: &str = "dummy-pw-4821";
    let desktop = Desktop::x11(800, 600);
    let app = desktop.spawn("zenity", &["--password", "--title=Unlock"]);
    let agent = crate::agent().envs(desktop.env());
    let flow = json!({"steps": [
        {"app": "zenity", "action": "set_value", "match": {"role": "entry"}, "secret": "Vault key"},
        {"action": "click", "match": {"name": "OK"}},
    ]});
    let mut tui = modelless(&agent, "");
    run(&mut tui, &agent.write("flow.json", flow.to_string()));
    assert!(tui.wait_for_prompt().contains("Vault key"));
    tui.keys(PASSWORD);
    tui.confirm();
    assert!(app.wait().success());
    assert_eq!(app.stdout(), format!("{PASSWORD}\n"));
    tui.wait_for(FINISHED);
    assert!(!tui.output().contains(PASSWORD));
    assert!(!agent.run(&["replay", "--json"]).ok().contains(PASSWORD));
}

#[test]
fn enter_alone_submits_a_password() {
    let desktop = Desktop::x11(800, 600);
    let app = desktop.spawn("zenity", &["--password"]);
    let agent = crate::agent().envs(desktop.env());
    let flow = json!({"steps": [
        {"app": "zenity", "action": "set_value", "match": {"role": "entry"}, "secret": "Key"},
        {"action": "click", "match": {"name": "OK"}},
    ]});
    let mut tui = modelless(&agent, "");
    run(&mut tui, &agent.write("flow.json", flow.to_string()));
    tui.wait_for_prompt();
    tui.keys("dummy-pw\r");
    tui.wait_for(FINISHED);
    assert!(app.wait().success());
    assert_eq!(app.stdout(), "dummy-pw\n");
}

#[test]
fn a_faulty_flow_or_one_with_no_grant_sends_nothing() {
    let desktop = Desktop::x11(1200, 600);
    let probes = [0, 1].map(|_| desktop.probe(&[]));
    let agent = crate::agent().envs(desktop.env());
    let click = json!({"app": "probe", "action": "click", "match": {"name": "Target"}});
    let sound = agent.write("sound.json", json!({"steps": [click]}).to_string());
    let mut tui = agent.tui(&[]);
    run(&mut tui, &sound);
    tui.wait_for("needs a live grant");
    tui.computer_on("");
    for (text, cause) in [
        (json!({"steps": [click, {"action": "tap"}]}).to_string(), "step 2: `action` must be"),
        ("{\"steps\": [".into(), "at line 1 column 11"),
        (" ".repeat(2 << 20), "1048576 bytes"),
    ] {
        run(&mut tui, &agent.write("faulty.json", text));
        tui.wait_for(cause);
    }
    run(&mut tui, &sound);
    tui.wait_for("AMBIGUOUS_APP");
    assert!(inputs(&agent).is_empty() && probes.iter().all(|it| it.events("clicked").is_empty()));
}
