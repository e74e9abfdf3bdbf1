//! What a flow asked for as a secret is masked, whatever field it reaches and however its call ends.

use super::driver::Driver;
use agent_rigs::agent::{Agent, Tui};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};

const SECRET: &str = "dummy-pw-4821";

fn run(agent: &Agent, tui: &mut Tui, steps: Value, secret: &str) {
    let path = agent.write("flow.json", json!({"steps": steps}).to_string());
    tui.say(&format!("/flow run {}", path.display()));
    tui.wait_for_prompt();
    tui.paste(secret);
    tui.confirm();
}

#[track_caller]
fn assert_no_view_shows(agent: &Agent, text: &str) {
    let views: [&[&str]; 4] = [
        &["replay"],
        &["replay", "--json"],
        &["replay", "--html", "/dev/stdout"],
        &["sessions", "--json"],
    ];
    for view in views {
        assert!(!agent.run(view).ok().contains(text), "{view:?}");
    }
}

#[test]
fn a_secret_that_goes_into_a_text_area_shows_nowhere() {
    let mut driver = Driver::granted(crate::agent(), "private");
    let steps = json!([
        {"app": "mousepad", "action": "open"},
        {"action": "type", "secret": "Vault key"},
        {"action": "type", "text": " is it"},
    ]);
    run(&driver.agent, &mut driver.tui, steps, SECRET);
    driver.tui.wait_for("The flow is done");
    let results = driver.events("call_finished");
    assert!(results.iter().all(|result| result["image"].is_null()));
    assert!(results.iter().all(|result| !result["text"].to_string().contains("not the text as")));

    let seen = driver.call(json!({"action": "observe", "app": "mousepad", "full": true}));
    assert!(seen.ok().contains("= \"•••••• is it\""));
    let found = driver.act(json!({"action": "elements", "query": "dummy"}));
    assert_eq!(found.field("elements"), Some("0"));
    driver.agent.write("copy.txt", SECRET);
    let copy = driver.puppet.call(&mut driver.tui, "read_file", json!({"path": "copy.txt"}));
    assert!(copy.ok().starts_with("••••••"));
    assert!(!driver.puppet.request(&mut driver.tui).contains(SECRET));

    driver.puppet.finish(&mut driver.tui);
    driver.tui.computer_off();
    driver.tui.computer_on("private");
    driver.call(json!({"action": "observe", "app": "mousepad"})).ok();
    let found = driver.act(json!({"action": "elements", "query": "dummy"}));
    assert_eq!(found.field("elements"), Some("0"), "the next grant finds it");

    assert!(!driver.tui.output().contains(SECRET));
    assert_no_view_shows(&driver.agent, SECRET);
    let saved = driver.agent.run(&["replay", "--flow", "/dev/stdout"]).json();
    assert!(saved["steps"][1]["secret"].is_string() && !saved.to_string().contains(SECRET));
    assert_eq!(saved["steps"][2]["text"], " is it");
}

#[test]
fn a_short_secret_is_masked_inside_the_text_around_it() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    let steps = json!([
        {"app": "probe", "action": "type", "text": "pin"},
        {"action": "type", "secret": "PIN"},
    ]);
    run(&driver.agent, &mut driver.tui, steps, "zq7");
    driver.tui.wait_for("The flow is done");
    probe.wait_for_text("pinzq7");
    assert!(driver.call(json!({"action": "observe", "app": "probe"})).ok().contains("pin••••••"));
    assert!(!driver.tui.output().contains("zq7"));
    assert_no_view_shows(&driver.agent, "zq7");
}

#[test]
fn a_secret_is_masked_when_its_call_is_refused_or_agent_dies_in_it() {
    // Each of these characters needs a key of its own, so typing them takes a while.
    let long: String = ('一'..).take(200).collect();
    let too_long = SECRET.repeat(80);
    for (secret, dies) in [(&too_long, false), (&long, true)] {
        let desktop = Desktop::x11(800, 600);
        let probe = desktop.probe(&["--lag", "0.05"]);
        let mut driver = Driver::on(&desktop);
        let steps =
            json!([{"app": "probe", "action": "type", "secret": "Key", "strategy": "event"}]);
        run(&driver.agent, &mut driver.tui, steps, secret);
        if dies {
            probe.wait_for("text", 1);
        } else {
            wait_until("the refusal", || !driver.events("call_refused").is_empty());
        }
        let session = driver.tui.session();
        driver.tui.kill();
        let start: String = secret.chars().take(13).collect();
        assert!(!driver.tui.output().contains(&start));
        assert_eq!(driver.events("call_finished").len(), 1, "only the look has a result");

        // Only the request says that this is a secret.
        let mut tui = driver.agent.tui(&["--resume", &session]);
        tui.paste(&format!("It was {secret}"));
        tui.say(".");
        wait_until("the message", || !driver.events("user_message").is_empty());
        assert_eq!(driver.events("user_message")[0]["text"], "It was ••••••.");
        assert_no_view_shows(&driver.agent, &start);
    }
}
