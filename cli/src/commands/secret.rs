//! `agent secret`: the values that the keyring holds for `[secrets.NAME]`.

use crate::failure::{Failure, Outcome, notice};
use agent_core::text::one_line;
use agent_home::Home;
use agent_home::settings::{SecretSource, Settings};
use std::io::{self, IsTerminal, Read, Write};

const MOST_BYTES: u64 = 16 << 10;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store a value, which is asked for or read from stdin
    Set { name: String },
    /// List the secrets of config.toml, with no values
    List,
    /// Take a value out of the keyring
    Remove { name: String },
}

pub fn run(command: Command) -> Outcome {
    let settings = || Settings::load(&Home::locate()?, None).map_err(Failure::failed);
    match command {
        Command::Set { name } => set(&name.to_lowercase(), &settings()?),
        Command::List => list(&settings()?),
        Command::Remove { name } => {
            match agent_secrets::remove(&name.to_lowercase()).map_err(Failure::Failed)? {
                true => Ok(()),
                false => Err(Failure::Failed(format!(
                    "the keyring has no secret {name}; `agent secret list` shows them"
                ))),
            }
        }
    }
}

fn set(name: &str, settings: &Settings) -> Outcome {
    let source = settings.secret_sources.get(name);
    if source.is_some_and(|source| *source != SecretSource::Keyring) {
        return Err(Failure::Usage(format!(
            "[secrets.{name}] has `env` or `command`; remove that line to use the keyring"
        )));
    }
    let mut value = String::new();
    if io::stdin().is_terminal() {
        value = rpassword::prompt_password(format!("Value of {}: ", one_line(name, 64)))?;
    } else {
        io::stdin().take(MOST_BYTES).read_to_string(&mut value)?;
    }
    let value = value.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    agent_secrets::store(name, value)
        .map_err(|why| Failure::Failed(format!("nothing was stored: {why}")))?;
    if source.is_none() {
        notice(format!(
            "stored. To use it, add [secrets.{name}] with `sites` or `apps` to config.toml"
        ));
    }
    Ok(())
}

fn list(settings: &Settings) -> Outcome {
    if settings.rules.secrets.is_empty() {
        notice("there are no secrets; add [secrets.NAME] with `sites` or `apps` to config.toml");
    }
    for secret in &settings.rules.secrets {
        let source = match &settings.secret_sources[&secret.name] {
            SecretSource::Variable(name) => format!("from the variable {name}"),
            SecretSource::Command(words) => format!("from the command {}", words[0]),
            SecretSource::Keyring => match agent_secrets::stored(&secret.name) {
                Ok(Some(_)) => "in the keyring".into(),
                Ok(None) => format!("not stored yet; run `agent secret set {}`", secret.name),
                Err(why) => why,
            },
        };
        writeln!(io::stdout(), "{}", one_line(&format!("{secret}: {source}"), usize::MAX))?;
    }
    Ok(())
}
