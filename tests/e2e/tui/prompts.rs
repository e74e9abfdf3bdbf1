use super::{LOCAL_SHELL, count, wait_for_draft, with_puppet};
use agent_rigs::agent::{Agent, Tui, key};
use agent_rigs::provider::Puppet;
use serde_json::json;

/// Has the model call for a command, which raises a prompt.
fn ask_to_touch(puppet: &Puppet, tui: &mut Tui) {
    puppet.send(tui, "shell", json!({"command": "touch ran"}));
}

#[track_caller]
fn assert_nothing_was_approved(agent: &Agent) {
    assert_eq!(count(agent, "granted"), 0);
    assert!(!agent.workspace().join("ran").exists());
}

#[test]
fn enter_alone_cancels_and_a_move_first_confirms() {
    let (puppet, agent, mut tui) = with_puppet(LOCAL_SHELL);
    ask_to_touch(&puppet, &mut tui);
    assert!(tui.cancel().contains("[ Cancel ]"));
    assert!(puppet.result(&mut tui).text.contains("NOT_AUTHORIZED"));
    assert_nothing_was_approved(&agent);
    puppet.finish(&mut tui);

    ask_to_touch(&puppet, &mut tui);
    tui.wait_for_prompt();
    tui.keys(&[key::RIGHT, key::ENTER].concat());
    puppet.result(&mut tui);
    assert!(agent.workspace().join("ran").exists());
    tui.wait_for("Allowed shell");
}

#[test]
fn typing_on_as_a_prompt_opens_approves_nothing_and_keeps_the_draft() {
    let (puppet, agent, mut tui) = with_puppet(LOCAL_SHELL);
    puppet.ask(&mut tui, "go");
    tui.keys("and whi");
    ask_to_touch(&puppet, &mut tui);
    tui.wait_for("Waiting for you");
    tui.keys(&["le you", key::TAB, key::ENTER, " wait", key::RIGHT, key::ENTER].concat());

    wait_for_draft(&tui, "and while you wait");
    tui.cancel();
    wait_for_draft(&tui, "and while you wait");
    assert_nothing_was_approved(&agent);
}

#[test]
fn pasted_keys_and_clicks_answer_nothing() {
    let (puppet, agent, mut tui) = with_puppet(LOCAL_SHELL);
    ask_to_touch(&puppet, &mut tui);
    let screen = tui.wait_for_prompt();
    let row = screen.lines().position(|row| row.contains("[ Cancel ]")).unwrap() + 1;
    tui.keys(&format!("\x1b[<0;18;{row}M\x1b[<0;18;{row}m"));
    tui.paste("y\t\rpasted");
    tui.wait_for("pasted");
    tui.wait_for_prompt();
    assert_nothing_was_approved(&agent);
}

#[test]
fn a_prompt_that_does_not_fit_cannot_be_confirmed() {
    let (puppet, agent, mut tui) = with_puppet(LOCAL_SHELL);
    ask_to_touch(&puppet, &mut tui);
    tui.wait_for_prompt();
    tui.keys(key::TAB);
    tui.wait_for("Enter confirms");
    tui.resize(30, 7);
    tui.wait_for("Needs more room");
    tui.keys(&[key::TAB, key::ENTER].concat());

    tui.resize(80, 24);
    tui.wait_for_prompt();
    assert_nothing_was_approved(&agent);
    tui.confirm();
    puppet.result(&mut tui);
    assert!(agent.workspace().join("ran").exists());
}

#[test]
fn off_gets_through_whatever_is_on_the_screen() {
    let (puppet, agent, mut tui) = with_puppet(LOCAL_SHELL);
    for (command, opened) in
        [("/computer", "Privacy"), ("/help", "Keys"), ("/resume", "Type to search")]
    {
        puppet.send(&mut tui, "shell", json!({"command": "true"}));
        tui.confirm();
        puppet.result(&mut tui);
        puppet.finish(&mut tui);
        let revoked = count(&agent, "revoked");
        tui.say(command);
        tui.wait_for(opened);
        tui.keys("/computer off\r");
        tui.wait_until("the revocation", |_| count(&agent, "revoked") > revoked);
        let session = tui.session();
        tui.say("/new");
        tui.wait_until("a new session", |_| tui.session() != session);
    }

    ask_to_touch(&puppet, &mut tui);
    tui.wait_for_prompt();
    tui.keys("half a thought/computer off\r");
    tui.wait_for("Access ended");
    wait_for_draft(&tui, "half a thought");
    assert_nothing_was_approved(&agent);
}

#[test]
fn off_at_the_end_of_a_draft_ends_access_and_keeps_the_rest() {
    let (puppet, _agent, mut tui) = with_puppet(LOCAL_SHELL);
    puppet.send(&mut tui, "shell", json!({"command": "sleep 600"}));
    tui.confirm();
    tui.wait_for("● shell");
    tui.keys("after that, /computer off\r");
    tui.wait_for("Access ended");
    wait_for_draft(&tui, "after that,");
}
