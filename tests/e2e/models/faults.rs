//! A provider's errors: which are tried again, and what the person is told.

use super::{assert_goes_on, events, start, with_each_api};
use agent_rigs::provider::{Api, KEY_VARIABLE, Reply};
use serde_json::json;
use std::net::TcpListener;

fn busy(status: u16) -> Reply {
    Reply::error(status, "try later").header("retry-after-ms", "1")
}

#[test]
fn a_dropped_stream_is_tried_again_and_its_call_runs_once() {
    with_each_api(|_, provider, agent| {
        let create =
            Reply::text("partial").and_call("create_file", json!({"path": "made", "content": "x"}));
        provider.script([
            create.clone().cut(),
            create.clone().overloaded(),
            create,
            Reply::text("Done."),
        ]);
        let ran = agent.run(&["run", "go"]);
        assert_eq!((ran.ok(), ran.stderr.matches("Trying again").count()), ("Done.\n", 2));
        assert_eq!(events(&agent, "call_started").len(), 1);
        let requests = provider.requests();
        assert_eq!(requests[0].body, requests[2].body);
    });
}

#[test]
fn passing_errors_are_tried_twice_more_and_lasting_ones_never() {
    let spent = json!({"type": "error", "error": {"message": "cap", "details": {"error_code": "enforced_spend_limit_reached"}}});
    let (provider, agent) = start(Api::Anthropic);
    for (reply, attempts, advice) in [
        (busy(408), 3, "try again"),
        (busy(429), 3, "try later"),
        (busy(529), 3, "try again"),
        (busy(400).header("x-should-retry", "true"), 3, "try later"),
        (busy(500).header("x-should-retry", "false"), 1, "try later"),
        (Reply::error(429, "slow down").header("retry-after", "3600"), 1, "Wait 3600 seconds"),
        (
            Reply::error(503, "closed").header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"),
            1,
            "seconds",
        ),
        (Reply::error(400, "gemma does not support tools"), 1, "--no-tools"),
        (Reply::document(429, spent), 1, "spending limit"),
        (Reply::error(404, "no such model"), 1, "fake-model"),
        (Reply::document(400, json!([{"error": {"message": "in a list"}}])), 1, "400: in a list"),
        (Reply::document(200, "<html>Sign in\x1b[2J"), 1, "base_url"),
        (Reply::document(307, "").header("location", &provider.base_url()), 1, "base_url"),
    ] {
        let before = provider.requests().len();
        provider.script(vec![reply; attempts]);
        let ran = agent.run(&["run", "go"]);
        assert!(
            ran.status == 1 && ran.stderr.contains(advice) && !ran.stderr.contains('\x1b'),
            "{ran:?}"
        );
        assert_eq!(provider.requests().len() - before, attempts, "{ran:?}");
    }
    assert_goes_on(&provider, &agent);
    assert_eq!(provider.last_request().said, ["go", "and now?"]);
}

#[test]
fn a_wrong_key_is_named_by_its_variable_and_never_shown_or_logged() {
    with_each_api(|_, provider, agent| {
        let ran = agent.clone().env(KEY_VARIABLE, "wrong-secret").run(&["run", "go"]);
        assert!(ran.status == 1 && ran.stderr.contains(KEY_VARIABLE), "{ran:?}");
        assert!(!format!("{ran:?} {:?}", agent.events()).contains("wrong-secret"));
        assert_eq!(provider.take_rejections().len(), 1);
    });
}

#[test]
fn a_server_that_hangs_up_is_named() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || drop(listener.accept()));
    let config = format!(
        "[model]\nprovider = 'openai-chat'\nname = 'm'\nbase_url = '{url}'\nmax_retries = 0"
    );
    let ran = crate::agent().config(config).run(&["run", "go"]);
    assert!(ran.status == 1 && ran.stderr.contains(&format!("cannot reach {url}")), "{ran:?}");
    server.join().unwrap();
}

#[test]
fn an_older_model_that_refuses_thinking_is_asked_without_it() {
    let (provider, agent) = start(Api::Anthropic);
    provider.always(|request| match request.body.get("thinking") {
        Some(_) => Reply::error(400, "adaptive thinking is not supported on this model"),
        None if request.results.is_empty() => super::read_note(),
        None => Reply::text("Fine."),
    });
    assert_eq!(agent.run(&["run", "go"]).ok(), "Fine.\n");
    assert_eq!(provider.requests().len(), 3);
}
