//! The interactive front end: sends [`Op`]s, and shows [`Update`]s.

mod app;
mod command;
mod composer;
mod dashboard;
mod footer;
mod graphics;
mod help;
mod input;
mod markdown;
mod panel;
mod picker;
mod pictures;
mod question;
mod signals;
mod terminal;
mod theme;
mod transcript;
mod view;
mod words;
mod wrap;

use crate::failure::{Failure, Outcome, notice};
use agent_core::session::{Op, Options, Update};
use agent_home::Home;
use agent_runtime::{LiveSession, Terminal};
use app::App;
use signals::Signals;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use terminal::{Incoming, Screen};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{sleep, sleep_until};

/// Updates are drawn at most this often. A key is drawn at once.
const FRAME: Duration = Duration::from_millis(33);
const CLEAN_UP_LIMIT: Duration = Duration::from_secs(10);
const PANIC_STATUS: u8 = 101;

pub fn run(options: Options, prompt: Option<String>) -> Outcome {
    let Some(terminal) = Terminal::detect() else {
        return Err(Failure::Usage(
            "the TUI needs a terminal for its input and output; in a script or a pipe, use \
             `agent run PROMPT`"
                .into(),
        ));
    };
    let home = Home::locate()?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let entered = runtime.enter();
    let mut signals = Signals::watch()?;

    // The first frame waits for nothing: not the settings, the log or a reply from the terminal.
    let (sender, mut incoming) = unbounded_channel();
    let mut screen = Screen::take(sender)?;
    let mut app = App::new();
    draw(&mut screen, &mut app)?;

    let mut session = LiveSession::interactive(terminal, home, options).map_err(Failure::failed)?;
    if let Some(prompt) = prompt.filter(|prompt| !prompt.trim().is_empty()) {
        session.handle.send(Op::Say(prompt));
    }
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        runtime.block_on(drive(&mut screen, &mut app, &mut session, &mut incoming, &mut signals))
    }));

    session.handle.send(Op::Quit);
    drop((screen, incoming));
    runtime.block_on(clean_up(&mut session, &mut signals));
    if let Some(session) = app.session.filter(|_| app.transcript.has_content()) {
        notice(format!("to go on with this session, run `agent --resume {session}`"));
    }
    agent_runtime::await_clipboard();
    drop(entered);
    runtime.shutdown_background();
    outcome.unwrap_or(Err(Failure::Reported(PANIC_STATUS)))
}

/// Sleeps unless a key, an update, a picture or a deadline of the view's needs it.
async fn drive(
    screen: &mut Screen,
    app: &mut App,
    session: &mut LiveSession,
    incoming: &mut UnboundedReceiver<Incoming>,
    signals: &mut Signals,
) -> Outcome {
    let mut next_frame = Instant::now();
    let mut due: Option<Instant> = None;
    let mut fault = None;
    while !app.quitting {
        let now = || Some(Instant::now());
        tokio::select! {
            biased;
            status = signals.next() => return Err(Failure::Reported(status)),
            Some(next) = incoming.recv() => {
                match next {
                    Incoming::Event(event, at) => app.input(event, at),
                    Incoming::Panicked(what) => {
                        app.transcript.warn(&format!("A bug, worth reporting: {what}"));
                        fault = Some(what);
                    }
                    Incoming::Lost(error) => return Err(lost(&error)),
                }
                due = now();
            }
            () = app.pictures.decoded() => due = now(),
            update = session.updates.recv() => {
                match update {
                    Some(Update::Exited) | None => {
                        let cause = fault.unwrap_or_else(|| "the session ended".into());
                        return Err(Failure::Failed(format!("{cause}; start `agent` again")));
                    }
                    Some(update) => app.update(update),
                }
                due = Some(due.map_or(next_frame, |due| due.min(next_frame)));
            }
            () = sleep_until(due.unwrap_or(next_frame).into()), if due.is_some() => {}
        }
        app.ops.drain(..).for_each(|op| session.handle.send(op));

        // Keys that are waiting come before drawing, since one of them may end access.
        if incoming.is_empty() && due.is_some_and(|due| due <= Instant::now()) {
            let started = Instant::now();
            draw(screen, app)?;
            // A slow terminal gets fewer frames, so that updates never pile up behind them.
            next_frame = started + FRAME.max(started.elapsed() * 2);
            due = app.next_change();
        }
    }
    Ok(())
}

fn draw(screen: &mut Screen, app: &mut App) -> Outcome {
    if std::mem::take(&mut app.repaint) {
        screen.forget().map_err(|error| lost(&error))?;
    }
    // The host finds our own window by this title, to keep input away from it.
    let title = app.session.map_or("agent".into(), |session| format!("agent {session}"));
    screen.draw(&title, |frame| view::draw(app, frame)).map_err(|error| lost(&error))
}

fn lost(error: &io::Error) -> Failure {
    Failure::Failed(format!("the terminal was lost ({error}); start `agent` again"))
}

/// Waits for held keys to be let go and helpers to end. A further signal cuts that short.
async fn clean_up(session: &mut LiveSession, signals: &mut Signals) {
    let exited = async {
        while let Some(update) = session.updates.recv().await {
            match update {
                Update::Exited => break,
                Update::Warning(text) => notice(text),
                _ => {}
            }
        }
    };
    // A terminal that closes sends more than one hang-up, which is no sign of impatience.
    let insisted = async {
        sleep(Duration::from_secs(1)).await;
        signals.next().await
    };
    tokio::select! {
        () = exited => {}
        _ = insisted => {}
        () = sleep(CLEAN_UP_LIMIT) => notice("clean-up took too long, and was cut short"),
    }
}
