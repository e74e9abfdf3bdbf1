//! Borrowing the clipboard through a Mutter session.

use super::cast::Options;
use super::finish;
use crate::bus::{self, Object};
use crate::clipboard::{self, Formats, Lender, MAX_BYTES, TIME_TO_HAND_OVER, Taken, cannot_save};
use crate::display::{Content, Result, lost};
use agent_ticket::Ticket;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::task::JoinHandle;
use zbus::{Message, MessageStream, OwnedFd, OwnedVariant, Variant};

/// Mutter copies each new clipboard at once, so that it outlives its owner.
const TIME_FOR_MUTTER_TO_COPY: Duration = Duration::from_secs(1);

pub struct Selection {
    session: Object,
    state: Shared,
    /// Started at the first paste, so that until then the clipboard is not even listened to.
    server: Option<JoinHandle<zbus::Result<()>>>,
    /// What the person had there, and the call that took it.
    saved: Option<(Formats, Ticket)>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// The formats that another owner has. None while the clipboard is ours.
    foreign: Option<Vec<String>>,
    serving: Formats,
    taken: Taken,
}

impl Selection {
    pub fn new(session: &Object) -> Self {
        Self { session: session.clone(), state: Shared::default(), server: None, saved: None }
    }

    async fn enable(&self) -> zbus::Result<MessageStream> {
        let mut signals = self.session.signals().await?;
        self.session.call::<()>("EnableClipboard", &(Options::new(),)).await?;
        // The present owner, if there is one, was announced before that reply.
        if let Ok(signal) = tokio::time::timeout(Duration::ZERO, bus::next(&mut signals)).await {
            self.state.note_owner(&signal?)?;
        }
        Ok(signals)
    }

    async fn save(&self) -> Result<Formats> {
        let Some(names) = self.state.lock().foreign.clone() else {
            return Ok(self.state.lock().serving.clone());
        };
        let (mut saved, mut room) = (Formats::new(), MAX_BYTES);
        for name in clipboard::worth_saving(names) {
            let Ok(file) = self.session.call::<OwnedFd>("SelectionRead", &name).await else {
                continue;
            };
            let mut pipe =
                pipe::Receiver::from_owned_fd(file.into()).map_err(lost)?.take(room as u64 + 1);
            let mut bytes = Vec::new();
            let read = tokio::time::timeout(TIME_TO_HAND_OVER, pipe.read_to_end(&mut bytes)).await;
            read.map_err(|_| cannot_save("the app that holds it does not answer"))?
                .map_err(lost)?;
            room = room.checked_sub(bytes.len()).ok_or_else(|| cannot_save("it is too large"))?;
            saved.push((name, bytes.into()));
        }
        Ok(saved)
    }

    fn own(&self, formats: Formats, ticket: &Ticket) -> Result<Taken> {
        let names = Vec::from_iter(formats.iter().map(|(name, _)| name.clone()));
        let taken = Taken::default();
        *self.state.lock() = State { foreign: None, serving: formats, taken: taken.clone() };
        let options = Options::from([("mime-types", names.into())]);
        finish(ticket, self.session.call::<()>("SetSelection", &(options,)))?;
        let start = Instant::now();
        while !taken.get() && start.elapsed() < TIME_FOR_MUTTER_TO_COPY {
            std::thread::sleep(super::FRAME_POLL);
        }
        taken.set(false);
        Ok(taken)
    }
}

impl Lender for Selection {
    fn offer(&mut self, contents: &[Content], ticket: &Ticket) -> Result<Taken> {
        if self.server.is_none() {
            let signals = finish(ticket, self.enable())?;
            let serving = serve(self.session.clone(), signals, self.state.clone());
            self.server = Some(ticket.runtime().spawn(serving));
        }
        if self.saved.is_none() || self.state.lock().foreign.is_some() {
            self.saved = Some((ticket.block_on(self.save())??, ticket.clone()));
        }
        self.own(clipboard::formats(contents), ticket)
    }

    fn give_back(&mut self) -> Result<()> {
        let saved = self.saved.take().filter(|_| self.state.lock().foreign.is_none());
        let Some((mut saved, ticket)) = saved else { return Ok(()) };
        // Mutter would fill an empty clipboard with its copy of ours.
        if saved.is_empty() {
            saved.push((clipboard::PLAIN_TEXT.into(), Arc::default()));
        }
        self.own(saved, &ticket).map(drop)
    }
}

impl Drop for Selection {
    fn drop(&mut self) {
        self.server.iter().for_each(JoinHandle::abort);
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_owner(&self, signal: &Message) -> zbus::Result<()> {
        let facts: HashMap<String, OwnedVariant> = signal.body().deserialize()?;
        let is_ours = facts.get("session-is-owner").is_some_and(|it| it.downcast_ref() == Ok(true));
        let names = facts.get("mime-types").map(|names| strings(names)).unwrap_or_default();
        self.lock().foreign = (!is_ours).then_some(names);
        Ok(())
    }
}

/// Some versions wrap the list in a structure.
fn strings(value: &Variant) -> Vec<String> {
    match value {
        Variant::Str(text) => vec![text.to_string()],
        Variant::Array(items) => items.iter().flat_map(strings).collect(),
        Variant::Structure(parts) => parts.fields().iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

async fn serve(session: Object, mut signals: MessageStream, state: Shared) -> zbus::Result<()> {
    loop {
        let signal = bus::next(&mut signals).await?;
        match signal.header().member().map(|name| name.as_str()) {
            Some("SelectionOwnerChanged") => state.note_owner(&signal)?,
            Some("SelectionTransfer") => {
                let (name, serial): (String, u32) = signal.body().deserialize()?;
                let (bytes, taken) = {
                    let State { serving, taken, .. } = &*state.lock();
                    (
                        serving.iter().find(|(own, _)| *own == name).map(|it| it.1.clone()),
                        taken.clone(),
                    )
                };
                let write = write(&session, serial, bytes.as_deref().unwrap_or_default());
                let done =
                    matches!(tokio::time::timeout(TIME_TO_HAND_OVER, write).await, Ok(Ok(())));
                let _: zbus::Result<()> = session.call("SelectionWriteDone", &(serial, done)).await;
                taken.set(done);
            }
            _ => {}
        }
    }
}

async fn write(session: &Object, serial: u32, bytes: &[u8]) -> zbus::Result<()> {
    let file: OwnedFd = session.call("SelectionWrite", &serial).await?;
    Ok(pipe::Sender::from_owned_fd(file.into())?.write_all(bytes).await?)
}
