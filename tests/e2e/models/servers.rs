//! What particular servers need: more headers, a list of models, and an overflow with no error.

use super::{events, read_note, start, with_each_api};
use agent_rigs::provider::{Api, Reply};

#[test]
fn headers_are_sent_with_their_variables_and_never_empty() {
    const TOKEN: &str = "token-1f9c44e7";
    let (provider, agent) = start(Api::Anthropic);
    provider.script([Reply::error(400, "The anthropic-workspace-id header is required")]);
    assert!(agent.run(&["run", "go"]).stderr.contains("agent config set model.headers"));

    let headers =
        r#"{ Anthropic-Workspace-Id = "${SPACE}", x-token = "Bearer ${TOKEN}", x-none = "" }"#;
    agent.run(&["config", "set", "model.headers", headers]).ok();
    let agent = agent.env("TOKEN", TOKEN);
    assert!(
        agent.clone().env("SPACE", " ").run(&["run", "go"]).stderr.contains("SPACE is not set")
    );
    provider.script([Reply::error(403, format!("{TOKEN} has expired"))]);
    let ran = agent.clone().env("SPACE", "w1").run(&["run", "go"]);
    assert!(ran.stderr.contains("has expired") && !ran.stderr.contains(TOKEN), "{ran:?}");
    let (requests, sent) = (provider.requests(), provider.last_request().headers.clone());
    assert!(sent["anthropic-workspace-id"] == "w1" && sent["x-token"] == format!("Bearer {TOKEN}"));
    assert!(requests.len() == 2 && !sent.contains_key("x-none"));
    for wrong in ["text", r#"{ host = "a" }"#, r#"{ "a b" = "c" }"#, r#"{ a = "${B" }"#] {
        assert_eq!(agent.run(&["config", "set", "model.headers", wrong]).status, 2, "{wrong}");
    }
}

#[cfg(unix)]
#[test]
fn model_lists_what_the_server_offers() {
    with_each_api(|_, _, agent| {
        let mut tui = agent.tui(&[]);
        tui.say("/model");
        assert!(tui.wait_for("The server offers fake-model, other").contains("-model."));
    });
}

#[test]
fn an_empty_200_from_a_chat_server_is_taken_for_an_overflow() {
    for empty in [&[][..], &["[DONE]"], &[r#"{"choices":[{"delta":{},"finish_reason":"stop"}]}"#]] {
        let (provider, agent) = start(Api::Chat);
        provider.script([read_note(), read_note(), Reply::events(empty), Reply::text("Done.")]);
        assert_eq!(agent.run(&["run", "go"]).ok(), "Done.\n");
        assert_eq!(events(&agent, "history_trimmed").len(), 1);
    }
}
