//! Anthropic Messages.

use super::assembly::{Ending, Reader, Stop};
use super::{Extra, PastCall, Prompt, append, arguments_of, count, text};
use crate::error::Fault;
use agent_core::conversation::{Exchange, Message};
use agent_core::{Reply, ToolCall};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

pub fn encode(prompt: &Prompt) -> (Value, Option<&'static str>) {
    let request = prompt.request;
    let stale = request.rewritten || !prompt.allows(Extra::StrictSignatures);
    // A server that cannot be told to drop stale reasoning is not sent any.
    let with_reasoning =
        prompt.allows(Extra::Thinking) && (!stale || prompt.allows(Extra::BindingControls));

    let mut turns = Turns::default();
    for (index, message) in request.messages.iter().enumerate() {
        match message {
            Message::User(said) | Message::Notice(said) => turns.add("user", text_block(said)),
            Message::Reply(exchange) => {
                let calls = prompt.calls(exchange);
                let blocks = reply_blocks(prompt, exchange, &calls).into_iter();
                for block in blocks.filter(|block| with_reasoning || !is_reasoning(block)) {
                    turns.add("assistant", block);
                }
                calls.iter().for_each(|call| turns.add("user", result_block(prompt, call)));
            }
        }
        if request.anchors.contains(&index) || index + 1 == request.messages.len() {
            turns.cache_up_to_here();
        }
    }

    let mut blocks = turns.0.iter().flat_map(|(_, blocks)| blocks);
    let drop_stale = stale && blocks.any(is_reasoning);
    let mut body = json!({
        "model": prompt.endpoint.name,
        "max_tokens": prompt.endpoint.reply_tokens(),
        "stream": true,
        "system": [{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}],
    });
    if prompt.allows(Extra::Thinking) {
        body["thinking"] = json!({"type": "adaptive"});
    }
    if drop_stale {
        body["thinking"]["block_binding"] = json!({"prefix_mismatch_behavior": "drop_block"});
    }
    prompt.add_tools(&mut body, |tool, schema| {
        json!({"name": tool.name, "description": tool.description, "input_schema": schema})
    });
    body["messages"] = turns.into_messages();
    (body, drop_stale.then_some(BINDING_BETA))
}

/// Blocks, grouped so that the roles alternate.
#[derive(Default)]
struct Turns(Vec<(&'static str, Vec<Value>)>);

impl Turns {
    fn add(&mut self, role: &'static str, block: Value) {
        match self.0.last_mut() {
            Some((last, blocks)) if *last == role => blocks.push(block),
            _ => self.0.push((role, vec![block])),
        }
    }

    fn cache_up_to_here(&mut self) {
        let last = self.0.last_mut().and_then(|(_, blocks)| blocks.last_mut());
        if let Some(block) = last.filter(|block| !is_reasoning(block)) {
            block["cache_control"] = json!({"type": "ephemeral"});
        }
    }

    fn into_messages(self) -> Value {
        let message = |(role, blocks): (&str, Vec<Value>)| {
            Value::from_iter([("role", Value::from(role)), ("content", blocks.into())])
        };
        self.0.into_iter().map(message).collect()
    }
}

fn reply_blocks(prompt: &Prompt, exchange: &Exchange, calls: &[PastCall]) -> Vec<Value> {
    let mut blocks = match prompt.raw(exchange) {
        Some(Value::Array(blocks)) => blocks,
        _ => {
            let uses = calls.iter().map(|_| json!({"type": "tool_use"}));
            [text_block(&exchange.reply.text)].into_iter().chain(uses).collect()
        }
    };
    // The API sends blank text blocks, and refuses to take them back.
    blocks.retain(|block| block["type"] != "text" || !text(&block["text"]).trim().is_empty());
    for (block, call) in blocks.iter_mut().filter(|block| block["type"] == "tool_use").zip(calls) {
        block["id"] = (&*call.id).into();
        block["name"] = (&*call.name).into();
        block["input"] = serde_json::from_str(call.arguments).unwrap_or_default();
    }
    blocks
}

fn result_block(prompt: &Prompt, call: &PastCall) -> Value {
    let mut content = vec![text_block(&call.result.text)];
    if let Some(data) = prompt.base64(call.result) {
        let mut image =
            json!({"type": "image", "source": {"type": "base64", "media_type": "image/png"}});
        image["source"]["data"] = data.into();
        content.push(image);
    }
    // The API takes only text in a result that is marked as an error. The text says that it is one.
    let is_error = call.result.is_error && content.len() == 1;
    let mut block = json!({"type": "tool_result", "tool_use_id": call.id, "is_error": is_error});
    block["content"] = content.into();
    block
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn is_reasoning(block: &Value) -> bool {
    matches!(text(&block["type"]), "thinking" | "redacted_thinking")
}

/// Content blocks by index, each with the JSON that has streamed for it.
#[derive(Default)]
pub struct Blocks {
    blocks: BTreeMap<u64, (Value, String)>,
    /// Uncached, written to the cache, and read from it.
    input_tokens: [u64; 3],
}

impl Reader for Blocks {
    fn read(&mut self, event: &Value, ending: &mut Ending) -> Result<String, Fault> {
        let index = count(&event["index"]);
        match text(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"], ending),
            "content_block_start" if event["content_block"]["type"].is_string() => {
                self.blocks.insert(index, (event["content_block"].clone(), String::new()));
                return Ok(text(&event["content_block"]["text"]).into());
            }
            "content_block_delta" => return self.extend(index, &event["delta"]),
            "message_delta" => {
                self.count(&event["usage"], ending);
                ending.stop = event["delta"]["stop_reason"].as_str().map(stop).or(ending.stop);
                ending.why = text(&event["delta"]["stop_details"]["explanation"]).into();
            }
            "message_stop" => ending.done = true,
            _ => {}
        }
        Ok(String::new())
    }

    fn parts(&self) -> usize {
        self.blocks.len()
    }

    fn reply(self: Box<Self>) -> Reply {
        let (mut reply, mut raw) = (Reply::default(), Vec::new());
        for (mut block, json) in self.blocks.into_values() {
            match text(&block["type"]) {
                "text" => reply.text.push_str(text(&block["text"])),
                "tool_use" => reply.calls.push(ToolCall {
                    id: text(&block["id"]).into(),
                    name: text(&block["name"]).into(),
                    arguments: if json.is_empty() { arguments_of(&block["input"]) } else { json },
                }),
                // Unsigned, as other servers of this API send it, it is refused on the way back.
                "thinking" if text(&block["signature"]).is_empty() => continue,
                _ => {
                    if let Ok(input) = serde_json::from_str(&json) {
                        block["input"] = input;
                    }
                }
            }
            raw.push(block);
        }
        Reply { raw: Value::from(raw).to_string(), ..reply }
    }
}

impl Blocks {
    fn extend(&mut self, index: u64, delta: &Value) -> Result<String, Fault> {
        let Some((block, json)) = self.blocks.get_mut(&index) else {
            return Err(Fault::Broken(format!("block {index} has no start")));
        };
        match text(&delta["type"]) {
            "text_delta" => {
                append(&mut block["text"], text(&delta["text"]));
                return Ok(text(&delta["text"]).into());
            }
            "input_json_delta" => json.push_str(text(&delta["partial_json"])),
            "thinking_delta" => append(&mut block["thinking"], text(&delta["thinking"])),
            "signature_delta" => block["signature"] = text(&delta["signature"]).into(),
            "citations_delta" => match &mut block["citations"] {
                Value::Array(citations) => citations.push(delta["citation"].clone()),
                none => *none = json!([delta["citation"]]),
            },
            _ => {}
        }
        Ok(String::new())
    }

    /// Counts are totals so far, and an event may leave any of them out.
    fn count(&mut self, usage: &Value, ending: &mut Ending) {
        let names = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        for (total, name) in self.input_tokens.iter_mut().zip(names) {
            *total = count(&usage[name]).max(*total);
        }
        ending.usage.input = self.input_tokens.into_iter().fold(0, u64::saturating_add);
        ending.usage.cached = self.input_tokens[2];
        ending.usage.output = count(&usage["output_tokens"]).max(ending.usage.output);
    }
}

fn stop(reason: &str) -> Stop {
    match reason {
        "max_tokens" => Stop::OutOfTokens,
        "model_context_window_exceeded" => Stop::OutOfContext,
        "refusal" => Stop::Refused,
        "schema_enforcement_failed" => Stop::OffSchema,
        _ => Stop::Whole,
    }
}
