//! A session's private desktop, which outlasts each grant and is frozen between them.

use agent_core::backend::{App, Window};
use agent_core::computer::quoted;
use agent_core::{CallError, ErrorCode};
use agent_desktop::private::{self, PrivateDesktop};
use agent_plugins::Environment;
use agent_ticket::Ticket;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// It holds no desktop until a grant first needs one.
#[derive(Clone)]
pub struct PrivatePlace {
    kept: Arc<Mutex<Option<KeptDesktop>>>,
    on_loss: Arc<dyn Fn(&str) + Send + Sync>,
}

struct KeptDesktop {
    desktop: PrivateDesktop,
    /// The windows in which text was entered.
    with_text: Vec<Window>,
}

/// One grant's use of the desktop. Dropping it freezes the desktop.
pub struct Visit {
    place: PrivatePlace,
    pub environment: Environment,
}

impl PrivatePlace {
    /// `on_loss` hears why, if the desktop ends of its own accord.
    pub fn new(on_loss: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { kept: Arc::default(), on_loss: Arc::new(on_loss) }
    }

    /// The names of the apps that are frozen. None if the desktop runs whole, or there is none.
    pub fn frozen(&self) -> Option<Vec<String>> {
        self.kept().as_ref()?.desktop.frozen()
    }

    /// The windows that may hold unsaved text, as the person knows them.
    pub fn windows_with_text(&self) -> Vec<String> {
        let mut kept = self.kept();
        let Some(KeptDesktop { desktop, with_text }) =
            kept.as_mut().filter(|it| !it.with_text.is_empty())
        else {
            return Vec::new();
        };
        let mut open = desktop.windows().unwrap_or_else(|| with_text.clone());
        open.retain(|window| with_text.iter().any(|entered| is_same(entered, window)));
        open.iter()
            .map(|window| format!("{} {}", window.app.name, quoted(&window.title, 50)))
            .collect()
    }

    /// Ends the desktop with its apps, and waits until they are gone.
    pub fn end(&self) {
        let kept = self.kept().take();
        drop(kept);
    }

    /// Starts the desktop, whose apps get no `hidden` variable, or thaws it with these `apps`.
    pub(crate) fn visit(
        &self,
        apps: &[String],
        hidden: &[String],
        ticket: &Ticket,
    ) -> Result<Visit, CallError> {
        let mut kept = self.kept();
        let KeptDesktop { desktop, .. } = match &mut *kept {
            Some(kept) => {
                ticket.check()?;
                if !apps.is_empty() && kept.desktop.windows().is_none() {
                    return Err(ErrorCode::HelperUnavailable.because(
                        "the private desktop did not say which processes are which apps; leave out --app",
                    ));
                }
                kept
            }
            None => {
                let (desktop, on_loss) =
                    (private::start(hidden, ticket)?, Arc::clone(&self.on_loss));
                desktop.on_loss(move || on_loss("its X server has ended"))?;
                kept.insert(KeptDesktop { desktop, with_text: Vec::new() })
            }
        };
        let is_named = |app: &App| apps.iter().any(|name| app.is_called(name));
        desktop.thaw(|app| apps.is_empty() || app.is_some_and(is_named));
        let mut environment: Environment = desktop.env().into_iter().collect();
        environment.keeper = Some(desktop.keeper());
        Ok(Visit { place: self.clone(), environment })
    }

    fn kept(&self) -> MutexGuard<'_, Option<KeptDesktop>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Visit {
    pub fn note_text_in(&self, window: &Window) {
        if let Some(KeptDesktop { with_text, .. }) = &mut *self.place.kept()
            && !with_text.iter().any(|entered| is_same(entered, window))
        {
            with_text.push(window.clone());
        }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if let Some(kept) = &mut *self.place.kept() {
            kept.desktop.freeze();
        }
    }
}

/// The server gives a closed window's id to a later app.
fn is_same(one: &Window, other: &Window) -> bool {
    (one.id, one.app.pid) == (other.id, other.app.pid)
}
