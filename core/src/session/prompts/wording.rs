//! What the person reads before saying yes. Each prompt fits a terminal of 80 by 24.

use crate::computer::quoted;
use crate::rules::{Deed, Doubt, Rules};
use crate::session::lifecycle::ClosingCommand;
use crate::session::{Aimed, Prompt};
use crate::text::one_line;
use crate::{AskBefore, CallTarget, Confinement, Grant, Place, Scope, Terms};
use std::time::Duration;

const NAMED: usize = 4;
const SCREENSHOTS: &str =
    "Screenshots and screen text go to the model's provider and stay in the log.";
const CONTROL: &str =
    "Control can launch commands, and so can change whatever you can, these settings included.";
const ENDING: &str =
    "/computer off ends it at once, as does `agent computer stop` in any terminal.";

pub fn turn_on(
    terms: &Terms,
    rules: &Rules,
    workspace: &str,
    duration: Option<Duration>,
    note: Option<String>,
) -> Prompt {
    let saving = match (duration, !terms.is_narrowed()) {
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
        control(terms, rules, workspace),
        format!("{saving} {ENDING}"),
    ]);
    prompt("Turn on computer access?", "Turn on", text)
}

/// For a grant that lasts as long as this process.
pub fn allow(grant: &Grant, rules: &Rules, workspace: &str) -> Prompt {
    let lasting = format!("This lasts until the session closes. {ENDING}");
    let desktop = desktop(&grant.terms);
    let (title, reach) = match grant.scopes.as_slice() {
        [Scope::Shell] => {
            return prompt("Allow commands?", "Allow", [shell(grant, rules, workspace), lasting]);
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
        [format!("{reach} {SCREENSHOTS}"), control(&grant.terms, rules, workspace), lasting],
    )
}

pub fn share() -> Prompt {
    let text = [
        "Any program that runs as you will be able to use this session's desktop access, through \
         `agent mcp` and `agent computer tool`. What it sees goes wherever that program sends it.",
        "Your rules hold for its calls too. They show here and are recorded under the name that it gives.",
        "Sharing is never saved. It ends with any revocation, a session switch or plan mode.",
    ];
    prompt("Share desktop access with your other programs?", "Share", text.map(String::from))
}

pub fn approve(Aimed { deed: own, why, picture }: &Aimed) -> Prompt {
    let doubt = match &own.doubt {
        Doubt::None => None,
        Doubt::Anything => Some("What it would press cannot be told.".into()),
        Doubt::OneOf(names) => {
            Some(format!("It may press one of: {}.", one_line(&names.join(", "), 150)))
        }
    };
    let question = own.question.iter().map(|it| format!("It answers: {}", one_line(it, 150)));
    let detail = (!own.detail.is_empty()).then(|| format!(", with {}", one_line(&own.detail, 300)));
    let text = [format!("{}{}.", deed(own), detail.unwrap_or_default())].into_iter();
    let text = text.chain(question).chain(doubt).chain([format!(
        "You are asked because {}. \"For this session\" also allows the same action on anything of \
         that name here, until access ends.",
        one_line(why, 200)
    )]);
    Prompt { may_last: true, picture: *picture, ..prompt("Allow this action?", "Once", text) }
}

/// Such as `click button "Pay" in Browser at shop.example ("Basket")`.
pub fn deed(deed: &Deed) -> String {
    let CallTarget { app, window, role, name } = &deed.target;
    if deed.command.is_some() {
        return format!("Run {name}");
    }
    let others = deed.names.iter().filter(|it| !name.contains(*it)).map(|it| quoted(it, 60));
    let mut others = Vec::from_iter(others);
    if others.len() > NAMED {
        let more = format!("and {} more", others.len() - NAMED);
        others.splice(NAMED.., [more]);
    }
    let others = others.join(", ");
    let parts = [
        Some(deed.action.clone()),
        deed.secret.as_ref().map(|name| format!("of the secret {name} into")),
        (!role.is_empty()).then(|| role.clone()),
        (!name.is_empty()).then(|| quoted(name, 120)),
        (!others.is_empty()).then(|| format!("({others})")),
        (!app.is_empty()).then(|| format!("in {}", one_line(app, 40))),
        (!window.is_empty()).then(|| quoted(window, 60)),
        deed.site.as_ref().map(|site| format!("at {site}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}

pub fn handover(reason: &str, place: Option<&Place>) -> Prompt {
    let how = match place {
        Some(Place::Private | Place::ConfinedDesktop(_) | Place::Browser { .. }) => {
            "Open the address above, press Take over, do the step, and press Give back."
        }
        _ => "Do the step, then come back here.",
    };
    let text = [
        format!("The caller writes: {}", quoted(reason, 500)),
        format!("{how} Nothing is captured meanwhile."),
    ];
    prompt("Will you do a step yourself?", "Done", text)
}

pub fn add_site(site: &str) -> Prompt {
    let text = format!(
        "Until this grant ends, the browser may open {site} and send it anything that it has seen."
    );
    prompt("Add a site to the grant?", "Add", [text])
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
    let (title, confirm) = match ending {
        ClosingCommand::Close => (format!("Close {kept}?"), "Close"),
        ClosingCommand::Switch(_) => (format!("Switch sessions, and close {kept}?"), "Switch"),
        ClosingCommand::Quit => (format!("Quit, and close {kept}?"), "Quit"),
    };
    let mut names: Vec<String> = windows.iter().take(NAMED).map(|it| one_line(it, 70)).collect();
    names.extend((windows.len() > NAMED).then(|| format!("{} more", windows.len() - NAMED)));
    let text = [
        format!("Text was entered in these windows, which would close: {}.", names.join("; ")),
        "Whatever has not been saved in them is lost. To keep that, cancel and have it saved first."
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
        Place::ConfinedDesktop(_) => format!(
            "{}a private desktop, while you keep your mouse and keyboard.",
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

fn control(terms: &Terms, rules: &Rules, workspace: &str) -> String {
    let asking = match rules.ask.max(terms.ask) {
        AskBefore::Always => "You are asked before each action.",
        AskBefore::Risky => "You are asked before what looks risky, such as paying or sending.",
        AskBefore::Never if rules.are_in_force() => "You are asked only where your rules say so.",
        AskBefore::Never => "You are not asked before each action.",
    };
    let sites = match &terms.sites[..] {
        [] => "any site that this machine reaches".into(),
        sites => format!("only {}", sites.join(", ")),
    };
    let reach = match terms.place {
        Place::Browser { .. } => &format!(
            "It can open {sites}, upload files of the workspace, and save downloads there. It \
             cannot open other apps."
        ),
        Place::ConfinedDesktop(how) => {
            &format!("Its apps can change or delete anything in {workspace}. {}", confined(how))
        }
        _ => CONTROL,
    };
    let secrets =
        if rules.secrets.is_empty() { "" } else { " It can enter your secrets in their places." };
    format!("{asking} {reach}{secrets}")
}

fn shell(grant: &Grant, rules: &Rules, workspace: &str) -> String {
    let asking = match rules.list.iter().any(|rule| rule.command.is_some()) {
        true => "You are asked only where your rules say so.",
        false => "You are not asked before each command.",
    };
    let reach = match grant.terms.place {
        Place::Sandbox(_) => "",
        Place::ConfinedShell(how) => {
            &format!(" They can change or delete anything there. {}", confined(how))
        }
        _ => {
            " They run with your rights, which reach all your files, these settings and your desktop."
        }
    };
    format!(
        "The model asks to run commands in {workspace}.{reach} {asking} \
         Output goes to the model's provider and stays in the log."
    )
}

fn confined(confinement: Confinement) -> String {
    let network = match confinement.network {
        true => "They can use the network, this machine's own servers included.",
        false => "They have no network.",
    };
    format!("They are confined: besides that they see only the system and shell.read. {network}")
}

fn prompt(title: &str, confirm: &str, text: impl IntoIterator<Item = String>) -> Prompt {
    let text = text.into_iter().collect();
    Prompt { id: 0, title: title.into(), text, confirm: confirm.into(), ..Prompt::default() }
}
