//! OpenAI Responses, with nothing stored at the provider.

use super::assembly::{Ending, Reader, Stop};
use super::{Extra, PastCall, Prompt, append, arguments_of, count, list, text};
use crate::error::{Fault, Rejection};
use agent_core::conversation::{Exchange, Message};
use agent_core::{Reply, ToolCall, Usage};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub fn encode(prompt: &Prompt) -> Value {
    let mut input = Vec::new();
    for message in &prompt.request.messages {
        match message {
            Message::User(said) | Message::Notice(said) => {
                let content = json!([{"type": "input_text", "text": said}]);
                input.push(json!({"type": "message", "role": "user", "content": content}));
            }
            Message::Reply(exchange) => {
                let calls = prompt.calls(exchange);
                input.extend(reply_items(prompt, exchange, &calls));
                input.extend(calls.iter().map(|call| output_item(prompt, call)));
            }
        }
    }
    let mut body = json!({
        "model": prompt.endpoint.name,
        "stream": true,
        "store": false,
        "instructions": prompt.request.system,
    });
    if prompt.allows(Extra::EncryptedReasoning) {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if let Some(tokens) = prompt.endpoint.max_output_tokens {
        body["max_output_tokens"] = tokens.into();
    }
    // Strict mode, the default, would make the model fill in every optional argument.
    prompt.add_tools(&mut body, |tool, schema| {
        json!({"type": "function", "name": tool.name, "description": tool.description, "parameters": schema, "strict": false})
    });
    body["input"] = input.into();
    body
}

fn reply_items(prompt: &Prompt, exchange: &Exchange, calls: &[PastCall]) -> Vec<Value> {
    let mut items = match prompt.raw(exchange) {
        Some(Value::Array(items)) => items,
        _ => {
            let said = &exchange.reply.text;
            let message = (!said.is_empty()).then(|| message_item(said));
            message
                .into_iter()
                .chain(calls.iter().map(|_| json!({"type": "function_call"})))
                .collect()
        }
    };
    // Nothing is stored, so reasoning without its content would be a reference to nothing. The
    // ids of the items that came with it would in turn ask for it.
    let is_usable = |item: &Value| {
        item["type"] != "reasoning"
            || prompt.allows(Extra::EncryptedReasoning) && item["encrypted_content"].is_string()
    };
    if !items.iter().all(is_usable) {
        items.retain(|item| item["type"] != "reasoning");
        items.iter_mut().for_each(detach);
    }
    for (item, call) in items.iter_mut().filter(|item| item["type"] == "function_call").zip(calls) {
        item["call_id"] = (&*call.id).into();
        item["name"] = (&*call.name).into();
        item["arguments"] = call.arguments.into();
    }
    items
}

/// Makes an item stand without its id.
fn detach(item: &mut Value) {
    if item["type"] == "message" {
        let phase = item["phase"].take();
        *item = message_item(&message_text(item));
        if phase.is_string() {
            item["phase"] = phase;
        }
    } else if let Some(fields) = item.as_object_mut() {
        fields.shift_remove("id");
    }
}

/// A list of `output_text` is only for a message with an id and a status.
fn message_item(said: &str) -> Value {
    json!({"type": "message", "role": "assistant", "content": said})
}

fn output_item(prompt: &Prompt, call: &PastCall) -> Value {
    let mut item =
        json!({"type": "function_call_output", "call_id": call.id, "output": call.result.text});
    if let Some(url) = prompt.data_url(call.result) {
        let detail = if prompt.allows(Extra::OriginalDetail) { "original" } else { "high" };
        item["output"] = json!([
            {"type": "input_text", "text": call.result.text},
            {"type": "input_image", "detail": detail},
        ]);
        item["output"][1]["image_url"] = url.into();
    }
    item
}

/// Output items by index.
#[derive(Default)]
pub struct Items {
    items: BTreeMap<u64, Value>,
    streamed: String,
}

impl Reader for Items {
    fn read(&mut self, event: &Value, ending: &mut Ending) -> Result<String, Fault> {
        let response = &event["response"];
        match text(&event["type"]) {
            "response.output_item.added" | "response.output_item.done"
                if event["item"]["type"].is_string() =>
            {
                self.items.insert(self.index_of(event), event["item"].clone());
            }
            "response.output_text.delta" | "response.refusal.delta" => {
                self.streamed.push_str(text(&event["delta"]));
                return Ok(text(&event["delta"]).into());
            }
            "response.function_call_arguments.delta" => {
                if let Some(item) = self.items.get_mut(&self.index_of(event)) {
                    append(&mut item["arguments"], text(&event["delta"]));
                }
            }
            "response.completed" => self.end(response, Stop::Whole, ending),
            "response.incomplete" => match text(&response["incomplete_details"]["reason"]) {
                "content_filter" => self.end(response, Stop::Refused, ending),
                "max_output_tokens" | "" => self.end(response, Stop::OutOfTokens, ending),
                why => {
                    self.end(response, Stop::Halted, ending);
                    ending.why = why.into();
                }
            },
            "response.failed" => return Err(Fault::Rejected(Rejection::from_event(response))),
            _ => {}
        }
        Ok(String::new())
    }

    fn parts(&self) -> usize {
        self.items.len()
    }

    fn reply(self: Box<Self>) -> Reply {
        let mut items: Vec<Value> = self.items.into_values().collect();
        let mut said: String = items.iter().map(message_text).collect();
        if said.is_empty() && !self.streamed.is_empty() {
            said = self.streamed;
            items.retain(|item| item["type"] != "message");
            let first_call = items.iter().position(|item| item["type"] == "function_call");
            items.insert(first_call.unwrap_or(items.len()), message_item(&said));
        }
        // Reasoning is refused on the way back unless something follows it.
        while items.pop_if(|item| item["type"] == "reasoning").is_some() {}
        let calls =
            items.iter().filter(|item| item["type"] == "function_call").map(|item| ToolCall {
                id: text(&item["call_id"]).into(),
                name: text(&item["name"]).into(),
                arguments: arguments_of(&item["arguments"]),
            });
        Reply { text: said, calls: calls.collect(), raw: Value::from(items).to_string() }
    }
}

impl Items {
    /// Servers other than OpenAI's may leave the index out.
    fn index_of(&self, event: &Value) -> u64 {
        let last = self.items.keys().next_back().copied();
        event["output_index"].as_u64().unwrap_or_else(|| {
            if event["type"] == "response.output_item.added" {
                return last.map_or(0, |last| last.saturating_add(1));
            }
            let id = event.get("item_id").unwrap_or(&event["item"]["id"]);
            let named = self.items.iter().rfind(|(_, item)| item["id"] == *id);
            named.map(|(index, _)| *index).or(last).unwrap_or_default()
        })
    }

    /// The final event has the items whole, on servers that repeat them there.
    fn end(&mut self, response: &Value, stop: Stop, ending: &mut Ending) {
        let whole = list(&response["output"]).iter().filter(|item| item["type"].is_string());
        if whole.clone().next().is_some() {
            self.items = (0..).zip(whole.cloned()).collect();
        }
        let usage = Usage {
            input: count(&response["usage"]["input_tokens"]),
            cached: count(&response["usage"]["input_tokens_details"]["cached_tokens"]),
            output: count(&response["usage"]["output_tokens"]),
        };
        *ending = Ending { stop: Some(stop), usage, done: true, ..Ending::default() };
    }
}

fn message_text(item: &Value) -> String {
    let content = if item["type"] == "message" { &item["content"] } else { &Value::Null };
    let parts = list(content).iter().map(|part| part.get("text").unwrap_or(&part["refusal"]));
    parts.chain([content]).map(text).collect()
}
