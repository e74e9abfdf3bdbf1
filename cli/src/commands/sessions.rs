//! `agent sessions`: the list of sessions, and forgetting one's content.

use super::confirm::confirm;
use super::replay::printer;
use crate::failure::{Failure, Outcome, notice};
use agent_audit::{json, words};
use agent_home::{Home, now};
use agent_store::{Store, StoreError};
use std::io::{self, Write};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print an array of objects
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Erase a session's messages, arguments, results and images; who allowed what stays
    Forget {
        /// The session; the start of its id is enough
        id: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(args: Args) -> Outcome {
    let home = Home::locate()?;
    let store = Store::inspect(home.path()).map_err(Failure::failed)?;
    match (args.command, store) {
        (None, store) => list(store.as_ref(), &home, args.json),
        (Some(Command::Forget { id, yes }), Some(store)) => forget(&store, &home, &id, yes),
        (Some(Command::Forget { id, .. }), None) => Err(Failure::failed(StoreError::NoSession(id))),
    }
}

fn list(store: Option<&Store>, home: &Home, as_json: bool) -> Outcome {
    let sessions = store.map(|store| agent_audit::list(store, home)).transpose();
    let sessions = sessions.map_err(Failure::failed)?.unwrap_or_default();
    if as_json {
        writeln!(io::stdout(), "{}", json::sessions(&sessions))?;
    } else if sessions.is_empty() {
        notice("there are no sessions yet; start one with `agent`");
    } else {
        printer().sessions(&sessions)?;
    }
    Ok(())
}

fn forget(store: &Store, home: &Home, prefix: &str, yes: bool) -> Outcome {
    let id = store.resolve(prefix).map_err(Failure::failed)?;
    let Some(_held) = home.session_lock(id).take()? else {
        return Err(Failure::Failed(format!(
            "session {id} is open in another agent; quit that one, then forget it"
        )));
    };
    let question = format!(
        "Erase the messages, arguments, results and images of session {id} ({})?\n\
         This cannot be undone. Who allowed what, and which kinds of call ran, stays.",
        words::size(store.content_size(id))
    );
    if !yes && !confirm(&question)? {
        return Err(Failure::failed("cancelled; nothing was erased"));
    }
    let freed = words::size(store.forget(id, now()).map_err(Failure::failed)?);
    Ok(writeln!(io::stdout(), "Forgot the content of session {id}, and freed {freed}.")?)
}
