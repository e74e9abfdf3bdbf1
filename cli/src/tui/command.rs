//! The slash commands: what there is, and what a line means.

use crate::commands::flow::RunArgs;
use agent_core::flow::FlowRequest;
use agent_core::rules::SitePattern;
use agent_core::session::{OnRequest, Op};
use agent_core::{AskBefore, Place};
use clap::Parser;
use jiff::SignedDuration;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, PartialEq)]
pub enum Command {
    Send(Op),
    Dashboard,
    Help,
    Sessions,
    TogglePlan,
    ShowModel,
    ShowProfiles,
    Profile(String),
    Reload,
    Quit,
}

/// Why a line is no command, and what to type instead.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Misuse {
    #[error("There is no command /{0}. /help lists them all.")]
    Unknown(String),
    #[error("That is not how /{name} goes. Use:\n{forms}")]
    Form { name: String, forms: String },
    #[error(
        "{0}. Use: /computer on [browser|private|mine] [--confined] [--ask] [--app NAME]… [--site HOST]… [--for 30m]"
    )]
    On(#[from] BadOption),
    #[error(
        "{0}. Use: /flow save FILE [--turn N], or /flow run FILE [NAME=VALUE]… [--each FILE.csv [--from N]]"
    )]
    Flow(String),
    #[error("{0}.")]
    Allow(BadOption),
}

/// A fault in the arguments of `/computer on`.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadOption {
    #[error("A quote is not closed")]
    OpenQuote,
    #[error("Put a name that starts with # in quotes")]
    Comment,
    #[error("{0} needs a value")]
    NoValue(String),
    #[error("\"{0}\" is not an option")]
    Unknown(String),
    #[error("--confined is for the private desktop")]
    NotConfinable,
    #[error("--for takes at most a year")]
    TooLong,
    #[error("\"{0}\" is not a time such as 90s, 30m or 1h30m")]
    NoTime(String),
    #[error("\"{0}\" is not {1}")]
    NoSite(String, &'static str),
}

/// A command as the hints and the help list it.
#[derive(Clone)]
pub struct Usage {
    pub words: &'static str,
    pub arguments: &'static str,
    pub summary: &'static str,
}

const fn usage(words: &'static str, arguments: &'static str, summary: &'static str) -> Usage {
    Usage { words, arguments, summary }
}

pub const USAGES: &[Usage] = &[
    usage("/computer", "", "Open the dashboard"),
    usage(
        "/computer on",
        "[browser|private|mine] [OPTION]…",
        "Allow access. Options: --ask, --confined, --app NAME, --site HOST, --for 30m",
    ),
    usage("/computer off", "", "End all access, at once"),
    usage("/computer watch", "", "See the browser or the private desktop live, and take over"),
    usage("/computer allow", "HOST", "Add a site to the browser's grant"),
    usage("/computer rules", "[forget]", "List what you are asked about, or forget your answers"),
    usage("/computer close", "", "End the browser, or the private desktop and its apps"),
    usage("/computer setup", "", "Find or install Cua Driver"),
    usage("/computer share", "", "Lend desktop access to your other programs"),
    usage("/computer status", "", "The same as /computer"),
    usage("/computer stop", "", "The same as /computer off"),
    usage("/plan", "[on|off]", "Enter or leave plan mode, which changes nothing"),
    usage("/new", "", "Start a new session"),
    usage("/resume", "[ID]", "Go on with an earlier session"),
    usage("/model", "[NAME]", "List the server's models, or change the model"),
    usage("/profile", "[NAME|none]", "Show or change the profile"),
    usage("/reload", "", "Read the settings again"),
    usage("/flow save", "FILE", "Save this session's desktop steps"),
    usage("/flow run", "FILE", "Run saved steps. Add NAME=VALUE, or --each FILE.csv"),
    usage("/flow repair", "", "Let the model finish the step at which a flow stopped"),
    usage("/flow keep", "", "Save that repair in the flow's file"),
    usage("/flow continue", "", "Go on after that step"),
    usage("/help", "", "List commands and keys"),
    usage("/quit", "", "Leave"),
];

impl Usage {
    pub fn synopsis(&self) -> String {
        format!("{} {}", self.words, self.arguments).trim_end().to_owned()
    }
}

/// None for a message.
pub fn parse(line: &str) -> Option<Result<Command, Misuse>> {
    let (name, rest) = first_word(line.trim().strip_prefix('/')?);
    // A message may well start with a path.
    if name.contains(['/', '.']) {
        return None;
    }
    let (verb, arguments) = first_word(rest);
    let send = |op| Ok(Command::Send(op));
    Some(match (name.as_str(), verb.as_str(), arguments) {
        ("computer", "" | "status", "") => Ok(Command::Dashboard),
        ("computer", "on", _) => {
            on_request(arguments).map(Op::On).map(Command::Send).map_err(Misuse::On)
        }
        // No slip of the fingers after these words may leave access on.
        ("computer", "off" | "stop", _) => send(Op::Off),
        ("computer", "watch", "") => send(Op::Watch),
        ("computer", "allow", host) if !host.is_empty() => {
            site(unquoted(host)).map_err(Misuse::Allow).and_then(|site| send(Op::AllowSite(site)))
        }
        ("computer", "rules", "") => send(Op::ListRules),
        ("computer", "rules", word) if word.eq_ignore_ascii_case("forget") => {
            send(Op::ForgetAnswers)
        }
        ("computer", "close", "") => send(Op::Close),
        ("computer", "setup", "") => send(Op::Setup),
        ("computer", "share", "") => send(Op::Share),
        ("plan", "", _) => Ok(Command::TogglePlan),
        ("plan", "on" | "off", "") => send(Op::Plan(verb == "on")),
        ("new", "", _) => send(Op::New),
        ("resume", "", _) => Ok(Command::Sessions),
        ("resume", _, "") => send(Op::Resume(verb)),
        ("model", "", _) => Ok(Command::ShowModel),
        ("model", _, "") => send(Op::Model(unquoted(rest).into())),
        ("profile", "", _) => Ok(Command::ShowProfiles),
        ("profile", ..) => Ok(Command::Profile(unquoted(rest).into())),
        ("reload", "", _) => Ok(Command::Reload),
        ("flow", "save", given) if !given.is_empty() => saving(given).map(Command::Send),
        ("flow", "run", given) if !given.is_empty() => running(given).map(Command::Send),
        ("flow", "repair", "") => send(Op::RepairFlow),
        ("flow", "keep", "") => send(Op::KeepRepair),
        ("flow", "continue", "") => send(Op::ContinueFlow),
        ("help" | "?" | "", ..) => Ok(Command::Help),
        ("quit" | "exit", "", _) => Ok(Command::Quit),
        _ => Err(misuse(&name)),
    })
}

/// If `text` ends with a command that turns access off, what stands before that.
pub fn before_off(text: &str) -> Option<&str> {
    let (before, command) = text.split_at(text.rfind('/')?);
    let alone = before.trim().is_empty() || command.split_whitespace().count() == 2;
    (alone && parse(command) == Some(Ok(Command::Send(Op::Off)))).then_some(before)
}

fn misuse(name: &str) -> Misuse {
    let named = USAGES.iter().filter(|usage| first_word(&usage.words[1..]).0 == name);
    match named.map(Usage::synopsis).collect::<Vec<_>>().join("\n") {
        forms if forms.is_empty() => Misuse::Unknown(name.into()),
        forms => Misuse::Form { name: name.into(), forms },
    }
}

fn on_request(arguments: &str) -> Result<OnRequest, BadOption> {
    let words = shlex::split(arguments).ok_or(BadOption::OpenQuote)?;
    // The splitter would read the rest as a comment, and so widen the grant.
    if arguments.split_whitespace().any(|word| word.starts_with('#')) {
        return Err(BadOption::Comment);
    }
    let mut words = words.into_iter();
    let (mut request, mut is_confined) = (OnRequest::default(), false);
    while let Some(word) = words.next() {
        let (flag, joined) = word.split_once('=').map_or((&*word, None), |(a, b)| (a, Some(b)));
        let mut value = || {
            let value = joined.map(str::to_owned).or_else(|| words.next());
            let value = value.filter(|value| !value.trim().is_empty() && !value.starts_with("--"));
            value.ok_or_else(|| BadOption::NoValue(flag.into()))
        };
        match flag.to_lowercase().as_str() {
            "private" if joined.is_none() => request.place = Some(Place::Private),
            "browser" if joined.is_none() => request.place = Some(Place::browser(None)),
            "mine" if joined.is_none() => request.place = Some(Place::Mine),
            "--confined" if joined.is_none() => is_confined = true,
            "--app" => request.apps.push(value()?),
            "--site" => request.sites.push(site(&value()?)?),
            "--ask" if joined.is_none() => request.ask = AskBefore::Risky,
            "--for" => request.duration = Some(duration(&value()?)?),
            _ => return Err(BadOption::Unknown(word)),
        }
    }
    if !request.sites.is_empty() {
        request.place.get_or_insert(Place::browser(None));
    }
    if is_confined {
        if request.place.is_some_and(|place| place != Place::Private) {
            return Err(BadOption::NotConfinable);
        }
        request.place = Some(Place::ConfinedDesktop(Default::default()));
    }
    Ok(request)
}

fn saving(given: &str) -> Result<Op, Misuse> {
    let Some((file, turn)) = given.rsplit_once(" --turn") else {
        return Ok(Op::SaveFlow(path(given), Default::default()));
    };
    let turns = turn
        .trim_start_matches('=')
        .trim()
        .parse()
        .map_err(|why: &str| Misuse::Flow(why.into()))?;
    Ok(Op::SaveFlow(path(file.trim()), turns))
}

/// A file's name by itself needs no quotes, whatever is in it.
fn running(given: &str) -> Result<Op, Misuse> {
    let has_more =
        given.split_whitespace().skip(1).any(|it| it.contains('=') || it.starts_with("--"));
    if !has_more || path(given).is_file() {
        return Ok(Op::RunFlow(FlowRequest { file: path(given), ..FlowRequest::default() }));
    }
    // The splitter would read the rest as a comment, and so drop a part of a value.
    let has_a_comment =
        |words: &Vec<String>| words.concat().matches('#').count() != given.matches('#').count();
    let words = shlex::split(given).filter(|words| !has_a_comment(words));
    let words = words.ok_or(Misuse::Flow(
        "put quotes around each value that has blanks, and close them".into(),
    ))?;
    let parsed = RunArgs::try_parse_from(["/flow run".into()].into_iter().chain(words));
    let first_line = |error: clap::Error| {
        error.to_string().lines().next().unwrap_or_default().replace("error: ", "")
    };
    parsed.map(|it| Op::RunFlow(it.into())).map_err(|error| Misuse::Flow(first_line(error)))
}

fn site(text: &str) -> Result<String, BadOption> {
    let pattern =
        text.parse::<SitePattern>().map_err(|form| BadOption::NoSite(text.into(), form))?;
    Ok(pattern.to_string())
}

fn duration(text: &str) -> Result<Duration, BadOption> {
    const LONGEST: SignedDuration = SignedDuration::from_hours(365 * 24);
    match text.to_lowercase().parse::<SignedDuration>() {
        Ok(time) if time > LONGEST => Err(BadOption::TooLong),
        Ok(time) if time.is_positive() => Ok(time.unsigned_abs()),
        _ => Err(BadOption::NoTime(text.into())),
    }
}

/// The first word in lower case, and the rest as it was typed.
fn first_word(text: &str) -> (String, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word.to_lowercase(), rest.trim_start())
}

fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

fn path(text: &str) -> PathBuf {
    agent_home::expand_tilde(unquoted(text).as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_mean_what_people_mean_by_them() {
        let narrowed = OnRequest {
            place: Some(Place::Private),
            apps: vec!["Text Editor".into(), "计算器".into()],
            duration: Some(Duration::from_secs(5400)),
            ..OnRequest::default()
        };
        for (line, op) in [
            ("/computer on PRIVATE --app 'Text Editor' --app=计算器 --for 1H30m", Op::On(narrowed)),
            (" /Computer  OFF now ", Op::Off),
            ("/computer stop", Op::Off),
            ("/model Qwen3:8B", Op::Model("Qwen3:8B".into())),
            (
                "/flow run \"My flows\\a.json\"",
                Op::RunFlow(FlowRequest {
                    file: "My flows\\a.json".into(),
                    ..FlowRequest::default()
                }),
            ),
        ] {
            assert_eq!(parse(line), Some(Ok(Command::Send(op))), "{line}");
        }
        assert_eq!(parse("/etc/hosts is what?"), None);
        assert_eq!(before_off("half a thought/computer off"), Some("half a thought"));
        assert_eq!(before_off("what does /computer off do?"), None);
    }

    #[test]
    fn a_slip_never_widens_a_grant() {
        for (arguments, cause) in [
            ("--app", "--app needs a value"),
            ("--app ''", "--app needs a value"),
            ("--app --for 5m", "--app needs a value"),
            ("--app Text Editor", "\"Editor\" is not an option"),
            ("--app 'Text", "A quote is not closed"),
            ("#x --app a", "Put a name"),
            ("--site a.example/login", "\"a.example/login\" is not a host"),
            ("--site *", "\"*\" is not a host"),
            ("--ask=never", "\"--ask=never\" is not an option"),
            ("--for 30", "\"30\" is not a time"),
            ("--for 0s", "\"0s\" is not a time"),
            ("--for -5m", "\"-5m\" is not a time"),
            ("--for 9999999h", "--for takes at most"),
        ] {
            let error =
                parse(&format!("/computer on {arguments}")).unwrap().unwrap_err().to_string();
            assert!(error.starts_with(cause), "{arguments}: {error}");
        }
    }

    #[test]
    fn every_listed_command_parses() {
        for usage in USAGES {
            let file = if matches!(usage.arguments, "FILE" | "HOST") { " f" } else { "" };
            assert!(matches!(parse(&format!("{}{file}", usage.words)), Some(Ok(_))));
        }
    }
}
