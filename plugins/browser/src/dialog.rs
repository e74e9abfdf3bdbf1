//! A page's own dialog, as a window with buttons. No page can be read while it shows one.

use crate::script::Element;
use crate::settle::Settling;
use crate::tab::{Tab, command};
use crate::{navigation, tree};
use agent_plugin_kit::devtools::{self, Dialog};
use agent_plugin_kit::types::{
    ActRequest, Acted, Chord, Click, Effect, ErrorCode, Excerpt, Input, Key, Passage, States,
    Target, Tree, Window, WindowKind,
};
use agent_plugin_kit::{Properties, Result};
use serde_json::json;
use std::cell::RefCell;

const FIELD: u32 = 2;
const ACCEPT: u32 = 3;
const DISMISS: u32 = 4;
/// A run of this many is taken to have no end.
const ENDLESS: u32 = 5;

thread_local! {
    /// The text for a prompt, by the dialog's id. The browser takes it only with the answer.
    static ENTERED: RefCell<(u64, String)> = const { RefCell::new((0, String::new())) };
}

pub fn window(dialog: &Dialog, tab: &Window, active: bool) -> Window {
    let title = if dialog.kind == "beforeunload" { "Leave this page?" } else { &dialog.kind };
    Window { id: dialog.id, title: title.into(), kind: WindowKind::Dialog, active, ..tab.clone() }
}

fn find(window: &Window) -> Result<(Tab, Dialog)> {
    let tabs = devtools::survey()?.into_iter().flat_map(|browser| browser.tabs);
    let mut dialogs = tabs.filter_map(|tab| Some((Tab::with_id(tab.id), tab.dialog?)));
    let found = dialogs.find(|(_, dialog)| dialog.id == window.id);
    found.ok_or_else(|| ErrorCode::StaleState.because("the dialog has closed; observe again"))
}

fn entered(dialog: &Dialog) -> Option<String> {
    ENTERED.with_borrow(|(id, text)| (*id == dialog.id).then(|| text.clone()))
}

pub fn tree(window: &Window) -> Result<Tree> {
    let (_, dialog) = find(window)?;
    let element = |id| Element { document: dialog.id, id };
    let child = |id, role, name| tree::node(element(id), Some(0), role, name);
    let (message, accept, dismiss) = match &*dialog.kind {
        "beforeunload" => ("Changes that you made may not be saved.", "Leave", Some("Cancel")),
        "alert" => (&*dialog.message, "OK", None),
        _ => (&*dialog.message, "OK", Some("Cancel")),
    };
    let mut nodes = vec![tree::node(element(0), None, "window", ""), child(1, "label", message)];
    if dialog.kind == "prompt" {
        let mut field = child(FIELD, "entry", "");
        field.value = Some(entered(&dialog).unwrap_or(dialog.proposal.clone()));
        field.states = States::EDITABLE | States::FOCUSED;
        nodes.push(field);
    }
    for (id, name) in [(ACCEPT, accept)].into_iter().chain(dismiss.map(|name| (DISMISS, name))) {
        nodes.push(child(id, "button", name));
    }
    Ok(Tree::new(nodes, None))
}

pub fn text(window: &Window) -> Result<Excerpt> {
    let passage = Passage { offset: 0, place: String::new(), text: find(window)?.1.message };
    Ok(Excerpt { head: None, passages: vec![passage], next: None, note: None })
}

pub fn answer(window: &Window, request: &ActRequest) -> Result<Acted> {
    let (tab, dialog) = find(window)?;
    let enter = |text: String| {
        ENTERED.set((dialog.id, text));
        Ok(Acted::new(Effect::Changed, true))
    };
    let accepts = match &request.input {
        Input::SetValue(set) if Element::of(&set.element).id == FIELD => {
            return enter(set.value.clone());
        }
        // The proposal starts out selected, so typing replaces it.
        Input::TypeText(text) if dialog.kind == "prompt" => {
            let line = text.strip_suffix('\n');
            let acted = enter(entered(&dialog).unwrap_or_default() + line.unwrap_or(text));
            if line.is_none() {
                return acted;
            }
            true
        }
        Input::Click(Click { target: Target::Element(node), .. }) => match Element::of(node).id {
            id @ (ACCEPT | DISMISS) => id == ACCEPT,
            _ => return Ok(Acted::new(Effect::Unchanged, true)),
        },
        Input::Key(Chord { key: Some(Key::Named(key)), .. })
            if key == "Return" || key == "Escape" =>
        {
            key == "Return"
        }
        Input::Named(named) if named.action == "window" => match named.arguments.text("name") {
            Some("close") => false,
            how => return navigation::arrange(tab, how.unwrap_or_default(), request.settle),
        },
        _ => {
            return Err(ErrorCode::ActionUnavailable
                .because("the page shows a dialog; click one of its buttons first"));
        }
    };
    let answer =
        json!({"accept": accepts, "promptText": entered(&dialog).unwrap_or(dialog.proposal)});
    tab.send(&[command("Page.handleJavaScriptDialog", answer)])?;
    let acted = Settling::from_now(tab, request.settle).acted()?;
    if dialog.earlier + 1 >= ENDLESS && devtools::activity(tab.id)?.dialog {
        return Err(ErrorCode::ActionUnavailable.because(
            "it was answered, but the page keeps opening dialogs; `window` kill ends its tab",
        ));
    }
    Ok(Acted { effect: Effect::Changed, ..acted })
}
