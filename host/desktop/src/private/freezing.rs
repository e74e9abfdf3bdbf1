//! Holding a private desktop still while there is no access to it, so that no work is lost.

use super::PrivateDesktop;
use crate::x11;
use agent_core::backend::{App, Window};
use std::collections::BTreeSet;
use std::time::Duration;

const LISTING_TIME: Duration = Duration::from_secs(2);

pub(super) struct Frozen {
    /// As they were when it froze. None if the X server did not say.
    windows: Option<Vec<Window>>,
    /// The names of the apps that have not been thawed.
    apps: BTreeSet<String>,
    /// The X server, the window manager and the buses have not been either.
    whole: bool,
}

impl PrivateDesktop {
    pub fn freeze(&mut self) {
        self.keeper.living().iter_mut().for_each(|kept| kept.processes.freeze());
        let windows = self.windows();
        self.helpers.iter_mut().for_each(|helper| helper.freeze());
        let apps = self.apps_named(windows.as_deref().unwrap_or_default(), |_| true);
        self.frozen = Some(Frozen { windows, apps, whole: true });
    }

    /// Lets the desktop itself go on, with the apps that a grant `covers`.
    pub fn thaw(&mut self, covers: impl Fn(Option<&App>) -> bool) {
        let Some(Frozen { windows, .. }) = self.frozen.take() else { return };
        let shown = windows.as_deref().unwrap_or_default();
        // A process goes with the nearest one that shows a window, since one app may open another.
        let owner = |lineage: &[u32]| {
            let window_of = |pid: &u32| shown.iter().find(|window| window.app.pid == *pid);
            lineage.iter().find_map(window_of).map(|window| &window.app)
        };
        for helper in &mut self.helpers {
            // The session bus starts apps too. The window manager's own menus make it none.
            let own = helper.id();
            helper.thaw(|lineage| {
                let below = lineage.strip_suffix(&[own]).unwrap_or(lineage);
                owner(below).is_none_or(|app| covers(Some(app)))
            });
        }
        for kept in self.keeper.living().iter_mut() {
            kept.processes.thaw(|lineage| covers(owner(lineage).or(kept.app.as_ref())));
        }
        let apps = self.apps_named(shown, |app| !covers(Some(app)));
        self.frozen = (!apps.is_empty()).then_some(Frozen { windows, apps, whole: false });
    }

    /// The names of the apps that are frozen. None while all of the desktop runs.
    pub fn frozen(&self) -> Option<Vec<String>> {
        self.frozen.as_ref().map(|frozen| frozen.apps.iter().cloned().collect())
    }

    /// None if that cannot be told.
    pub fn windows(&mut self) -> Option<Vec<Window>> {
        // Another server may have taken the number of one that has ended.
        if !matches!(self.helpers[0].try_wait(), Ok(None)) {
            return Some(Vec::new());
        }
        if let Some(Frozen { windows, whole: true, .. }) = &self.frozen {
            return windows.clone();
        }
        x11::windows(&self.apps(), &self.ticket.afterwards(LISTING_TIME)).ok()
    }

    fn apps_named(&self, windows: &[Window], picks: impl Fn(&App) -> bool) -> BTreeSet<String> {
        let kept = self.keeper.living();
        let is_helper = |app: &&App| self.helpers.iter().any(|helper| helper.id() == app.pid);
        let showing = windows.iter().map(|window| &window.app).filter(|app| !is_helper(app));
        let apps = showing.chain(kept.iter().filter_map(|kept| kept.app.as_ref()));
        apps.filter(|app| picks(app)).map(|app| app.name.clone()).collect()
    }
}
