mod fuzz;

use super::*;
use crate::Response;
use crate::error::Fault;
use agent_core::conversation::{Conversation, Overflow};
use agent_core::{Detail, Entry, Event, Seq, Time, Usage};
use agent_home::settings::ModelSettings;
use std::sync::Arc;

const PROVIDERS: [Provider; 3] = [Provider::Anthropic, Provider::OpenAi, Provider::OpenAiChat];

fn endpoint(provider: Provider) -> Endpoint {
    let settings =
        ModelSettings { provider: Some(provider), name: Some("m".into()), ..Default::default() };
    Endpoint::resolve(&settings, |_| Some("secret-key".into())).unwrap()
}

fn request_after(provider: Provider, replies: &[&Response]) -> Request {
    let replied = |response: &&Response| {
        Event::ModelReplied {
            provider: provider.name().into(),
            model: "m".into(),
            usage: response.usage,
        }
        .with(Detail::Reply(response.reply.clone()))
    };
    let asked: Entry = Event::UserMessage.with(Detail::Text("go".into()));
    let mut conversation = Conversation::default();
    for (entry, seq) in [asked].into_iter().chain(replies.iter().map(replied)).zip(1..) {
        conversation.apply(&entry.at(Seq(seq), Time(0), None));
    }
    conversation.request()
}

fn assemble(provider: Provider, events: &[Value], request: &Request) -> Result<Response, Fault> {
    let mut assembly = Assembly::new(provider);
    events.iter().try_for_each(|event| assembly.read(&event.to_string()).map(drop))?;
    assembly.finish(request)
}

fn first_reply(provider: Provider, events: &[Value]) -> Response {
    assemble(provider, events, &request_after(provider, &[])).unwrap()
}

fn body(provider: Provider, request: &Request, refused: &[Extra]) -> Value {
    let images: Images = Arc::new(|_| None);
    Prompt { endpoint: &endpoint(provider), request, images: &images, refused }.encode().0
}

fn calls(response: &Response) -> Vec<(&str, &str)> {
    response.reply.calls.iter().map(|call| (&*call.name, &*call.arguments)).collect()
}

fn chat(deltas: &[Value]) -> Vec<Value> {
    let end = json!({"choices": [{"delta": {}, "finish_reason": "stop"}]});
    deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]})).chain([end]).collect()
}

/// Text, reasoning and one call, as each API streams them.
fn sample(provider: Provider) -> Vec<Value> {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta =
        |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let item = |event, index, item| json!({"type": event, "output_index": index, "item": item});
    match provider {
        Provider::Anthropic => vec![
            json!({"type": "message_start", "message": {"usage": {"input_tokens": 1, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 7}}}),
            start(0, json!({"type": "thinking", "thinking": ""})),
            delta(0, json!({"type": "thinking_delta", "thinking": "hm"})),
            delta(0, json!({"type": "signature_delta", "signature": "sealed"})),
            start(1, json!({"type": "text", "text": "H"})),
            delta(1, json!({"type": "text_delta", "text": "i"})),
            json!({"type": "from_the_future"}),
            start(2, json!({"type": "tool_use", "id": "id", "name": "a"})),
            delta(2, json!({"type": "input_json_delta", "partial_json": "{\"x\""})),
            delta(2, json!({"type": "input_json_delta", "partial_json": ":1}"})),
            json!({"type": "message_delta", "delta": {"stop_reason": "a_new_reason"}, "usage": {"output_tokens": 5}}),
        ],
        Provider::OpenAi => vec![
            item(
                "response.output_item.done",
                0,
                json!({"type": "reasoning", "id": "rs", "encrypted_content": "sealed"}),
            ),
            json!({"type": "response.output_text.delta", "delta": "Hi"}),
            item(
                "response.output_item.added",
                1,
                json!({"type": "function_call", "id": "fc", "call_id": "id", "name": "a"}),
            ),
            json!({"type": "response.function_call_arguments.delta", "item_id": "fc", "delta": "{\"x\":1}"}),
            json!({"type": "response.completed", "response": {"usage": {"input_tokens": 10, "input_tokens_details": {"cached_tokens": 7}, "output_tokens": 5}}}),
        ],
        Provider::OpenAiChat => {
            let mut events = chat(&[
                json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "sea"}]}),
                json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "led", "signature": "s"}], "content": "Hi"}),
                json!({"tool_calls": [{"index": 0, "id": "id", "function": {"name": "a", "arguments": "{\"x\""}}]}),
                json!({"tool_calls": [{"index": 0, "function": {"arguments": ":1}"}}]}),
            ]);
            events.push(json!({"choices": [], "usage": {"prompt_tokens": 10, "prompt_tokens_details": {"cached_tokens": 7}, "completion_tokens": 5}}));
            events
        }
    }
}

#[test]
fn each_api_gives_the_same_reply_and_only_its_own_model_gets_its_reasoning_back() {
    for provider in PROVIDERS {
        let response = first_reply(provider, &sample(provider));
        assert_eq!((&*response.reply.text, calls(&response)), ("Hi", vec![("a", "{\"x\":1}")]));
        assert_eq!(response.usage, Usage { input: 10, cached: 7, output: 5 });
        let request = request_after(provider, &[&response]);
        for next in PROVIDERS {
            assert_eq!(
                body(next, &request, &[]).to_string().contains("\"sealed\""),
                next == provider
            );
        }
    }
}

#[test]
fn a_stream_with_no_end_is_broken() {
    for provider in PROVIDERS {
        let result = assemble(provider, &sample(provider)[..4], &request_after(provider, &[]));
        assert!(matches!(result, Err(Fault::Broken(_))), "{provider}");
    }
}

#[test]
fn chat_calls_are_told_apart_however_a_server_numbers_them() {
    let part = |index: Option<u64>, id: &str, name: &str, arguments: Value| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
    let (open, close, whole) = (json!("{\"x\":"), json!("1}"), json!("{\"x\":1}"));
    for (server, parts) in [
        (
            "interleaved",
            vec![
                part(Some(0), "p", "a", open.clone()),
                part(Some(1), "q", "a", open.clone()),
                part(Some(0), "", "", close.clone()),
                part(Some(1), "", "", close.clone()),
            ],
        ),
        (
            "all at index 0",
            vec![part(Some(0), "p", "a", whole.clone()), part(Some(0), "q", "a", whole.clone())],
        ),
        (
            "no index and no id",
            vec![part(None, "", "a", whole.clone()), part(None, "", "a", whole.clone())],
        ),
        (
            "one id twice",
            vec![part(Some(0), "p", "a", whole.clone()), part(Some(1), "p", "a", whole.clone())],
        ),
        (
            "each sent again whole",
            vec![
                part(Some(0), "p", "a", open.clone()),
                part(Some(0), "", "", close.clone()),
                part(Some(1), "q", "a", whole.clone()),
                part(Some(0), "p", "a", whole.clone()),
                part(Some(1), "q", "a", whole.clone()),
            ],
        ),
        (
            "repeated id and name",
            vec![
                part(Some(0), "p", "a", open.clone()),
                part(Some(0), "p", "a", close.clone()),
                part(Some(1), "q", "a", json!({"x": 1})),
            ],
        ),
    ] {
        let response = first_reply(Provider::OpenAiChat, &chat(&parts));
        assert_eq!(calls(&response), [("a", "{\"x\":1}"); 2], "{server}");
        assert_ne!(response.reply.calls[0].id, response.reply.calls[1].id, "{server}");
    }
}

#[test]
fn an_id_from_an_earlier_turn_is_replaced() {
    for provider in PROVIDERS {
        let first = first_reply(provider, &sample(provider));
        let second =
            assemble(provider, &sample(provider), &request_after(provider, &[&first])).unwrap();
        let id = &second.reply.calls[0].id;
        let sent = body(provider, &request_after(provider, &[&first, &second]), &[]).to_string();
        assert_eq!((first.reply.calls[0].id.as_str(), sent.matches(id).count()), ("id", 2));
    }
}

#[test]
fn what_a_server_refuses_is_named_and_left_out() {
    for (provider, complaint, gone) in [
        (Provider::Anthropic, "adaptive thinking is not supported on this model", "thinking"),
        (Provider::OpenAi, "Encrypted content is not supported with this model.", "encrypted"),
        (Provider::OpenAiChat, "Unknown parameter: stream_options", "stream_options"),
        (Provider::OpenAiChat, "Invalid `signature` in `thinking` block", "reasoning"),
    ] {
        let request = request_after(provider, &[&first_reply(provider, &sample(provider))]);
        let refused: Vec<_> = Extra::named_in(provider, complaint).collect();
        assert!(body(provider, &request, &[]).to_string().contains(gone));
        assert!(!body(provider, &request, &refused).to_string().contains(gone));
    }
}

#[test]
fn errors_inside_a_stream_are_judged_like_statuses() {
    let provider = Provider::OpenAiChat;
    let request = request_after(provider, &[]);
    let judge = |event: Value| {
        let error = assemble(provider, &[event], &request)
            .unwrap_err()
            .explain(&endpoint(provider), &request);
        assert!(!error.to_string().contains("secret-key"));
        (error.is_passing(), error.overflow())
    };
    assert_eq!(judge(json!({"error": {"code": 502, "message": "upstream"}})), (true, None));
    assert_eq!(judge(json!({"error": {"code": 401, "message": "bad secret-key"}})), (false, None));
    assert_eq!(judge(json!({"error": {"code": 402, "message": "pay"}})), (false, None));
    assert_eq!(
        judge(json!({"type": "error", "code": "insufficient_quota", "message": ""})),
        (false, None)
    );
    let too_long =
        json!({"error": {"code": 400, "type": "exceed_context_size_error", "message": ""}});
    assert_eq!(judge(too_long), (false, Some(Overflow::Length)));
    for code in [
        "billing_error",
        "permission_error",
        "not_found_error",
        "bio_policy",
        "misalignment_policy_violation",
        "data_residency_mismatch",
    ] {
        assert_eq!(judge(json!({"error": {"code": code}})), (false, None), "{code}");
    }
    for code in ["server_error", "timeout_error", "api_error", "rate_limit_exceeded"] {
        assert_eq!(judge(json!({"error": {"type": code}})), (true, None), "{code}");
    }
    let vllm = "The decoder prompt (length 9000) is longer than the maximum model length of 8192.";
    let relayed = json!({"raw": "{\"error\":{\"message\":\"prompt is too long\"}}"});
    for error in [
        json!({"code": 400, "message": vllm}),
        json!({"code": 400, "message": "Provider returned error", "metadata": relayed}),
    ] {
        assert_eq!(judge(json!({"error": error})), (false, Some(Overflow::Length)), "{error}");
    }
}

#[test]
fn no_history_is_dropped_for_an_output_limit_that_takes_most_of_the_context() {
    let provider = Provider::OpenAiChat;
    let message = "'max_tokens' is too large. This model's maximum context length is 16384 tokens.";
    let fault = Fault::Rejected(crate::Rejection::from_body(400, message.as_bytes()));
    for (tokens, overflow) in [(32_000, None), (1000, Some(Overflow::Length))] {
        let mut endpoint = endpoint(provider);
        endpoint.max_output_tokens = Some(tokens);
        let error = fault.explain(&endpoint, &request_after(provider, &[]));
        assert_eq!(error.overflow(), overflow);
        assert_eq!(error.to_string().contains("model.max_output_tokens"), overflow.is_none());
    }
}

#[test]
fn a_reply_that_the_server_stopped_runs_no_call_and_gives_its_reason() {
    let refusal = json!({"stop_reason": "refusal", "stop_details": {"explanation": "a policy"}});
    let late = json!({"incomplete_details": {"reason": "reasoning_deadline_exceeded"}});
    for (provider, end, why) in [
        (Provider::Anthropic, json!({"type": "message_delta", "delta": refusal}), "a policy"),
        (Provider::OpenAi, json!({"type": "response.incomplete", "response": late}), "deadline"),
        (Provider::OpenAiChat, json!({"choices": [{"finish_reason": "abort"}]}), "abort"),
    ] {
        let response = first_reply(provider, &[sample(provider), vec![end]].concat());
        assert_eq!((&*response.reply.text, calls(&response)), ("Hi", vec![]));
        assert!(response.warning.unwrap().contains(why));
    }
}

#[test]
fn openrouter_gets_back_only_the_reasoning_that_it_takes() {
    let provider = Provider::OpenAiChat;
    let detail = |format: &str, signature: &str| json!({"type": "reasoning.text", "text": "a", "format": format, "signature": signature});
    let signed = [detail("anthropic-claude-v1", "s"), detail("anthropic-claude-v1", "")];
    for (streamed, kept) in [
        (&signed[..], 1),
        (&signed[1..], 0),
        (&[detail("google-gemini-v1", "")], 0),
        (&[detail("xai-responses-v1", "")], 1),
        (&[], 0),
    ] {
        let delta = json!({"content": "Hi", "reasoning": "a", "reasoning_details": streamed});
        let request = request_after(provider, &[&first_reply(provider, &chat(&[delta]))]);
        let sent = &body(provider, &request, &[])["messages"][2];
        assert_eq!(sent["reasoning_details"].as_array().map(Vec::len), Some(kept), "{sent}");
        assert_eq!(sent["reasoning"].is_string(), kept > 0, "{sent}");
    }
}

#[test]
fn a_message_without_its_reasoning_loses_its_id_and_keeps_its_phase() {
    let provider = Provider::OpenAi;
    let content = json!([{"type": "output_text", "text": "Hi"}]);
    let output = json!([
        {"type": "reasoning", "id": "rs"},
        {"type": "message", "id": "m", "role": "assistant", "phase": "commentary", "content": content},
    ]);
    let end = json!({"type": "response.completed", "response": {"output": output}});
    let request = request_after(provider, &[&first_reply(provider, &[end])]);
    assert_eq!(
        list(&body(provider, &request, &[])["input"])[1..],
        [json!({"type": "message", "role": "assistant", "content": "Hi", "phase": "commentary"})]
    );
}

#[test]
fn json_past_the_limit_is_refused_in_one_event_or_in_many() {
    let provider = Provider::OpenAiChat;
    let part = |bytes| json!({"tool_calls": [{"function": {"arguments": "0".repeat(bytes)}}]});
    for deltas in [vec![part(4 << 20)], vec![part(1 << 20); 5]] {
        let result = assemble(provider, &chat(&deltas), &request_after(provider, &[]));
        assert!(matches!(result, Err(Fault::Broken(why)) if why.contains("4 MiB")));
    }
}
