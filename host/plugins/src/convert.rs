//! Between the generated types and the core's.

use crate::bindings::types as wit;
use agent_core::backend as own;
use agent_core::{CallError, Class, ErrorCode};

/// Both directions, for structs with the same fields.
macro_rules! records {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl From<wit::$name> for own::$name {
            fn from(value: wit::$name) -> Self {
                Self { $($field: value.$field.into()),* }
            }
        }

        impl From<own::$name> for wit::$name {
            fn from(value: own::$name) -> Self {
                Self { $($field: value.$field.into()),* }
            }
        }
    )*};
}

/// Both directions, for enums with the same variants.
macro_rules! enums {
    ($($name:ident = $own:ty { $($variant:ident),* })*) => {$(
        impl From<wit::$name> for $own {
            fn from(value: wit::$name) -> Self {
                match value { $(wit::$name::$variant => Self::$variant),* }
            }
        }

        impl From<$own> for wit::$name {
            fn from(value: $own) -> Self {
                match value { $(<$own>::$variant => Self::$variant),* }
            }
        }
    )*};
}

/// Both directions, between flags and a struct of booleans.
macro_rules! flags {
    ($($name:ident { $($field:ident = $flag:ident),* })*) => {$(
        impl From<wit::$name> for own::$name {
            fn from(value: wit::$name) -> Self {
                Self { $($field: value.contains(wit::$name::$flag)),* }
            }
        }

        impl From<own::$name> for wit::$name {
            fn from(value: own::$name) -> Self {
                let mut flags = Self::empty();
                $(if value.$field { flags |= Self::$flag; })*
                flags
            }
        }
    )*};
}

records! {
    Point { x, y }
    Rect { x, y, width, height }
    App { id, name, aliases, pid }
    Window { id, app, title, bounds, kind, active, hidden, protected }
    Monitor { bounds, scale }
    Settle { first_ms, quiet_ms, cap_ms }
    Acted { effect, background }
    OwnTool { name, description, schema, denied }
    Readiness { mechanism, features, advice }
}

enums! {
    WindowKind = own::WindowKind { Normal, Dialog, Popup, Shell }
    Button = own::Button { Left, Right, Middle }
    ScrollUnit = own::ScrollUnit { WheelSteps, Pages }
    TextFormat = own::TextFormat { Text, Markdown, Html }
    Strategy = own::Strategy { Auto, Accessibility, Event }
    Delivery = own::Delivery { Auto, Background, Foreground }
    Effect = own::InputEffect { Changed, Unchanged, Unknown }
    Health = crate::Health { Healthy, Degraded, Unknown }
    Class = Class { Inert, Observe, Input, Launch, Command, ReadFile, WriteFile }
    ErrorCode = ErrorCode {
        PermissionDenied, NotAuthorized, AppNotFound, AmbiguousApp, LaunchFailed, InvalidApp,
        InvalidArgument, ElementUnavailable, StaleState, NotSettable, NotSelectable,
        ActionUnavailable, ForegroundRequired, ControllerBusy, ControlStopped, ScreenLocked,
        HelperUnavailable, VersionMismatch, Timeout, StructuredStateUnavailable, Internal
    }
}

flags! {
    Modifiers { shift = SHIFT, control = CONTROL, alt = ALT, super_key = SUPER }
    States {
        focused = FOCUSED, selected = SELECTED, checked = CHECKED, mixed = MIXED,
        checkable = CHECKABLE, disabled = DISABLED, expanded = EXPANDED, collapsed = COLLAPSED,
        editable = EDITABLE, multi_line = MULTI_LINE, password = PASSWORD, modal = MODAL
    }
    Features {
        windows = WINDOWS, elements = ELEMENTS, launch = LAUNCH, paste = PASTE,
        own_tools = OWN_TOOLS, app_grants = APP_GRANTS
    }
}

impl From<wit::Error> for CallError {
    fn from(error: wit::Error) -> Self {
        ErrorCode::from(error.code).because(error.message)
    }
}

impl From<CallError> for wit::Error {
    fn from(error: CallError) -> Self {
        Self { code: error.code.into(), message: error.message }
    }
}

impl From<wit::Diagnosis> for crate::Diagnosis {
    fn from(wit::Diagnosis { health, cause, fix }: wit::Diagnosis) -> Self {
        Self { health: health.into(), cause, fix }
    }
}

impl From<wit::Desktop> for own::Desktop {
    fn from(wit::Desktop { monitors, windows, locked }: wit::Desktop) -> Self {
        Self {
            monitors: monitors.into_iter().map(Into::into).collect(),
            windows: windows.into_iter().map(Into::into).collect(),
            locked,
        }
    }
}

/// Refuses a tree whose parents do not come first, since a walk of it might never end.
pub(crate) fn tree(wit::Tree { nodes, note }: wit::Tree) -> Result<own::Tree, CallError> {
    if nodes.iter().zip(0..).any(|(node, at)| node.parent.is_some_and(|parent| parent >= at)) {
        return Err(ErrorCode::StructuredStateUnavailable
            .because("the backend gave a malformed tree; observe with show=image"));
    }
    Ok(own::Tree { nodes: nodes.into_iter().map(Into::into).collect(), note })
}

impl From<wit::Node> for own::Node {
    fn from(node: wit::Node) -> Self {
        let wit::Node { identity, handle, parent, role, name, value, states, bounds, actions } =
            node;
        let (states, bounds) = (own::States::from(states), bounds.map(Into::into));
        let value = value.filter(|_| !states.password);
        Self { identity, handle, parent, role, name, value, states, bounds, actions }
    }
}

impl From<own::Node> for wit::Node {
    fn from(node: own::Node) -> Self {
        let own::Node { identity, handle, parent, role, name, value, states, bounds, actions } =
            node;
        let (states, bounds) = (states.into(), bounds.map(Into::into));
        Self { identity, handle, parent, role, name, value, states, bounds, actions }
    }
}

impl From<own::Subject> for wit::Subject {
    fn from(subject: own::Subject) -> Self {
        match subject {
            own::Subject::Desktop => Self::Desktop,
            own::Subject::Window(window) => Self::Window(window.into()),
        }
    }
}

impl From<own::Target> for wit::Target {
    fn from(target: own::Target) -> Self {
        match target {
            own::Target::Point(point) => Self::Point(point.into()),
            own::Target::Element(node) => Self::Element(node.into()),
        }
    }
}

impl From<own::Key> for wit::Key {
    fn from(key: own::Key) -> Self {
        match key {
            own::Key::Character(character) => Self::Character(character),
            own::Key::Named(name) => Self::Named(name),
        }
    }
}

impl From<own::Input> for wit::Input {
    fn from(input: own::Input) -> Self {
        use own::Input::*;
        match input {
            Click { target, button, count, modifiers } => Self::Click(wit::Click {
                target: target.into(),
                button: button.into(),
                count,
                modifiers: modifiers.into(),
            }),
            Drag { start, end, modifiers } => Self::Drag(wit::Drag {
                start: start.into(),
                end: end.into(),
                modifiers: modifiers.into(),
            }),
            Scroll { target, dx, dy, unit } => {
                Self::Scroll(wit::Scroll { target: target.into(), dx, dy, unit: unit.into() })
            }
            Type(text) => Self::TypeText(text),
            Key(own::Chord { modifiers, key, hold_ms }) => Self::Key(wit::Chord {
                modifiers: modifiers.into(),
                key: key.map(Into::into),
                hold_ms,
            }),
            Paste { text, format } => Self::Paste(wit::Paste { text, format: format.into() }),
            SetValue { element, value } => {
                Self::SetValue(wit::SetValue { element: element.into(), value })
            }
            SelectText { element, start, end } => {
                Self::SelectText(wit::SelectText { element: element.into(), start, end })
            }
            Perform { element, name } => {
                Self::Perform(wit::Perform { element: element.into(), name })
            }
        }
    }
}

impl From<own::ActRequest> for wit::ActRequest {
    fn from(request: own::ActRequest) -> Self {
        Self {
            window: request.window.map(Into::into),
            input: request.input.into(),
            strategy: request.strategy.into(),
            delivery: request.delivery.into(),
            settle: request.settle.into(),
            then_capture: request.then_capture,
        }
    }
}
