//! Requests to the sandbox's endpoint, each checked against the manifest and the permit.

mod endpoint;

use super::Mechanism;
use crate::bindings::http::{self, Held, Request, Response, Shot};
use crate::bindings::types;
use crate::state::{Context, State};
use agent_core::{CallError, Class, ErrorCode};
use agent_image::Pixels;
use endpoint::Endpoint;
use serde_json::json;
use std::hash::{DefaultHasher, Hasher};
use tokio::runtime::Handle;

const ACTIONS: &str = "/v1/browser/actions";
const MAX_HELD: usize = 8;
const LET_GO_TIMEOUT_MS: u32 = 3000;

#[derive(Default)]
pub(crate) struct Http {
    connection: Option<(Endpoint, Handle)>,
    held: Vec<Held>,
}

impl Mechanism for Http {
    const IMPORT: &'static str = "http";
    const GIVES: &'static str = "send the requests listed here to the sandbox";
    const IN_SANDBOX: bool = true;

    fn call_ended(&mut self) {
        // The call has its answer already, and nothing more could be done.
        let _ = self.let_go();
    }
}

impl Http {
    /// The class of a declared request.
    fn admit(&mut self, cx: &mut Context, method: &str, path: &str) -> Result<Class, CallError> {
        let Some(class) = cx.site.manifest.http_class(method, path) else {
            return Err(cx.undeclared(&format!("the request {method} {path}")));
        };
        if self.connection.is_none() {
            self.connection = Some((Endpoint::new(&cx.site)?, cx.ticket.runtime().clone()));
        }
        Ok(class)
    }

    fn send(&mut self, cx: &mut Context, request: Request) -> Result<Response, CallError> {
        let class = self.admit(cx, &request.method, &request.path)?;
        let (endpoint, _) = self.connection.as_ref().expect("it was admitted");
        cx.ticket.about_to_send(class)?;
        let reply = cx.ticket.block_on(endpoint.exchange(request)).flatten();
        if class.changes_desktop() { certain(reply).map_err(|it| cx.fatal(it)) } else { reply }
    }

    /// Needs no ticket, since it has to work after a revocation. That is why the host, and not the
    /// plugin, words these requests.
    fn let_go(&mut self) -> Result<(), CallError> {
        let Some((endpoint, runtime)) = &self.connection else { return Ok(()) };
        let mut outcome = Ok(());
        while let Some(held) = self.held.pop() {
            let action = match held {
                Held::Key(key) => json!({"action_type": "KEY_UP", "key": key}),
                Held::Button(button) => json!({"action_type": "MOUSE_UP", "button": button}),
            };
            let reply = runtime.block_on(endpoint.exchange(Request {
                method: "POST".into(),
                path: ACTIONS.into(),
                query: Vec::new(),
                body: Some(action.to_string()),
                span: None,
                timeout_ms: LET_GO_TIMEOUT_MS,
            }));
            outcome = outcome.and(certain(reply).map(drop));
        }
        outcome
    }
}

/// A proxy may give these statuses after it has passed the input on.
fn certain(reply: Result<Response, CallError>) -> Result<Response, CallError> {
    match reply? {
        Response { status: status @ 502..=504, .. } => Err(ErrorCode::HelperUnavailable
            .because(format!(
                "the sandbox answered {status}, so the input may or may not have arrived; it is \
                 not sent again"
            ))
            .unanswered()),
        response => Ok(response),
    }
}

impl http::Host for State {
    fn send(&mut self, request: Request) -> Result<Response, types::Error> {
        self.import(|http: &mut Http, cx| http.send(cx, request))
    }

    fn fetch_image(&mut self, request: Request) -> Result<Result<Shot, Response>, types::Error> {
        self.import(|http: &mut Http, cx| {
            let response = http.send(cx, request)?;
            if response.status != 200 {
                return Ok(Err(response));
            }
            let pixels = Pixels::decode(&response.body).map_err(|error| {
                ErrorCode::HelperUnavailable.because(format!(
                    "the sandbox's screenshot cannot be read ({error}); check shell.endpoint"
                ))
            })?;
            let mut digest = DefaultHasher::new();
            digest.write(&response.body);
            Ok(Ok(Shot { image: cx.image(pixels)?, digest: digest.finish() }))
        })
    }

    fn hold(&mut self, held: Held) -> Result<(), types::Error> {
        self.import(|http: &mut Http, cx| {
            if http.admit(cx, "POST", ACTIONS)? != Class::Input || http.held.len() == MAX_HELD {
                return Err(cx.undeclared("more held keys than input allows"));
            }
            cx.ticket.about_to_send(Class::Input)?;
            http.held.push(held);
            Ok(())
        })
    }

    fn let_go(&mut self) -> Result<(), types::Error> {
        self.import(|http: &mut Http, cx| http.let_go().map_err(|error| cx.fatal(error)))
    }
}
