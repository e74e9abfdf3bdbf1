//! Rules and `--ask` on a page that says what was really done to it.

use super::*;
use agent_rigs::agent::key::{ENTER, TAB};
use agent_rigs::site::Site;
use agent_rigs::wait::wait_until;

const SHOP: &str = "<title>Shop</title>
<form onsubmit='did(`sent ` + note.value); return false'>
  <label>Note <input id=note></label><button style='background: #f0f; border: 0; padding: 20px'><b>Send</b></button>
</form>
<form onsubmit='did(`searched`); return false'><label>Query <input></label><button>Search</button></form>
<button id=pay onclick='did(`paid`)'>Pay $5</button> <button onclick='did(`saved`)'>Save</button>
<label>Receipt <input type=file></label>
<script>fetch('/late').then(() => { pay.textContent = 'Pay $500'; did('raised') })</script>";

fn shop(terms: &str, config: &str) -> Visit {
    Visit::under(terms, agent().config(config), Site::serve(&[("/", SHOP)]))
}

#[test]
fn every_way_to_press_a_risky_button_asks_and_nothing_else_does() {
    let mut visit = shop("browser --ask", "");
    visit.does(click("Save"), &["saved"]);
    visit.does(
        json!({"action": "set_value", "match": {"name": "Query"}, "value": "a", "submit": true}),
        &["searched"],
    );
    let (x, y) = visit.driver.find(None, [255, 0, 255]);
    visit.driver.agent.write("receipt.txt", "");
    for (input, text) in [
        (json!({"action": "click", "x": x, "y": y}), "button \"Send\""),
        (click("Pay $5"), "because it may be a payment"),
        (
            json!({"action": "set_value", "match": {"name": "Note"}, "value": "a", "submit": true}),
            "\"Send\"",
        ),
        (key("enter"), "\"Send\""),
        (json!({"action": "type", "text": "b\n"}), "\"Send\""),
        (json!({"action": "type", "text": "\t "}), "It may press one of"),
        (
            json!({"action": "upload", "match": {"name": "Receipt"}, "paths": ["receipt.txt"]}),
            "receipt.txt",
        ),
        (json!({"action": "batch", "steps": [key("tab"), key("space")]}), "button \"Send\""),
    ] {
        visit.driver.call(json!({"action": "observe", "show": "both"}));
        assert_asks(&mut visit.driver, input, text);
        assert_eq!(visit.site.deeds(), [""; 0]);
    }
    assert_eq!(visit.driver.events("call_declined").len(), 8);
    verify(&visit.driver.agent);
}

#[test]
fn once_is_once_and_for_this_session_lasts_until_it_is_forgotten_or_the_grant_ends() {
    let mut visit = shop(
        "browser",
        "[[rules]]\nthen = 'ask'\nname = 'sa*'\n[[rules]]\nthen = 'ask'\nname = 'pay*'",
    );
    let for_this_session = |visit: &mut Visit| {
        visit.driver.begin(click("Save"));
        let screen = visit.driver.tui.wait_for_prompt();
        assert!(regex::Regex::new("Cancel.*Once.*For this session").unwrap().is_match(&screen));
        visit.driver.tui.keys(&[TAB, TAB, ENTER].concat());
        visit.driver.result().ok();
        visit.does(click("Save"), &["saved", "saved"]);
    };
    approved(&mut visit.driver, click("Save")).ok();
    assert_eq!(visit.site.deeds(), ["saved"]);
    for_this_session(&mut visit);
    assert_asks(&mut visit.driver, click("Pay $5"), "the rule ask name=\"pay*\"");

    visit.driver.tui.say("/computer rules");
    visit.driver.tui.wait_for("Approved: click button \"Save\" in Browser \"Shop\"");
    visit.driver.tui.say("/computer rules forget");
    visit.driver.tui.wait_for("Earlier approvals no longer hold");
    for_this_session(&mut visit);
    visit.driver.puppet.finish(&mut visit.driver.tui);
    visit.driver.tui.computer_off();
    visit.driver.tui.computer_on("browser");
    visit.observe();
    assert_asks(&mut visit.driver, click("Save"), "Allow this action?");

    let given = Vec::from_iter(visit.driver.events("approved").iter().map(|it| it["seq"].clone()));
    let named =
        Vec::from_iter(visit.driver.events("call_aimed").iter().map(|it| it["approval"].clone()));
    assert_eq!(named, [0, 1, 1, 2, 2].map(|at| given[at].clone()));
    verify(&visit.driver.agent);
}

#[test]
fn a_target_that_changes_while_the_person_reads_is_not_pressed() {
    let mut visit = shop("browser --ask", "");
    let index = agent_rigs::rows::of(&visit.first_look)
        .into_iter()
        .find(|it| it.1.contains("Pay"))
        .unwrap()
        .0;
    visit.driver.begin(json!({"action": "click", "element": index}));
    visit.driver.tui.wait_for_prompt();
    visit.site.answer_late_requests();
    visit.site.wait_for_deed("raised");
    visit.driver.tui.confirm();
    assert_eq!(visit.driver.result().field("action_sent"), Some("false"));
    assert_eq!(visit.site.deeds(), ["raised"]);
    visit.observe();
    assert_asks(&mut visit.driver, click("Pay $500"), "Pay $500");
}

#[test]
fn waiting_uses_no_time_out_and_a_stop_meanwhile_leaves_no_doubt() {
    let mut visit =
        shop("browser", "[profiles.hasty.computer]\ntimeout_seconds = 4\nask = 'always'");
    visit.driver.puppet.finish(&mut visit.driver.tui);
    visit.driver.tui.say("/profile hasty");
    visit.driver.tui.wait_for("Profile hasty");
    visit.driver.begin(click("Save"));
    visit.driver.tui.wait_for_prompt();
    let asked = std::time::Instant::now();
    wait_until("the time-out to pass", || asked.elapsed().as_secs() > 4);
    visit.driver.tui.confirm();
    visit.driver.result().ok();

    visit.driver.begin(click("Save"));
    visit.driver.tui.wait_for_prompt();
    visit.driver.agent.run(&["computer", "stop"]).ok();
    assert_eq!(visit.driver.result().field("action_sent"), Some("false"));
    visit.driver.tui.wait_gone("Allow this action?");
    assert_eq!(visit.site.deeds(), ["saved"]);
    verify(&visit.driver.agent);
}

#[test]
fn deny_refuses_and_a_flow_is_asked_like_any_caller() {
    let rules = "[computer]\nenabled = true\nunattended = true\nask = 'risky'
        [[rules]]\nthen = 'deny'\nname = 'PAY*'\n[[rules]]\nthen = 'allow'\naction = 'click'\nname = 'send'";
    let mut visit = shop("browser", rules);
    visit.refuses(click("Pay $5"), "NOT_AUTHORIZED", "the rule deny name=");
    visit.does(click("Send"), &["sent "]);
    visit.driver.puppet.finish(&mut visit.driver.tui);
    let step = json!({"app": "Browser", "action": "set_value", "match": {"name": "Note"}, "value": "a", "submit": true});
    let flow = visit.driver.agent.write("flow.json", json!({"steps": [step]}).to_string());
    visit.driver.tui.say(&format!("/flow run {}", flow.display()));
    visit.driver.tui.confirm();
    visit.driver.tui.wait_for("The flow is done");
    assert_eq!(visit.site.deeds(), ["sent a"]);
}

#[test]
fn a_rule_for_commands_asks_or_refuses() {
    let rules = "[shell]\nmode = 'local'\n[[rules]]\nthen = 'ask'\ncommand = 'touch *'\n[[rules]]\nthen = 'deny'\ncommand = 'rm *'";
    let puppet = agent_rigs::provider::Puppet::start();
    let agent = puppet.attach(crate::agent().config(rules));
    let mut tui = agent.tui(&[]);
    puppet.send(&mut tui, "shell", json!({"command": "true && touch made"}));
    tui.confirm();
    tui.wait_for("Run true && touch made");
    assert!(!agent.workspace().join("made").exists());
    tui.confirm();
    puppet.result(&mut tui).ok();
    assert_refused(
        &puppet.call(&mut tui, "shell", json!({"command": "ls; rm made"})),
        "NOT_AUTHORIZED",
        "rule",
    );
    assert!(agent.workspace().join("made").exists());
    verify(&agent);
}

#[test]
fn a_misspelt_rule_keeps_access_off() {
    let mut tui = agent().config("[[rules]]\nthen = 'ask'\nnmae = 'Send'").tui(&[]);
    tui.wait_for("unknown key `nmae`");
    tui.say("/computer on browser");
    tui.wait_for("Refused: config.toml could not be read");
}
