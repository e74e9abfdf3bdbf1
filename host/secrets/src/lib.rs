//! The values of the person's secrets. No error from here holds one.

use agent_core::text::one_line;
use agent_core::{CallError, ErrorCode};
use agent_home::settings::{SecretSource, Settings};
use agent_process::Spec;
use agent_ticket::Ticket;
use keyring::{Entry, Error};
use std::time::Duration;
use std::{env, thread};
use tokio::sync::oneshot;

const SERVICE: &str = "agent";
/// Long enough for the person to unlock a keyring or a password store.
const TIME_TO_UNLOCK: Duration = Duration::from_secs(120);
/// A shorter one is part of too many other texts to be masked.
const SHORTEST: usize = 4;
const LONGEST: usize = 1000;

/// It is fetched anew for each use.
pub fn value(name: &str, settings: &Settings, ticket: &Ticket) -> Result<String, CallError> {
    let ticket = ticket.extended(TIME_TO_UNLOCK);
    let value = match settings.secret_sources.get(name) {
        Some(SecretSource::Variable(variable)) => env::var(variable)
            .map_err(|_| format!("the variable {variable} was not set when agent started")),
        Some(SecretSource::Command(words)) => first_line_of(words, settings, &ticket),
        Some(SecretSource::Keyring) => {
            let ((sender, answer), own) = (oneshot::channel(), name.to_owned());
            thread::spawn(move || sender.send(stored(&own)));
            let stored = ticket.block_on(answer).ok().and_then(Result::ok);
            let missing =
                || format!("the keyring does not have it; `agent secret set {name}` stores it");
            stored
                .unwrap_or(Err("the keyring did not answer".into()))
                .and_then(|it| it.ok_or_else(missing))
        }
        None => Err("it is no longer in the settings".into()),
    };
    value.and_then(|value| check(&value).map(|()| value)).map_err(|why| {
        ErrorCode::HelperUnavailable
            .because(format!("the secret {name} was not entered: {why}. Tell the person"))
    })
}

/// None if the keyring does not have it.
pub fn stored(name: &str) -> Result<Option<String>, String> {
    match entry(name)?.get_password() {
        Err(Error::NoEntry) => Ok(None),
        value => value.map(Some).map_err(|error| unusable(&error)),
    }
}

pub fn store(name: &str, value: &str) -> Result<(), String> {
    check(value)?;
    entry(name)?.set_password(value).map_err(|error| unusable(&error))
}

/// False if the keyring did not have it.
pub fn remove(name: &str) -> Result<bool, String> {
    match entry(name)?.delete_credential() {
        Err(Error::NoEntry) => Ok(false),
        removed => removed.map(|()| true).map_err(|error| unusable(&error)),
    }
}

fn entry(name: &str) -> Result<Entry, String> {
    Entry::store_status().as_ref().map_err(unusable)?;
    Entry::new(SERVICE, name).map_err(|error| unusable(&error))
}

fn unusable(error: &Error) -> String {
    let cause = one_line(&error.to_string(), 200);
    format!(
        "the keyring cannot be used ({cause}); unlock it, or give the secret an `env` or a `command`"
    )
}

/// What it says on failure is left out, since that may hold the secret too.
fn first_line_of(words: &[String], settings: &Settings, ticket: &Ticket) -> Result<String, String> {
    let spec = settings
        .secret_variables()
        .iter()
        .fold(Spec::new(&words[0]).args(&words[1..]), Spec::env_remove);
    let output = spec.output(ticket.remaining(), LONGEST * 8, || ticket.is_stopped());
    let output = output.map_err(|error| format!("its command did not start: {error}"))?;
    match output.status {
        None => Err("its command did not end".into()),
        Some(status) if !status.success() => Err(format!("its command failed ({status})")),
        Some(_) => match str::from_utf8(&output.stdout) {
            Ok(text) => Ok(text.lines().next().unwrap_or_default().into()),
            Err(_) => Err("its command printed what is not UTF-8 text".into()),
        },
    }
}

/// A tab or a line break would carry the rest of it into another field.
fn check(value: &str) -> Result<(), String> {
    if (SHORTEST..=LONGEST).contains(&value.chars().count()) && !value.contains(char::is_control) {
        return Ok(());
    }
    Err(format!("its value must be one line of {SHORTEST} to {LONGEST} characters, with no tab"))
}
