//! A Mac's screen as the display, and its installed apps.

use super::display::Display;
use super::{Mechanism, Site};
use crate::bindings::{cg, types};
use crate::state::{Context, State};
use agent_core::{CallError, ErrorCode};
use agent_desktop::macos::Mac;

#[derive(Default)]
pub(crate) struct Cg(Option<Mac>);

impl Mechanism for Cg {
    const IMPORT: &'static str = "cg";
    const GIVES: &'static str = "connect to a Mac's screen and start its apps";
    const ENFORCES_APPS: bool = true;

    fn holds(fact: &str, _: &Site) -> bool {
        fact == "macos:bundle" && agent_broker::bundle().is_some()
    }
}

impl Cg {
    /// The connection's one broker, for another import.
    pub fn shared(cx: &mut Context) -> Result<Mac, CallError> {
        let mut this = cx.others.take::<Self>();
        let mac = this.mac(cx);
        cx.others.put(this);
        mac
    }

    fn mac(&mut self, cx: &mut Context) -> Result<Mac, CallError> {
        let folder = cx.site.home.folder("run").map_err(|error| {
            ErrorCode::HelperUnavailable
                .because(format!("the home cannot hold a socket ({error}); check its permissions"))
        })?;
        Ok(self.0.get_or_insert_with(|| Mac::new(folder, &super::apps::Apps::shared(cx))).clone())
    }
}

impl cg::Host for State {
    fn open(&mut self) -> Result<(), types::Error> {
        self.import(|this: &mut Cg, cx| {
            let mac = this.mac(cx)?;
            Display::open(cx, Cg::IMPORT, move |_, ticket| mac.open(ticket))
        })
    }

    fn permissions(&mut self) -> Result<cg::Granted, types::Error> {
        let (screen_recording, accessibility) =
            self.import(|this: &mut Cg, cx| this.mac(cx)?.permissions(&cx.ticket))?;
        Ok(cg::Granted { screen_recording, accessibility })
    }

    fn launch(&mut self, name: String) -> Result<types::App, types::Error> {
        self.import(|this: &mut Cg, cx| Ok(this.mac(cx)?.launch(&name, &cx.ticket)?.into()))
    }
}
