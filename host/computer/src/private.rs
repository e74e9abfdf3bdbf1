//! A session's private desktop and browsers, which outlast each grant and are frozen between them.

use agent_browser::{Access, Browser, Launch, Slot};
use agent_confine::Bounds;
use agent_core::backend::{App, Input, Window};
use agent_core::computer::{BROWSER, Touch, quoted};
use agent_core::live::{Console, LastAction};
use agent_core::rules::Sites;
use agent_core::{CallError, ErrorCode, Place, Terms};
use agent_desktop::private::{self, PrivateDesktop};
use agent_home::Home;
use agent_home::settings::Settings;
use agent_plugins::Environment;
use agent_ticket::Ticket;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// It holds nothing until a grant first needs it.
#[derive(Clone)]
pub struct PrivatePlace {
    kept: Arc<Mutex<Kept>>,
    tell: Arc<dyn Fn(PlaceNews) + Send + Sync>,
}

pub enum PlaceNews {
    /// It has ended of its own accord, for this reason.
    DesktopLost(&'static str),
    BrowserStartedOnThePersonsDesktop,
    SiteBlocked(String),
    Acted(LastAction),
}

#[derive(Default)]
struct Kept {
    // They end before the desktop that one of them may show on.
    browsers: Vec<KeptBrowser>,
    desktop: Option<KeptDesktop>,
}

struct KeptBrowser {
    /// The grant's place, and the profile.
    key: (Place, Option<String>),
    slot: Slot,
    /// The address and the title of each page in which text was entered.
    with_text: Vec<(String, String)>,
}

struct KeptDesktop {
    desktop: PrivateDesktop,
    is_lost: Arc<AtomicBool>,
    /// The windows in which text was entered.
    with_text: Vec<Window>,
}

/// One grant's use of what is kept. Dropping it freezes that.
pub struct Visit {
    place: PrivatePlace,
    key: (Place, Option<String>),
    slot: Slot,
    pub environment: Environment,
}

impl PrivatePlace {
    pub fn new(tell: impl Fn(PlaceNews) + Send + Sync + 'static) -> Self {
        Self { kept: Arc::default(), tell: Arc::new(tell) }
    }

    /// The names of the apps that are frozen. None if all that is kept runs.
    pub fn frozen(&self) -> Option<Vec<String>> {
        let kept = self.kept();
        let mut apps = kept.desktop.as_ref().and_then(|it| it.desktop.frozen());
        if kept.browsers.iter().any(|browser| browser.slot.is_frozen()) {
            apps.get_or_insert_default().push(BROWSER.into());
        }
        apps
    }

    /// The windows that may hold unsaved text, as the person knows them.
    pub fn windows_with_text(&self) -> Vec<String> {
        let mut kept = self.kept();
        let tabs = kept.browsers.iter().flat_map(|KeptBrowser { slot, with_text, .. }| {
            with_text.iter().filter(|(url, _)| slot.shows(url))
        });
        let mut named =
            Vec::from_iter(tabs.map(|(_, title)| format!("{BROWSER} {}", quoted(title, 50))));
        if let Some(KeptDesktop { desktop, with_text, .. }) =
            kept.desktop.as_mut().filter(|it| !it.with_text.is_empty())
        {
            let mut open = desktop.windows().unwrap_or_else(|| with_text.clone());
            open.retain(|window| with_text.iter().any(|entered| is_same(entered, window)));
            named
                .extend(open.iter().map(|it| format!("{} {}", it.app.name, quoted(&it.title, 50))));
        }
        named
    }

    /// The way for the person to see and drive a place. None while there is nothing there.
    pub fn console(&self, place: &Place) -> Option<Box<dyn Console>> {
        let kept = self.kept();
        match place {
            Place::Private | Place::ConfinedDesktop(_) => {
                Some(kept.desktop.as_ref()?.desktop.console())
            }
            _ => {
                Some(kept.browsers.iter().find(|it| it.key.0 == *place)?.slot.browser()?.console())
            }
        }
    }

    /// Thaws a place with no grant, for the person. Its browser keeps to the sites that it had.
    pub fn lend(&self, place: &Place) -> Option<Visit> {
        let mut kept = self.kept();
        let KeptBrowser { key, slot, .. } = kept.browsers.iter().rfind(|it| it.key.0 == *place)?;
        let (key, slot) = (key.clone(), slot.clone());
        kept.desktop
            .iter_mut()
            .filter(|_| place.is_a_private_desktop())
            .for_each(|it| it.desktop.thaw(|_| true));
        slot.thaw_if(|_| true);
        Some(Visit { place: self.clone(), key, slot, environment: Environment::default() })
    }

    /// Ends the browsers and the desktop with its apps, and waits until they are gone.
    pub fn end(&self) {
        let mut kept = self.kept();
        // A grant for the person's desktop goes on, and may start its browser again.
        let slots = Vec::from_iter(kept.browsers.iter().map(|browser| browser.slot.clone()));
        let desktop = kept.desktop.take();
        drop(kept);
        slots.iter().for_each(Slot::end);
        drop(desktop);
    }

    /// Thaws what these terms cover, and starts the private desktop if that is their place.
    pub(crate) fn visit(
        &self,
        terms: &Terms,
        home: &Home,
        settings: &Arc<Settings>,
        ticket: &Ticket,
    ) -> Result<Visit, CallError> {
        let Terms { place, apps, .. } = terms;
        let hidden = settings.secret_variables();
        let mut environment = match place {
            Place::Private => self.visit_desktop(apps, &hidden, None, ticket)?,
            Place::ConfinedDesktop(confinement) => {
                let bounds = Bounds::new(home, &settings.shell, *confinement)?;
                self.visit_desktop(apps, &hidden, Some(bounds), ticket)?
            }
            _ => Environment::default(),
        };
        let profile = match place {
            Place::Browser { profile, .. } => profile.clone(),
            _ => settings.browser.profile.clone(),
        };
        let key = (place.clone(), profile.clone());
        let slot = self.kept().browser(&key).slot.clone();
        ticket.check()?;
        let tell = Arc::clone(&self.tell);
        slot.fence.on_blocking(move |site| tell(PlaceNews::SiteBlocked(site)));
        slot.keep_to(settings.rules.sites(&terms.sites));
        slot.thaw_if(|app| apps.is_empty() || apps.iter().any(|name| app.is_called(name)));
        let variables = environment.overrides().map(|(name, to)| (name.into(), to.map(Into::into)));
        let launch = Launch {
            home: home.clone(),
            settings: Arc::clone(settings),
            profile,
            is_headless: place.is_a_browser(),
            variables: variables.collect(),
        };
        let tell = (*place == Place::Mine).then(|| Arc::clone(&self.tell));
        let on_start = Arc::new(move || {
            tell.iter().for_each(|tell| tell(PlaceNews::BrowserStartedOnThePersonsDesktop));
        });
        // Our browser would run outside the confinement.
        environment.browser = (!matches!(place, Place::ConfinedDesktop(_))).then(|| Access {
            slot: slot.clone(),
            launch,
            on_start,
        });
        Ok(Visit { place: self.clone(), key, slot, environment })
    }

    /// Starts the desktop, whose apps get no `hidden` variable, or thaws it with these `apps`.
    fn visit_desktop(
        &self,
        apps: &[String],
        hidden: &[String],
        bounds: Option<Bounds>,
        ticket: &Ticket,
    ) -> Result<Environment, CallError> {
        let mut kept = self.kept();
        if kept.desktop.take_if(|it| it.is_lost.load(Ordering::SeqCst)).is_some() {
            kept.browsers
                .iter()
                .filter(|it| it.key.0 == Place::Private)
                .for_each(|it| it.slot.end());
        }
        let KeptDesktop { desktop, .. } = match &mut kept.desktop {
            Some(kept) => {
                ticket.check()?;
                if kept.desktop.bounds() != bounds.as_ref() || !kept.desktop.guards_git() {
                    return Err(ErrorCode::NotAuthorized.because(
                        "the private desktop that is open is not confined as this grant says; \
                         end it with /computer close first",
                    ));
                }
                if !apps.is_empty() && kept.desktop.windows().is_none() {
                    return Err(ErrorCode::HelperUnavailable.because(
                        "the private desktop did not say which processes are which apps; leave out --app",
                    ));
                }
                kept
            }
            none => {
                let (desktop, is_lost) = (private::start(hidden, bounds, ticket)?, Arc::default());
                let (tell, flag): (_, Arc<AtomicBool>) =
                    (Arc::clone(&self.tell), Arc::clone(&is_lost));
                desktop.on_loss(move || {
                    flag.store(true, Ordering::SeqCst);
                    tell(PlaceNews::DesktopLost("its X server has ended"));
                })?;
                none.insert(KeptDesktop { desktop, is_lost, with_text: Vec::new() })
            }
        };
        let is_named = |app: &App| apps.iter().any(|name| app.is_called(name));
        desktop.thaw(|app| apps.is_empty() || app.is_some_and(is_named));
        let mut environment: Environment = desktop.env().into_iter().collect();
        environment.keeper = Some(desktop.keeper());
        Ok(environment)
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Kept {
    fn browser(&mut self, key: &(Place, Option<String>)) -> &mut KeptBrowser {
        let at =
            self.browsers.iter().position(|browser| browser.key == *key).unwrap_or_else(|| {
                let (key, slot, with_text) = (key.clone(), Slot::default(), Vec::new());
                self.browsers.push(KeptBrowser { key, slot, with_text });
                self.browsers.len() - 1
            });
        &mut self.browsers[at]
    }
}

impl Visit {
    /// None while none runs, or if the grant does not cover it.
    pub fn browser(&self) -> Option<Arc<Browser>> {
        self.slot.browser()
    }

    pub fn keep_to(&self, sites: Sites) {
        self.slot.keep_to(sites);
    }

    /// For the page that shows the place.
    pub fn mark(&self, action: &str, input: &Input) {
        let place = Touch::of(input, None, None).place;
        (self.place.tell)(PlaceNews::Acted(LastAction { what: action.into(), place }));
    }

    pub fn note_text_in(&self, window: &Window) {
        let mut kept = self.place.kept();
        if let Some(url) = &window.url {
            let with_text = &mut kept.browser(&self.key).with_text;
            with_text.retain(|(own, _)| own != url && self.slot.shows(own));
            with_text.push((url.clone(), window.title.clone()));
        } else if let Some(KeptDesktop { with_text, .. }) = &mut kept.desktop
            && self.key.0.is_a_private_desktop()
            && !with_text.iter().any(|entered| is_same(entered, window))
        {
            with_text.push(window.clone());
        }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.slot.freeze();
        if let Some(kept) =
            self.place.kept().desktop.as_mut().filter(|_| self.key.0.is_a_private_desktop())
        {
            kept.desktop.freeze();
        }
    }
}

/// The server gives a closed window's id to a later app.
fn is_same(one: &Window, other: &Window) -> bool {
    (one.id, one.app.pid) == (other.id, other.app.pid)
}
