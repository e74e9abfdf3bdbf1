use super::{LOCAL_SHELL, count, with_puppet};
use agent_core::{Detail, Event, SessionId, Surface};
use agent_rigs::agent::key;
use agent_rigs::provider::{MODEL, Reply};
use agent_store::{Append, Store};
use serde_json::json;

#[test]
fn with_no_model_the_first_screen_says_how_to_set_one() {
    let mut tui = crate::agent().tui(&[]);
    assert!(tui.wait_for("ANTHROPIC_API_KEY").contains("/computer on"));
    tui.say("/help");
    tui.wait_for("/flow save FILE");
    tui.escape();
    tui.wait_gone("/flow save FILE");
}

#[test]
fn a_wrong_command_says_what_to_type_and_reaches_no_model() {
    let (puppet, _agent, mut tui) = with_puppet("");
    for (line, advice) in [
        ("/compter", "There is no command /compter"),
        ("/flow save", "/flow run FILE"),
        ("/computer on --for soon", "not a time such as 90s"),
    ] {
        tui.say(line);
        tui.wait_for(advice);
    }
    assert!(puppet.requests().is_empty());
}

#[test]
fn the_footer_follows_the_mode_the_model_and_the_profile() {
    let profiles =
        "[profiles.dev.shell]\nmode = 'local'\n[profiles.small.model]\nname = 'small-model'";
    let (_puppet, _agent, mut tui) = with_puppet(profiles);
    tui.wait_for_footer(MODEL);
    for (command, footer) in [
        ("/plan", "plan mode"),
        ("/plan", "act mode"),
        ("/profile dev", "shell local"),
        ("/model another-model", "another-model"),
    ] {
        tui.say(command);
        tui.wait_for_footer(footer);
    }
    tui.say("/profile");
    tui.wait_for("In use: dev");
    tui.say("/profile none");
    tui.wait_until("the profile to go", |_| !tui.footer().contains("shell local"));
    tui.wait_for_footer("another-model");
    tui.say("/profile small");
    tui.wait_for_footer("small-model");
}

#[test]
fn reloading_reads_the_file_again_and_keeps_the_profile() {
    let (_puppet, agent, mut tui) = with_puppet("[profiles.small.model]\nname = 'small-model'");
    tui.say("/profile small");
    tui.wait_for_footer("small-model");
    agent.run(&["config", "set", "profiles.small.model.name", "tiny-model"]).ok();
    tui.say("/reload");
    tui.wait_for_footer("tiny-model");
    tui.wait_for("The settings were read again.");
}

#[test]
fn the_picker_finds_an_earlier_session_and_resumes_it() {
    let (puppet, _agent, mut tui) = with_puppet("");
    let mut sessions = Vec::new();
    for topic in ["about Apples", "about pears"] {
        puppet.ask(&mut tui, topic);
        puppet.finish(&mut tui);
        sessions.push(tui.session());
        tui.say("/new");
        tui.wait_gone(topic);
    }
    tui.say("/resume");
    let screen = tui.wait_for("about Apples");
    assert!(screen.find("about pears").unwrap() < screen.find("about Apples").unwrap());

    tui.keys("apple");
    tui.wait_gone("about pears");
    tui.keys(key::ENTER);
    tui.wait_for("› about Apples");
    tui.wait_until("the title", |_| tui.session() == sessions[0]);
}

#[test]
fn the_picker_finds_the_oldest_of_many_sessions() {
    let agent = crate::agent();
    let store = Store::open(agent.home()).unwrap();
    for number in 1..=206 {
        let message = if number == 1 { "the very first".into() } else { format!("chat {number}") };
        let created = Event::SessionCreated { surface: Surface::Tui }.into();
        let entries = vec![created, Event::UserMessage.with(Detail::Text(message))];
        let session = Some(SessionId(number));
        store.append(Append { session, expect: None, time: agent_home::now(), entries }).unwrap();
    }
    let mut tui = agent.tui(&[]);
    tui.say("/resume");
    tui.wait_for("chat 206");
    tui.keys("very");
    tui.wait_for("the very first");
    tui.keys(key::ENTER);
    tui.wait_until("the title", |_| tui.session() == SessionId(1).to_string());
}

#[test]
fn the_dashboard_opens_in_a_turn_scrolls_and_revokes() {
    let (puppet, agent, mut tui) = with_puppet(LOCAL_SHELL);
    puppet.send(&mut tui, "shell", json!({"command": "true"}));
    tui.confirm();
    puppet.result(&mut tui);
    // The backend's rows come a moment after the first opening, and would move the end.
    tui.resize(100, 50);
    tui.say("/computer");
    tui.wait_for("Cua Driver not installed");
    tui.escape();
    tui.wait_gone("Revoke all access");
    tui.resize(80, 20);

    tui.say("/computer");
    assert!(!tui.wait_for("Revoke all access").contains("Privacy"));
    for (down, up) in [
        (key::END.to_owned(), key::HOME.to_owned()),
        (key::PAGE_DOWN.repeat(9), key::PAGE_UP.repeat(9)),
        (key::DOWN.repeat(60), key::UP.repeat(60)),
        (key::WHEEL_DOWN.repeat(20), key::WHEEL_UP.repeat(20)),
    ] {
        tui.keys(&down);
        tui.wait_for("↑ more");
        tui.wait_for("Privacy");
        tui.keys(&up);
        tui.wait_for("Revoke all access");
    }
    tui.escape();
    tui.wait_gone("Revoke all access");
    puppet.reply(&mut tui, Reply::text("The turn went on."));
    tui.wait_for("The turn went on.");

    tui.resize(100, 50);
    tui.say("/computer status");
    tui.keys("r");
    tui.wait_for("Access ended because the person turned it off");
    assert_eq!(count(&agent, "revoked"), 1);
    tui.keys(key::ENTER);
    tui.wait_gone("Privacy");
}
