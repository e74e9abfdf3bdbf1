//! What the person reads before saying yes. Each prompt fits a terminal of 80 by 24.

use crate::session::Prompt;
use crate::session::lifecycle::ClosingCommand;
use crate::text::one_line;
use crate::{Grant, Place, Scope, Terms};
use std::time::Duration;

const SCREENSHOTS: &str =
    "Screenshots and screen text go to the model's provider and stay in the log.";
const CONTROL: &str = "You are not asked before each action. Control can launch commands, and so \
                       can change whatever you can, these settings included.";
const BROWSER_CONTROL: &str = "You are not asked before each action. It can open any site that \
                               this machine reaches, upload files of the workspace, and save \
                               downloads there. It cannot open other apps.";
const ENDING: &str =
    "/computer off ends it at once, as does `agent computer stop` in any terminal.";

pub fn turn_on(terms: &Terms, duration: Option<Duration>, note: Option<String>) -> Prompt {
    let saving = match (duration, terms.apps.is_empty()) {
        (Some(duration), _) => {
            let span = span(duration);
            format!("This is saved for this session only, and ends {span} after you confirm.")
        }
        (None, false) => "This is saved for this session only.".into(),
        (None, true) => "This is saved for this session, and new sessions start with it on.".into(),
    };
    let reach = format!("The model will see and control {}", desktop(terms));
    let text = note.into_iter().chain([
        format!("{reach} {SCREENSHOTS}"),
        control(terms).into(),
        format!("{saving} {ENDING}"),
    ]);
    prompt("Turn on computer access?", "Turn on", text)
}

/// For a grant that lasts as long as this process.
pub fn allow(grant: &Grant, workspace: &str) -> Prompt {
    let lasting = format!("This lasts until the session closes. {ENDING}");
    let desktop = desktop(&grant.terms);
    let (title, reach) = match grant.scopes.as_slice() {
        [Scope::Shell] => {
            return prompt("Allow commands?", "Allow", [shell(grant, workspace), lasting]);
        }
        [Scope::Capture] => (
            "Allow screen capture?",
            format!("The model asks to see {desktop} Control is asked for separately."),
        ),
        [Scope::Control] => (
            "Allow control of the mouse and keyboard?",
            format!("The model asks to control {desktop}"),
        ),
        _ => ("Allow capture and control?", format!("The model will see and control {desktop}")),
    };
    prompt(
        title,
        "Allow",
        [format!("{reach} {SCREENSHOTS}"), control(&grant.terms).into(), lasting],
    )
}

pub fn share() -> Prompt {
    let text = [
        "Any program that runs as you will be able to use this session's desktop access, through \
         `agent mcp` and `agent computer tool`. What it sees goes wherever that program sends it.",
        "Its calls raise no prompt. They show here and are recorded under the name that it gives.",
        "Sharing is never saved. It ends with any revocation, a session switch or plan mode.",
    ];
    prompt("Share desktop access with your other programs?", "Share", text.map(String::from))
}

pub fn install(text: Vec<String>) -> Prompt {
    prompt("Install Cua Driver?", "Install", text)
}

pub fn secret(label: &str) -> Prompt {
    let text = format!(
        "The flow asks for “{label}”. What you enter is not put in the flow, and is masked in \
         every view. It stays in this session's content \
         until you forget the session."
    );
    Prompt { secret: true, ..prompt("Password for the flow", "Use", [text]) }
}

pub fn discard(ending: &ClosingCommand, kept: &str, windows: &[String]) -> Prompt {
    const NAMED: usize = 4;
    let (title, confirm) = match ending {
        ClosingCommand::Close => (format!("Close {kept}?"), "Close"),
        ClosingCommand::Switch(_) => (format!("Switch sessions, and close {kept}?"), "Switch"),
        ClosingCommand::Quit => (format!("Quit, and close {kept}?"), "Quit"),
    };
    let mut names: Vec<String> = windows.iter().take(NAMED).map(|it| one_line(it, 70)).collect();
    names.extend((windows.len() > NAMED).then(|| format!("{} more", windows.len() - NAMED)));
    let text = [
        format!("Text was entered in what is still open there: {}.", names.join("; ")),
        "Whatever has not been saved there is lost. To keep that, cancel and have it saved first."
            .into(),
    ];
    prompt(&title, confirm, text)
}

/// Such as `1h 30m`.
fn span(time: Duration) -> String {
    let (seconds, millis) = (time.as_secs(), time.subsec_millis().into());
    let units =
        [(seconds / 3600, "h"), (seconds / 60 % 60, "m"), (seconds % 60, "s"), (millis, "ms")];
    let used = units.iter().filter(|(count, _)| *count > 0);
    let words: Vec<String> = used.map(|(count, unit)| format!("{count}{unit}")).collect();
    if words.is_empty() { "0s".into() } else { words.join(" ") }
}

fn desktop(terms: &Terms) -> String {
    let apps = terms.apps.join(", ");
    match &terms.place {
        Place::Mine if apps.is_empty() => "your whole desktop, with every signed-in app.".into(),
        Place::Mine => format!("only {apps} on your desktop, with whatever is signed in there."),
        Place::Private => format!(
            "{}a private desktop, while you keep your mouse and keyboard. Its apps run as you, \
             with your files and sign-ins: it is no security boundary.",
            if apps.is_empty() { apps } else { format!("only {apps} on ") }
        ),
        Place::Sandbox(endpoint) => {
            format!("the whole desktop of the sandbox at {endpoint}, with every signed-in app.")
        }
        Place::Browser { profile: None, .. } => "a browser of its own, which starts empty.".into(),
        Place::Browser { profile: Some(name), .. } => {
            format!("a browser of its own, with whatever is signed in under its profile {name}.")
        }
        place => format!("{place}."),
    }
}

fn control(terms: &Terms) -> &'static str {
    if terms.place.is_a_browser() { BROWSER_CONTROL } else { CONTROL }
}

fn shell(grant: &Grant, workspace: &str) -> String {
    let reach = match grant.terms.place {
        Place::Sandbox(_) => "",
        _ => {
            " They run with your rights, which reach all your files, these settings and your desktop."
        }
    };
    format!(
        "The model asks to run commands in {workspace}.{reach} You are not asked before each \
         command. Output goes to the model's provider and stays in the log."
    )
}

fn prompt(title: &str, confirm: &str, text: impl IntoIterator<Item = String>) -> Prompt {
    let text = text.into_iter().collect();
    Prompt { id: 0, title: title.into(), text, confirm: confirm.into(), secret: false }
}
