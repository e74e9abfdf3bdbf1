//! Serving the page of `/computer watch`, and telling the person where it is.

use crate::handle::Handle;
use crate::runtime::Shared;
use agent_computer::PrivatePlace;
use agent_core::Place;
use agent_core::live::{Console, Watched};
use agent_core::session::Op;
use agent_watch::Page;

#[derive(Default)]
pub struct Watching(Option<Page>);

struct WatchedPlace {
    place: Place,
    private: PrivatePlace,
    session: Handle,
}

impl Watching {
    pub fn show(&mut self, watched: Option<Watched>, private: PrivatePlace, shared: &Shared) {
        let Shared { home, tasks, handle, updates, actions, .. } = shared;
        match (&self.0, watched) {
            (_, None) => self.0 = None,
            (Some(page), Some(watched)) => page.show(watched),
            (None, Some(watched)) => {
                let place =
                    WatchedPlace { place: watched.place.clone(), private, session: handle.clone() };
                let page = Page::serve(
                    home,
                    place,
                    watched,
                    actions.subscribe(),
                    handle.switch.token(),
                    tasks,
                );
                self.0 = page
                    .inspect_err(|why| updates.warn(format!("Cannot serve the page: {why}")))
                    .ok();
            }
        }
    }

    /// The address is shown and never logged. `hidden` are the variables that a browser must not get.
    pub fn announce(&self, opens: bool, hidden: &[String], shared: &Shared) {
        let Some(Page { address, .. }) = &self.0 else { return };
        shared.updates.info(format!("Watch here, and keep the address to yourself:\n{address}"));
        open::commands(address).into_iter().filter(|_| opens).any(|mut command| {
            hidden.iter().for_each(|name| _ = command.env_remove(name));
            agent_process::spawn_detached(command).is_ok()
        });
    }
}

impl agent_watch::Place for WatchedPlace {
    fn console(&self) -> Option<Box<dyn Console>> {
        self.private.console(&self.place)
    }

    fn take_over(&self) {
        self.session.send(Op::TakeOver);
    }

    fn give_back(&self) {
        self.session.send(Op::GiveBack);
    }
}
