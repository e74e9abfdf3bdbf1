//! Which of the driver's tools may be called, and as what. Whatever is not known is denied.

use agent_plugin_kit::Result;
use agent_plugin_kit::mcp::Tool;
use agent_plugin_kit::types::{Class, ErrorCode};
use serde_json::Value;
use std::sync::LazyLock;

/// Its `mcp` table is the list of allowed tools, so the host and this policy cannot disagree.
static MANIFEST: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(crate::MANIFEST_JSON).expect("the manifest is JSON"));

/// What the allowed tools declare in 0.37. A new capability means that a tool does something new.
const KNOWN_CAPABILITIES: &[&str] = &[
    "accessibility.element_tokens",
    "accessibility.menu.native",
    "accessibility.tree",
    "accessibility.tree.bounded",
    "accessibility.tree.structured",
    "accessibility.window_state",
    "agent_cursor.move",
    "app.launch",
    "app.list",
    "browser.input.click",
    "browser.input.pointer",
    "browser.input.select",
    "browser.input.type",
    "browser.navigate",
    "browser.state",
    "clipboard.read",
    "clipboard.types",
    "input.delivery_mode",
    "input.keyboard.hotkey",
    "input.keyboard.press",
    "input.keyboard.type",
    "input.keyboard.type.terminal_safe",
    "input.pointer.click",
    "input.pointer.click.double",
    "input.pointer.click.left",
    "input.pointer.click.right",
    "input.pointer.drag",
    "input.pointer.move",
    "input.pointer.scroll",
    "input.scroll.coordinates",
    "menu.path.invoke",
    "screen.capture",
    "screen.capture.region",
    "screen.capture.window",
    "screen.cursor.position",
    "screen.dimensions",
    "state.observe.visual_evidence",
    "state.verify",
    "state.verify.element",
    "state.verify.window",
    "window.activate",
    "window.frame.set",
    "window.list",
];

#[derive(Debug, PartialEq, Eq)]
pub enum Denial {
    Absent,
    ListedTwice,
    Unlisted,
    NoCapabilities,
    UnknownCapability(String),
}

impl std::fmt::Display for Denial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Absent => f.write_str("the driver has no such tool"),
            Self::ListedTwice => f.write_str("the driver lists it twice"),
            Self::Unlisted => {
                f.write_str("it is not an observation, input, navigation or launch tool")
            }
            Self::NoCapabilities => f.write_str("it declares no capabilities"),
            Self::UnknownCapability(name) => write!(f, "it declares the unknown capability {name}"),
        }
    }
}

/// The tool's class before its arguments are seen, or why it is denied.
pub fn judge(tool: &Tool) -> Result<Class, Denial> {
    let class = match MANIFEST["mcp"][&tool.name].as_str() {
        Some("observe") => Class::Observe,
        Some("input") => Class::Input,
        Some("launch") => Class::Launch,
        _ => return Err(Denial::Unlisted),
    };
    if tool.capabilities.is_empty() {
        return Err(Denial::NoCapabilities);
    }
    match tool.capabilities.iter().find(|name| !KNOWN_CAPABILITIES.contains(&name.as_str())) {
        Some(unknown) => Err(Denial::UnknownCapability(unknown.clone())),
        None => Ok(class),
    }
}

/// The class of a call that a model or a program wrote.
pub fn classify(tool: &Tool, class: Class, arguments: &Value) -> Result<Class> {
    let refuse = |why: &str| Err(ErrorCode::NotAuthorized.because(why));
    if names_a_session(arguments) {
        return refuse("no call may name a session; leave that argument out");
    }
    let Some(given) = arguments.as_object() else {
        return Err(ErrorCode::InvalidArgument.because("`arguments` must be a JSON object"));
    };
    // The driver has arguments for its own use, which its schemas leave out.
    let schema = schema(tool);
    if let Some(unknown) = given.keys().find(|name| schema["properties"].get(name).is_none()) {
        return Err(ErrorCode::InvalidArgument.because(format!(
            "{} takes no argument `{unknown}`; `list` with `tool` gives its schema",
            tool.name
        )));
    }
    // The host refuses input to a protected window, and cannot tell whose a token is.
    if given.contains_key("element_token") && !arguments["pid"].is_u64() {
        return Err(ErrorCode::InvalidArgument.because("give `pid` beside `element_token`"));
    }
    let is_page =
        |url: &str| ["http://", "https://", "about:"].iter().any(|it| url.starts_with(it));
    if arguments["url"].as_str().is_some_and(|url| !is_page(&url.to_lowercase())) {
        return refuse("`url` must start with http://, https:// or about:");
    }
    Ok(if given.contains_key("screenshot_out_file") { Class::Input } else { class })
}

/// The tool's schema, without the argument that is always refused.
pub fn schema(tool: &Tool) -> Value {
    let mut schema: Value = serde_json::from_str(&tool.schema).unwrap_or_default();
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.shift_remove("session");
    }
    schema
}

fn names_a_session(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields
            .iter()
            .any(|(name, inner)| name.to_lowercase().contains("session") || names_a_session(inner)),
        Value::Array(items) => items.iter().any(names_a_session),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn tool(name: &str, capabilities: &[&str]) -> Tool {
        let properties = json!({"session": {}, "target": {}, "url": {}, "screenshot_out_file": {}});
        Tool {
            name: name.into(),
            description: String::new(),
            schema: json!({ "properties": properties }).to_string(),
            capabilities: capabilities.iter().map(|name| name.to_string()).collect(),
        }
    }

    #[test]
    fn a_tool_needs_a_listed_name_and_only_known_capabilities() {
        let known = ["input.delivery_mode", "input.pointer.move"];
        assert_eq!(judge(&tool("click", &known)), Ok(Class::Input));
        assert_eq!(judge(&tool("click", &[])), Err(Denial::NoCapabilities));
        let unknown = Denial::UnknownCapability("input.new".into());
        assert_eq!(judge(&tool("click", &[known[0], "input.new"])), Err(unknown));
        assert!(judge(&tool("run_script", &known)).is_err());
        assert!(judge(&tool("Click", &known)).is_err());
    }

    #[test]
    fn arguments_can_raise_a_class_or_be_refused() {
        let class = |arguments| {
            classify(&tool("get_desktop_state", &[]), Class::Observe, &arguments)
                .map_err(|e| e.code)
        };
        assert_eq!(class(json!({})), Ok(Class::Observe));
        assert_eq!(class(json!({"screenshot_out_file": "/a"})), Ok(Class::Input));
        for refused in [
            json!({"session": null}),
            json!({"_session_id": "a"}),
            json!({"target": [{"Session": "a"}]}),
            json!({"url": "JavaScript:alert(1)"}),
        ] {
            assert_eq!(class(refused), Err(ErrorCode::NotAuthorized));
        }
        assert_eq!(class(json!({"_hidden": 1})), Err(ErrorCode::InvalidArgument));
        assert_eq!(class(json!([])), Err(ErrorCode::InvalidArgument));
    }
}
