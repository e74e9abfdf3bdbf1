//! Which of an app's objects have sent an event since a moment, also between calls.

use super::watch::events_of;
use super::wire::{Fault, Line};
use futures_util::StreamExt;
use std::collections::HashSet;
use std::time::Instant;
use tokio::sync::{mpsc, oneshot};

/// It stops listening after this many, so that an animated app costs little between calls.
const MOST_EVENTS: usize = 5000;

#[derive(Default)]
pub struct Heard {
    pub paths: HashSet<String>,
    /// When the latest event came.
    pub at: Option<Instant>,
}

pub struct Speakers {
    /// It goes over the bus, as the events do.
    line: Line,
    questions: mpsc::UnboundedSender<oneshot::Sender<Heard>>,
}

impl Speakers {
    pub async fn begin(line: Line) -> Result<Self, Fault> {
        let mut events = events_of(&line.connection, &line.peer).await?;
        let (questions, mut asked) = mpsc::unbounded_channel::<oneshot::Sender<Heard>>();
        tokio::spawn(async move {
            let (mut heard, mut count) = (Heard::default(), 0);
            while count < MOST_EVENTS {
                tokio::select! {
                    biased;
                    event = events.next() => {
                        let Some(Ok(event)) = event else { return };
                        // Only the header is read: the body can hold a password.
                        let header = event.header();
                        if header.interface().is_some_and(|it| it.contains(".Event.")) {
                            heard.paths.extend(header.path().map(|path| path.to_string()));
                            heard.at = Some(Instant::now());
                        }
                        count += 1;
                    }
                    question = asked.recv() => {
                        let Some(answer) = question else { return };
                        (_, count) = (answer.send(std::mem::take(&mut heard)), 0);
                    }
                }
            }
        });
        Ok(Self { line, questions })
    }

    /// Since it began, or was last asked. None if it has stopped listening.
    pub async fn take(&self) -> Result<Option<Heard>, Fault> {
        // The reply comes behind every event that the app has sent so far.
        self.line.ping().await?;
        let (answer, answered) = oneshot::channel();
        _ = self.questions.send(answer);
        Ok(answered.await.ok())
    }
}
