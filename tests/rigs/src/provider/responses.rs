//! OpenAI Responses, used without storage. Each reply begins with encrypted reasoning.

use super::reply::{fragments, typed};
use super::rules::{self, Calls, Checked, filled, require, string, word};
use super::{Image, Reply, Request, Stop};
use serde_json::{Value, json};

const FIELDS: &str = "model stream store instructions include max_output_tokens tools input";

pub fn read(body: &Value, request: &mut Request) -> Checked {
    rules::read_top(body, FIELDS, request)?;
    require(body["store"] == false, "store defaults to true, which would keep the screenshots")?;
    request.system = string(body, "instructions")?.into();
    for tool in rules::tools(body)? {
        require(
            tool["type"] == "function" && tool["strict"] == false,
            "a tool must be a function that is not strict",
        )?;
        rules::read_tool(tool, "parameters", request)?;
    }

    let (mut calls, mut reasoned) = (Calls::default(), false);
    let items = filled(body, "input")?;
    for (index, item) in items.iter().enumerate() {
        let kind = string(item, "type")?;
        if kind != "reasoning" && item.get("id").is_some() {
            require(reasoned, "an item was provided without its required reasoning item")?;
        }
        match (kind, item["role"].as_str()) {
            ("message", Some("user")) => {
                calls.all_answered()?;
                reasoned = false;
                for part in filled(item, "content")? {
                    require(part["type"] == "input_text", "a user's text must be input_text")?;
                    request.hear(string(part, "text")?);
                }
            }
            ("message", Some("assistant")) if item.get("id").is_none() => {
                string(item, "content")?;
            }
            ("message", Some("assistant")) => {
                string(item, "status")?;
                require(item["phase"].is_string(), "a message has lost its phase")?;
                require(
                    filled(item, "content")?.iter().all(|part| part["type"] == "output_text"),
                    "an assistant's text must be output_text",
                )?;
            }
            ("reasoning", _) => {
                require(
                    item["encrypted_content"] == rules::seal(request),
                    "item not found: items are not persisted when `store` is false",
                )?;
                let next = items
                    .get(index + 1)
                    .filter(|next| next["role"] == "assistant" || next["type"] == "function_call");
                require(
                    next.is_some(),
                    "reasoning was provided without its required following item",
                )?;
                reasoned = true;
            }
            ("function_call", _) => {
                word(item, "name", 64)?;
                rules::check_arguments(string(item, "arguments")?)?;
                calls.open(word(item, "call_id", 64)?)?;
            }
            ("function_call_output", _) => {
                reasoned = false;
                let (id, output) = (string(item, "call_id")?, &item["output"]);
                calls.close(id)?;
                match output.as_str() {
                    Some(text) => request.add_result(id, text, None)?,
                    None => {
                        let image = Image::from_url(string(&output[1], "image_url")?)?;
                        request.add_result(id, string(&output[0], "text")?, Some(image))?;
                    }
                }
            }
            _ => return Err(format!("input[{index}]: invalid item of type {kind}")),
        }
    }
    calls.all_answered()?;
    rules::check_images(request)
}

/// The events of the content, and those that close it.
pub fn write(reply: &Reply, request: &Request) -> (Vec<String>, Vec<String>) {
    let number = request.number;
    let mut reasoning = json!({"type": "reasoning", "id": format!("rs_{number}"), "summary": []});
    if request.body["include"][0] == "reasoning.encrypted_content" {
        reasoning["encrypted_content"] = rules::seal(request).into();
    }
    let mut items = vec![reasoning];
    if !reply.text.is_empty() {
        let content = json!([{"type": "output_text", "text": reply.text, "annotations": []}]);
        items.push(json!({"type": "message", "id": format!("msg_{number}"), "role": "assistant", "status": "completed", "phase": "final_answer", "content": content}));
    }
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let (id, call_id) =
            (format!("fc_{number}_{index}"), rules::call_id("call", request, index));
        items.push(json!({"type": "function_call", "id": id, "call_id": call_id, "name": name, "arguments": arguments}));
    }

    let mut events = vec![
        json!({"type": "response.created", "response": {"status": "in_progress", "error": null}}),
    ];
    for (index, item) in items.iter().enumerate() {
        let mut start = item.clone();
        let (kind, whole) = match item["type"].as_str() {
            Some("message") => {
                start["content"] = json!([]);
                ("response.output_text.delta", &*reply.text)
            }
            Some("function_call") => {
                start["arguments"] = "".into();
                (
                    "response.function_call_arguments.delta",
                    item["arguments"].as_str().unwrap_or_default(),
                )
            }
            _ => {
                // Only the finished item has all of it.
                start["encrypted_content"] = "".into();
                ("", "")
            }
        };
        events.push(
            json!({"type": "response.output_item.added", "output_index": index, "item": start}),
        );
        events.extend(fragments(whole).iter().map(|part| json!({"type": kind, "output_index": index, "item_id": item["id"], "delta": part})));
        events.push(
            json!({"type": "response.output_item.done", "output_index": index, "item": item}),
        );
    }

    let (kind, details) = match reply.stop {
        Stop::Finished => ("response.completed", Value::Null),
        Stop::OutOfTokens => ("response.incomplete", json!({"reason": "max_output_tokens"})),
        Stop::Refused => ("response.incomplete", json!({"reason": "content_filter"})),
    };
    let tokens = request.prompt_tokens();
    let usage = json!({"input_tokens": tokens, "input_tokens_details": {"cached_tokens": tokens / 2}, "output_tokens": 20});
    let closing = json!({"type": kind, "response": {"output": items, "incomplete_details": details, "usage": usage}});
    (events.into_iter().map(typed).collect(), vec![typed(closing)])
}
