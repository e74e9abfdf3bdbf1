//! Anthropic Messages. Each reply begins with thinking that is signed over all that came before.

use super::reply::{fragments, typed};
use super::rules::{self, Calls, Checked, digest, filled, require, string, word};
use super::{Image, Reply, Request, Stop};
use serde_json::{Value, json};

const FIELDS: &str = "model max_tokens stream system thinking tools messages";
const BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

pub fn read(body: &Value, request: &mut Request) -> Checked {
    rules::read_top(body, FIELDS, request)?;
    let header =
        |name| request.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    require(
        matches!(header("anthropic-version"), "2026-10-21" | "2023-06-01"),
        "anthropic-version: not a valid version",
    )?;
    require(body["max_tokens"].as_u64() > Some(0), "max_tokens: field required")?;
    require(
        body["thinking"].is_null() || body["thinking"]["type"] == "adaptive",
        "thinking.type: must be adaptive",
    )?;
    let drops_stale = body["thinking"]["block_binding"]["prefix_mismatch_behavior"] == "drop_block";
    require(
        !drops_stale || header("anthropic-beta").contains(BINDING_BETA),
        "block_binding: needs its beta",
    )?;

    request.system = string(&body["system"][0], "text")?.into();
    rules::tools(body)?
        .iter()
        .try_for_each(|tool| rules::read_tool(tool, "input_schema", request))?;
    request.digest =
        ["model", "system", "tools"].iter().fold(0, |so_far, field| digest(so_far, &body[field]));

    let messages = filled(body, "messages")?;
    require(messages.len() % 2 == 1, "the conversation must end with a user message")?;
    let (mut calls, mut marks) =
        (Calls::default(), usize::from(body["system"][0].get("cache_control").is_some()));
    for (message, role) in messages.iter().zip(["user", "assistant"].iter().cycle()) {
        require(message["role"] == *role, "roles must alternate, starting with user")?;
        for block in filled(message, "content")? {
            marks += usize::from(block.get("cache_control").is_some());
            match (*role, string(block, "type")?) {
                ("user", "text") => {
                    calls.all_answered()?;
                    request.hear(text(block)?);
                }
                ("user", "tool_result") => read_result(block, &mut calls, request)?,
                ("assistant", "text") => drop(text(block)?),
                ("assistant", "tool_use") => {
                    word(block, "name", 64)?;
                    require(block["input"].is_object(), "tool_use.input: must be an object")?;
                    calls.open(word(block, "id", 64)?)?;
                }
                ("assistant", "thinking") => {
                    let signature = string(block, "signature")?;
                    require(
                        signature.starts_with(&rules::seal(request)) && block["thinking"] == "",
                        "Invalid `signature` in `thinking` block",
                    )?;
                    require(
                        drops_stale || signature == sign(request),
                        "Invalid `signature` in `thinking` block: its prefix has changed",
                    )?;
                }
                (role, kind) => return Err(format!("a {role} message cannot hold a {kind} block")),
            }
        }
        if *role == "user" {
            calls.all_answered()?;
        }
        request.digest = digest(request.digest, message);
    }
    require(marks <= 4, "a maximum of 4 blocks with cache_control may be provided")?;
    rules::check_images(request)
}

fn read_result(block: &Value, calls: &mut Calls, request: &mut Request) -> Checked {
    let id = string(block, "tool_use_id")?;
    calls.close(id)?;
    let image = match filled(block, "content")? {
        [_] => None,
        [_, image] => {
            require(
                block["is_error"] != true,
                "all content must be type `text` if `is_error` is true",
            )?;
            require(
                image["source"]["media_type"] == "image/png",
                "the media type does not match the data",
            )?;
            Some(Image::from_base64(string(&image["source"], "data")?)?)
        }
        _ => return Err("this fake takes a text and at most one picture in a result".into()),
    };
    request.add_result(id, text(&block["content"][0])?, image)?;
    request
        .results
        .last_mut()
        .into_iter()
        .for_each(|result| result.is_error |= block["is_error"] == true);
    Ok(())
}

fn text(block: &Value) -> Checked<&str> {
    let text = string(block, "text")?;
    require(!text.trim().is_empty(), "text content blocks must contain non-whitespace text")?;
    Ok(text)
}

fn sign(request: &Request) -> String {
    format!("{}{:016x}", rules::seal(request), request.digest)
}

/// The events of the content, and those that close it.
pub fn write(reply: &Reply, request: &Request) -> (Vec<String>, Vec<String>) {
    let deltas = |kind: &str, field: &str, whole: &str| -> Vec<Value> {
        fragments(whole).iter().map(|part| json!({"type": kind, field: part})).collect()
    };
    let mut blocks = Vec::new();
    if request.body["thinking"].is_object() {
        let signature = json!({"type": "signature_delta", "signature": sign(request)});
        blocks
            .push((json!({"type": "thinking", "thinking": "", "signature": ""}), vec![signature]));
    }
    blocks.push((json!({"type": "text", "text": ""}), deltas("text_delta", "text", &reply.text)));
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let start = json!({"type": "tool_use", "id": rules::call_id("toolu", request, index), "name": name, "input": {}});
        blocks.push((start, deltas("input_json_delta", "partial_json", arguments)));
    }

    let cached = request.prompt_tokens() / 2;
    let usage = json!({"input_tokens": request.prompt_tokens() - cached, "cache_read_input_tokens": cached, "output_tokens": 1});
    let mut events = vec![
        json!({"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}}),
        json!({"type": "ping"}),
    ];
    for (index, (start, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.extend(
            deltas.iter().map(
                |delta| json!({"type": "content_block_delta", "index": index, "delta": delta}),
            ),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let stop = match reply.stop {
        Stop::Finished if reply.calls.is_empty() => "end_turn",
        Stop::Finished => "tool_use",
        Stop::OutOfTokens => "max_tokens",
        Stop::Refused => "refusal",
    };
    let closing = [
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}),
        json!({"type": "message_stop"}),
    ];
    (events.into_iter().map(typed).collect(), closing.map(typed).into())
}
