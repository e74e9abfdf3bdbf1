//! Which window a name, a point or an app stands for, and which windows take no input.

use super::quote::shortened;
use super::{Selector, quoted};
use crate::backend::{App, Desktop, Point, Rect, Window, WindowKind};
use crate::facts::{AppRow, WindowName, WindowRow};
use crate::gate::Permit;
use crate::{CallError, ErrorCode};
use std::collections::HashMap;

/// The most apps that an error names.
const NAMED: usize = 20;

pub fn same_app(one: &App, other: &App) -> bool {
    one.pid == other.pid && (one.pid != 0 || one.id == other.id)
}

/// The app that a person would say the window is part of, whichever process shows it.
pub fn owner(window: &Window) -> &App {
    window.shown_for.as_deref().unwrap_or(&window.app)
}

fn is_part_of(window: &Window, app: &App) -> bool {
    same_app(&window.app, app) || same_app(owner(window), app)
}

/// A dialog of which a grant for some apps leaves only the outline.
fn is_withheld(window: &Window) -> bool {
    window.shown_for.is_some() && window.app == App::default()
}

pub fn has_a_withheld_dialog(desktop: &Desktop, app: &App) -> bool {
    desktop.windows.iter().any(|window| is_withheld(window) && is_part_of(window, app))
}

/// The window as it is now. An id that another app has taken over does not count.
pub fn current<'a>(desktop: &'a Desktop, window: &Window) -> Option<&'a Window> {
    desktop.windows.iter().find(|now| now.id == window.id && now.app.pid == window.app.pid)
}

/// The window of this app that keys go to. A menu belongs to the window below it.
///
/// One process may show several apps, as an office suite does. A dialog of no app of its own is
/// then for the window below it.
pub fn front<'a>(desktop: &'a Desktop, app: &App) -> Option<&'a Window> {
    let own = desktop.windows.iter().filter(|it| is_part_of(it, app) && !is_withheld(it));
    let own: Vec<&Window> = own.filter(|window| window.kind != WindowKind::Popup).collect();
    let is_for_another = |at: usize| {
        let below = own[at..].iter().find(|window| window.kind != WindowKind::Dialog);
        own[at].app.id != app.id && below.is_none_or(|main| main.app.id != app.id)
    };
    let rank =
        |at: &usize| (is_for_another(*at), own[*at].hidden, own[*at].kind == WindowKind::Shell);
    (0..own.len()).min_by_key(rank).map(|at| own[at])
}

/// As [`front`], for the app that this window is or was part of.
pub fn front_of<'a>(desktop: &'a Desktop, window: &Window) -> Option<&'a Window> {
    front(desktop, owner(window)).or_else(|| front(desktop, &window.app))
}

pub fn active(desktop: &Desktop) -> Option<&Window> {
    desktop.windows.iter().find(|window| window.active)
}

pub fn at(desktop: &Desktop, point: Point) -> Option<&Window> {
    desktop.windows.iter().find(|window| !window.hidden && window.bounds.contains(point))
}

/// Whether an app's windows have changed, apart from their order and focus, which input moves.
pub fn differ(before: &Desktop, after: &Desktop, app: &App) -> bool {
    let outline = |desktop: &Desktop| -> HashMap<u64, (String, Option<String>, Rect)> {
        let own = desktop.windows.iter().filter(|it| is_part_of(it, app) && !it.hidden);
        own.map(|it| (it.id, (it.title.clone(), it.url.clone(), it.bounds))).collect()
    };
    outline(before) != outline(after)
}

/// The windows that a result may name, front to back.
fn listed<'a>(desktop: &'a Desktop, permit: &Permit) -> impl Iterator<Item = &'a Window> {
    let windows = desktop.windows.iter().filter(|window| window.kind != WindowKind::Popup);
    windows.filter(|window| permit.covers(&window.app))
}

fn apps<'a>(windows: impl Iterator<Item = &'a Window>) -> Vec<&'a App> {
    windows.fold(Vec::new(), |mut apps, window| {
        if !apps.iter().any(|app| same_app(app, &window.app)) {
            apps.push(&window.app);
        }
        apps
    })
}

/// The window that a selector with something set names.
pub fn select<'a>(
    desktop: &'a Desktop,
    selector: &Selector,
    permit: &Permit,
) -> Result<&'a Window, CallError> {
    let Selector { app, window_id, .. } = selector;
    let chosen: Vec<&Window> = listed(desktop, permit).filter(|it| selector.names(it)).collect();
    match (&apps(chosen.iter().copied())[..], window_id) {
        ([_], Some(_)) => Ok(chosen[0]),
        ([app], None) => Ok(front(desktop, app).unwrap_or(chosen[0])),
        // As when one is a plug-in of the other, and shows its dialog.
        ([first, others @ ..], None)
            if let Some(shared) = front(desktop, first)
                && others
                    .iter()
                    .all(|it| front(desktop, it).is_some_and(|it| it.id == shared.id)) =>
        {
            Ok(shared)
        }
        ([], _) => {
            app.iter().try_for_each(|name| admit_name(name, permit))?;
            let running = summary(desktop, &apps(listed(desktop, permit)));
            Err(ErrorCode::AppNotFound
                .because(format!("no window has that app, pid or id; running: {running}")))
        }
        (several, _) => Err(ErrorCode::AmbiguousApp.because(format!(
            "several apps have that name; observe one by its pid: {}",
            summary(desktop, several)
        ))),
    }
}

/// As [`select`], for a look, whose result names what it found. Some words of an app's name or of a
/// title will do then, if they fit one app.
pub fn select_loosely<'a>(
    desktop: &'a Desktop,
    selector: &Selector,
    permit: &Permit,
) -> Result<&'a Window, CallError> {
    select(desktop, selector, permit).or_else(|error| {
        let Selector { app: Some(wanted), pid: None, window_id: None } = selector else {
            return Err(error);
        };
        let wanted = words(wanted);
        let those = |text: fn(&Window) -> &str| {
            let fits =
                |it: &&Window| !wanted.trim().is_empty() && words(text(it)).contains(&wanted);
            let found = Vec::from_iter(listed(desktop, permit).filter(fits));
            Some(found).filter(|found| !found.is_empty())
        };
        let found = those(|it| &it.app.name).or_else(|| those(|it| &it.title)).unwrap_or_default();
        match found.first().filter(|_| error.code == ErrorCode::AppNotFound) {
            Some(first) if found.iter().all(|it| it.app == first.app) => {
                let dialog = front(desktop, &first.app).filter(|it| it.kind == WindowKind::Dialog);
                Ok(dialog.unwrap_or(first))
            }
            _ => Err(error),
        }
    })
}

/// In lower case, with a space on each side of each word.
fn words(text: &str) -> String {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase())
}

fn summary(desktop: &Desktop, apps: &[&App]) -> String {
    let entry = |app: &&App| {
        let title = front(desktop, app).map_or("", |window| &window.title);
        format!("{} pid={} title={}", quoted(&app.name, 60), app.pid, quoted(title, 60))
    };
    let entries: Vec<String> = apps.iter().take(NAMED).map(entry).collect();
    if entries.is_empty() { "nothing".into() } else { entries.join(", ") }
}

/// Refuses the name of an app that a narrowed grant does not list.
pub fn admit_name(name: &str, permit: &Permit) -> Result<(), CallError> {
    let app = App { name: name.into(), ..App::default() };
    if permit.covers(&app) { Ok(()) } else { Err(outside_grant(permit)) }
}

/// Refuses input to a window that must not get any. None is the bare desktop.
pub fn admit(window: Option<&Window>, permit: &Permit) -> Result<(), CallError> {
    if !window.map_or(permit.apps().is_empty(), |window| permit.covers(&window.app)) {
        return Err(outside_grant(permit));
    }
    if window.is_some_and(|window| window.protected) {
        return Err(ErrorCode::NotAuthorized.because(
            "that window is the terminal that shows this agent, or an authorisation dialog; only \
             the person may use it",
        ));
    }
    Ok(())
}

pub fn outside_grant(permit: &Permit) -> CallError {
    if permit.apps().is_empty() {
        return ErrorCode::NotAuthorized
            .because("a rule of the person's keeps you from that; stop, and tell them");
    }
    let apps: Vec<String> = permit.apps().iter().map(|app| quoted(app, 60)).collect();
    ErrorCode::NotAuthorized.because(format!(
        "the grant covers only {}; the person can widen it with `/computer on`",
        apps.join(", ")
    ))
}

pub fn app_rows(desktop: &Desktop, name: Option<&str>, permit: &Permit) -> Vec<AppRow> {
    let row = |app: &App| AppRow {
        app: shortened(&app.name, 100).into(),
        id: shortened(&app.id, 100).into(),
        pid: app.pid,
        active: active(desktop).is_some_and(|window| same_app(&window.app, app)),
    };
    let all = apps(listed(desktop, permit)).into_iter();
    all.filter(|app| name.is_none_or(|name| app.is_called(name))).map(row).collect()
}

pub fn window_rows(desktop: &Desktop, name: Option<&str>, permit: &Permit) -> Vec<WindowRow> {
    let row = |window: &Window| {
        let states = [
            (window.active, "active"),
            (window.kind == WindowKind::Dialog, "dialog"),
            (window.kind == WindowKind::Shell, "shell"),
            (window.hidden, "hidden"),
            (window.protected, "protected"),
        ];
        let states = states.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word.into());
        WindowRow { window: self::name(window), states: states.collect() }
    };
    let all = listed(desktop, permit);
    all.filter(|window| name.is_none_or(|name| window.app.is_called(name))).map(row).collect()
}

pub fn name(window: &Window) -> WindowName {
    WindowName {
        app: shortened(&window.app.name, 100).into(),
        pid: window.app.pid,
        window_id: window.id,
        title: shortened(&window.title, 150).into(),
        url: window.url.as_deref().map(|url| shortened(url, 200).into()),
    }
}

/// The pairs that name a window in a message.
pub fn label(window: &Window) -> String {
    name(window).to_string()
}
