//! The types and exports that are the same in every version.

use crate::bindings::types as wit;
use agent_core::backend as own;
use agent_core::{CallError, Class, ErrorCode};

records! {
    Point { x, y }
    Rect { x, y, width, height }
    App { id, name, aliases, pid }
    Monitor { bounds, scale }
    Chord { modifiers, hold_ms; each key }
    Settle { first_ms, quiet_ms, cap_ms }
    OwnTool { name, description, schema, denied }
}

enums! {
    WindowKind = own::WindowKind { Normal, Dialog, Popup, Shell }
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
}

impl From<wit::Button> for own::Button {
    fn from(button: wit::Button) -> Self {
        match button {
            wit::Button::Left => Self::Left,
            wit::Button::Right => Self::Right,
            wit::Button::Middle => Self::Middle,
        }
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

impl From<own::Key> for wit::Key {
    fn from(key: own::Key) -> Self {
        match key {
            own::Key::Character(character) => Self::Character(character),
            own::Key::Named(name) => Self::Named(name),
        }
    }
}

impl From<wit::Key> for own::Key {
    fn from(key: wit::Key) -> Self {
        match key {
            wit::Key::Character(character) => Self::Character(character),
            wit::Key::Named(name) => Self::Named(name),
        }
    }
}

/// Subjects, targets and inputs. Each version has types of its own for them, which read the same.
/// The adapter's `named` converts an input that has no case.
macro_rules! shared_inputs {
    () => {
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

        fn input(input: own::Input) -> Result<wit::Input, wit::Error> {
            use own::Input::*;
            Ok(match input {
                Click { target, button, count, modifiers } => {
                    let button = match button {
                        own::Button::Left => wit::Button::Left,
                        own::Button::Right => wit::Button::Right,
                        own::Button::Middle => wit::Button::Middle,
                        side @ (own::Button::Back | own::Button::Forward) => {
                            let forward = own::Argument::Flag(side == own::Button::Forward);
                            return named("click", vec![target], vec![("forward", forward)]);
                        }
                    };
                    let (target, modifiers) = (target.into(), modifiers.into());
                    wit::Input::Click(wit::Click { target, button, count, modifiers })
                }
                Drag { start, end, modifiers, .. } => wit::Input::Drag(wit::Drag {
                    start: start.into(),
                    end: end.into(),
                    modifiers: modifiers.into(),
                }),
                Scroll { target, dx, dy, unit, .. } => {
                    let (target, unit) = (target.into(), unit.into());
                    wit::Input::Scroll(wit::Scroll { target, dx, dy, unit })
                }
                Type(text) => wit::Input::TypeText(text),
                Key(chord) => wit::Input::Key(chord.into()),
                Paste { text, format } => {
                    wit::Input::Paste(wit::Paste { text, format: format.into() })
                }
                SetValue { element, value } => {
                    wit::Input::SetValue(wit::SetValue { element: element.into(), value })
                }
                SelectText { element, start, end } => {
                    wit::Input::SelectText(wit::SelectText { element: element.into(), start, end })
                }
                Perform { element, name } => {
                    wit::Input::Perform(wit::Perform { element: element.into(), name })
                }
                Named { action, targets, arguments } => named(action, targets, arguments)?,
            })
        }
    };
}

/// The methods of [`Exports`](super::Exports) whose functions read the same in every version.
macro_rules! shared_exports {
    () => {
        fn diagnose(
            &self,
            store: &mut Store<State>,
            environment: &wit::Environment,
        ) -> Answer<crate::Diagnosis> {
            Ok(Ok(self.call_diagnose(store, environment)?.into()))
        }

        fn connect(
            &self,
            store: &mut Store<State>,
            environment: &wit::Environment,
        ) -> Answer<own::Readiness> {
            Ok(self.call_connect(store, environment)?.map(Into::into))
        }

        fn survey(&self, store: &mut Store<State>) -> Answer<own::Desktop> {
            Ok(self.call_survey(store)?.map(Into::into))
        }

        fn capture(
            &self,
            store: &mut Store<State>,
            subject: own::Subject,
        ) -> Answer<(agent_image::Pixels, own::Rect)> {
            Ok(match self.call_capture(&mut *store, &subject.into())? {
                Ok(it) => Ok((store.data_mut().take_image(it.image)?, it.area.into())),
                Err(error) => Err(error),
            })
        }

        fn own_tools(&self, store: &mut Store<State>) -> Answer<Vec<own::OwnTool>> {
            Ok(self.call_own_tools(store)?.map(crate::convert::Each::each))
        }

        fn classify(
            &self,
            store: &mut Store<State>,
            name: &str,
            arguments: &str,
        ) -> Answer<agent_core::Class> {
            Ok(self.call_classify(store, name, arguments)?.map(Into::into))
        }

        fn use_own_tool(
            &self,
            store: &mut Store<State>,
            name: &str,
            arguments: &str,
        ) -> Answer<crate::OwnResult> {
            let result = match self.call_call_own_tool(&mut *store, name, arguments)? {
                Ok(result) => result,
                Err(error) => return Ok(Err(error)),
            };
            let image = result.image.map(|image| store.data_mut().take_image(image)).transpose()?;
            Ok(Ok(crate::OwnResult { text: result.text, image, failed: result.failed }))
        }
    };
}
