//! Between aiming and sending: what the person's rules say, and asking them.

use crate::aim::Aimed;
use crate::call::DesktopCall;
use crate::capture::in_image;
use crate::secret_entry::{self, Secret};
use agent_core::backend::{
    self, ActRequest, Argument, Desktop, Point, Rect, Subject, Window, WindowKind,
};
use agent_core::computer::{
    Aim, Arrangement, BROWSER, Elements, Gesture, Input, InputSequence, Opening, Touch, pieces,
    quoted, secrets, settle, windows,
};
use agent_core::rules::{Deed, Ruling, Site};
use agent_core::session::{self, Plea};
use agent_core::{CallError, CallResult, CallTarget, ErrorCode, Png};
use agent_home::{expand_tilde, files};
use agent_ticket::Ticket;
use std::sync::Arc;
use std::time::Instant;

/// How much of the screen the prompt's picture shows around the target. A terminal has few pixels.
const SURROUNDINGS: (u32, u32) = (560, 280);
const MARK_THICKNESS: u32 = 6;

/// What one input has been allowed so far. Its target may have to be scrolled to and aimed at again.
#[derive(Default)]
pub struct Cleared {
    deed: Option<(Deed, Option<u64>)>,
    pub secret: Option<Secret>,
}

/// An input as it stands at one moment.
struct Judged {
    deed: Deed,
    identity: Option<u64>,
    place: Option<Rect>,
    elements: Option<Arc<Elements>>,
}

impl DesktopCall<'_> {
    /// Gives the input aimed anew if it had to wait, and adds that wait to the ticket.
    pub fn clear(
        &mut self,
        ticket: &mut Ticket,
        sequence: &InputSequence,
        input: &Input,
        mut aimed: Aimed,
        cleared: &mut Cleared,
        result: &mut CallResult,
    ) -> Result<Aimed, CallError> {
        let has_secrets = input.secret.is_some() || !self.computer.memory.secret_fields.is_empty();
        if !has_secrets && !ticket.permit().rules().are_in_force() {
            return Ok(aimed);
        }
        loop {
            let Judged { deed, identity, place, elements } =
                self.judge(ticket, sequence, input, &aimed);
            let (grounded, window) = (&aimed.grounded.input, aimed.window.as_ref());
            result.facts.target = window.map(|_| deed.target.clone());
            self.computer.memory.secret_fields.refuse_copy(
                grounded,
                &deed,
                window,
                elements.as_deref(),
            )?;
            let field = input
                .secret
                .as_ref()
                .map(|name| secret_entry::field(name, ticket.permit(), &aimed));
            let field = field.transpose()?;
            match &cleared.deed {
                Some((earlier, of)) if earlier.is_like(&deed) && *of == identity => {
                    cleared
                        .secret
                        .iter_mut()
                        .zip(field)
                        .for_each(|(secret, field)| secret.field = field);
                    return Ok(aimed);
                }
                Some(_) => {
                    return Err(ErrorCode::StaleState
                        .because("the target changed after it was allowed, so nothing was sent; observe again"));
                }
                None => {}
            }
            let started = Instant::now();
            if !self.obey_rules(ticket, &deed, window, place)? && field.is_none() {
                return Ok(aimed);
            }
            if let Some((name, field)) = input.secret.as_ref().zip(field) {
                cleared.secret = Some(self.fetch_secret(ticket, name, field)?);
            }
            (*ticket, cleared.deed) = (ticket.extended(started.elapsed()), Some((deed, identity)));
            self.give_the_focus_back(ticket, &aimed.desktop);
            aimed = self.aim_patiently(ticket, sequence, input, false)?;
        }
    }

    /// As [`DesktopCall::clear`], for what is opened.
    pub fn clear_opening(
        &mut self,
        ticket: &Ticket,
        opening: &Opening,
    ) -> Result<Ticket, CallError> {
        let (app, name, site) = match opening {
            Opening::App(app) => (Some(&**app), None, None),
            Opening::File { path, app } => (app.as_deref(), Some(path), None),
            Opening::Url(url) => (Some(BROWSER), Some(url), site_of(url)),
        };
        let target = CallTarget {
            app: app.unwrap_or_default().into(),
            name: name.cloned().unwrap_or_default(),
            ..CallTarget::default()
        };
        let app = app.map(|name| backend::App { name: name.into(), ..Default::default() });
        let names = Vec::from_iter(name.cloned());
        let other_names = match opening {
            Opening::App(_) => Vec::new(),
            Opening::File { path, .. } => self.spellings_of(path),
            Opening::Url(url) => Vec::from_iter(completed(url)),
        };
        let action = "open".into();
        let deed = Deed { action, app, site, names, other_names, target, ..Deed::default() };
        let started = Instant::now();
        self.obey_rules(ticket, &deed, None, None)?;
        Ok(ticket.extended(started.elapsed()))
    }

    /// Says whether the person's word was needed. The desktop may have changed meanwhile.
    pub fn obey_rules(
        &mut self,
        ticket: &Ticket,
        deed: &Deed,
        window: Option<&Window>,
        place: Option<Rect>,
    ) -> Result<bool, CallError> {
        let Ruling::Ask(why) = ticket.permit().rules().judge(deed).unless_denied()? else {
            return Ok(false);
        };
        let picture = window.and_then(|window| self.marked_picture(ticket, window, place));
        let aimed = session::Aimed { deed: deed.clone(), why, picture: None };
        self.forget_reads();
        self.pleas.plead(ticket, Plea::Approval(aimed.into()), picture).map(|()| true)
    }

    fn judge(
        &mut self,
        ticket: &Ticket,
        sequence: &InputSequence,
        input: &Input,
        aimed: &Aimed,
    ) -> Judged {
        let (grounded, window) = (&aimed.grounded.input, aimed.window.as_ref());
        let is_about_the_window =
            matches!(input.gesture, Gesture::Window(_) | Gesture::Navigate(_));
        let mut read = || self.read(ticket, window.filter(|_| !is_about_the_window)?).ok();
        let elements = aimed.elements.clone().or_else(&mut read);
        let strays = Straying::of(sequence, &input.gesture, aimed);
        let touch = Touch::of(grounded, window, elements.as_deref().filter(|_| strays.is_none()));
        let (identity, place) = (touch.identity(), touch.place);
        let mut deed = touch.into_deed(input.gesture.name(), grounded, window);
        deed.secret.clone_from(&input.secret);
        if strays == Some(Straying::IntoAnotherWindow) {
            (deed.app, deed.site) = (None, None);
        }
        if input.secret.is_none() {
            deed.detail = detail(&input.gesture, elements.as_deref());
            self.computer.memory.withheld().mask(&mut deed.detail);
        }
        if deed.action == "upload" {
            deed.other_names = deed.names.iter().flat_map(|it| self.spellings_of(it)).collect();
        }
        match &input.gesture {
            Gesture::Navigate(url) => {
                deed.site = site_of(url).or(deed.site);
                deed.names.push(url.clone());
                deed.other_names.extend(completed(url));
            }
            Gesture::Window(how) => deed.names.push(how.name().into()),
            _ => {}
        }
        Judged { deed, identity, place, elements }
    }

    /// A file's real path, and that from the workspace.
    fn spellings_of(&self, path: &str) -> Vec<String> {
        let workspace = files::workspace(&self.computer.settings.shell).unwrap_or_default();
        let real = workspace.join(expand_tilde(path.as_ref())).canonicalize().ok();
        let within = real.iter().filter_map(|real| real.strip_prefix(&workspace).ok());
        real.as_deref().into_iter().chain(within).map(|it| it.display().to_string()).collect()
    }

    fn marked_picture(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        place: Option<Rect>,
    ) -> Option<Png> {
        let (mut pixels, area) = self.capture(ticket, &Subject::Window(window.clone())).ok()?;
        let Some(place) = place.and_then(|place| in_image(&pixels, area, place)) else {
            return Some(pixels.to_png());
        };
        pixels.outline(place, MARK_THICKNESS);
        let around = |start: i32, length: u32, wanted: u32, whole: u32| {
            let wanted = wanted.max(length + 4 * MARK_THICKNESS).min(whole);
            (
                (start - (wanted.saturating_sub(length) / 2) as i32)
                    .clamp(0, (whole - wanted) as i32),
                wanted,
            )
        };
        let (x, width) = around(place.x, place.width, SURROUNDINGS.0, pixels.width());
        let (y, height) = around(place.y, place.height, SURROUNDINGS.1, pixels.height());
        Some(pixels.crop(Rect { x, y, width, height })?.to_png())
    }

    /// To answer, the person may have raised the terminal. Aiming again shows if this fails.
    pub fn give_the_focus_back(&mut self, ticket: &Ticket, before: &Desktop) {
        self.forget_reads();
        let Some((was, now)) = windows::active(before).zip(self.survey(ticket).ok()) else {
            return;
        };
        let is_lost = |it: &&Window| !it.active && !it.protected && !it.is_a_page();
        let Some(window) = windows::current(&now, was).filter(is_lost) else { return };
        let arguments = vec![("name", Argument::Text(Arrangement::Focus.name().into()))];
        let request = ActRequest {
            window: Some(window.clone()),
            input: backend::Input::Named { action: "window", targets: Vec::new(), arguments },
            strategy: Default::default(),
            delivery: Default::default(),
            settle: settle::after_input(false),
            then_capture: false,
        };
        let _ = self.computer.backend.act(&ticket.aside(), &request);
        self.forget_reads();
    }
}

/// How a point may land on something that the tree of its window does not have there.
#[derive(PartialEq)]
enum Straying {
    /// A menu covers it, or it is a point of the desktop and the tree is a page's.
    OffTheTree,
    IntoAnotherWindow,
}

impl Straying {
    fn of(sequence: &InputSequence, gesture: &Gesture, aimed: &Aimed) -> Option<Self> {
        let (own, desktop) = (aimed.window.as_ref()?, &aimed.desktop);
        let pixels = gesture.aims().into_iter().filter_map(|aim| match aim {
            Aim::Pixel(pixel) => sequence.frame()?.point(*pixel, desktop).ok(),
            _ => None,
        });
        let points = Vec::from_iter(pixels);
        let is_a_menu =
            |it: &&Window| it.kind == WindowKind::Popup && !it.hidden && it.id != own.id;
        let is_covered =
            |at: Point| desktop.windows.iter().filter(is_a_menu).any(|it| it.bounds.contains(at));
        let has_other_axes = own.is_a_page() && sequence.view().window.is_none();
        if points.iter().any(|(_, window)| window.is_some_and(|it| it.id != own.id)) {
            return Some(Self::IntoAnotherWindow);
        }
        points.iter().any(|(at, _)| has_other_axes || is_covered(*at)).then_some(Self::OffTheTree)
    }
}

/// What the caller gave besides the target, unless that may be a password.
fn detail(gesture: &Gesture, elements: Option<&Elements>) -> String {
    if !secrets(&pieces(gesture, elements)).is_empty() {
        return String::new();
    }
    let points = gesture.aims().into_iter().filter_map(|aim| match aim {
        Aim::Pixel(pixel) => Some(format!("the point {},{}", pixel.x, pixel.y)),
        _ => None,
    });
    match gesture {
        Gesture::Key(chord) => format!("the key {}", quoted(&chord.spelled(), 100)),
        Gesture::Type(text) => format!("the text {}", quoted(text, 250)),
        _ => Vec::from_iter(points).join(" and "),
    }
}

fn completed(url: &str) -> Option<String> {
    Some(agent_browser::address::complete(url.trim())?.into())
}

fn site_of(url: &str) -> Option<Site> {
    Site::of(&completed(url)?)
}
