//! `agent computer flow`: a flow, run by a sharing session. `/flow run` takes the same arguments.

use super::tool::unanswered;
use crate::failure::{Failure, Outcome};
use agent_core::ErrorCode;
use agent_core::flow::FlowRequest;
use agent_core::text::inert;
use agent_home::{Home, expand_tilde};
use agent_link::Client;
use std::io::{self, Write};
use std::path::{PathBuf, absolute};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: RunArgs,
    /// Which sharing session, if there are several; the start of its id is enough
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The name that the transcript and the record show for its calls
    #[arg(long, value_name = "NAME", default_value = "agent computer flow")]
    caller: String,
}

#[derive(clap::Parser)]
pub struct RunArgs {
    /// The flow
    file: PathBuf,
    /// A value for one of its parameters
    #[arg(value_name = "NAME=VALUE", value_parser = named_value)]
    values: Vec<(String, String)>,
    /// Run once for each row of this CSV file, whose headings name the parameters
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,
    /// Begin with this row, counted from 1 below the headings
    #[arg(long, value_name = "N", requires = "each")]
    from: Option<u64>,
}

impl From<RunArgs> for FlowRequest {
    fn from(RunArgs { file, values, each, from }: RunArgs) -> Self {
        Self { file: expand_tilde(&file), values, each: each.as_deref().map(expand_tilde), from }
    }
}

pub fn run(Args { run, session, caller }: Args) -> Outcome {
    let (home, given) = (Home::locate()?, FlowRequest::from(run));
    let (file, each) = (absolute(&given.file)?, given.each.as_ref().map(absolute).transpose()?);
    let request = FlowRequest { file, each, ..given };
    let ran =
        async { Client::connect(&home, session.as_deref(), &caller).await?.flow(request).await };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let answer = runtime.block_on(ran).unwrap_or_else(|error| unanswered(&error));
    match answer.code {
        None => Ok(writeln!(io::stdout(), "{}", inert(&answer.text))?),
        Some(ErrorCode::NotAuthorized) => Err(Failure::Refused(answer.text)),
        Some(_) => Err(Failure::Failed(answer.text)),
    }
}

fn named_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("write name=value, with quotes around blanks")?;
    Ok((name.into(), value.into()))
}
