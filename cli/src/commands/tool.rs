//! `agent computer tool`: a sharing session's desktop grant, for scripts.

use super::run::stdin;
use crate::failure::{Failure, Outcome, notice};
use agent_core::computer::ACTIONS;
use agent_core::text::{inert, json_line, one_line};
use agent_core::{CallError, ErrorCode, Finished};
use agent_home::{Existing, Home};
use agent_link::{Answer, Client, LinkError, MAX_ARGUMENT_BYTES, ToolInfo};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Which sharing session, if there are several; the start of its id is enough
    #[arg(long, global = true, value_name = "ID")]
    session: Option<String>,
    /// The name that the transcript and the record show for these calls
    #[arg(long, global = true, value_name = "NAME", default_value = "agent computer tool")]
    caller: String,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// The actions and the backend's own tools, and whether each is allowed
    List,
    /// One tool's description and arguments
    Describe {
        /// An action, or a tool of the backend's own
        #[arg(long)]
        name: String,
    },
    /// Make one call under the shared grant
    Call(CallArgs),
}

#[derive(clap::Args)]
struct CallArgs {
    /// An action, or a tool of the backend's own
    #[arg(long)]
    name: String,
    /// A JSON object, or - to read one from stdin
    #[arg(long, value_name = "JSON")]
    arguments_json: Vec<String>,
    /// Short for --arguments-json -
    #[arg(value_name = "-", value_parser = ["-"], hide_possible_values = true)]
    stdin: Option<String>,
    /// Save the result's PNG here
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let home = Home::locate()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let connect = || Client::connect(&home, args.session.as_deref(), &args.caller);
    let tools = || runtime.block_on(async { connect().await?.tools().await }).map_err(failure);
    match &args.command {
        Command::List => list(&tools()?, args.json),
        Command::Describe { name } => describe(&tools()?, name, args.json),
        Command::Call(call) => {
            let arguments = call.arguments()?.to_string();
            let answer = runtime.block_on(async { connect().await?.call(&arguments).await });
            call.report(answer.unwrap_or_else(|error| unanswered(&error)), args.json)
        }
    }
}

/// A failure of the link, in the form of any other result.
pub fn unanswered(error: &LinkError) -> Answer {
    let code = match error {
        _ if error.is_refusal() => ErrorCode::NotAuthorized,
        LinkError::Lost(_) => ErrorCode::HelperUnavailable,
        LinkError::Several(_) => ErrorCode::InvalidArgument,
        _ => ErrorCode::Internal,
    };
    let sent = matches!(error, LinkError::Lost(_));
    failed(CallError { sent, ..code.because(error.to_string()).unanswered() })
}

pub fn failed(error: CallError) -> Answer {
    Finished::from(error).into()
}

fn failure(error: LinkError) -> Failure {
    if error.is_refusal() { Failure::Refused(error.to_string()) } else { Failure::failed(error) }
}

fn list(tools: &[ToolInfo], json: bool) -> Outcome {
    let mut out = io::stdout().lock();
    if json {
        return Ok(writeln!(out, "{}", json_line(&tools.iter().map(summary).collect()))?);
    }
    let width = tools.iter().map(|tool| tool.name.len().min(40)).max().unwrap_or(0);
    for tool in tools {
        let kind = if tool.own { "backend" } else { "action" };
        let (verdict, about) = match &tool.denied {
            Some(reason) => ("denied", one_line(reason, 200)),
            None => ("allowed", one_line(&tool.description, 80)),
        };
        writeln!(out, "{:width$}  {kind:7}  {verdict:7}  {about}", one_line(&tool.name, 40))?;
    }
    Ok(())
}

fn describe(tools: &[ToolInfo], name: &str, json: bool) -> Outcome {
    let named = tools.iter().filter(|tool| tool.name == name);
    let Some(tool) = named.min_by_key(|tool| tool.own) else {
        return Err(Failure::Failed(format!(
            "there is no tool {name:?}; see `agent computer tool list`"
        )));
    };
    let schema: Value = serde_json::from_str(&tool.schema).unwrap_or_default();
    let text = if json {
        let mut whole = summary(tool);
        whole["schema"] = schema;
        json_line(&whole)
    } else {
        let verdict =
            tool.denied.as_ref().map_or("allowed".into(), |reason| format!("denied: {reason}"));
        inert(&format!("{name} ({verdict})\n{}\n{schema:#}", tool.description)).into()
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

fn summary(tool: &ToolInfo) -> Value {
    json!({
        "name": tool.name,
        "kind": if tool.own { "backend" } else { "action" },
        "allowed": tool.denied.is_none(),
        "reason": tool.denied,
        "description": tool.description,
    })
}

impl CallArgs {
    /// As the `computer` tool takes them.
    fn arguments(&self) -> Result<Value, Failure> {
        let sources: Vec<&str> =
            self.arguments_json.iter().chain(&self.stdin).map(String::as_str).collect();
        let text = match sources[..] {
            [] => "{}".into(),
            ["-"] => stdin::read("the JSON", MAX_ARGUMENT_BYTES)?,
            [text] => text.into(),
            _ => {
                let problem = "the arguments come from one source: give --arguments-json JSON or --arguments-json -, not both";
                return Err(Failure::Usage(problem.into()));
            }
        };
        let mut fields: Map<String, Value> = serde_json::from_str(&text).map_err(|error| {
            Failure::Usage(format!(
                "the arguments are not a JSON object: {error}. If a shell changed the quotes, pipe them to --arguments-json -"
            ))
        })?;
        if !ACTIONS.contains(&&*self.name) {
            return Ok(json!({"action": "call", "tool": self.name, "arguments": fields}));
        }
        match fields.shift_insert(0, "action".into(), self.name.clone().into()) {
            Some(other) if other != *self.name => Err(Failure::Usage(format!(
                "the arguments name the action {other}, and --name another; take \"action\" out of them"
            ))),
            _ => Ok(fields.into()),
        }
    }

    fn report(&self, answer: Answer, json: bool) -> Outcome {
        // Saved first, so that it is there for whoever reads the result.
        let saved = self.save(&answer, json);
        let printed = if json {
            let mut result = json!({"ok": answer.ok, "text": answer.text});
            if let Some(image) = &answer.image {
                result["image"] = BASE64_STANDARD.encode(image).into();
            }
            if let Some(code) = answer.code {
                result["error"] = code.to_string().into();
            }
            result["facts"] = json!(answer.facts);
            writeln!(io::stdout(), "{}", json_line(&result))
        } else if answer.ok {
            writeln!(io::stdout(), "{}", inert(answer.text.trim_end()))
        } else {
            Ok(())
        };
        match answer.code {
            _ if answer.ok => saved.and(printed.map_err(Failure::from)),
            Some(ErrorCode::NotAuthorized) => Err(Failure::Refused(answer.text)),
            Some(ErrorCode::ActionUnavailable) if !ACTIONS.contains(&&*self.name) => {
                let (text, name) = (answer.text, &self.name);
                Err(Failure::Failed(format!(
                    "{text}\nFor whether {name:?} is a tool here, see `agent computer tool list`"
                )))
            }
            _ => Err(Failure::Failed(answer.text)),
        }
    }

    fn save(&self, answer: &Answer, json: bool) -> Outcome {
        match (&answer.image, &self.image) {
            (Some(png), Some(path)) => {
                let file = Home::locate()?.export(path, Existing::Replace);
                file.and_then(|mut file| file.write_all(png)).map_err(|error| {
                    Failure::Failed(format!(
                        "the call ran, but {} cannot be written: {error}; observe again with \
                         another --image",
                        path.display()
                    ))
                })?;
            }
            (Some(_), None) if !json => notice("the result has an image; --image FILE saves it"),
            (None, Some(_)) if answer.ok => notice("the result has no image, so none was saved"),
            _ => {}
        }
        Ok(())
    }
}
