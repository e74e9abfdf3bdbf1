//! Telling a document's script what it cannot see: which elements have listeners, and what is in
//! shadow trees that are closed.

use crate::Browser;
use crate::events::text;
use agent_core::CallError;
use agent_ticket::Ticket;
use serde_json::{Value, json};

const PRESSES: &[&str] =
    &["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"];
/// Each costs a command. The rest follow when the page next changes.
const MOST_AT_ONCE: usize = 2000;

impl Browser {
    pub(crate) fn discover(&self, ticket: &Ticket, document: u64) -> Result<(), CallError> {
        let roots = self.closed_roots(ticket, document)?;
        self.hand_over(ticket, document, "(...roots) => agentScripts.addRoots(roots)", roots)?;
        let listening = self.new_listeners(ticket, document)?;
        self.hand_over(
            ticket,
            document,
            "(...nodes) => agentScripts.addListening(nodes)",
            listening,
        )
    }

    fn new_listeners(&self, ticket: &Ticket, document: u64) -> Result<Vec<i64>, CallError> {
        let object = self.object(ticket, document, "() => agentScripts.unexplored()", json!([]))?;
        if object.is_null() {
            return Ok(Vec::new());
        }
        let ask = |method, given| {
            self.successes(ticket, document, vec![(method, given)])
                .map(|mut it| it.pop().unwrap_or_default())
        };
        // Asked about an object of our world, Chromium mixes the worlds up and the tab then crashes.
        let node = ask("DOM.describeNode", json!({"objectId": object, "depth": 0}))?;
        let own = ask("DOM.resolveNode", json!({"backendNodeId": node["node"]["backendNodeId"]}))?;
        let all = json!({"objectId": own["object"]["objectId"], "depth": -1, "pierce": true});
        let found = ask("DOMDebugger.getEventListeners", all)?;
        let listeners = found["listeners"].as_array().into_iter().flatten();
        let presses = listeners.filter(|listener| PRESSES.contains(&text(listener, "type")));
        let mut state = self.link.state();
        let known = &mut state.document(document)?.listening;
        let nodes = presses.filter_map(|listener| listener["backendNodeId"].as_i64());
        Ok(nodes.filter(|node| known.insert(*node)).take(MOST_AT_ONCE).collect())
    }

    fn closed_roots(&self, ticket: &Ticket, document: u64) -> Result<Vec<i64>, CallError> {
        let list = self.object(ticket, document, "() => agentScripts.takeSuspects()", json!([]))?;
        if list.is_null() {
            return Ok(Vec::new());
        }
        let items = ("Runtime.getProperties", json!({"objectId": list, "ownProperties": true}));
        let items = self.successes(ticket, document, vec![items])?;
        let items = items.iter().filter_map(|it| it["result"].as_array()).flatten();
        let hosts = items.filter_map(|item| item["value"].get("objectId"));
        let describe =
            |host| ("DOM.describeNode", json!({"objectId": host, "pierce": true, "depth": 0}));
        let described = self.successes(ticket, document, hosts.map(describe).collect())?;
        let roots = described.iter().map(|it| &it["node"]["shadowRoots"][0]);
        let closed = roots.filter(|root| root["shadowRootType"] == "closed");
        Ok(closed.filter_map(|root| root["backendNodeId"].as_i64()).collect())
    }

    fn hand_over(
        &self,
        ticket: &Ticket,
        document: u64,
        function: &str,
        nodes: Vec<i64>,
    ) -> Result<(), CallError> {
        if nodes.is_empty() {
            return Ok(());
        }
        let (context, session) =
            self.link.state().document(document).map(|it| (it.context, it.session.clone()))?;
        let resolve = |node| {
            let own = json!({"backendNodeId": node, "executionContextId": context, "objectGroup": "nodes"});
            ("DOM.resolveNode", own)
        };
        let resolved = self.successes(ticket, document, nodes.iter().map(resolve).collect())?;
        let objects = resolved.iter().filter_map(|it| it["object"].get("objectId"));
        let arguments = Value::from_iter(objects.map(|id| json!({"objectId": id})));
        self.object(ticket, document, function, arguments)?;
        self.link.state().tell(
            &session,
            "Runtime.releaseObjectGroup",
            json!({"objectGroup": "nodes"}),
        );
        Ok(())
    }
}
