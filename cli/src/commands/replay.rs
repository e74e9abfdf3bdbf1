//! `agent replay`: who allowed what and what was done, from the log alone.

use crate::failure::{Failure, Outcome, notice};
use agent_audit::terminal::Printer;
use agent_audit::{Allowed, History, Timeline, json, words};
use agent_core::flow::{Flow, Turns, rows_cut_short};
use agent_core::{Hash, ImageRef, Seq, SessionId};
use agent_home::{Existing, Home, now};
use agent_store::{Store, Verified, Verify};
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("view").args(["grants", "at", "verify"]))]
pub struct Args {
    /// The session; the start of its id is enough [default: the one last used]
    id: Option<String>,
    /// Show only consent, with the number of calls under each grant
    #[arg(long)]
    grants: bool,
    /// Show what was allowed just after this event
    #[arg(long, value_name = "SEQ", value_parser = event_number)]
    at: Option<Seq>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
    /// Check the whole log, and print its head hash
    #[arg(long)]
    verify: bool,
    /// Verify, and check that the log still holds all that this head hash covered
    #[arg(long, value_name = "HASH", value_parser = hash, conflicts_with_all = ["grants", "at"])]
    head: Option<Hash>,
    /// Write the timeline, with its screenshots, as one offline page
    #[arg(long, value_name = "FILE", conflicts_with_all = ["view", "head", "json"])]
    html: Option<PathBuf>,
    /// Write the successful desktop steps as a flow
    #[arg(long, value_name = "FILE", conflicts_with_all = ["view", "head", "json"])]
    flow: Option<PathBuf>,
    /// Take only the steps of this turn: a number from 1, or last
    #[arg(long, value_name = "N", requires = "flow")]
    turn: Option<Turns>,
}

pub fn run(args: Args) -> Outcome {
    let home = Home::locate()?;
    let store =
        Store::inspect(home.path()).map_err(Failure::failed)?.ok_or_else(|| empty(&home))?;
    let id = args.id.as_deref().map(|id| store.resolve(id)).transpose().map_err(Failure::failed)?;
    if args.verify || args.head.is_some() {
        return verify(&store, Verify { content_of: id, head: args.head }, args.json);
    }
    if let Some(seq) = args.at {
        return at(&store, &home, id, seq, args.json);
    }
    let history = load(&store, &home, id)?;
    if args.html.is_some() || args.flow.is_some() {
        args.html.map_or(Ok(()), |path| html(&store, &home, &history, &path))?;
        return args
            .flow
            .map_or(Ok(()), |path| flow(&home, &history, &path, args.turn.unwrap_or_default()));
    }
    let timeline = || Timeline::of(&history, now());
    match (args.grants, args.json) {
        (false, false) => printer().timeline(&timeline())?,
        (true, false) => printer().grants(&timeline())?,
        (false, true) => print_lines(json::events(&history))?,
        (true, true) => print_lines(json::grants(&history, &timeline()))?,
    }
    rows_cut_short(&history.records).iter().for_each(notice);
    Ok(())
}

pub fn printer() -> Printer<impl Write> {
    let columns = io::stdout().is_terminal().then(|| crossterm::terminal::size().ok()).flatten();
    Printer::stdout(columns.map(|(columns, _)| columns))
}

fn load(store: &Store, home: &Home, id: Option<SessionId>) -> Result<History, Failure> {
    let id = if id.is_some() { id } else { agent_audit::latest(store).map_err(Failure::failed)? };
    let history = History::load(store, home, id).map_err(Failure::failed)?;
    if history.records.is_empty() {
        return Err(empty(home));
    }
    if let Some(path) = &history.damaged {
        notice(format_args!(
            "{} is missing or damaged, so some content cannot be shown; restore it from a backup",
            path.display()
        ));
    }
    Ok(history)
}

fn at(store: &Store, home: &Home, id: Option<SessionId>, seq: Seq, as_json: bool) -> Outcome {
    let Some(point) = store.record(seq).map_err(Failure::failed)? else {
        let last = store.last_seq().map_err(Failure::failed)?;
        return Err(Failure::Failed(format!("there is no event {seq}; give one from 1 to {last}")));
    };
    let allowed = Allowed::at(&load(store, home, id.or(point.session))?, &point);
    Ok(if as_json { print_lines([json::allowed(&allowed)]) } else { printer().allowed(&allowed) }?)
}

fn html(store: &Store, home: &Home, history: &History, path: &Path) -> Outcome {
    let timeline = Timeline::for_page(history, now());
    let read = |image: &ImageRef| store.image(history.id()?, image).ok();
    let missing = export(home, path, |file| agent_audit::export(&timeline, read, file))?;
    if let Some(id) = history.id().filter(|_| missing > 0) {
        notice(format_args!(
            "{} is damaged, so the page lacks {}; restore it from a backup",
            store.content_path(id).display(),
            words::count(missing as u64, "screenshot")
        ));
    }
    Ok(())
}

fn flow(home: &Home, history: &History, path: &Path, turns: Turns) -> Outcome {
    let flow = Flow::from_records(&history.records, turns).map_err(Failure::failed)?;
    export(home, path, |file| file.write_all(flow.to_json().as_bytes()))?;
    flow.notes().iter().for_each(notice);
    Ok(())
}

fn export<T>(
    home: &Home,
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<T>,
) -> Result<T, Failure> {
    let written = home.export(path, Existing::Replace).and_then(|file| {
        let mut file = BufWriter::new(file);
        write(&mut file).and_then(|value| file.flush().map(|()| value))
    });
    let path = path.display();
    let value = written.map_err(|error| match Failure::from(error) {
        Failure::Failed(cause) => {
            Failure::Failed(format!("cannot write {path}: {cause}; choose another place"))
        }
        closed_pipe => closed_pipe,
    })?;
    notice(format_args!("wrote {path}"));
    Ok(value)
}

fn verify(store: &Store, options: Verify, as_json: bool) -> Outcome {
    let (watched, mut shown) = (io::stderr().is_terminal(), None);
    let verdict = store.verify(options, |done, total| {
        let percent = done * 100 / total.max(1);
        if watched && shown.replace(percent) != Some(percent) {
            let _ = write!(io::stderr(), "\rChecking {total} events: {percent}%");
        }
    });
    if shown.is_some() {
        let _ = write!(io::stderr(), "\r\x1b[K");
    }
    let verdict = verdict.map_err(Failure::failed)?;
    let printed = match &verdict {
        _ if as_json => print_lines([json::verdict(&verdict)]),
        Ok(verified) => print_lines(report(verified)),
        Err(_) => Ok(()),
    };
    // A reader that has gone must not turn a bad verdict into success.
    verdict.map_err(|fault| {
        Failure::Failed(format!(
            "the record does not verify: {fault}. Nothing was changed; compare it with a backup"
        ))
    })?;
    Ok(printed?)
}

fn report(verified: &Verified) -> Vec<String> {
    let Verified { events, sessions, calls, contents, head, head_found_at } = *verified;
    let mut lines = vec![
        format!(
            "Verified {} in {}.",
            words::count(events, "event"),
            words::count(sessions as u64, "session")
        ),
        "  chains       whole, and the saved state is what they give".into(),
        format!("  content      {} as recorded", words::count(contents, "piece")),
        format!("  consent      {}, none outside a live grant", words::count(calls, "call")),
    ];
    lines.extend(head_found_at.map(|seq| {
        format!("  given head   matches at event {seq}, with {} since", events - seq.0)
    }));
    lines.push(format!("  head         {head}"));
    lines
}

fn empty(home: &Home) -> Failure {
    Failure::Failed(format!(
        "nothing is recorded in {} yet; start a session with `agent`",
        home.path().display()
    ))
}

fn print_lines(lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    lines.into_iter().try_for_each(|line| writeln!(out, "{line}"))?;
    out.flush()
}

/// The timeline writes event numbers with a `#`.
fn event_number(text: &str) -> Result<Seq, &'static str> {
    text.trim()
        .trim_start_matches('#')
        .parse()
        .map(Seq)
        .map_err(|_| "give an event's number, such as 12")
}

fn hash(text: &str) -> Result<Hash, &'static str> {
    agent_store::parse_hash(text.trim())
        .ok_or("give the 64 hexadecimal digits that --verify printed")
}
