//! Long sessions, and sessions whose tools, model or content change.

use super::{assert_goes_on, events, latest_session, read_note, start, with_each_api};
use agent_rigs::provider::{Api, Provider, Reply, Request};
use serde_json::Value;

#[test]
fn a_session_of_500_steps_fits_keeps_its_task_and_mostly_repeats_its_prefix() {
    const CONTEXT: usize = 12_000;
    let (provider, agent) = start(Api::Anthropic);
    let agent = agent.config(format!("context_tokens = {CONTEXT}"));
    agent.write("note.txt", "a line of the note\n".repeat(20));
    provider
        .always(|request| if request.number <= 500 { read_note() } else { Reply::text("Done.") });
    // With no deadline, since a slow disk makes its commits take minutes.
    let ran = agent.command(&["run", "Read it 500 times."]).output().unwrap();
    assert!(ran.status.success() && ran.stdout == b"Done.\n", "{ran:?}");

    let requests = provider.requests();
    assert_eq!(requests.len(), 501);
    for request in &requests {
        assert!(
            request.bytes / 4 < CONTEXT,
            "request {} has {} bytes",
            request.number,
            request.bytes
        );
        assert!(request.said == ["Read it 500 times."] && request.notice() == requests[0].notice());
    }
    let rewrites =
        requests.windows(2).filter(|pair| !pair[1].results.starts_with(&pair[0].results)).count();
    assert!((1..50).contains(&rewrites), "{rewrites}");
    assert_eq!(events(&agent, "history_trimmed").len(), rewrites);
}

#[test]
fn a_context_smaller_than_was_set_is_found_from_the_refusals() {
    with_each_api(|_, provider, agent| {
        let mut steps = 0;
        provider.always(move |request| {
            if request.results.len() > 5 {
                return Reply::error(400, "This model's maximum context length is 4096 tokens");
            }
            steps += 1;
            if steps <= 12 { read_note() } else { Reply::text("Done.") }
        });
        assert_eq!(agent.run(&["run", "the task"]).ok(), "Done.\n");
        assert_eq!(provider.last_request().said, ["the task"]);
    });
}

#[test]
fn a_message_that_can_never_fit_fails_once_and_does_not_block_the_next() {
    let (provider, agent) = start(Api::Chat);
    provider.always(|request| match request.bytes {
        50_000.. => Reply::error(400, "prompt is too long"),
        _ => Reply::text("Still here."),
    });
    let ran = agent.run_with_stdin(&["run"], "word ".repeat(12_000));
    assert!(ran.status == 1 && ran.stderr.contains("shorter message"), "{ran:?}");
    assert_eq!(
        agent.run(&["run", "--resume", &latest_session(&agent), "short"]).ok(),
        "Still here.\n"
    );
}

#[test]
fn signed_thinking_goes_back_and_is_given_up_only_after_the_tools_change() {
    let (provider, agent) = start(Api::Anthropic);
    let binding = |request: &Request| request.body["thinking"]["block_binding"].clone();
    provider.script([read_note(), Reply::text("Read.")]);
    agent.run(&["run", "go"]).ok();
    assert_goes_on(&provider, &agent);
    let request = provider.last_request();
    assert_eq!(request.body["messages"][1]["content"][0]["type"], "thinking");
    assert_eq!(binding(&request), Value::Null);

    provider.script([Reply::text("Planned.")]);
    agent.run(&["run", "--plan", "--resume", &latest_session(&agent), "plan"]).ok();
    let request = provider.last_request();
    assert!(!request.offers("write_file") && request.notices.len() == 2, "{:?}", request.notices);
    assert_eq!(binding(&request)["prefix_mismatch_behavior"], "drop_block");
    assert_goes_on(&provider, &agent);
}

#[test]
fn a_session_moves_between_providers_and_models_and_back() {
    let providers = Api::ALL.map(Provider::start);
    let agent = providers.iter().enumerate().fold(crate::agent(), |agent, (index, provider)| {
        agent.config(provider.profile(&format!("p{index}"))).envs(provider.env())
    });
    agent.write("note.txt", "text");
    let stops =
        [(0, "a"), (1, "a"), (2, "a"), (0, "a"), (0, "b"), (2, "b"), (1, "b"), (1, "a"), (0, "a")];
    for (turn, (index, model)) in stops.into_iter().enumerate() {
        providers[index].script([read_note(), Reply::text("Read.")]);
        let (profile, session) = (format!("p{index}"), (turn > 0).then(|| latest_session(&agent)));
        let mut args = vec!["run", "--profile", &profile, "--model", model, "again"];
        args.extend(session.iter().flat_map(|session| ["--resume", session]));
        agent.run(&args).ok();
        assert_eq!(providers[index].last_request().results.len(), turn + 1);
    }
}

#[test]
fn a_forgotten_session_goes_on_with_none_of_its_content() {
    let (provider, agent) = start(Api::Anthropic);
    provider.script([read_note(), Reply::text("Read.")]);
    agent.run(&["run", "a private matter"]).ok();
    agent.run(&["sessions", "forget", &latest_session(&agent), "--yes"]).ok();
    assert_goes_on(&provider, &agent);
    let request = provider.last_request();
    assert!(
        !request.contains("private matter")
            && !request.contains("héllo")
            && request.offers("read_file")
    );
}

#[test]
fn claude_through_openrouter_is_asked_to_cache() {
    let (provider, agent) = start(Api::Chat);
    provider.script([Reply::text("Hello.")]);
    agent.run(&["run", "--model", "anthropic/claude", "hello"]).ok();
    assert_eq!(provider.last_request().body["cache_control"]["type"], "ephemeral");
}
