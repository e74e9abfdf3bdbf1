//! `agent plugin`: list, install and remove backends.

use super::confirm::confirm;
use crate::failure::{Failure, Outcome, notice};
use agent_core::text::{json_line, one_line};
use agent_core::{Event, Hash, Install, InstallOutcome};
use agent_home::Home;
use agent_home::settings::Settings;
use agent_plugins::{Catalogue, Package};
use agent_store::{Append, Store, StoreError};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_LINE: usize = 300;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the built-in and installed backends
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Show what a component asks for, and install it once you confirm
    Install {
        /// A component built against wit/
        file: PathBuf,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Remove an installed backend
    Remove {
        /// As `agent plugin list` shows it
        name: String,
    },
}

pub fn run(args: Args) -> Outcome {
    match args.command {
        Command::List { json } => list(json),
        Command::Install { file, yes } => install(&file, yes),
        Command::Remove { name } => remove(&name),
    }
}

/// For commands that only look. They still answer if the settings or the log cannot be read.
pub fn catalogue() -> Result<Catalogue, Failure> {
    let home = Home::locate()?;
    let settings = Settings::load(&home, None).unwrap_or_else(|error| {
        notice(format!("the default settings are assumed: {error}"));
        Settings::default()
    });
    let installed = installed(&home).unwrap_or_else(|error| {
        notice(format!("installed plugins are left out: {error}"));
        BTreeMap::new()
    });
    Ok(Catalogue::new(&home, Arc::new(settings), installed))
}

fn installed(home: &Home) -> Result<BTreeMap<String, Hash>, StoreError> {
    let Some(store) = Store::inspect(home.path())? else { return Ok(BTreeMap::new()) };
    Ok(store.machine()?.plugins)
}

fn list(as_json: bool) -> Outcome {
    let catalogue = catalogue()?;
    let mut out = io::stdout().lock();
    let mut rows = Vec::new();
    for name in catalogue.names() {
        let source = if catalogue.is_installed(name) { "installed" } else { "built-in" };
        let package = catalogue.package(name).map_err(|error| error.to_string());
        let (found, error) = (package.as_ref().ok(), package.as_ref().err());
        let description = found.map(|package| &package.manifest.description);
        rows.push(json!({
            "name": name,
            "source": source,
            "description": description,
            "imports": found.map(|package| &package.manifest.imports),
            "hash": found.map(|package| package.hash.to_string()),
            "error": error,
        }));
        if let Some(text) = description.or(error).filter(|_| !as_json) {
            writeln!(out, "{name:<12} {source:<10} {}", one_line(text, 2 * MAX_LINE))?;
        }
    }
    if as_json {
        writeln!(out, "{}", json_line(&json!(rows)))?;
    }
    Ok(())
}

fn install(file: &Path, yes: bool) -> Outcome {
    let home = Home::locate()?;
    let catalogue = changing(&home)?;
    let package = Package::read(file).map_err(Failure::failed)?;
    catalogue.vet(&package).map_err(Failure::failed)?;
    let (name, hash) = (package.manifest.name.clone(), package.hash);

    // The question is on stderr, so what it is about goes there too.
    let mut shown = io::stderr();
    writeln!(shown, "{name}: {}", one_line(&package.manifest.description, MAX_LINE))?;
    writeln!(shown, "BLAKE3 {hash}")?;
    let requests = package.manifest.requests();
    writeln!(shown, "It asks for{}", if requests.is_empty() { " nothing." } else { ":" })?;
    for request in requests {
        writeln!(shown, "  {}", one_line(&request, usize::MAX))?;
    }
    if catalogue.is_installed(&name) {
        writeln!(shown, "It replaces the installed plugin of that name.")?;
    }
    if !yes && !confirm("Install it?")? {
        return Err(Failure::failed("nothing was installed; answer y to install it"));
    }

    let store = open(&home)?;
    let what = Install::Plugin { name: name.clone(), hash };
    record(&store, Event::InstallStarted { what: what.clone() })?;
    let saved = package.save(&home);
    let outcome = if saved.is_ok() { InstallOutcome::Succeeded } else { InstallOutcome::Failed };
    record(&store, Event::Installed { what, outcome })?;
    saved.map_err(|error| file_failure("write", &home, &name, &error))?;
    let next = format!("agent config set computer.backend {name}");
    Ok(writeln!(io::stdout(), "Installed {name}. To use it, run `{next}`.")?)
}

fn remove(name: &str) -> Outcome {
    let home = Home::locate()?;
    let catalogue = changing(&home)?;
    if !catalogue.is_installed(name) {
        let built_in = catalogue.names().any(|own| own == name);
        let why = if built_in { "is built in and cannot be removed" } else { "is not installed" };
        return Err(Failure::Failed(format!("{name} {why}; see `agent plugin list`")));
    }
    record(&open(&home)?, Event::PluginRemoved { name: name.into() })?;
    catalogue.delete_files(name).map_err(|error| file_failure("delete", &home, name, &error))?;
    if Settings::load(&home, None).is_ok_and(|settings| settings.computer.backend == name) {
        notice("computer.backend still names it; run `agent config set computer.backend auto`");
    }
    Ok(writeln!(io::stdout(), "Removed {name}.")?)
}

/// For commands that change the list, which needs the log and no setting.
fn changing(home: &Home) -> Result<Catalogue, Failure> {
    Ok(Catalogue::new(home, Arc::default(), installed(home).map_err(Failure::failed)?))
}

fn open(home: &Home) -> Result<Store, Failure> {
    home.create()?;
    Store::open(home.path()).map_err(Failure::failed)
}

fn record(store: &Store, event: Event) -> Outcome {
    let (time, entries) = (agent_home::now(), vec![event.into()]);
    let appended = store.append(Append { session: None, expect: None, time, entries });
    appended.map(drop).map_err(Failure::failed)
}

fn file_failure(verb: &str, home: &Home, name: &str, error: &io::Error) -> Failure {
    let path = Package::path(home, name);
    Failure::Failed(format!("cannot {verb} {}: {error}; check that folder", path.display()))
}
