//! The first screen, `/help`, and what `/model` and `/profile` say on their own.

use super::command::USAGES;
use super::theme::{ACCENT, DIM, PLAIN, STRONG};
use super::wrap::{Lines, labelled, wrap, wrap_text};
use agent_core::session::Status;
use ratatui::text::{Line, Span};

const FIRST_STEPS: &[(&str, &str)] = &[
    ("/computer on", "Let the model see and use your desktop"),
    ("/computer on browser", "Give it only a browser of its own; needs no display"),
    ("/computer on private", "Give it a desktop of its own, and keep your mouse"),
    ("  --confined", "Add this to keep its apps to this folder"),
    ("/computer off", "End that at once, even in the middle of a step"),
    ("/help", "List all commands and keys"),
];

const KEYS: &[(&str, &str)] = &[
    ("Enter", "Send; during a turn the message waits for its end"),
    ("Alt+Enter, Ctrl+J", "New line; so is Shift+Enter where the terminal reports it"),
    ("Esc", "Cancel the turn, or close what is open"),
    ("Tab", "Complete a command"),
    ("↑ ↓", "Earlier messages"),
    ("PgUp, PgDn, wheel", "Scroll; Ctrl+Home and Ctrl+End go to either end"),
    ("Ctrl+O", "Show calls in full, with larger pictures"),
    ("Shift+drag", "Select text, in most terminals"),
    ("Ctrl+C", "Cancel, or clear the draft; twice to leave"),
];

const SET_A_MODEL: &str = "No model is set. Start again with ANTHROPIC_API_KEY or OPENAI_API_KEY \
    set, or fill in [model] in the file that `agent config path` names.";

pub fn welcome(width: usize) -> Lines {
    let name = [
        Span::styled("agent", ACCENT.bold()),
        Span::styled(concat!(" ", env!("CARGO_PKG_VERSION")), DIM),
    ];
    let purpose = "A model uses this computer only when you allow it, and every step is recorded.";
    let steps = FIRST_STEPS.iter().copied();
    let is_for_linux = |step: &str| step.ends_with("private") || step.ends_with("confined");
    let steps: Vec<_> =
        steps.filter(|(step, _)| cfg!(target_os = "linux") || !is_for_linux(step)).collect();
    let head = [wrap(&name, width), wrap_text(purpose, PLAIN, width)].concat();
    [head, labelled(&steps, ACCENT, DIM, width)].join(&Line::default())
}

pub fn text(width: usize) -> Lines {
    // The one long list of arguments goes beside its summary, to keep the first column narrow.
    let commands = USAGES.iter().map(|usage| match usage.arguments.len() {
        0..16 => (usage.synopsis(), usage.summary.to_owned()),
        _ => (usage.words.to_owned(), format!("{}: {}", usage.summary, usage.arguments)),
    });
    let commands: Vec<_> = commands.collect();
    let commands: Vec<_> = commands.iter().map(|(a, b)| (a.as_str(), b.as_str())).collect();
    let section = |title: &'static str, rows: &[(&str, &str)]| {
        [vec![Line::styled(title, STRONG)], labelled(rows, ACCENT, PLAIN, width)].concat()
    };
    [section("Commands", &commands), section("Keys", KEYS)].join(&Line::default())
}

pub fn model(status: &Status) -> String {
    match &status.model {
        Some(model) => format!(
            "The model is {model}. /model NAME changes it until you leave, or switch to a profile \
             with another model."
        ),
        None => SET_A_MODEL.into(),
    }
}

pub fn profiles(status: &Status) -> String {
    if status.profiles.is_empty() {
        return "There are no profiles. Add one, such as [profiles.dev.shell], to the file that \
                `agent config path` names."
            .into();
    }
    format!(
        "Profiles: {}. In use: {}. /profile NAME switches, and /profile none goes back.",
        status.profiles.join(", "),
        status.profile.as_deref().unwrap_or("none"),
    )
}
