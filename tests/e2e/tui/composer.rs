use super::{wait_for_draft, with_puppet};
use crate::faults::limits::{CAP, capped};
use agent_rigs::agent::key;
use agent_rigs::provider::Reply;
use agent_rigs::wait::wait_until;

#[test]
fn three_pasted_lines_are_one_draft_and_then_one_message() {
    let (puppet, _agent, mut tui) = with_puppet("");
    tui.paste("one\r\ntwo\r/quit");
    wait_for_draft(&tui, "one\ntwo\n/quit");
    assert!(puppet.requests().is_empty());

    tui.keys(key::ENTER);
    assert!(puppet.wait_for_request(1).last_said().contains("one\ntwo\n/quit"));
}

#[test]
fn the_cursor_counts_wide_characters_as_two_cells() {
    let mut tui = crate::agent().tui(&[]);
    let (row, start) = tui.terminal().cursor_position();
    tui.keys("ab天气很好");
    wait_for_draft(&tui, "ab天气很好");
    wait_until("the cursor", || tui.terminal().cursor_position() == (row, start + 10));

    tui.keys(&[key::LEFT, key::BACKSPACE].concat());
    wait_for_draft(&tui, "ab天气好");
    wait_until("the cursor", || tui.terminal().cursor_position() == (row, start + 6));
}

#[test]
fn a_draft_grows_by_new_lines_and_by_wrapping() {
    let mut tui = crate::agent().tui(&[]);
    tui.resize(24, 30);
    tui.keys(
        &["a", key::ALT_ENTER, "b\nc \\", key::ENTER, "a line that is too long for a row"].concat(),
    );
    wait_for_draft(&tui, "a\nb\nc\na line that is too\nlong for a row");
}

#[test]
fn a_flood_of_keys_all_arrive() {
    let (puppet, _agent, mut tui) = with_puppet("");
    let text = "word ".repeat(300) + "end";
    tui.keys(&format!("{text}\r"));
    assert!(puppet.wait_for_request(1).last_said().contains(&text));
}

#[test]
fn the_history_gives_back_the_draft_that_it_displaced() {
    let (puppet, _agent, mut tui) = with_puppet("");
    for message in ["first", "second"] {
        puppet.ask(&mut tui, message);
        puppet.finish(&mut tui);
    }
    tui.keys("unsent");
    for (key, draft) in
        [(key::UP, "second"), (key::UP, "first"), (key::DOWN, "second"), (key::DOWN, "unsent")]
    {
        tui.keys(key);
        wait_for_draft(&tui, draft);
    }
    tui.keys(key::CTRL_C);
    tui.wait_gone("unsent");
    tui.keys(key::UP);
    wait_for_draft(&tui, "unsent");
}

#[test]
fn commands_are_hinted_and_completed() {
    let mut tui = crate::agent().config("[profiles.research.shell]\nmode = \"none\"").tui(&[]);
    tui.keys("/comp");
    tui.wait_for("Open the dashboard");
    tui.keys(&[key::TAB, " sh", key::TAB].concat());
    wait_for_draft(&tui, "/computer share");

    tui.keys(&[key::CTRL_U, "/fl", key::DOWN, key::DOWN, key::ENTER].concat());
    wait_for_draft(&tui, "/flow run");
    tui.keys(&[key::CTRL_U, "/profile r"].concat());
    tui.wait_for("Use this profile");
    tui.keys(&[key::TAB, key::ENTER].concat());
    tui.wait_for_footer("profile research");
}

#[test]
fn a_message_waits_for_the_turn_and_comes_back_if_that_is_cancelled() {
    let (puppet, _agent, mut tui) = with_puppet("");
    puppet.ask(&mut tui, "begin");
    tui.wait_for("Esc to cancel");
    tui.say("and then this");
    tui.wait_for("next: and then this");
    puppet.reply(&mut tui, Reply::text("Begun."));
    assert!(puppet.wait_for_request(2).last_said().contains("and then this"));
    tui.wait_gone("next:");

    tui.say("but not this");
    tui.wait_for("next: but not this");
    tui.escape();
    tui.wait_for("Cancelled");
    wait_for_draft(&tui, "but not this");
    tui.wait_idle();
    assert_eq!(puppet.requests().len(), 2);
}

#[test]
fn a_paste_past_the_limit_is_refused_and_the_draft_is_kept() {
    let (agent, _folder) = capped(CAP);
    let mut tui = agent.tui(&[]);
    let half = "some words in a line of a long log\n".repeat(16_000);
    tui.paste(&format!("{half}the first half"));
    tui.wait_for("the first half");
    tui.paste(&format!("{half}the second half"));
    let screen = tui.wait_for("at most 1 MiB");
    assert!(screen.contains("the first half") && !screen.contains("the second half"));
}
