use super::*;
use crate::Response;
use crate::error::Fault;
use agent_core::conversation::{Conversation, Overflow};
use agent_core::{Detail, Entry, Event, Usage};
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
        conversation.apply(&entry.at(seq, 0, None));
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
                json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "led"}], "content": "Hi"}),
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
}

fn mutate(value: &mut Value, random: &mut fastrand::Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match random.choice(children) {
        Some(child) if random.u8(..8) > 0 => mutate(child, random),
        _ => {
            let odd = json!([
                null, "", " ", "é.:/", "{", "[1]", "tool_use", "text", "thinking", "function_call", "reasoning",
                "message", "x".repeat(99), 0, 1, -1, 0.5, u64::MAX, true, [], [null], {}, {"type": 1},
            ]);
            *value = random.choice(list(&odd)).cloned().unwrap_or_default();
        }
    }
}

/// The calls of a body, as id, name and arguments, and the ids of its results.
fn pairs(provider: Provider, body: &Value) -> (Vec<[String; 3]>, Vec<String>) {
    let (parts, kind, call, result): (Vec<&Value>, _, _, _) = match provider {
        Provider::Anthropic => {
            let blocks = list(&body["messages"]).iter().flat_map(|turn| list(&turn["content"]));
            (blocks.collect(), "tool_use", ["/id", "/name", "/input"], "tool_use_id")
        }
        Provider::OpenAi => {
            let items = list(&body["input"]).iter();
            (items.collect(), "function_call", ["/call_id", "/name", "/arguments"], "call_id")
        }
        Provider::OpenAiChat => {
            let messages = list(&body["messages"]).iter();
            let parts = messages.flat_map(|turn| list(&turn["tool_calls"]).iter().chain([turn]));
            (
                parts.collect(),
                "function",
                ["/id", "/function/name", "/function/arguments"],
                "tool_call_id",
            )
        }
    };
    let calls = parts.iter().filter(|part| part["type"] == kind);
    let results = parts.iter().filter(|part| part.to_string().contains("CONTROL_STOPPED"));
    (
        calls.map(|part| call.map(|field| arguments_of(part.pointer(field).unwrap()))).collect(),
        results.map(|part| text(&part[result]).into()).collect(),
    )
}

/// `FUZZ_SECONDS` makes it longer.
#[test]
fn no_fuzzed_stream_panics_or_makes_a_later_request_invalid() {
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let start = std::time::Instant::now();
    for seed in (0..).take_while(|seed| *seed < 1500 || start.elapsed().as_secs() < seconds) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let provider = PROVIDERS[random.usize(..3)];
        let mut events = sample(provider);
        for _ in 0..random.usize(1..5) {
            let (at, other) = (random.usize(..events.len()), random.usize(..events.len()));
            match random.u8(..6) {
                0 => events.swap(at, other),
                1 => events.insert(at, events[other].clone()),
                2 => drop(events.remove(at)),
                _ => mutate(&mut events[at], random),
            }
        }
        let Ok(response) = assemble(provider, &events, &request_after(provider, &[])) else {
            continue;
        };
        let request = request_after(provider, &[&response]);
        for next in PROVIDERS {
            let (calls, results) = pairs(next, &body(next, &request, &[]));
            assert_eq!(calls.len(), response.reply.calls.len(), "seed {seed}");
            assert!(calls.iter().map(|[id, ..]| id).eq(&results), "seed {seed}");
            for [id, name, arguments] in calls {
                assert!(
                    next == provider && !id.is_empty() || is_plain(&id, LONGEST_ID),
                    "seed {seed}"
                );
                assert!(is_plain(&name, LONGEST_NAME), "seed {seed}");
                assert!(
                    serde_json::from_str::<Value>(&arguments).unwrap().is_object(),
                    "seed {seed}"
                );
            }
        }
    }
}
