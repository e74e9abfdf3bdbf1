//! `agent computer doctor`: a bounded diagnosis of each backend, and of confinement.

use super::plugin::catalogue;
use crate::failure::Outcome;
use agent_core::text::{json_line, one_line};
use agent_plugins::{Diagnosis, Health};
use serde_json::json;
use std::io::{self, Write};
use std::thread;

const MAX_TEXT: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON array of objects with `backend`, `health`, `cause` and `fix`
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let catalogue = &catalogue()?;
    // Side by side, so that the slowest backend bounds the whole.
    let mut found: Vec<(&str, Diagnosis)> = thread::scope(|scope| {
        let diagnose = |name| scope.spawn(move || (name, catalogue.diagnose(name)));
        let running: Vec<_> = catalogue.names().map(diagnose).collect();
        running.into_iter().map(|one| one.join().expect("a diagnosis does not panic")).collect()
    });
    found.extend(cfg!(target_os = "linux").then(|| ("confinement", confinement())));
    let mut out = io::stdout().lock();
    if args.json {
        let rows = found.iter().map(|(name, Diagnosis { health, cause, fix })| {
            json!({ "backend": name, "health": health, "cause": cause, "fix": fix })
        });
        return Ok(writeln!(out, "{}", json_line(&rows.collect()))?);
    }
    for (name, Diagnosis { health, cause, fix }) in found {
        writeln!(out, "{name}: {health}\n  Cause: {}", one_line(&cause, MAX_TEXT))?;
        if let Some(fix) = fix {
            writeln!(out, "  Fix:   {}", one_line(&fix, MAX_TEXT))?;
        }
    }
    Ok(())
}

fn confinement() -> Diagnosis {
    let Err(refusal) = agent_confine::try_out().map_err(|refusal| refusal.to_string()) else {
        let cause = "bubblewrap ran a command in namespaces of its own".into();
        return Diagnosis { health: Health::Healthy, cause, fix: None };
    };
    let (cause, fix) = refusal.rsplit_once("; ").unwrap_or((&refusal, ""));
    Diagnosis { health: Health::Unknown, cause: cause.into(), fix: Some(fix.into()) }
}
