//! What the person is told about the settings.

use super::context::{Outbox, SessionView};
use crate::gate::{Access, Bar};
use crate::{Place, SavedChoice, Surface};

/// The place that the dashboard is about.
pub fn place_of_interest(view: &SessionView) -> Place {
    let (consent, policy) = (&view.ledger.consent, view.gate.policy());
    let saved = match &consent.choice {
        SavedChoice::On(terms) => Some(&terms.place).filter(|place| policy.reaches(place)),
        SavedChoice::Unset | SavedChoice::Off(_) => None,
    };
    consent.desktop_place().or(saved).unwrap_or(&policy.place).clone()
}

pub fn announce_settings(view: &SessionView, out: &mut Outbox) {
    let SessionView { config, gate, ledger, .. } = view;
    config.warning.iter().for_each(|warning| out.warn(warning));
    let policy = gate.policy();
    if config.surface != Surface::Tui || policy.bar == Some(Bar::UnreadableSettings) {
        return;
    }
    let in_advance = gate.answers_in_advance(ledger);
    let desktop = match gate.access(ledger) {
        Access::Barred(bar) => format!("No desktop or commands: {}.", bar.explain()),
        _ if in_advance => "Unattended: the model gets desktop access with no prompt.".into(),
        _ if ledger.consent.desktop().is_some() => {
            "The model has desktop access until /computer off.".into()
        }
        _ if policy.may_ask => "The model may ask for desktop access.".into(),
        _ => "The model gets desktop access only from /computer on.".into(),
    };
    let place = &config.workspace;
    let commands = match &policy.shell {
        _ if policy.bar.is_some() => String::new(),
        None if cfg!(target_os = "linux") && config.warning.is_none() => format!(
            " It can use the files in {place}, and runs no commands. For commands that are kept to \
             that folder: agent config set shell.mode confined"
        ),
        None => format!(" It can use the files in {place}, and runs no commands."),
        Some(Place::ConfinedShell(how)) if !in_advance => {
            format!(" After one prompt it can run commands in {place}, {how}.")
        }
        Some(Place::Mine) if !in_advance => {
            format!(" After one prompt it can run commands in {place}.")
        }
        Some(_) => format!(" It can run commands in {place}."),
    };
    let profile = config.profile.as_ref().map(|name| format!("Profile {name}. "));
    out.info(format!("{}{desktop}{commands}", profile.unwrap_or_default()));
    if let Some(Err(why)) = &config.backend {
        out.warn(format!("The computer tool is not offered: {why}"));
    }
    if let Err(why) = &config.model {
        out.warn(why);
    }
}

pub fn announce_model(config: &super::Config, out: &mut Outbox) {
    match &config.model {
        Ok(model) => out.info(format!("The model is {} ({}).", model.name, model.provider)),
        Err(why) => out.warn(why),
    }
}

pub fn announce_models(models: Result<Vec<String>, super::Problem>, out: &mut Outbox) {
    const LISTED: usize = 100;
    match models {
        Ok(names) if names.is_empty() => out.info("The server lists no models."),
        Ok(names) => {
            let shown =
                Vec::from_iter(names.iter().take(LISTED).map(|it| crate::text::one_line(it, 100)));
            let more =
                (names.len() > LISTED).then(|| format!(" and {} more", names.len() - LISTED));
            out.info(format!(
                "The server offers {}{}.",
                shown.join(", "),
                more.unwrap_or_default()
            ));
        }
        Err(why) => out.warn(format!("The server's models cannot be listed: {why}")),
    }
}
