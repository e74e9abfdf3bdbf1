//! The session's own browser, over DevTools.

mod held;

use super::Mechanism;
use crate::bindings::added::devtools as wit;
use crate::bindings::types::Error;
use crate::state::{Context, State};
use crate::{Manifest, Package};
use agent_browser::{Access, Browser, Command, Dialog, TabInfo, address};
use agent_core::computer::{BROWSER, windows};
use agent_core::text::one_line;
use agent_core::{CallError, Class, ErrorCode};
use agent_image::Pixels;
use base64::prelude::{BASE64_STANDARD, Engine};
use held::Held;
use serde_json::{Value, json};
use std::sync::{Arc, LazyLock};
use std::time::Instant;
use wasmtime::component::Resource;

const MAX_COMMANDS: usize = 200;

/// The methods, scripts and classes that no installed plugin can go beyond.
static REVIEWED: LazyLock<Manifest> = LazyLock::new(|| {
    Package::built_in("browser").and_then(Result::ok).map(|it| it.manifest).unwrap_or_default()
});

#[derive(Default)]
pub(crate) struct Devtools {
    /// When this call of the backend first used the import.
    call_began: Option<Instant>,
    held: Held,
}

impl Mechanism for Devtools {
    const IMPORT: &'static str = "devtools";
    const GIVES: &'static str = "drive this agent's own browser with the methods listed here";
    const ENFORCES_APPS: bool = true;
    const IN_BROWSER: bool = true;

    fn call_ended(&mut self) {
        self.call_began = None;
        self.held.let_go();
    }
}

fn access(cx: &Context) -> Result<&Access, CallError> {
    let access = cx.site.environment.browser.as_ref().filter(|_| !cx.site.diagnosing);
    access.ok_or_else(|| ErrorCode::NotAuthorized.because("the browser runs only under a grant"))
}

/// None also if the grant does not cover it.
fn running(cx: &Context) -> Result<Option<Arc<Browser>>, CallError> {
    Ok(access(cx)?.slot.browser().filter(|browser| cx.ticket.permit().covers(&browser.app)))
}

/// The class of a method or a script, which the permit must allow.
fn class_of(name: &str, cx: &mut Context) -> Result<Class, CallError> {
    let Some(&declared) = cx.site.manifest.devtools.get(name) else {
        return Err(cx.undeclared(&format!("the DevTools method `{}`", one_line(name, 64))));
    };
    let reviewed = *REVIEWED.devtools.get(name).ok_or_else(|| {
        ErrorCode::NotAuthorized.because(format!("no backend may use the DevTools method {name}"))
    })?;
    cx.ticket.require(declared)?;
    cx.ticket.require(reviewed).map(|()| reviewed)
}

fn parse(json: &str) -> Result<Value, CallError> {
    let object = serde_json::from_str(json).map(Value::Object);
    object
        .map_err(|error| ErrorCode::InvalidArgument.because(format!("give a JSON object: {error}")))
}

/// On a desktop the browser shares the clipboard with apps that the grant may not cover.
fn refuse_paste(Command { parameters, .. }: &Command, cx: &Context) -> Result<(), CallError> {
    let (code, modifiers) = (&parameters["windowsVirtualKeyCode"], &parameters["modifiers"]);
    let is_shortcut = modifiers
        .as_u64()
        .is_some_and(|bits| bits & 0b0110 != 0 && *code == 86 || bits != 0 && *code == 45);
    let is_named = parameters["commands"].to_string().to_lowercase().contains("paste");
    let pastes = is_shortcut || is_named || parameters["button"] == "middle";
    if !pastes || !cx.ticket.permit().leaves_apps_out() {
        return Ok(());
    }
    Err(ErrorCode::NotAuthorized.because(
        "that could paste what an app outside the grant has copied; use paste with your own text",
    ))
}

impl State {
    fn browser<T>(
        &mut self,
        class: Class,
        body: impl FnOnce(&mut Devtools, &Arc<Browser>, &mut Context) -> Result<T, CallError>,
    ) -> Result<T, Error> {
        self.import(|this: &mut Devtools, cx| {
            cx.ticket.require(class)?;
            this.call_began.get_or_insert_with(Instant::now);
            let browser = running(cx)?.ok_or_else(agent_desktop::display::gone)?;
            body(this, &browser, cx).map_err(|error| cx.fatal_if_uncertain(error))
        })
    }
}

impl wit::Host for State {
    fn prepare(&mut self) -> Result<(), Error> {
        self.import(|_: &mut Devtools, cx| {
            let access = access(cx)?;
            if access.launch.is_headless && access.slot.browser().is_none() {
                access.started(&cx.ticket)?.open_tab(&cx.ticket)?;
            }
            Ok(())
        })
    }

    fn survey(&mut self) -> Result<Option<wit::Browser>, Error> {
        self.import(|_: &mut Devtools, cx| {
            cx.ticket.require(Class::Observe)?;
            let Some(browser) = running(cx)? else { return Ok(None) };
            match browser.tabs(&cx.ticket) {
                Ok(tabs) => {
                    let tabs = tabs.into_iter().map(Into::into).collect();
                    Ok(Some(wit::Browser { app: browser.app.clone().into(), tabs }))
                }
                Err(error) if browser.has_ended() => {
                    access(cx)?.slot.end();
                    Err(CallError { unanswered: false, ..error })
                }
                Err(error) => Err(error),
            }
        })
    }

    fn open_tab(&mut self, url: String) -> Result<u64, Error> {
        self.import(|this: &mut Devtools, cx| {
            cx.ticket.require(Class::Launch)?;
            let program = agent_browser::find_program(&cx.site.settings.browser);
            let alias = program.ok().and_then(|it| Some(it.file_stem()?.to_str()?.to_owned()));
            let permit = cx.ticket.permit();
            windows::admit_name(BROWSER, permit)
                .or_else(|_| windows::admit_name(&alias.unwrap_or_default(), permit))?;
            access(cx)?.slot.fence.admit(&address::admit(&url, &cx.site.home)?)?;
            this.call_began = Some(Instant::now());
            // An empty browser changes nothing, so its failure leaves no doubt.
            let browser = access(cx)?.started(&cx.ticket)?;
            cx.ticket.about_to_send(Class::Launch)?;
            browser.blank_tab(&cx.ticket)
        })
    }

    fn end_tab(&mut self, tab: u64) -> Result<(), Error> {
        self.browser(Class::Input, |_, browser, cx| {
            cx.ticket.about_to_send(Class::Input)?;
            browser.end_tab(&cx.ticket, tab)
        })
    }

    fn send(&mut self, tab: u64, commands: Vec<wit::Command>) -> Result<Vec<String>, Error> {
        self.browser(Class::Observe, |this, browser, cx| {
            if commands.len() > MAX_COMMANDS {
                return Err(ErrorCode::InvalidArgument
                    .because(format!("send at most {MAX_COMMANDS} commands at once")));
            }
            let check = |wit::Command { method, parameters }| {
                let command = Command {
                    class: class_of(&method, cx)?,
                    parameters: parse(&parameters)?,
                    method,
                };
                refuse_paste(&command, cx).map(|()| command)
            };
            let commands: Vec<Command> =
                commands.into_iter().map(check).collect::<Result<_, _>>()?;
            let note = |command: &Command| this.held.note(browser, tab, command);
            Ok(browser
                .send(&cx.ticket, tab, commands, note)?
                .iter()
                .map(Value::to_string)
                .collect())
        })
    }

    fn activity(&mut self, tab: u64) -> Result<wit::Doings, Error> {
        self.browser(Class::Observe, |this, browser, cx| {
            let activity = browser.activity(tab, this.call_began.unwrap_or_else(Instant::now))?;
            Ok(wit::Doings {
                fetching: activity.is_fetching,
                parsing: activity.is_parsing,
                requests: activity.requests,
                begun: activity.has_begun,
                dialog: activity.has_dialog,
                dragging: activity.is_dragging,
                front: activity.front,
                time_left_ms: cx.ticket.remaining().as_millis().try_into().unwrap_or(u32::MAX),
            })
        })
    }

    fn screenshot(&mut self, tab: u64) -> Result<Resource<Pixels>, Error> {
        self.browser(Class::Observe, |_, browser, cx| {
            let (method, class) = ("Page.captureScreenshot".into(), Class::Observe);
            let command = Command { method, class, parameters: json!({"optimizeForSpeed": true}) };
            let replies = browser.send(&cx.ticket, tab, vec![command], |_| {})?;
            let data = replies.first().and_then(|reply| reply["data"].as_str()).unwrap_or_default();
            let pixels = BASE64_STANDARD.decode(data).ok().and_then(|it| Pixels::decode(&it).ok());
            cx.image(pixels.ok_or_else(|| {
                ErrorCode::Internal.because("the browser's image cannot be read; observe again")
            })?)
        })
    }

    fn documents(&mut self, tab: u64) -> Result<Vec<u64>, Error> {
        self.browser(Class::Observe, |_, browser, cx| browser.documents(&cx.ticket, tab))
    }

    fn inner_document(&mut self, document: u64, element: u32) -> Result<Option<u64>, Error> {
        self.browser(Class::Observe, |_, it, cx| it.inner_document(&cx.ticket, document, element))
    }

    fn outer_element(&mut self, document: u64) -> Result<Option<(u64, u32)>, Error> {
        self.browser(Class::Observe, |_, browser, _| browser.outer_element(document))
    }

    fn run_script(
        &mut self,
        document: u64,
        name: String,
        arguments: String,
    ) -> Result<String, Error> {
        self.browser(Class::Observe, |_, browser, cx| {
            let class = class_of(&name, cx)?;
            browser.run_script(&cx.ticket, document, &name, &parse(&arguments)?, class)
        })
    }

    fn check_files(&mut self, paths: Vec<String>) -> Result<(), Error> {
        self.browser(Class::Input, |_, it, cx| {
            it.admit_uploads(&paths, &cx.site.settings).map(drop)
        })
    }

    fn give_files(&mut self, tab: u64, paths: Vec<String>) -> Result<bool, Error> {
        self.browser(Class::Input, |_, browser, cx| {
            browser.give_files(&cx.ticket, tab, &browser.admit_uploads(&paths, &cx.site.settings)?)
        })
    }
}

impl From<TabInfo> for wit::Tab {
    fn from(TabInfo { id, title, url, bounds, dialog }: TabInfo) -> Self {
        let dialog = dialog.map(|Dialog { id, kind, message, proposal, earlier }| wit::Dialog {
            id,
            kind,
            message,
            proposal,
            earlier,
        });
        Self { id, title, url, bounds: bounds.into(), dialog }
    }
}
