use super::{LOCAL_SHELL, with_puppet};
use agent_rigs::agent::key;
use agent_rigs::provider::{Api, Provider, Reply};
use regex::Regex;
use serde_json::json;

const MARKDOWN: &str = "## Plan\n\nOpen **notes.txt** with `mousepad`, as [the manual](https://example.org/m) says.\n\n\
    1. Read it\n2. Change it\n   - carefully\n\n```sh\ncat notes.txt\n```\n\n\
    | File | Bytes |\n|---|--:|\n| notes.txt | 12 |\n| 天气.txt | 3400 |\n\n> Then save.";

#[test]
fn a_conversation_shows_as_markdown_and_cards_and_the_same_after_a_resume() {
    let (puppet, agent, mut tui) = with_puppet("");
    agent.write("notes.txt", (1..=9).map(|n| format!("line {n}\n")).collect::<String>());
    puppet.ask(&mut tui, "What is in my notes?");
    puppet.call(&mut tui, "read_file", json!({"path": "notes.txt"}));
    puppet.reply(&mut tui, Reply::text(MARKDOWN));
    tui.wait_for("Then save.");
    let conversation = |screen: String| {
        let (start, end) = (screen.find("› What is").unwrap(), screen.find("Then save.").unwrap());
        let time = Regex::new(r" {2,}[\d.]+ m?s\n").unwrap();
        time.replace_all(&screen[start..end + "Then save.".len()], "  (time)\n").into_owned()
    };
    let live = conversation(tui.wait_idle());
    insta::assert_snapshot!(live);
    assert!(Regex::new(r"tokens \S+ in, \d+ out").unwrap().is_match(&tui.footer()));

    let session = tui.session();
    tui.quit();
    let mut tui = agent.tui(&["--resume", &session]);
    assert_eq!(conversation(tui.wait_for("Then save.")), live);
    assert!(!tui.shows("line 9"));
    tui.keys(key::CTRL_O);
    tui.wait_for("line 9");
}

#[test]
fn a_reply_shows_as_it_streams_and_once_after_a_retry() {
    let provider = Provider::start(Api::Anthropic);
    provider
        .script([Reply::text("A lost start").cut(), Reply::text("The **whole** answer").stall()]);
    let tui = provider.attach(crate::agent()).tui(&["hello"]);
    let screen = tui.wait_for("The whole answer");
    assert!(screen.contains("Esc to cancel") && !screen.contains("A lost start"));
    provider.release();
    assert_eq!(tui.wait_idle().matches("The whole answer").count(), 1);
}

#[test]
fn escapes_from_a_model_and_a_tool_stay_text() {
    const HOSTILE: &str = "one\x1b[2Jtwo\rthree\x1b[?1049l\x1b]0;owned\x07";
    let (puppet, agent, mut tui) = with_puppet("");
    agent.write("hostile.txt", HOSTILE);
    puppet.ask(&mut tui, "my own words");
    puppet.call(&mut tui, "read_file", json!({"path": "hostile.txt"}));
    puppet.call(&mut tui, "read_file", json!({"path": HOSTILE, HOSTILE: 1}));
    puppet.reply(&mut tui, Reply::text(format!("&#27;[2J {HOSTILE} the end")));

    let screen = tui.wait_for("the end");
    assert!(screen.contains("one␛[2Jtwo␍three") && screen.contains("› my own words"));
    assert!(tui.terminal().alternate_screen() && !tui.output().contains("\x1b]0;owned"));
}

#[test]
fn a_command_shows_its_output_while_it_runs() {
    let (puppet, agent, mut tui) = with_puppet(LOCAL_SHELL);
    let command = "echo $((6 * 7))nd; until [ -e go ]; do sleep 0.05; done; echo $((6 * 8))th";
    puppet.send(&mut tui, "shell", json!({"command": command}));
    tui.confirm();
    let screen = tui.wait_for("42nd");
    assert!(screen.contains("● shell") && screen.contains(command));
    agent.write("go", "");
    assert!(tui.wait_for("✓ shell").contains("48th"));
}

#[test]
fn the_transcript_scrolls_by_keys_and_wheel() {
    let (puppet, _agent, mut tui) = with_puppet("");
    let rows: String = (100..300).map(|number| format!("row {number}\n")).collect();
    puppet.reply(&mut tui, Reply::text(rows));
    tui.wait_for("row 299");
    tui.keys(key::WHEEL_UP);
    assert!(tui.wait_gone("row 297").contains("row 296"));
    tui.keys(key::PAGE_UP);
    assert!(tui.wait_for("row 250").contains("more below"));
    tui.keys(key::CTRL_HOME);
    tui.wait_for("row 100");
    tui.keys(key::CTRL_END);
    assert!(!tui.wait_for("row 299").contains("more below"));
}
