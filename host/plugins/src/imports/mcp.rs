//! Cua Driver's tools, over MCP.

use super::{Mechanism, Site};
use crate::bindings::mcp::{self, Check, Process, Reply, Report, Tool};
use crate::bindings::types::Error;
use crate::state::{Context, State};
use crate::{Manifest, Package};
use agent_core::text::one_line;
use agent_core::{CallError, Class, ErrorCode};
use agent_cua::{Apps, Server, Variables, driver_variables};
use agent_desktop::lock::ScreenLock;
use agent_image::Pixels;
use agent_ticket::Ticket;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use std::path::Path;
use std::sync::LazyLock;

const OUT_FILE: &str = "screenshot_out_file";

/// The tools and classes that no installed plugin can go beyond.
static REVIEWED: LazyLock<Manifest> = LazyLock::new(|| {
    Package::built_in("cua").and_then(Result::ok).map(|cua| cua.manifest).unwrap_or_default()
});

#[derive(Default)]
pub(crate) struct Mcp {
    server: Option<Server>,
    lock: Option<ScreenLock>,
}

impl Mechanism for Mcp {
    const IMPORT: &'static str = "mcp";
    const GIVES: &'static str = "run Cua Driver and call the tools listed here";
}

impl Mcp {
    fn server(&mut self, cx: &Context) -> Result<&mut Server, CallError> {
        if cx.site.diagnosing {
            return Err(
                ErrorCode::NotAuthorized.because("cua-driver is started only under a grant")
            );
        }
        self.server.take_if(Server::is_gone);
        let apps = match cx.site.environment.keeper.clone() {
            Some(keeper) => Apps::GoTo(Box::new(move |processes| keeper.keep(processes, None))),
            None => Apps::LiveOn,
        };
        let server = match self.server.take() {
            Some(server) => server,
            None => Server::start(&variables(&cx.site), apps, &one_request(cx))?,
        };
        Ok(self.server.insert(server))
    }
}

impl mcp::Host for State {
    fn tools(&mut self) -> Result<Vec<Tool>, Error> {
        self.import(|mcp: &mut Mcp, cx| {
            Ok(mcp.server(cx)?.tools(&one_request(cx))?.iter().map(tool).collect())
        })
    }

    fn call(&mut self, tool: String, arguments: String) -> Result<Reply, Error> {
        self.import(|mcp: &mut Mcp, cx| {
            let arguments = Value::Object(serde_json::from_str(&arguments).map_err(|error| {
                ErrorCode::InvalidArgument.because(format!("give a JSON object: {error}"))
            })?);
            let classes = classes(&tool, &arguments, cx)?;
            classes.iter().try_for_each(|class| cx.ticket.require(*class))?;
            let server = mcp.server(cx)?;
            classes.iter().try_for_each(|class| cx.ticket.about_to_send(*class))?;
            let changes = classes.iter().any(|class| class.changes_desktop());
            match server.call(&tool, arguments, &cx.ticket) {
                Ok(result) => reply(&result, cx),
                Err(error) if changes && error.unanswered => Err(cx.fatal(error)),
                Err(error) => Err(error),
            }
        })
    }

    fn identify(&mut self, pid: u32, class: String) -> Result<Process, Error> {
        self.import(|_: &mut Mcp, cx| {
            cx.ticket.require(Class::Observe)?;
            let apps = super::apps::Apps::shared(cx);
            let app = cfg!(target_os = "linux").then(|| apps.identify(pid, &[&class]).into());
            Ok(Process { app, protected: apps.is_protected(pid) })
        })
    }

    fn is_locked(&mut self) -> Result<bool, Error> {
        self.import(|mcp: &mut Mcp, cx| {
            let apps = super::apps::Apps::shared(cx);
            mcp.lock.get_or_insert_with(|| ScreenLock::new(&apps)).is_locked(&cx.ticket)
        })
    }

    fn run_check(&mut self, check: Check) -> Result<Report, Error> {
        self.import(|_: &mut Mcp, cx| {
            let check = match check {
                Check::Doctor => agent_cua::Check::Doctor,
                Check::Permissions => agent_cua::Check::Permissions,
            };
            let output = check.run(&variables(&cx.site), &cx.ticket)?;
            Ok(Report {
                stdout: String::from_utf8_lossy(&output.stdout).into(),
                stderr: String::from_utf8_lossy(&output.stderr).into(),
                timed_out: output.status.is_none(),
            })
        })
    }
}

/// Connecting has longer than a call, and a driver that hangs should not use all of that.
fn one_request(cx: &Context) -> Ticket {
    cx.ticket.within(cx.site.settings.computer.timeout)
}

/// A private desktop's own variables are passed whole, since its apps need them too.
fn variables(site: &Site) -> Variables {
    let own = site.environment.overrides();
    let own = own.filter_map(|(name, value)| Some((name.into(), value?.into())));
    own.chain(driver_variables(|name| site.environment.get(name))).collect()
}

/// Every class that the permit must allow for this call.
fn classes(tool: &str, arguments: &Value, cx: &mut Context) -> Result<Vec<Class>, CallError> {
    let refuse = |why: String| Err(ErrorCode::NotAuthorized.because(why));
    let Some(&declared) = cx.site.manifest.mcp.get(tool) else {
        return Err(cx.undeclared(&format!("the MCP tool `{}`", one_line(tool, 64))));
    };
    let Some(&reviewed) = REVIEWED.mcp.get(tool) else {
        return refuse(format!("no backend may call Cua's tool {tool}"));
    };
    if arguments.get("session").is_some() {
        return refuse("no call may name a session; leave that argument out".into());
    }
    let Some(file) = arguments.get(OUT_FILE) else { return Ok(vec![declared, reviewed]) };
    let home = cx.site.home.path();
    if !file.as_str().is_some_and(|file| is_outside(Path::new(file), home)) {
        return refuse(format!(
            "{OUT_FILE} must be an absolute path in an existing folder outside {}",
            home.display()
        ));
    }
    Ok(vec![declared, reviewed, Class::Input])
}

/// False also where that cannot be known, as for a link to nowhere.
fn is_outside(file: &Path, home: &Path) -> bool {
    let existing = if file.symlink_metadata().is_ok() { Some(file) } else { file.parent() };
    let resolved = existing.filter(|_| file.is_absolute()).map(Path::canonicalize);
    matches!((resolved, home.canonicalize()), (Some(Ok(path)), Ok(home)) if !path.starts_with(&home))
}

fn tool(raw: &Value) -> Tool {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    Tool {
        name: text(&raw["name"]),
        description: raw["description"].as_str().unwrap_or_default().into(),
        schema: raw["inputSchema"].to_string(),
        capabilities: raw["capabilities"].as_array().into_iter().flatten().map(text).collect(),
    }
}

fn reply(result: &Value, cx: &mut Context) -> Result<Reply, CallError> {
    let (mut lines, mut image) = (Vec::new(), None);
    for block in result["content"].as_array().into_iter().flatten() {
        let field = |name: &str| block[name].as_str().unwrap_or_default();
        let (kind, format) = (one_line(field("type"), 40), one_line(field("mimeType"), 40));
        let why = match kind.as_str() {
            "text" => {
                lines.push(field("text").to_owned());
                continue;
            }
            "image" if image.is_some() => "a result holds one image".into(),
            "image" if !cx.ticket.permit().allows(Class::Observe) => {
                "capture is not granted".into()
            }
            "image" => match decode(field("data")) {
                Ok(pixels) => {
                    image = Some(cx.image(pixels)?);
                    continue;
                }
                Err(why) => why.to_string(),
            },
            _ => "it is not supported".into(),
        };
        lines.push(format!("[{kind} content ({format}) is left out: {why}]"));
    }
    Ok(Reply {
        text: lines.join("\n"),
        structured: result.get("structuredContent").map(Value::to_string),
        image,
        failed: !matches!(result["isError"], Value::Null | Value::Bool(false)),
    })
}

#[derive(Debug, thiserror::Error)]
enum BadImage {
    #[error(transparent)]
    Encoding(#[from] base64::DecodeError),
    #[error(transparent)]
    Content(#[from] agent_image::DecodeError),
}

fn decode(base64: &str) -> Result<Pixels, BadImage> {
    Ok(Pixels::decode(&BASE64_STANDARD.decode(base64)?)?)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    #[test]
    fn no_spelling_of_a_path_in_the_home_is_outside_it() {
        let root = tempfile::tempdir().unwrap();
        let (root, home) = (root.path(), root.path().join("home"));
        std::fs::create_dir(&home).unwrap();
        symlink(&home, root.join("link")).unwrap();
        symlink(home.join("new.png"), root.join("dangling.png")).unwrap();
        assert!(is_outside(&root.join("shot.png"), &home));
        for inside in ["home/a", "link/a", "home/../home/a", "dangling.png", "new/../home/a"] {
            assert!(!is_outside(&root.join(inside), &home), "{inside}");
        }
        assert!(!is_outside(Path::new("~/.agent/a"), &home));
        assert!(!is_outside(Path::new("./a"), &home));
    }
}
