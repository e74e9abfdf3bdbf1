//! Odd replies. None may run a call wrongly or make a later request invalid.

use super::{assert_goes_on, events, read_note, start, with_each_api};
use agent_rigs::provider::{Api, Puppet, Reply, Stop};
use agent_rigs::wait::wait_until;
use serde_json::json;

#[test]
fn a_call_with_empty_arguments_runs_once_with_none() {
    with_each_api(|_, provider, agent| {
        provider.script([Reply::raw_call("list_directory", ""), Reply::text("Listed.")]);
        agent.run(&["run", "list"]).ok();
        assert!(provider.last_request().last_result().ok().contains("note.txt"));
        let started = events(&agent, "call_started");
        assert!(started.len() == 1 && started[0]["arguments"] == json!({}), "{started:?}");
    });
}

#[test]
fn malformed_calls_get_an_error_and_the_turn_goes_on() {
    with_each_api(|_, provider, agent| {
        let odd = [
            ("read_file", "{\"path\": \"no"),
            ("read_file", "[1]"),
            ("no such.tool", "{}"),
            ("", "{}"),
        ];
        provider.script(odd.map(|(name, arguments)| Reply::raw_call(name, arguments)));
        provider.script([Reply::text("Sorry.")]);
        assert_eq!(agent.run(&["run", "go"]).ok(), "Sorry.\n");
        let results = &provider.last_request().results;
        let codes: Vec<_> = results.iter().map(|result| result.code()).collect();
        assert_eq!(codes, [Some("INVALID_ARGUMENT"); 4], "{results:?}");
    });
}

#[test]
fn no_call_runs_from_a_reply_that_was_cut_off_or_refused() {
    with_each_api(|_, provider, agent| {
        for (stop, warning) in [(Stop::OutOfTokens, "cut off"), (Stop::Refused, "refused")] {
            let write = Reply::text("Writing")
                .and_call("create_file", json!({"path": "made", "content": ""}));
            provider.script([write.stop(stop)]);
            let ran = agent.run(&["run", "write"]);
            assert_eq!((ran.status, &*ran.stdout), (1, "Writing\n"));
            assert!(ran.stderr.contains(warning) && ran.stderr.contains("--resume"), "{ran:?}");
            assert!(!agent.workspace().join("made").exists());
            assert_goes_on(provider, &agent);
        }
    });
}

#[test]
fn an_empty_reply_is_said_to_be_and_the_session_goes_on() {
    with_each_api(|_, provider, agent| {
        provider.script([read_note(), Reply::text(" ")]);
        let ran = agent.run(&["run", "go"]);
        assert!(ran.status == 1 && ran.stderr.contains("empty"), "{ran:?}");
        assert_goes_on(provider, &agent);
    });
}

#[test]
fn a_server_that_reuses_ids_and_gives_no_index_still_works() {
    let (provider, agent) = start(Api::Chat);
    let call = json!({"id": "call_0", "function": {"name": "read_file", "arguments": {"path": "note.txt"}}});
    let reply = Reply::events([
        json!({"choices": [{"delta": {"tool_calls": [call, call]}, "finish_reason": "stop"}]}),
    ]);
    provider.script([reply.clone(), reply, Reply::text("Read.")]);
    agent.run(&["run", "go"]).ok();
    let results = &provider.last_request().results;
    assert!(results.len() == 4 && results.iter().all(|result| result.ok().contains("héllo")));
}

#[test]
fn esc_during_the_first_of_two_calls_answers_both_and_never_runs_the_second() {
    for api in Api::ALL {
        let puppet = Puppet::speaking(api);
        let agent = puppet.attach(crate::agent()).config("[shell]\nmode = \"local\"");
        let mut tui = agent.tui(&[]);
        let first = Reply::call("shell", json!({"command": "touch first; sleep 600"}));
        puppet.reply(&mut tui, first.and_call("shell", json!({"command": "touch second"})));
        tui.confirm();
        wait_until("the first command", || agent.workspace().join("first").exists());
        puppet.interrupt(&mut tui);

        let results = &puppet.ask(&mut tui, "What happened?").results;
        assert!(results.len() == 2 && results[1].is_error, "{results:?}");
        puppet.finish(&mut tui);
        assert!(!agent.workspace().join("second").exists());
    }
}

#[test]
fn text_that_streamed_before_esc_is_kept_and_its_call_is_not() {
    with_each_api(|_, provider, agent| {
        let call = json!({"path": "made", "content": ""});
        let half = Reply::text("Half of an answer").and_call("create_file", call);
        provider.script([Reply::text("A lost start").cut(), half.stall()]);
        let mut tui = agent.tui(&["hello"]);
        tui.wait_for("Half of an answer");
        tui.escape();
        assert!(tui.wait_for("Cancelled").contains("Half of an answer"));
        tui.quit();

        assert_goes_on(provider, &agent);
        let request = provider.last_request();
        assert!(request.contains("Half of an answer") && !request.contains("A lost start"));
        assert!(request.results.is_empty() && !agent.workspace().join("made").exists());
    });
}
