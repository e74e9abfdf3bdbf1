//! Calling our scripts in a tab's documents, and finding which document is in which frame.

use crate::Browser;
use crate::events::text;
use crate::state::{Reply, State, replaced};
use agent_core::{CallError, Class, ErrorCode};
use agent_ticket::Ticket;
use serde_json::{Value, json};
use std::time::Duration;

/// For a new document to get our world.
const TIME_TO_APPEAR: Duration = Duration::from_secs(2);
/// What a script answers when it needs facts that only DevTools has.
const DISCOVER: &str = "discover";

impl Browser {
    /// The tab's own document, then those within it that [`Browser::inner_document`] has given.
    pub fn documents(&self, ticket: &Ticket, tab: u64) -> Result<Vec<u64>, CallError> {
        let found = self.link.until(ticket, TIME_TO_APPEAR, |state| {
            let frame = match state.tab(tab).and_then(|it| it.obstacle().map_or(Ok(it), Err)) {
                Ok(tab) => tab.target.clone(),
                Err(error) => return Some(Err(error)),
            };
            let inner =
                state.documents.iter().filter(|(_, it)| it.tab == tab && it.outer.is_some());
            Some(Ok([state.document_in(&frame)?]
                .into_iter()
                .chain(inner.map(|it| *it.0))
                .collect()))
        });
        found?.ok_or_else(replaced)?
    }

    /// Gives the script's answer, in JSON. One that acts is not failed by a dialog that it raises.
    pub fn run_script(
        &self,
        ticket: &Ticket,
        document: u64,
        name: &str,
        arguments: &Value,
        class: Class,
    ) -> Result<String, CallError> {
        let function = "(name, given, isFinal) => agentScripts.run(name, given, isFinal)";
        // Listeners come first, then what a look has found, then what lies in that.
        for is_final in [false, false, false, true] {
            let given = json!([{"value": name}, {"value": arguments}, {"value": is_final}]);
            let mut call = self.function_call(document, function, given)?;
            call["returnByValue"] = true.into();
            let commands = vec![("Runtime.callFunctionOn", call)];
            let reply = match self.exchange(ticket, document, commands, class)? {
                Ok(mut replies) => replies.remove(0).map_err(|_| replaced()),
                Err(_) if class.changes_desktop() => return Ok(Value::Null.to_string()),
                Err(obstacle) => Err(obstacle),
            }?;
            if let Some(thrown) = reply.get("exceptionDetails") {
                let why = text(&thrown["exception"], "description");
                return Err(ErrorCode::Internal.because(format!("the page cannot be read: {why}")));
            }
            match text(&reply["result"], "value") {
                DISCOVER => self.discover(ticket, document)?,
                answer => return Ok(answer.into()),
            }
        }
        Err(replaced())
    }

    /// None while that element's frame has no document.
    pub fn inner_document(
        &self,
        ticket: &Ticket,
        document: u64,
        element: u32,
    ) -> Result<Option<u64>, CallError> {
        let known = self.link.state().document(document)?.frames.get(&element).cloned();
        let frame = match known.filter(|frame| self.link.state().document_in(frame).is_some()) {
            Some(frame) => frame,
            None => {
                let function = "(id) => agentScripts.element(id)";
                let object =
                    self.object(ticket, document, function, json!([{"value": element}]))?;
                let asked = vec![("DOM.describeNode", json!({"objectId": object}))];
                let node = self.successes(ticket, document, asked)?.pop().unwrap_or_default();
                text(&node["node"], "frameId").to_owned()
            }
        };
        let mut state = self.link.state();
        let inner = state.document_in(&frame).filter(|inner| *inner != document);
        state.document(document)?.frames.insert(element, frame);
        if let Some(inner) = inner {
            state.document(inner)?.outer = Some((document, element));
        }
        Ok(inner)
    }

    /// The document and the element that hold this one. None for a tab's own.
    pub fn outer_element(&self, document: u64) -> Result<Option<(u64, u32)>, CallError> {
        Ok(self.link.state().document(document)?.outer)
    }

    /// The id of the object that one of our functions gives.
    pub(crate) fn object(
        &self,
        ticket: &Ticket,
        document: u64,
        function: &str,
        arguments: Value,
    ) -> Result<Value, CallError> {
        let call = ("Runtime.callFunctionOn", self.function_call(document, function, arguments)?);
        let mut reply = self.successes(ticket, document, vec![call])?.pop().ok_or_else(replaced)?;
        Ok(reply["result"]["objectId"].take())
    }

    /// Commands that fail are left out, since nodes come and go.
    pub(crate) fn successes(
        &self,
        ticket: &Ticket,
        document: u64,
        commands: Vec<(&str, Value)>,
    ) -> Result<Vec<Value>, CallError> {
        Ok(self
            .exchange(ticket, document, commands, Class::Observe)??
            .into_iter()
            .flatten()
            .collect())
    }

    fn function_call(
        &self,
        document: u64,
        function: &str,
        arguments: Value,
    ) -> Result<Value, CallError> {
        let context = self.link.state().document(document)?.unique_context.clone();
        Ok(
            json!({"functionDeclaration": function, "arguments": arguments, "uniqueContextId": context}),
        )
    }

    /// The inner error is what kept the page from answering after the commands had left.
    fn exchange(
        &self,
        ticket: &Ticket,
        document: u64,
        commands: Vec<(&str, Value)>,
        class: Class,
    ) -> Result<Result<Vec<Reply>, CallError>, CallError> {
        let mut state = self.link.state();
        let (tab, session) = state.document(document).map(|it| (it.tab, it.session.clone()))?;
        let obstacle = |state: &mut State| {
            let obstacle = state.tab(tab).map_or_else(Some, |tab| tab.obstacle());
            obstacle.or(state.document(document).err())
        };
        obstacle(&mut state).map_or(Ok(()), Err)?;
        ticket.about_to_send(class)?;
        let ask = |(method, parameters)| state.ask(&session, method, parameters);
        let ids = Vec::from_iter(commands.into_iter().map(ask));
        drop(state);
        self.link.replies(ticket, tab, &ids, obstacle)
    }
}
