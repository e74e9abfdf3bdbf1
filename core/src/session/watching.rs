//! The page that shows the private desktop or the browser, and who drives meanwhile.

use super::Effect;
use super::context::{Outbox, SessionView};
use crate::live::{Driver, Watched};
use crate::{Event, Place, Seq};

#[derive(Default)]
pub struct Watching {
    page: Option<Page>,
}

struct Page {
    place: Place,
    /// It ends with this grant. None if it was opened while access was off.
    grant: Option<Seq>,
    wants_to_drive: bool,
    shown: Option<Watched>,
    /// Its address is yet to be given to the person.
    is_unannounced: bool,
}

/// What the other parts are doing.
pub struct Surroundings<'a> {
    /// The place that there is to watch.
    pub place: Option<&'a Place>,
    pub is_running: bool,
    pub is_calling: bool,
    pub handover: Option<&'a str>,
}

impl Watching {
    pub fn wants_to_drive(&self) -> bool {
        self.page.as_ref().is_some_and(|page| page.wants_to_drive)
    }

    /// With access off, the place thaws only for a person who has taken it over.
    pub fn open(&mut self, place: Option<&Place>, view: &SessionView, out: &mut Outbox) {
        let Some(place) = place.cloned() else {
            return out.warn(
                "Only a private desktop or the browser can be watched. Start one with \
                 /computer on private or /computer on browser.",
            );
        };
        let grant = view.ledger.consent.desktop().map(|live| live.seq);
        let fresh = Page { place, grant, wants_to_drive: false, shown: None, is_unannounced: true };
        let page = self.page.get_or_insert(fresh);
        page.is_unannounced = true;
        page.wants_to_drive |= grant.is_none();
    }

    pub fn take_over(&mut self) {
        self.page.iter_mut().for_each(|page| page.wants_to_drive = true);
    }

    /// A `handover` makes the earlier frames stale by itself, and ends with a fresh one.
    pub fn give_back(&mut self, ends_a_handover: bool, view: &SessionView, out: &mut Outbox) {
        self.page.iter_mut().for_each(|page| page.wants_to_drive = false);
        if view.ledger.consent.taken_over {
            out.fact(Event::GivenBack);
            if !ends_a_handover {
                out.effect(Effect::OutdateFrames);
            }
        }
    }

    pub fn close(&mut self, view: &SessionView, out: &mut Outbox) {
        if self.page.take().is_some() {
            out.effect(Effect::Watch(None));
            self.give_back(false, view, out);
        }
    }

    pub fn advance(&mut self, around: &Surroundings, view: &SessionView, out: &mut Outbox) {
        let Some(page) = &mut self.page else { return };
        let consent = &view.ledger.consent;
        let grant = consent.desktop().map(|live| live.seq);
        if around.place != Some(&page.place) || page.grant.is_some() && page.grant != grant {
            return self.close(view, out);
        }
        if page.grant != grant {
            page.grant = grant;
            page.wants_to_drive = false;
            if consent.taken_over {
                return self.give_back(false, view, out);
            }
        }
        let is_free = !around.is_calling || around.handover.is_some();
        if page.wants_to_drive && !consent.taken_over && is_free {
            return out.fact(Event::TakenOver { place: page.place.clone() });
        }
        page.wants_to_drive &= !consent.taken_over;
        let driver = match consent.taken_over {
            true => Driver::Person,
            false if page.wants_to_drive => Driver::Changing,
            false => Driver::Callers,
        };
        let (place, handover) = (page.place.clone(), around.handover.map(String::from));
        let now = Some(Watched { place, driver, is_running: around.is_running, handover });
        if page.shown != now {
            page.shown.clone_from(&now);
            out.effect(Effect::Watch(now));
        }
        if std::mem::take(&mut page.is_unannounced) {
            out.effect(Effect::AnnounceWatch);
        }
    }
}
