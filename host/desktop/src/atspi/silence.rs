//! Knowing that an app has sent no event since a moment, also between calls.

use super::watch::events_of;
use super::wire::{Fault, Line};
use futures_util::StreamExt;
use tokio::sync::{mpsc, oneshot};

/// It stops listening at the first event, so a busy app costs nothing.
pub struct SilenceWatch {
    /// The app's bus name.
    peer: String,
    questions: mpsc::UnboundedSender<oneshot::Sender<()>>,
}

impl SilenceWatch {
    pub async fn begin(line: Line) -> Result<Self, Fault> {
        let mut events = events_of(&line.connection, &line.peer).await?;
        let (questions, mut asked) = mpsc::unbounded_channel::<oneshot::Sender<()>>();
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    biased;
                    _ = events.next() => return,
                    question = asked.recv() => match question {
                        Some(answer) => _ = answer.send(()),
                        None => return,
                    },
                }
            }
        });
        Ok(Self { peer: line.peer, questions })
    }

    /// `line` must go over the bus, as the events do.
    pub async fn saw_nothing(&self, line: &Line) -> Result<bool, Fault> {
        if self.peer != line.peer || self.questions.is_closed() {
            return Ok(false);
        }
        // The reply comes behind every event that the app has sent so far.
        line.ping().await?;
        let (answer, answered) = oneshot::channel();
        Ok(self.questions.send(answer).is_ok() && answered.await.is_ok())
    }
}
