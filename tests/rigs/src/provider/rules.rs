//! Checks that the APIs have in common.

use super::{Request, Tool};
use serde_json::Value;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

pub type Checked<T = ()> = Result<T, String>;

pub fn require(holds: bool, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

pub fn string<'a>(object: &'a Value, field: &str) -> Checked<&'a str> {
    object[field].as_str().ok_or_else(|| format!("{field}: a string is required"))
}

pub fn filled<'a>(object: &'a Value, field: &str) -> Checked<&'a [Value]> {
    let list = object[field].as_array().filter(|list| !list.is_empty());
    list.map(Vec::as_slice)
        .ok_or_else(|| format!("{field}: a list with at least one item is required"))
}

pub fn word<'a>(object: &'a Value, field: &str, longest: usize) -> Checked<&'a str> {
    let word = string(object, field)?;
    let plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    require(
        plain && (1..=longest).contains(&word.len()),
        &format!("{field}: {word:?} must match ^[a-zA-Z0-9_-]{{1,{longest}}}$"),
    )?;
    Ok(word)
}

/// The fields that every API has, and no field that this one lacks.
pub fn read_top(body: &Value, known: &str, request: &mut Request) -> Checked {
    let mut fields = body.as_object().into_iter().flat_map(|fields| fields.keys());
    if let Some(field) = fields.find(|field| !known.split(' ').any(|known| known == *field)) {
        return Err(format!("{field}: extra inputs are not permitted"));
    }
    request.model = string(body, "model")?.into();
    require(body["stream"] == true, "this fake only streams")
}

pub fn tools(body: &Value) -> Checked<&[Value]> {
    if body.get("tools").is_some() { filled(body, "tools") } else { Ok(&[]) }
}

pub fn read_tool(tool: &Value, schema_field: &str, request: &mut Request) -> Checked {
    let (name, schema) = (word(tool, "name", 64)?, &tool[schema_field]);
    require(!request.offers(name), "tool names must be unique")?;
    require(schema["type"] == "object", "a tool's schema must have the type object")?;
    let combines = ["oneOf", "anyOf", "allOf"].iter().any(|key| schema.get(key).is_some());
    require(!combines, "a tool's schema does not support oneOf, allOf or anyOf at the top level")?;
    let description = string(tool, "description")?.into();
    request.tools.push(Tool { name: name.into(), description, schema: schema.clone() });
    Ok(())
}

/// Anthropic's limits, which are the tightest. The real servers would shrink an oversized image
/// without a word, and the model's clicks would miss.
pub fn check_images(request: &Request) -> Checked {
    let images = request.images();
    require(images.len() <= 20, "more than 20 images in a request, past which the limits tighten")?;
    images.iter().try_for_each(|image| {
        require(image.base64.len() <= 5 << 20, "an image exceeds the 5 MB maximum")?;
        require(
            image.width.max(image.height) <= 1568 && image.tiles() <= 1568,
            &format!("a {image:?} would be resized"),
        )
    })
}

/// Pairs calls with their results.
#[derive(Default)]
pub struct Calls {
    seen: HashSet<String>,
    open: Vec<String>,
}

impl Calls {
    pub fn open(&mut self, id: &str) -> Checked {
        self.open.push(id.into());
        require(self.seen.insert(id.into()), &format!("call ids must be unique: {id}"))
    }

    pub fn close(&mut self, id: &str) -> Checked {
        let at = self.open.iter().position(|open| open == id);
        self.open.remove(at.ok_or_else(|| format!("the result {id} has no call just before it"))?);
        Ok(())
    }

    pub fn all_answered(&self) -> Checked {
        require(
            self.open.is_empty(),
            &format!("calls without results immediately after: {:?}", self.open),
        )
    }
}

pub fn check_arguments(arguments: &str) -> Checked {
    let parsed = serde_json::from_str(arguments).is_ok_and(|parsed: Value| parsed.is_object());
    require(parsed, "a past call's arguments are not a JSON object")
}

/// Extends a digest. Cache marks move from one request to the next, and do not count.
pub fn digest(so_far: u64, value: &Value) -> u64 {
    fn feed(hasher: &mut DefaultHasher, value: &Value) {
        match value {
            Value::String(text) => {
                (text.len(), &text.as_bytes()[..text.len().min(1 << 16)]).hash(hasher)
            }
            Value::Array(items) => items.iter().for_each(|item| feed(hasher, item)),
            Value::Object(fields) => {
                for (key, field) in fields.iter().filter(|(key, _)| *key != "cache_control") {
                    key.hash(hasher);
                    feed(hasher, field);
                }
            }
            other => other.hash(hasher),
        }
    }
    let mut hasher = DefaultHasher::new();
    so_far.hash(&mut hasher);
    feed(&mut hasher, value);
    hasher.finish()
}

/// Stands for a secret that only this model can read.
pub fn seal(request: &Request) -> String {
    format!("{:08x}", digest(0, &request.model.as_str().into()) as u32)
}

/// Unique across servers too, since a session may move between them.
pub fn call_id(prefix: &str, request: &Request, index: usize) -> String {
    format!(
        "{prefix}_{}_{index}_{:06x}_{}",
        request.number,
        fastrand::u32(..1 << 24),
        seal(request)
    )
}
