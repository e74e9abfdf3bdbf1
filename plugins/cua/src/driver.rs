//! Calls to the driver, each judged against its live catalogue, and its errors in our codes.

use crate::policy;
use agent_plugin_kit::Result;
use agent_plugin_kit::images::Image;
use agent_plugin_kit::mcp::{self, Tool};
use agent_plugin_kit::types::{Class, Error, ErrorCode};
use serde_json::Value;

const MAX_MESSAGE: usize = 600;

/// The catalogue as it was when this call into the plugin began.
pub struct Driver {
    pub tools: Vec<Tool>,
}

pub struct Answer {
    pub text: String,
    pub structured: Value,
    pub image: Option<Image>,
    pub failed: bool,
}

impl Driver {
    pub fn live() -> Result<Self> {
        Ok(Self { tools: mcp::tools()? })
    }

    pub fn check_version(&self) -> Result<()> {
        let declares = self.tools.iter().any(|tool| !tool.capabilities.is_empty());
        if declares && self.takes("get_window_state", "tree_format") {
            return Ok(());
        }
        Err(ErrorCode::VersionMismatch.because(
            "this cua-driver is too old: its tools declare no capabilities or cannot list \
             elements; update it to 0.37 or later",
        ))
    }

    pub fn takes(&self, tool: &str, argument: &str) -> bool {
        let tool = self.tools.iter().find(|own| own.name == tool);
        tool.is_some_and(|tool| policy::schema(tool)["properties"].get(argument).is_some())
    }

    pub fn allowed(&self, name: &str) -> Result<(&Tool, Class)> {
        let mut named = self.tools.iter().filter(|tool| tool.name == name);
        let verdict = match (named.next(), named.next()) {
            (Some(tool), None) => policy::judge(tool).map(|class| (tool, class)),
            (Some(_), Some(_)) => Err(policy::Denial::ListedTwice),
            (None, _) => Err(policy::Denial::Absent),
        };
        verdict.map_err(|why| {
            ErrorCode::NotAuthorized.because(format!(
                "Cua's tool {name} is denied: {why}; `list` shows what is allowed"
            ))
        })
    }

    /// The driver's answer, also when that is a failure.
    pub fn ask(&self, tool: &str, arguments: &Value) -> Result<Answer> {
        self.allowed(tool)?;
        let mcp::Reply { text, structured, image, failed } =
            mcp::call(tool, &arguments.to_string())?;
        let structured: Value =
            structured.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        let refused = structured["status"] == "refused" || structured["effect"] == "refused";
        Ok(Answer { text, structured, image, failed: failed || refused })
    }

    pub fn call(&self, tool: &str, arguments: &Value) -> Result<Answer> {
        self.ask(tool, arguments)?.succeeded()
    }
}

impl Answer {
    pub fn succeeded(self) -> Result<Self> {
        if self.failed { Err(self.error()) } else { Ok(self) }
    }

    /// The driver's code, from either shape of its errors.
    pub fn code(&self) -> &str {
        let structured = &self.structured;
        structured["refusal"]["code"].as_str().or(structured["code"].as_str()).unwrap_or_default()
    }

    /// Failures whose own text misleads.
    pub fn explanation(&self) -> Option<Error> {
        let said = format!("{} {}", self.text, self.structured).to_lowercase();
        if !self.failed {
            None
        } else if said.contains("0x00000000") {
            Some(ErrorCode::Internal.because(
                "the driver's answer is inconsistent: it reports an error with the Windows status \
                 0x00000000, which means success; observe to see what happened",
            ))
        } else if said.contains("own authorization") {
            Some(ErrorCode::PermissionDenied.because(
                "the driver does not automate its own authorisation window; ask the person to \
                 answer it, or pick another window",
            ))
        } else {
            None
        }
    }

    fn error(&self) -> Error {
        use ErrorCode::*;
        if let Some(explained) = self.explanation() {
            return explained;
        }
        let has = |words: &[&str]| words.iter().any(|word| self.code().contains(word));
        let (code, next) = match () {
            () if has(&["background_", "wm_chord"]) => {
                return ForegroundRequired.because(
                    "the driver cannot send this in the background; use delivery=foreground",
                );
            }
            () if has(&["locked"]) && !has(&["blocked"]) => (ScreenLocked, "wait for the person"),
            () if has(&["permission"]) => (PermissionDenied, "run `agent computer doctor`"),
            () if has(&["element"]) && !has(&["stale"]) => (ElementUnavailable, "observe again"),
            () if has(&["stale", "window", "occluded", "screenshot"]) => {
                (StaleState, "observe again")
            }
            () if has(&["timeout", "timed_out"]) => (Timeout, "observe again"),
            () if has(&["invalid"]) => (InvalidArgument, "change the arguments"),
            () => (Internal, "observe to see what happened"),
        };
        let said = self.text.lines().next().unwrap_or(self.code());
        let said: String = said.chars().take(MAX_MESSAGE).collect();
        code.because(format!("cua-driver: {}; {next}", said.trim_end_matches('.')))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn both_shapes_of_error_get_a_code_and_misleading_ones_are_explained() {
        use ErrorCode::*;
        let stale = json!({"status": "refused", "refusal": {"code": "stale_element_token"}});
        for (text, structured, code, said) in [
            ("old", stale, StaleState, "old; observe again"),
            ("no", json!({"code": "background_unavailable"}), ForegroundRequired, "foreground"),
            ("completed successfully. (0x00000000)", Value::Null, Internal, "inconsistent"),
            (
                "refuses to target its own authorization process",
                Value::Null,
                PermissionDenied,
                "person",
            ),
            ("", json!([1]), Internal, "observe"),
        ] {
            let error = Answer { text: text.into(), structured, image: None, failed: true }.error();
            assert!(error.code == code && error.message.contains(said), "{error:?}");
        }
    }
}
