//! A request as the model sees it, whichever API carried it.

use agent_core::conversation::{DATA_MARK, SUMMARY_END, SUMMARY_START};
use axum::http::HeaderMap;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use std::fmt;

#[derive(Debug, Default)]
pub struct Request {
    /// From 1.
    pub number: usize,
    pub body: Value,
    pub headers: HeaderMap,
    pub bytes: usize,
    pub model: String,
    pub system: String,
    pub tools: Vec<Tool>,
    /// What the person said, oldest first.
    pub said: Vec<String>,
    /// What the runtime said, oldest first.
    pub notices: Vec<String>,
    pub results: Vec<ToolResult>,
    /// Of the messages that were dropped.
    pub summary: Option<String>,
    /// What signs the reply: a digest of everything that came before it.
    pub(super) digest: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    pub id: String,
    /// Without the line that marks it as data.
    pub text: String,
    pub image: Option<Image>,
    pub is_error: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub(super) base64: String,
}

impl Request {
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    pub fn offers(&self, name: &str) -> bool {
        self.tool(name).is_some()
    }

    pub fn tool_names(&self) -> Vec<&str> {
        self.tools.iter().map(|tool| &*tool.name).collect()
    }

    /// The notice in force.
    pub fn notice(&self) -> &str {
        self.notices.last().map_or("", String::as_str)
    }

    pub fn last_said(&self) -> &str {
        self.said.last().map_or("", String::as_str)
    }

    #[track_caller]
    pub fn last_result(&self) -> &ToolResult {
        self.results.last().expect("the request has no tool result")
    }

    pub fn images(&self) -> Vec<&Image> {
        self.results.iter().filter_map(|result| result.image.as_ref()).collect()
    }

    /// Whether any string anywhere in the body holds `text`.
    pub fn contains(&self, text: &str) -> bool {
        fn search(value: &Value, text: &str) -> bool {
            match value {
                Value::String(string) => string.contains(text),
                Value::Array(items) => items.iter().any(|item| search(item, text)),
                Value::Object(fields) => fields.values().any(|field| search(field, text)),
                _ => false,
            }
        }
        search(&self.body, text)
    }

    /// Splits text from the person's side into the runtime's notices and the person's words.
    pub(super) fn hear(&mut self, mut text: &str) {
        if let Some((before, rest)) = text.split_once(SUMMARY_START)
            && let Some((summary, after)) = rest.split_once(SUMMARY_END)
        {
            self.summary = Some(summary.trim().into());
            return [before, after].into_iter().for_each(|part| self.hear(part));
        }
        while !text.is_empty() {
            let (said, rest) = text.split_once("<runtime_notice>").unwrap_or((text, ""));
            let (notice, rest) = rest.split_once("</runtime_notice>").unwrap_or((rest, ""));
            for (list, part) in [(&mut self.said, said), (&mut self.notices, notice)] {
                list.extend(Some(part.trim()).filter(|part| !part.is_empty()).map(String::from));
            }
            text = rest;
        }
    }

    pub(super) fn add_result(
        &mut self,
        id: &str,
        text: &str,
        image: Option<Image>,
    ) -> Result<(), String> {
        let (text, _) = text.rsplit_once(DATA_MARK).ok_or("a tool result is not marked as data")?;
        let is_error = text.starts_with("error code=");
        self.results.push(ToolResult { id: id.into(), text: text.into(), image, is_error });
        Ok(())
    }

    pub(super) fn prompt_tokens(&self) -> usize {
        let images = self.images();
        let tiles: u32 = images.iter().map(|image| image.tiles()).sum();
        (self.bytes - images.iter().map(|image| image.base64.len()).sum::<usize>()) / 4
            + tiles as usize
    }
}

impl ToolResult {
    /// The text of a call that must have worked.
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert!(!self.is_error, "the call failed: {}", self.text);
        &self.text
    }

    /// A value of the first line, such as `frame_id` or `code`, without its quotes.
    pub fn field(&self, key: &str) -> Option<&str> {
        let mut rest = self.text.lines().next()?;
        loop {
            let (before, after) = rest.split_once('=')?;
            let (value, after) = match after.strip_prefix('"') {
                Some(quoted) => {
                    let end =
                        quoted.match_indices('"').find(|(at, _)| !quoted[..*at].ends_with('\\'))?.0;
                    (&quoted[..end], &quoted[end + 1..])
                }
                None => after
                    .split_once(' ')
                    .map_or((after, ""), |(value, after)| (value.trim_end_matches(':'), after)),
            };
            if before.rsplit(' ').next() == Some(key) {
                return Some(value);
            }
            rest = after;
        }
    }

    /// The error's code, such as `NOT_AUTHORIZED`. None for a call that worked.
    pub fn code(&self) -> Option<&str> {
        self.field("code").filter(|_| self.is_error)
    }

    #[track_caller]
    pub fn frame_id(&self) -> &str {
        let Some(frame) = self.field("frame_id") else { panic!("no frame in: {}", self.text) };
        frame
    }
}

impl Image {
    pub(super) fn from_base64(base64: &str) -> Result<Self, String> {
        let header = base64.get(..32).and_then(|start| BASE64_STANDARD.decode(start).ok());
        let header = header
            .filter(|header| header.starts_with(b"\x89PNG") && header.len() == 24)
            .ok_or("an image is not a PNG")?;
        let number =
            |at: usize| header[at..at + 4].iter().fold(0, |sum, byte| sum << 8 | u32::from(*byte));
        Ok(Self { width: number(16), height: number(20), base64: base64.into() })
    }

    pub(super) fn from_url(url: &str) -> Result<Self, String> {
        Self::from_base64(
            url.strip_prefix("data:image/png;base64,").ok_or("an image is not a data URL")?,
        )
    }

    pub(super) fn tiles(&self) -> u32 {
        self.width.div_ceil(28) * self.height.div_ceil(28)
    }

    pub fn png(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.base64).expect("the image is not base64")
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} image", self.width, self.height)
    }
}
