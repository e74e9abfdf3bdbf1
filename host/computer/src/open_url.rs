//! Opening an address in the session's browser, which joins a desktop's backend when first needed.

use crate::Computer;
use crate::call::DesktopCall;
use crate::open::Opened;
use agent_core::computer::{BROWSER, View, windows};
use agent_core::{CallError, ErrorCode, flow};
use agent_ticket::Ticket;

impl DesktopCall<'_> {
    pub fn open_url(&mut self, ticket: &Ticket, url: &str) -> Result<Opened, CallError> {
        if !self.features().actions.contains("open.url") {
            let lack = agent_browser::find_program(&self.computer.settings.browser).err();
            let lack = lack.unwrap_or("this backend cannot work beside a browser".into());
            return Err(
                ErrorCode::ActionUnavailable.because(format!("no url can be opened: {lack}"))
            );
        }
        self.computer.add_the_browser(ticket)?;
        // A browser that has ended says so once, and is about to start anew.
        let before = self.begin_launch(ticket).or_else(|_| self.begin_launch(ticket))?;
        let app = self.computer.backend.open_url(ticket, url)?;
        let now = self.survey(ticket)?;
        let tab = now.windows.iter().find(|it| it.is_a_page() && windows::same_app(&it.app, &app));
        let tab =
            tab.ok_or_else(|| ErrorCode::LaunchFailed.because("its tab has closed itself"))?;
        self.computer.opened.insert(BROWSER.into());
        Ok(Opened {
            view: View { window: Some(tab.clone()), pinned: false },
            launched: !before.windows.iter().any(|old| windows::same_app(&old.app, &app)),
            note: None,
            flow_step: flow::steps::open_url(url),
        })
    }
}

impl Computer {
    pub(crate) fn add_the_browser(&mut self, ticket: &Ticket) -> Result<(), CallError> {
        if self.is_only_a_browser {
            return Ok(());
        }
        let environment = self.visit.as_ref().map(|it| it.environment.clone()).unwrap_or_default();
        self.backend.add(&self.catalogue, agent_plugins::BROWSER_BACKEND, environment, ticket)
    }

    /// What the browser has to tell since the last result.
    pub(crate) fn browser_news(&mut self, ticket: &Ticket) -> Vec<String> {
        // Only control may write to the workspace.
        self.has_had_control |= ticket.permit().class().changes_desktop();
        let browser = self.visit.as_ref().and_then(|visit| visit.browser());
        let browser = browser.filter(|it| ticket.permit().covers(&it.app) && !ticket.is_stopped());
        browser.map(|it| it.take_news(&self.settings, self.has_had_control)).unwrap_or_default()
    }
}
