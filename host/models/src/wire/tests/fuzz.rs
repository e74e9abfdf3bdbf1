//! Mutated streams. `FUZZ_SEED` is the first seed, and `FUZZ_SECONDS` makes the run longer.

use super::*;
use fastrand::Rng;
use std::collections::HashSet;
use std::time::Instant;

#[test]
fn fuzz_stream_assembly() {
    let setting = |name| std::env::var(name).map_or(0, |number| number.parse::<u64>().unwrap());
    let (first, seconds, start) = (setting("FUZZ_SEED"), setting("FUZZ_SECONDS"), Instant::now());
    let corpus = PROVIDERS.map(|provider| {
        let mut parts = odd_values();
        let events = [sample(provider), rarer_events(provider)].concat();
        events.iter().for_each(|event| collect_parts(event, &mut parts));
        (provider, events, parts)
    });
    let (mut cases, mut accepted) = (0, 0);
    while cases < 1500 || start.elapsed().as_secs() < seconds {
        let seed = first + cases;
        let random = &mut Rng::with_seed(seed);
        let (provider, events, parts) = random.choice(&corpus).unwrap();
        let turns = || take_turns(*provider, events, parts, random);
        let replied = std::panic::catch_unwind(std::panic::AssertUnwindSafe(turns));
        accepted += u64::from(replied.unwrap_or_else(|_| panic!("seed {seed}")));
        cases += 1;
    }
    println!("fuzzed: seed {first}, {cases} cases, {accepted} accepted");
    assert!(accepted > cases / 10);
}

/// Assembles up to three streams, and checks what each API would be sent next. False if all broke.
fn take_turns(provider: Provider, events: &[Value], parts: &[Value], random: &mut Rng) -> bool {
    let mut replies = Vec::new();
    for _ in 0..random.usize(1..=3) {
        let request = request_after(provider, &Vec::from_iter(&replies));
        let stream = mutated_stream(provider, events, parts, random);
        match assemble(provider, &stream, &request) {
            Ok(response) => {
                assert!(response.warning.is_none() || response.reply.calls.is_empty());
                replies.push(response);
            }
            Err(fault) => {
                let error = fault.explain(&endpoint(provider), &request).to_string();
                assert!(!error.contains("secret-key") && !error.contains('\x1b'), "{error}");
            }
        }
    }
    let request = request_after(provider, &Vec::from_iter(&replies));
    let made: usize = replies.iter().map(|response| response.reply.calls.len()).sum();
    let optional = [Extra::Thinking, Extra::EncryptedReasoning, Extra::EchoedReasoning];
    let refused = if random.bool() { &optional[..] } else { &[] };
    for next in PROVIDERS {
        let (calls, results) = pairs(next, &body(next, &request, refused));
        assert!(calls.iter().map(|[id, ..]| id).eq(&results));
        assert_eq!((calls.len(), HashSet::<&String>::from_iter(&results).len()), (made, made));
        for [id, name, arguments] in calls {
            assert!(next == provider && !id.is_empty() || is_plain(&id, LONGEST_ID));
            assert!(is_plain(&name, LONGEST_NAME));
            assert!(serde_json::from_str::<Value>(&arguments).unwrap().is_object());
        }
    }
    !replies.is_empty()
}

fn mutated_stream(
    provider: Provider,
    events: &[Value],
    parts: &[Value],
    random: &mut Rng,
) -> Vec<Value> {
    let mut stream = sample(provider);
    for _ in 0..random.usize(1..12) {
        let (at, other) = (random.usize(..stream.len()), random.usize(..stream.len()));
        match random.u8(..10) {
            0 => stream.swap(at, other),
            1 => stream.insert(at, stream[other].clone()),
            2 if stream.len() > 1 => drop(stream.remove(at)),
            3 | 4 => stream.insert(at, random.choice(events).unwrap().clone()),
            _ => mutate(&mut stream[at], parts, random),
        }
    }
    stream
}

fn mutate(value: &mut Value, parts: &[Value], random: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = random.choice(children).filter(|_| random.u8(..5) > 0) {
        return mutate(child, parts, random);
    }
    match (value, random.choice(parts).unwrap().clone()) {
        (Value::Object(fields), Value::Object(more)) => fields.extend(more),
        (Value::Array(items), part) if random.bool() => items.push(part),
        (Value::String(text), _) if random.u8(..4) == 0 => {
            text.truncate(text.floor_char_boundary(random.usize(..=text.len())));
        }
        (value, part) => *value = part,
    }
}

fn collect_parts(value: &Value, parts: &mut Vec<Value>) {
    parts.push(value.clone());
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    fields.chain(list(value)).for_each(|child| collect_parts(child, parts));
}

fn odd_values() -> Vec<Value> {
    let odd = json!([
        null, "", " ", "é.:/", "{", "[1]", "null", "x".repeat(99), 0, 1, -1, 0.5, u64::MAX, true,
        [], [null], {}, {"type": 1},
    ]);
    list(&odd).into()
}

/// Each kind of event that the sample lacks.
fn rarer_events(provider: Provider) -> Vec<Value> {
    let error = json!({"type": "overloaded_error", "code": 429, "message": "secret-key\x1b", "metadata": {"raw": "context size"}});
    let events = match provider {
        Provider::Anthropic => json!([
            {"type": "content_block_start", "index": 3, "content_block": {"type": "redacted_thinking", "data": "d"}},
            {"type": "content_block_start", "index": 4, "content_block": {"type": "tool_use", "id": "id", "name": "b", "input": {"y": 2}}},
            {"type": "content_block_start", "index": 2, "content_block": {"type": "server_tool_use", "input": {}}},
            {"type": "content_block_delta", "index": 1, "delta": {"type": "citations_delta", "citation": {}}},
            {"type": "message_delta", "delta": {"stop_reason": "refusal", "stop_details": {"explanation": "e"}}},
            {"type": "message_delta", "delta": {"stop_reason": "max_tokens"}},
            {"type": "message_delta", "delta": {"stop_reason": "model_context_window_exceeded"}},
            {"type": "message_stop"},
            {"type": "error", "error": error},
        ]),
        Provider::OpenAi => json!([
            {"type": "response.output_item.added", "item": {"type": "reasoning", "id": "rs2"}},
            {"type": "response.output_item.done", "item": {"type": "message", "id": "m", "phase": "commentary", "content": [{"type": "output_text", "text": "a"}, {"type": "refusal", "refusal": "b"}]}},
            {"type": "response.refusal.delta", "delta": "no"},
            {"type": "response.completed", "response": {"output": [{"type": "function_call", "call_id": "c", "name": "b", "arguments": ""}]}},
            {"type": "response.incomplete", "response": {"incomplete_details": {"reason": "content_filter"}}},
            {"type": "response.failed", "response": {"error": error}},
        ]),
        Provider::OpenAiChat => json!([
            {"choices": [{"delta": {"tool_calls": [{"id": "c", "function": {"name": "b", "arguments": {"y": 2}}, "extra_content": {"signature": "s"}}]}}]},
            {"choices": [{"delta": {"content": [{"text": "a"}], "refusal": "no", "extra_content": {}}}]},
            {"choices": [{"delta": {"reasoning": "a", "reasoning_content": "b", "reasoning_details": [{"type": "reasoning.encrypted", "data": "d"}]}}]},
            {"choices": [{"finish_reason": "length"}]},
            {"choices": [{"finish_reason": "abort"}]},
            {"choices": [{"finish_reason": "error", "error": error}]},
        ]),
    };
    list(&events).into()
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
