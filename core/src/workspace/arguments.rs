//! From a model's JSON to a [`Tool`].

use super::{DEFAULT_TIMEOUT, MAX_FILE_BYTES, MAX_TIMEOUT, Tool};
use crate::text::one_line;
use crate::{CallError, ErrorCode};
use serde_json::{Map, Value};
use std::fmt;
use std::time::Duration;

const MAX_COMMAND_BYTES: usize = 1 << 20;
const MAX_PATH_OR_PATTERN_BYTES: usize = 4096;

type Reader = fn(&mut Arguments) -> Result<Tool, BadArgument>;

enum BadArgument {
    NoObject(serde_json::Error),
    Unknown(String),
    Missing(&'static str),
    NoString(&'static str),
    Empty(&'static str),
    HoldsNul(&'static str),
    TooLong { name: &'static str, max_bytes: usize },
    Timeout,
    Offset,
}

/// None if `name` is not one of these tools.
pub fn parse(name: &str, arguments: &str) -> Option<Result<Tool, CallError>> {
    let read = reader(name)?;
    let tool = Arguments::new(arguments).and_then(|mut given| {
        let tool = read(&mut given)?;
        given.finish().map(|()| tool)
    });
    Some(tool.map_err(|cause| ErrorCode::InvalidArgument.because(format!("{name}: {cause}"))))
}

fn reader(name: &str) -> Option<Reader> {
    Some(match name {
        "shell" => |given| {
            let command = given.word("command", MAX_COMMAND_BYTES)?;
            Ok(Tool::Shell { command, timeout: given.timeout()? })
        },
        "read_file" => |given| Ok(Tool::ReadFile { path: given.path()?, offset: given.offset()? }),
        "write_file" => {
            |given| Ok(Tool::WriteFile { path: given.path()?, content: given.text("content")? })
        }
        "create_file" => {
            |given| Ok(Tool::CreateFile { path: given.path()?, content: given.text("content")? })
        }
        "edit_file" => |given| {
            let (path, old_text) = (given.path()?, given.text("old_text")?);
            Ok(Tool::EditFile { path, old_text, new_text: given.text("new_text")? })
        },
        "list_directory" => |given| Ok(Tool::ListDirectory { path: given.directory()? }),
        "find_files" => {
            |given| Ok(Tool::FindFiles { pattern: given.pattern()?, path: given.directory()? })
        }
        "search_in_file" => {
            |given| Ok(Tool::SearchInFile { path: given.path()?, pattern: given.pattern()? })
        }
        _ => return None,
    })
}

/// The arguments that have not been taken yet.
struct Arguments(Map<String, Value>);

impl Arguments {
    fn new(json: &str) -> Result<Self, BadArgument> {
        let json = if json.trim().is_empty() { "{}" } else { json };
        let mut map: Map<_, Value> = serde_json::from_str(json).map_err(BadArgument::NoObject)?;
        map.retain(|_, value| !value.is_null());
        Ok(Self(map))
    }

    fn finish(self) -> Result<(), BadArgument> {
        match self.0.keys().next() {
            Some(name) => Err(BadArgument::Unknown(name.clone())),
            None => Ok(()),
        }
    }

    fn text_within(&mut self, name: &'static str, max_bytes: usize) -> Result<String, BadArgument> {
        match self.0.remove(name) {
            Some(Value::String(text)) if text.len() <= max_bytes => Ok(text),
            Some(Value::String(_)) => Err(BadArgument::TooLong { name, max_bytes }),
            Some(_) => Err(BadArgument::NoString(name)),
            None => Err(BadArgument::Missing(name)),
        }
    }

    fn text(&mut self, name: &'static str) -> Result<String, BadArgument> {
        self.text_within(name, MAX_FILE_BYTES)
    }

    /// Text that goes to the system, which ends a string at a NUL.
    fn word(&mut self, name: &'static str, max_bytes: usize) -> Result<String, BadArgument> {
        match self.text_within(name, max_bytes)? {
            text if text.is_empty() => Err(BadArgument::Empty(name)),
            text if text.contains('\0') => Err(BadArgument::HoldsNul(name)),
            text => Ok(text),
        }
    }

    fn path(&mut self) -> Result<String, BadArgument> {
        self.word("path", MAX_PATH_OR_PATTERN_BYTES)
    }

    fn pattern(&mut self) -> Result<String, BadArgument> {
        self.word("pattern", MAX_PATH_OR_PATTERN_BYTES)
    }

    fn directory(&mut self) -> Result<String, BadArgument> {
        if self.0.get("path").is_some_and(|path| path != "") {
            return self.path();
        }
        self.0.remove("path");
        Ok(".".into())
    }

    /// Models often quote a number. Anything else becomes NaN, which no range holds.
    fn number(&mut self, name: &str) -> Option<f64> {
        let value = self.0.remove(name)?;
        Some(value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).unwrap_or(f64::NAN))
    }

    fn timeout(&mut self) -> Result<Duration, BadArgument> {
        let most = MAX_TIMEOUT.as_secs_f64();
        match self.number("timeout") {
            None => Ok(DEFAULT_TIMEOUT),
            Some(seconds) if seconds > 0.0 && seconds <= most => {
                Ok(Duration::from_secs_f64(seconds))
            }
            Some(_) => Err(BadArgument::Timeout),
        }
    }

    fn offset(&mut self) -> Result<u64, BadArgument> {
        match self.number("offset").unwrap_or(0.0) {
            bytes if (0.0..1e15).contains(&bytes) && bytes.fract() == 0.0 => Ok(bytes as u64),
            _ => Err(BadArgument::Offset),
        }
    }
}

impl fmt::Display for BadArgument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoObject(error) => {
                let cause = one_line(&error.to_string(), 200);
                write!(f, "the arguments must be one JSON object ({cause})")
            }
            Self::Unknown(name) => {
                write!(f, "it takes no `{}`; leave that out", one_line(name, 40))
            }
            Self::Missing(name) => write!(f, "`{name}` is missing"),
            Self::NoString(name) => write!(f, "`{name}` must be a string"),
            Self::Empty(name) => write!(f, "`{name}` must not be empty"),
            Self::HoldsNul(name) => write!(f, "`{name}` must not hold a NUL character"),
            Self::TooLong { name, max_bytes } => {
                write!(f, "`{name}` must be at most {max_bytes} bytes")
            }
            Self::Timeout => {
                let most = MAX_TIMEOUT.as_secs();
                write!(f, "`timeout` must be a number of seconds above 0, up to {most}")
            }
            Self::Offset => f.write_str("`offset` must be a whole number of bytes, from 0"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(seconds: f64) -> Tool {
        Tool::Shell { command: "ls".into(), timeout: Duration::from_secs_f64(seconds) }
    }

    #[test]
    fn optional_arguments_may_be_absent_null_or_quoted() {
        let here = Tool::ListDirectory { path: ".".into() };
        for (name, json, tool) in [
            ("shell", r#"{"command": "ls"}"#, shell(120.0)),
            ("shell", r#"{"command": "ls", "timeout": null}"#, shell(120.0)),
            ("shell", r#"{"command": "ls", "timeout": "0.5"}"#, shell(0.5)),
            ("list_directory", "", here.clone()),
            ("list_directory", r#"{"path": ""}"#, here),
        ] {
            assert_eq!(parse(name, json), Some(Ok(tool)), "{json}");
        }
        assert_eq!(parse("computer", "{}"), None);
    }

    #[test]
    fn a_bad_argument_is_named() {
        for (name, json, cause) in [
            ("shell", "[", "one JSON object"),
            ("shell", &format!("{:?}", "x".repeat(9000)), "one JSON object"),
            ("shell", "{}", "`command` is missing"),
            ("shell", r#"{"command": ["ls"]}"#, "`command` must be a string"),
            ("shell", r#"{"command": "a\u0000b"}"#, "NUL"),
            ("shell", r#"{"command": "ls", "timeout": 0}"#, "`timeout`"),
            ("shell", r#"{"command": "ls", "timeout": 1e300}"#, "`timeout`"),
            ("shell", r#"{"command": "ls", "timeout": "soon"}"#, "`timeout`"),
            ("read_file", r#"{"path": "a", "offset": -1}"#, "`offset`"),
            ("read_file", r#"{"path": "a", "sudo": true}"#, "takes no `sudo`"),
            ("write_file", r#"{"path": "", "content": ""}"#, "`path` must not be empty"),
        ] {
            let error = parse(name, json).unwrap().unwrap_err();
            assert_eq!(error.code, ErrorCode::InvalidArgument);
            assert!(error.message.contains(cause) && error.message.len() < 300, "{json}: {error}");
        }
    }
}
