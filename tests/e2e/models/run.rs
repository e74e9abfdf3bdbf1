//! `agent run`.

use super::{assert_goes_on, events, latest_session, read_note, start, with_each_api};
use agent_rigs::provider::{Api, Reply};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::process::Stdio;

#[test]
fn it_runs_the_models_calls_and_prints_only_the_answer() {
    with_each_api(|_, provider, agent| {
        let two = read_note().and_call("read_file", json!({"path": "missing"}));
        provider.script([two, Reply::text("It says héllo 你好.\x1b[2J")]);
        assert_eq!(agent.run(&["run", "What is in the note?"]).ok(), "It says héllo 你好.␛[2J\n");

        let request = provider.last_request();
        assert_eq!(request.said, ["What is in the note?"]);
        assert!(request.results[0].ok().contains("héllo 你好") && request.results[1].is_error);
        let usage = &events(&agent, "model_replied")[0]["usage"];
        assert!(
            usage["input"].as_u64() > usage["cached"].as_u64() && usage["cached"] != 0,
            "{usage}"
        );
        assert_eq!(usage["output"], 20);
    });
}

#[test]
fn the_prompt_may_come_on_stdin() {
    let (provider, agent) = start(Api::Chat);
    provider.script([Reply::text("ok")]);
    agent.run_with_stdin(&["run", "--no-tools", "--model", "other"], "\u{feff}two\nlines é").ok();
    let request = provider.last_request();
    assert_eq!((request.last_said(), &*request.model), ("two\nlines é", "other"));
    assert_eq!(request.tools, []);

    provider.script([Reply::text("ok")]);
    agent.run_with_stdin(&["run", "Review this:", "-"], "a diff").ok();
    assert_eq!(provider.last_request().last_said(), "Review this:\n\na diff");

    for (input, cause) in
        [(b" \n".to_vec(), "no prompt"), (vec![0xff], "UTF-8"), (vec![b'a'; 5 << 20], "limit")]
    {
        let ran = agent.run_with_stdin(&["run"], input);
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn json_prints_the_events_of_this_run_as_replay_does() {
    let (provider, agent) = start(Api::Responses);
    provider.script([read_note(), Reply::text("one"), Reply::text("two")]);
    let mut printed = agent.run(&["run", "--json", "first"]).json_lines();
    assert_eq!(printed, agent.events());
    printed.extend(
        agent
            .run(&["run", "--json", "--resume", &latest_session(&agent)[..6], "second"])
            .json_lines(),
    );
    assert_eq!(printed, agent.events());
    assert_eq!(provider.last_request().said, ["first", "second"]);
}

#[test]
fn it_refuses_the_computer_and_commands_whatever_is_set() {
    let (provider, agent) = start(Api::Anthropic);
    let agent =
        agent.config("[computer]\nenabled = true\nunattended = true\n[shell]\nmode = \"local\"");
    let both = Reply::call("computer", json!({"action": "observe"}))
        .and_call("shell", json!({"command": "touch made"}));
    provider.script([both, Reply::text("I may not.")]);
    assert!(agent.run(&["run", "try"]).stderr.contains("NOT_AUTHORIZED"));

    let request = provider.last_request();
    assert!(
        !request.offers("computer") && !request.offers("shell") && request.offers("write_file")
    );
    assert!(request.results.iter().all(|result| result.code() == Some("NOT_AUTHORIZED")));
    assert_eq!((events(&agent, "call_refused").len(), events(&agent, "granted").len()), (2, 0));
    assert!(!agent.workspace().join("made").exists());
}

#[test]
fn with_no_model_or_no_key_it_says_what_to_set() {
    let ran = crate::agent().run(&["run", "hello"]);
    assert!(ran.status == 1 && ran.stderr.contains("ANTHROPIC_API_KEY"), "{ran:?}");
    let (_provider, agent) = start(Api::Anthropic);
    let ran = agent.env("FAKE_MODEL_KEY", "").run(&["run", "hello"]);
    assert!(ran.status == 1 && ran.stderr.contains("FAKE_MODEL_KEY is not set"), "{ran:?}");
}

#[test]
fn a_signal_cancels_the_turn_and_the_session_goes_on() {
    let (provider, agent) = start(Api::Anthropic);
    for (number, signal) in [(1, Signal::INT), (2, Signal::TERM)] {
        provider.script([read_note().stall()]);
        let mut child = agent.command(&["run", "go"]).stderr(Stdio::null()).spawn().unwrap();
        provider.wait_for_request(number);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(1));
        assert_eq!(events(&agent, "turn_ended")[0]["how"], "cancelled");
    }
    assert_goes_on(&provider, &agent);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let (provider, agent) = start(Api::Chat);
    provider.always(|_| Reply::text("unread"));
    for args in [&["run", "go"][..], &["run", "--json", "go"], &["completions", "zsh"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = agent.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{args:?}: {output:?}");
    }
}

#[test]
fn a_model_that_loops_is_stopped_at_the_limit_and_the_next_turn_starts_afresh() {
    let (provider, agent) = start(Api::Anthropic);
    let agent = agent.config("max_turn_calls = 3");
    provider.always(|_| read_note());
    let ran = agent.run(&["run", "go"]);
    assert!(ran.status == 1 && ran.stderr.contains("model.max_turn_calls"), "{ran:?}");
    assert_eq!(events(&agent, "call_finished").len(), 3);
    provider.script([read_note(), read_note()]);
    assert_goes_on(&provider, &agent);
}
