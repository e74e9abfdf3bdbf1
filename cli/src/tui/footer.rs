//! The last row: access, mode, model and tokens. As it narrows, access is the last to go.

use super::theme::{ACCENT, AMBER, DIM};
use super::transcript::Tokens;
use super::words;
use super::wrap::fit;
use agent_core::Place;
use agent_core::session::{Connection, Status};
use ratatui::text::{Line, Span};

const GAP: &str = " · ";

/// In the order that they are kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Access,
    Mode,
    Shared,
    Reach,
    Shell,
    Model,
    Tokens,
    Profile,
    Context,
}

pub fn line(status: &Status, tokens: &Tokens, width: usize) -> Line<'static> {
    let mut parts = parts(status, tokens);
    let needed = |parts: &[(Part, Span)]| {
        parts.iter().map(|(_, text)| text.width() + GAP.chars().count()).sum::<usize>() + 1
    };
    while parts.len() > 1 && needed(&parts) > width {
        let least = (0..parts.len()).max_by_key(|index| parts[*index].0);
        parts.remove(least.unwrap_or(0));
    }
    let (left, right): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|(part, _)| *part < Part::Model);
    let [left, right] = [left, right].map(|side| {
        let spans = side.into_iter().flat_map(|(_, text)| [Span::styled(GAP, DIM), text]);
        fit(&spans.skip(1).collect::<Vec<_>>(), width)
    });
    let spare = width.saturating_sub(left.width() + right.width());
    let margin = spare.min(2);
    let blank = |cells: usize| Span::raw(" ".repeat(cells));
    let middle = blank((spare - margin).saturating_sub(1));
    [blank(margin)].into_iter().chain(left).chain([middle]).chain(right).collect()
}

fn parts(status: &Status, tokens: &Tokens) -> Vec<(Part, Span<'static>)> {
    let mut parts = Vec::new();
    let mut add =
        |part, text: &str, style| parts.push((part, Span::styled(text.to_owned(), style)));
    let desktop = status.consent.desktop().map(|live| &live.grant.terms);
    match status.connection {
        Connection::Closing => add(Part::Access, "computer off", DIM),
        Connection::Connecting => add(Part::Access, "connecting…", DIM),
        Connection::On => add(Part::Access, "computer on", AMBER.bold()),
        _ if desktop.is_some() => add(Part::Access, "computer on", AMBER.bold()),
        Connection::Installing | Connection::Off => {}
    }
    if let Some(terms) = desktop {
        match terms.place {
            Place::Mine => {}
            Place::Private => add(Part::Reach, "private", AMBER),
            Place::Sandbox(_) => add(Part::Reach, "sandbox", AMBER),
            Place::ConfinedDesktop(_) | Place::ConfinedShell(_) => {
                add(Part::Reach, "confined", AMBER)
            }
            Place::Browser { .. } => add(Part::Reach, "browser", AMBER),
        }
        words::limits(terms).for_each(|limit| add(Part::Reach, &limit, AMBER));
    }
    if status.consent.taken_over {
        add(Part::Mode, "you have taken over", ACCENT.bold());
    }
    if status.consent.shared {
        add(Part::Shared, "shared", AMBER);
    }
    if status.connection == Connection::Installing {
        add(Part::Mode, "installing…", DIM);
    }
    match status.consent.plan {
        true => add(Part::Mode, "plan mode", ACCENT.bold()),
        false => add(Part::Mode, "act mode", DIM),
    }
    if !matches!(status.shell_mode, "" | "none") {
        let style = if status.consent.shell().is_some() { AMBER } else { DIM };
        add(Part::Shell, &format!("shell {}", status.shell_mode), style);
    }
    if let Some(profile) = &status.profile {
        add(Part::Profile, &format!("profile {profile}"), DIM);
    }
    if let Some(model) = &status.model {
        add(Part::Model, model, DIM);
    }
    if tokens.context > 0 {
        add(Part::Context, &format!("context {}", words::tokens(tokens.context)), DIM);
        let (input, output) =
            (words::tokens(tokens.total.input), words::tokens(tokens.total.output));
        add(Part::Tokens, &format!("tokens {input} in, {output} out"), DIM);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn access_shows_at_every_width_that_can_hold_it() {
        let mut status = Status {
            connection: Connection::On,
            model: Some("a-model-with-a-long-name".into()),
            shell_mode: "local",
            ..Status::default()
        };
        status.consent.shared = true;
        for width in "computer on".len()..120 {
            let line = line(&status, &Tokens::default(), width);
            assert!(line.width() <= width && line.to_string().contains("computer on"), "{line}");
        }
    }
}
