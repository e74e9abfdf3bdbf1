//! A call that has not passed the gate yet.

use super::context::SessionView;
use super::{Outsider, Work};
use crate::computer::Action;
use crate::workspace::{self, Tool};
use crate::{Call, CallError, CallRequest, Caller, Class, ErrorCode, Seq, ToolCall, computer};

pub struct Job {
    pub call: Call,
    pub origin: Origin,
    /// Or why it cannot run whatever the gate says. None for a step, whose call does the work.
    pub work: Result<Option<Work>, CallError>,
}

/// Who gets the answer.
#[derive(Clone, PartialEq, Eq)]
pub enum Origin {
    Model,
    Flow,
    Outside(Outsider),
    Step,
}

impl Job {
    pub fn of_model(ToolCall { id, name, arguments }: ToolCall, view: &SessionView) -> Self {
        let tool = workspace::parse(&name, &arguments);
        let request = CallRequest { tool_call: Some(id), ..request(arguments) };
        if name == computer::TOOL {
            let coordinates = view.config.model.as_ref().map(|model| model.coordinates);
            let frames = view.conversation.frames();
            let action = frames.parse(&request.arguments, coordinates.unwrap_or_default());
            return Self::computer(Caller::Model, action, request, Origin::Model);
        }
        let (name, tool) = match tool {
            Some(tool) => (name, tool),
            None => {
                let why = "there is no tool of that name; use one of those offered";
                ("unknown".into(), Err(ErrorCode::InvalidArgument.because(why)))
            }
        };
        let class = tool.as_ref().map_or(workspace::class_of(&name), Tool::class);
        let call =
            Call { caller: Caller::Model, tool: name, action: None, class, request, step_of: None };
        Self { call, origin: Origin::Model, work: tool.map(|tool| Some(Work::Workspace(tool))) }
    }

    pub fn of_flow(caller: Caller, request: CallRequest) -> Self {
        Self::computer(caller, computer::parse(&request.arguments), request, Origin::Flow)
    }

    pub fn of_outsider(asker: Outsider, arguments: String) -> Self {
        let caller = Caller::Outside(asker.name.clone());
        Self::computer(
            caller,
            computer::parse(&arguments),
            request(arguments),
            Origin::Outside(asker),
        )
    }

    pub fn catalogue(asker: Outsider) -> Self {
        let listing = Self::of_outsider(asker, r#"{"action":"list"}"#.into());
        Self { work: Ok(Some(Work::Catalogue)), ..listing }
    }

    pub fn step(caller: Caller, of: Seq, action: String, class: Class, arguments: String) -> Self {
        let (tool, request) = (computer::TOOL.into(), request(arguments));
        let call = Call { caller, tool, action: Some(action), class, request, step_of: Some(of) };
        Self { call, origin: Origin::Step, work: Ok(None) }
    }

    pub fn needs_desktop(&self) -> bool {
        !self.call.class.desktop_scopes().is_empty()
    }

    pub fn cancel(&mut self) {
        self.work =
            Err(ErrorCode::ControlStopped.because("the call was cancelled before it started"));
    }

    pub fn cancelled_if(mut self, cancelled: bool) -> Self {
        if cancelled {
            self.cancel();
        }
        self
    }

    fn computer(
        caller: Caller,
        action: Result<Action, CallError>,
        request: CallRequest,
        origin: Origin,
    ) -> Self {
        let (name, class) =
            action.as_ref().map(|action| (action.name(), action.class())).ok().unzip();
        let call = Call {
            caller,
            tool: computer::TOOL.into(),
            action: name.map(String::from),
            class: class.unwrap_or(Class::Observe),
            request,
            step_of: None,
        };
        Self { call, origin, work: action.map(|action| Some(Work::Computer(action))) }
    }
}

fn request(arguments: String) -> CallRequest {
    CallRequest { arguments, ..CallRequest::default() }
}
