//! `agent run`: one turn with no terminal, and so with no desktop and no commands.

pub mod stdin;

use crate::args::SessionArgs;
use crate::failure::{Failure, Outcome, notice};
use agent_core::redact::Redactor;
use agent_core::session::{Op, Options, Update};
use agent_core::text::{inert, one_line};
use agent_core::{Detail, Event, Record, TurnEnd};
use agent_home::Home;
use agent_runtime::LiveSession;
use std::io::{self, IsTerminal, Write};

const MAX_PROMPT_BYTES: usize = 4 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// What to ask; with none, or -, it is read from stdin
    prompt: Option<String>,
    /// Add stdin after the prompt
    #[arg(value_name = "-", value_parser = ["-"], hide_possible_values = true)]
    and_stdin: Option<String>,
    /// Print each event as a line of JSON, in place of the answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    session: SessionArgs,
}

pub fn run(args: Args) -> Outcome {
    // Unless it is asked for, stdin may be a pipe that some parent holds open for ever.
    let piped = || stdin::read("the prompt", MAX_PROMPT_BYTES);
    let prompt = match (args.prompt.as_deref(), args.and_stdin) {
        (None, _) if io::stdin().is_terminal() => String::new(),
        (None | Some("-"), _) => piped()?,
        (Some(prompt), None) => prompt.into(),
        (Some(prompt), Some(_)) => format!("{prompt}\n\n{}", piped()?),
    };
    if prompt.trim().is_empty() {
        return Err(Failure::Usage(
            "there is no prompt; give one as an argument or on stdin".into(),
        ));
    }
    let (home, options) = (Home::locate()?, Options::from(args.session));
    let printer =
        Printer { json: args.json, resumed: options.resume.is_some(), ..Printer::default() };
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        take_turn(LiveSession::headless(home, options).map_err(Failure::failed)?, prompt, printer)
            .await
    });
    runtime.shutdown_background();
    outcome
}

async fn take_turn(mut session: LiveSession, prompt: String, mut printer: Printer) -> Outcome {
    session.handle.send(Op::Say(prompt));
    let mut outcome = None;
    let (mut signal, mut interrupted) = (std::pin::pin!(interruption()), false);
    loop {
        let update = tokio::select! {
            update = session.updates.recv() => update,
            () = &mut signal, if !interrupted => {
                interrupted = true;
                session.handle.send(Op::Cancel);
                continue;
            }
        };
        let ended = match update {
            None | Some(Update::Exited) => break,
            Some(update) => printer.show(update).unwrap_or_else(|error| Some(Err(error.into()))),
        };
        if outcome.is_none() && ended.is_some() {
            outcome = ended;
            session.handle.send(Op::Quit);
        }
    }
    outcome.unwrap_or_else(|| {
        Err(Failure::failed("the session ended before its turn did; see `agent replay`"))
    })
}

/// Ends on Ctrl+C or a request to terminate.
async fn interruption() {
    #[cfg(unix)]
    if let Ok(mut terminate) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        tokio::select! {
            _ = terminate.recv() => return,
            Ok(()) = tokio::signal::ctrl_c() => return,
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

#[derive(Default)]
struct Printer {
    json: bool,
    resumed: bool,
    redactor: Redactor,
    /// The text of the reply that ends the turn.
    answer: String,
}

impl Printer {
    /// Gives the command's outcome once the turn has ended.
    fn show(&mut self, update: Update) -> io::Result<Option<Outcome>> {
        match update {
            Update::Opened { records, .. } if self.resumed => {
                self.redactor = Redactor::of(&records)
            }
            Update::Opened { records, .. } => {
                records.iter().try_for_each(|record| self.print_event(record))?;
            }
            Update::Recorded(record) => {
                self.print_event(&record)?;
                return self.follow(&record);
            }
            Update::Retrying(text) | Update::Info(text) | Update::Warning(text) => notice(text),
            _ => {}
        }
        Ok(None)
    }

    fn print_event(&mut self, record: &Record) -> io::Result<()> {
        self.redactor.apply(record);
        if self.json {
            writeln!(io::stdout(), "{}", agent_audit::json_line(record, &self.redactor))?;
        }
        Ok(())
    }

    fn follow(&mut self, record: &Record) -> io::Result<Option<Outcome>> {
        match (&record.event, record.detail()) {
            (Event::ModelReplied { .. }, Some(Detail::Reply(reply))) if reply.calls.is_empty() => {
                self.answer.clone_from(&reply.text)
            }
            (Event::CallRefused { tool, .. }, Some(Detail::Refusal { text, .. })) => {
                notice(format!("refused a call of {tool}: {}", one_line(text, 300)));
            }
            (Event::TurnEnded { how }, detail) => {
                let answer = self.answer.trim_end();
                if !self.json && !answer.is_empty() {
                    writeln!(io::stdout(), "{}", inert(&self.redactor.text(answer)))?;
                }
                let cause = match (how, detail) {
                    (TurnEnd::Completed, _) => return Ok(Some(Ok(()))),
                    (_, Some(Detail::Text(cause))) => cause,
                    _ => "the turn was stopped",
                };
                let id = record.session.map(|id| id.to_string()).unwrap_or_default();
                let failure = format!("{cause}\nTo go on, run `agent run --resume {id} PROMPT`.");
                return Ok(Some(Err(Failure::Failed(failure))));
            }
            _ => {}
        }
        Ok(None)
    }
}
