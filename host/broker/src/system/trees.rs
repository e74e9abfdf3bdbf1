//! Reading a window's elements, and acting on them.

use super::element::Ax;
use crate::{Element, Operation, WindowRef};
use agent_core::{CallError, ErrorCode};
use objc2_application_services::AXError;
use objc2_core_foundation::{CFBoolean, CFNumber, CFString};
use std::collections::HashMap;
use std::time::{Duration, Instant};

const MAX_ELEMENTS: usize = 6000;
const READING_TIME: Duration = Duration::from_secs(3);
const WINDOWS_KEPT: usize = 32;

#[derive(Default)]
pub struct Trees {
    /// Each window's elements with their ids, as last read. The latest window is last.
    known: Vec<(u64, HashMap<Ax, u64>)>,
    last_id: u64,
}

impl Trees {
    /// The window, then its app's menu bar. A tree past the limits ends early.
    pub fn read(&mut self, window: &WindowRef) -> Result<Vec<Element>, CallError> {
        let (app, began) = (Ax::app(window.pid), Instant::now());
        // Chromium and Electron publish their pages only when asked.
        let _ = app.set("AXManualAccessibility", CFBoolean::new(true));
        let root = find(&app, window)?;
        let position = self.known.iter().position(|(id, _)| *id == window.id);
        let earlier = position.map(|position| self.known.remove(position).1).unwrap_or_default();
        // The first menu is the system's, which a grant for this app does not cover.
        let menus =
            app.element("AXMenuBar").and_then(|bar| bar.elements("AXChildren")).unwrap_or_default();
        let mut pending: Vec<_> =
            menus.into_iter().skip(1).rev().map(|menu| (menu, Some(0))).collect();
        pending.push((root, None));

        let (mut elements, mut ids) = (Vec::new(), HashMap::new());
        while elements.len() < MAX_ELEMENTS && began.elapsed() < READING_TIME {
            let Some((ax, parent)) = pending.pop() else { break };
            let bounds = ax.bounds();
            // That is how a closed menu looks.
            if ids.contains_key(&ax) || bounds.is_some_and(|it| it.width == 0 && it.height == 0) {
                continue;
            }
            let children = ax.elements("AXVisibleRows").or_else(|| ax.elements("AXChildren"));
            let position = Some(elements.len() as u32);
            pending.extend(children.into_iter().flatten().rev().map(|child| (child, position)));
            self.last_id += 1;
            let id = earlier.get(&ax).copied().unwrap_or(self.last_id);
            elements.push(Element { id, parent, bounds, ..describe(&ax) });
            ids.insert(ax, id);
        }
        self.known.drain(..self.known.len().saturating_sub(WINDOWS_KEPT));
        self.known.push((window.id, ids));
        Ok(elements)
    }

    pub fn operate(
        &self,
        window: u64,
        element: u64,
        operation: Operation,
    ) -> Result<(), CallError> {
        let mut elements =
            self.known.iter().filter(|(id, _)| *id == window).flat_map(|(_, ids)| ids);
        let (ax, _) = elements
            .find(|(_, id)| **id == element)
            .ok_or_else(|| failed(AXError::InvalidUIElement))?;
        let done = match operation {
            // An action that opens a menu or a dialog answers only when that closes.
            Operation::Perform(action) => ax.perform(&action).or_else(|error| {
                if error == AXError::CannotComplete { Ok(()) } else { Err(error) }
            }),
            Operation::SetText(text) => ax.set("AXValue", &CFString::from_str(&text)),
            Operation::SetNumber(number) => ax.set("AXValue", &CFNumber::new_f64(number)),
            Operation::Focus => ax.set("AXFocused", CFBoolean::new(true)),
            Operation::Select { start, length } => ax.select(start, length),
        };
        done.map_err(failed)
    }
}

pub fn raise(window: &WindowRef) -> Result<(), CallError> {
    let app = Ax::app(window.pid);
    find(&app, window)?.perform("AXRaise").map_err(failed)?;
    app.set("AXFrontmost", CFBoolean::new(true)).map_err(failed)
}

fn find(app: &Ax, window: &WindowRef) -> Result<Ax, CallError> {
    app.attribute("AXRole").map_err(failed)?;
    let windows = app.elements("AXWindows").unwrap_or_default();
    // A sheet is a window of its own to the window server, and a child of one here.
    let sheets = windows.iter().filter_map(|window| window.elements("AXChildren")).flatten();
    let sheets: Vec<Ax> =
        sheets.filter(|child| child.text("AXRole").as_deref() == Some("AXSheet")).collect();
    let placed = windows.into_iter().chain(sheets).filter(|ax| ax.bounds() == Some(window.bounds));
    let found = placed.min_by_key(|ax| ax.text("AXTitle").as_ref() != Some(&window.title));
    found.ok_or_else(|| {
        ErrorCode::StructuredStateUnavailable
            .because("the app lists no such window; observe with show=image")
    })
}

fn describe(ax: &Ax) -> Element {
    let text = |name| ax.text(name).unwrap_or_default();
    let labelled = ax
        .element("AXTitleUIElement")
        .filter(|label| label.text("AXRole").as_deref() == Some("AXStaticText"));
    let element = Element {
        role: text("AXRole"),
        subrole: text("AXSubrole"),
        title: text("AXTitle"),
        description: text("AXDescription"),
        label: labelled
            .and_then(|label| label.text("AXValue"))
            .unwrap_or_else(|| text("AXPlaceholderValue")),
        disabled: ax.flag("AXEnabled") == Some(false),
        focused: ax.flag("AXFocused") == Some(true),
        selected: ax.flag("AXSelected") == Some(true),
        expanded: ax.flag("AXExpanded"),
        settable: ax.is_settable("AXValue"),
        actions: ax.actions(),
        ..Element::default()
    };
    if element.is_secure() {
        return element;
    }
    let text = ax.text("AXValue");
    let number =
        text.is_none().then(|| ax.number("AXValue").or_else(|| ax.flag("AXValue").map(f64::from)));
    Element { text, number: number.flatten(), ..element }
}

fn failed(error: AXError) -> CallError {
    match error {
        AXError::InvalidUIElement => {
            ErrorCode::ElementUnavailable.because("the element has gone; observe again")
        }
        AXError::CannotComplete => {
            ErrorCode::Timeout.because("the app is not answering; wait, then observe again")
        }
        AXError::ActionUnsupported => ErrorCode::ActionUnavailable
            .because("the element has no such action; use one that it lists"),
        AXError::AttributeUnsupported | AXError::IllegalArgument => {
            ErrorCode::NotSettable.because("the element does not take that; click it and type")
        }
        AXError(code) => ErrorCode::StructuredStateUnavailable.because(format!(
            "the app's accessibility failed with {code}; observe with show=image"
        )),
    }
}
