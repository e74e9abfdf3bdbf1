//! Chat Completions, with the demands of several of its servers at once: OpenAI's on ids and tool
//! messages, Gemini's and OpenRouter's on signatures, and a local chat template's on roles and arguments.

use super::reply::fragments;
use super::rules::{self, Calls, Checked, filled, require, string, word};
use super::{Image, Reply, Request, Stop};
use serde_json::{Value, json};

const FIELDS: &str = "model stream stream_options max_tokens cache_control tools messages";

pub fn read(body: &Value, request: &mut Request) -> Checked {
    rules::read_top(body, FIELDS, request)?;
    require(
        body.get("cache_control").is_none() || request.model.starts_with("anthropic/"),
        "only Anthropic's models take cache_control",
    )?;
    for tool in rules::tools(body)? {
        require(tool["type"] == "function", "a tool must be a function")?;
        rules::read_tool(&tool["function"], "parameters", request)?;
    }

    let (mut calls, mut previous) = (Calls::default(), "");
    for message in filled(body, "messages")? {
        let role = string(message, "role")?;
        if role != "tool" {
            calls.all_answered()?;
        }
        match (previous, role) {
            ("", "system") => request.system = string(message, "content")?.into(),
            ("system" | "assistant" | "tool", "user") => read_user(message, request)?,
            ("user" | "tool", "assistant") => read_assistant(message, &mut calls, request)?,
            ("assistant" | "tool", "tool") => {
                let id = string(message, "tool_call_id")?;
                calls.close(id)?;
                request.add_result(id, string(message, "content")?, None)?;
            }
            _ => return Err(format!("roles must alternate: {role} cannot follow {previous:?}")),
        }
        previous = role;
    }
    require(
        matches!(previous, "user" | "tool"),
        "the last message must be the user's or a tool's",
    )?;
    calls.all_answered()?;
    rules::check_images(request)
}

fn read_user(message: &Value, request: &mut Request) -> Checked {
    if let Some(text) = message["content"].as_str() {
        request.hear(text);
        return Ok(());
    }
    let mut parts = filled(message, "content")?.iter().peekable();
    while let Some(part) = parts.next() {
        let text = string(part, "text")?;
        let Some(image) = parts.next_if(|next| next["type"] == "image_url") else {
            request.hear(text);
            continue;
        };
        let result = request.results.iter_mut().rfind(|result| text.contains(&result.id));
        result.ok_or("a picture does not say which call it is from")?.image =
            Some(Image::from_url(string(&image["image_url"], "url")?)?);
    }
    Ok(())
}

fn read_assistant(message: &Value, calls: &mut Calls, request: &Request) -> Checked {
    let mut details = message["reasoning_details"].as_array().into_iter().flatten();
    require(details.all(|detail| detail["signature"].is_string()), "Corrupted thought signature")?;
    if message.get("tool_calls").is_none() {
        return require(
            !string(message, "content")?.is_empty(),
            "an assistant message needs content or tool_calls",
        );
    }
    let seal = rules::seal(request);
    filled(message, "tool_calls")?.iter().try_for_each(|call| {
        let id = word(call, "id", 40)?;
        let is_ours = id.starts_with("chat_") && id.ends_with(&seal);
        require(
            !is_ours || call["extra_content"]["signature"] == seal,
            "a call is missing its thought signature",
        )?;
        require(call["type"] == "function", "a call must be a function")?;
        word(&call["function"], "name", 64)?;
        rules::check_arguments(string(&call["function"], "arguments")?)?;
        calls.open(id)
    })
}

/// The events of the content, and those that close it.
pub fn write(reply: &Reply, request: &Request) -> (Vec<String>, Vec<String>) {
    let unsigned = json!({"type": "reasoning.text", "text": "hm", "format": "google-gemini-v1"});
    let mut deltas =
        vec![json!({"role": "assistant", "content": null, "reasoning_details": [unsigned]})];
    deltas.extend(fragments(&reply.text).iter().map(|part| json!({"content": part})));
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let start = json!({
            "index": index,
            "id": rules::call_id("chat", request, index),
            "type": "function",
            "function": {"name": name, "arguments": ""},
            "extra_content": {"signature": rules::seal(request)},
        });
        let rest = fragments(arguments)
            .into_iter()
            .map(|part| json!({"index": index, "function": {"arguments": part}}));
        deltas.extend([start].into_iter().chain(rest).map(|call| json!({"tool_calls": [call]})));
    }

    let finish = match reply.stop {
        Stop::Finished if reply.calls.is_empty() => "stop",
        Stop::Finished => "tool_calls",
        Stop::OutOfTokens => "length",
        Stop::Refused => "content_filter",
    };
    let chunk = |delta: Value, finish: Option<&str>| {
        format!(
            "data: {}\n\n",
            json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
        )
    };
    let mut closing = vec![chunk(json!({}), Some(finish))];
    if request.body["stream_options"]["include_usage"] == true {
        let tokens = request.prompt_tokens();
        let usage = json!({"prompt_tokens": tokens, "prompt_tokens_details": {"cached_tokens": tokens / 2}, "completion_tokens": 20});
        closing.push(format!("data: {}\n\n", json!({"choices": [], "usage": usage})));
    }
    closing.push("data: [DONE]\n\n".into());
    (deltas.into_iter().map(|delta| chunk(delta, None)).collect(), closing)
}
