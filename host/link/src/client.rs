//! Another program's end of the link.

use crate::transport::{self, Outgoing};
use crate::wire::{
    Answer, MAX_ARGUMENT_BYTES, MAX_RESPONSE_BYTES, Question, Request, Response, ToolInfo, Wire,
};
use agent_core::{ErrorCode, SessionId, ToolSpec};
use agent_home::Home;
use futures_util::future::join_all;
use std::io;
use std::time::Duration;
use tokio::time::timeout;

/// A live session answers in far less, so one that takes this long is stopped or stuck.
pub(crate) const ANSWER_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("no session is sharing desktop access; start `agent` and run /computer share")]
    NobodySharing,
    #[error(
        "no sharing session's id starts with {0}; run /computer share in it, or see `agent sessions`"
    )]
    NotSharing(String),
    #[error("several sessions are sharing ({0}); pick one with --session ID")]
    Several(String),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Failed(String),
    #[error(
        "the session went away ({0}); anything already sent may have arrived, so look before trying again"
    )]
    Lost(#[from] io::Error),
}

impl LinkError {
    /// Whether consent is what is missing.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::NobodySharing | Self::NotSharing(_) | Self::Refused(_))
    }
}

/// Dropping it cancels its call. After an error or a dropped future, connect again.
pub struct Client {
    wire: Wire<Outgoing>,
    session: SessionId,
    caller: String,
}

impl Client {
    /// Finds the one sharing session, or the one whose id starts with `session`.
    pub async fn connect(
        home: &Home,
        session: Option<&str>,
        caller: &str,
    ) -> Result<Self, LinkError> {
        let prefix = session.unwrap_or_default().to_lowercase();
        let mut candidates = transport::listening(home);
        candidates.retain(|id| id.to_string().starts_with(&prefix));
        let tries =
            candidates.into_iter().map(|id| timeout(ANSWER_TIME, Self::sharing(home, id, caller)));
        let mut sharing: Vec<Self> =
            join_all(tries).await.into_iter().flatten().flatten().collect();
        if sharing.len() > 1 {
            let ids: Vec<String> =
                sharing.iter().map(|client| client.session.to_string()).collect();
            return Err(LinkError::Several(ids.join(", ")));
        }
        sharing.pop().ok_or_else(|| match session {
            Some(prefix) => LinkError::NotSharing(prefix.into()),
            None => LinkError::NobodySharing,
        })
    }

    pub fn session(&self) -> SessionId {
        self.session
    }

    /// Whether the session still answers and shares. Nothing is recorded.
    pub async fn is_sharing(&mut self) -> bool {
        let response = timeout(ANSWER_TIME, self.exchange(&Request::IsSharing)).await;
        matches!(response, Ok(Ok(Response::Sharing(true))))
    }

    /// The `computer` tool as the session offers it.
    pub async fn spec(&mut self) -> Result<ToolSpec, LinkError> {
        match self.ask(Question::Spec).await? {
            Response::Spec(spec) => Ok(spec),
            other => Err(unexpected(other)),
        }
    }

    pub async fn tools(&mut self) -> Result<Vec<ToolInfo>, LinkError> {
        match self.ask(Question::Tools).await? {
            Response::Tools(tools) => Ok(tools),
            other => Err(unexpected(other)),
        }
    }

    pub async fn call(&mut self, arguments: &str) -> Result<Answer, LinkError> {
        if arguments.len() > MAX_ARGUMENT_BYTES {
            let why = format!("the arguments pass {MAX_ARGUMENT_BYTES} bytes; send less");
            return Err(LinkError::Failed(why));
        }
        match self.ask(Question::Call(arguments.into())).await? {
            Response::Answer(answer) => Ok(answer),
            other => Err(unexpected(other)),
        }
    }

    /// Answered when the flow has ended.
    pub async fn flow(
        &mut self,
        request: agent_core::flow::FlowRequest,
    ) -> Result<Answer, LinkError> {
        match self.ask(Question::Flow(request)).await? {
            Response::Answer(answer) => Ok(answer),
            other => Err(unexpected(other)),
        }
    }

    async fn sharing(home: &Home, session: SessionId, caller: &str) -> Option<Self> {
        let mut client =
            Self { wire: open(home, session).await.ok()?, session, caller: caller.into() };
        client.is_sharing().await.then_some(client)
    }

    async fn ask(&mut self, question: Question) -> io::Result<Response> {
        self.exchange(&Request::Ask { caller: self.caller.clone(), question }).await
    }

    async fn exchange(&mut self, request: &Request) -> io::Result<Response> {
        self.wire.send(request).await?;
        self.wire.receive().await
    }
}

pub(crate) async fn open(home: &Home, session: SessionId) -> io::Result<Wire<Outgoing>> {
    let stream = transport::connect(&transport::address(home, session)).await?;
    Ok(Wire::new(stream, MAX_RESPONSE_BYTES))
}

fn unexpected(response: Response) -> LinkError {
    match response {
        Response::Refused(why) => LinkError::Refused(why),
        Response::Answer(Answer { code: Some(ErrorCode::NotAuthorized), text, .. }) => {
            LinkError::Refused(text)
        }
        Response::Failed(why) | Response::Answer(Answer { text: why, .. }) => {
            LinkError::Failed(why)
        }
        _ => LinkError::Failed(
            "the session answered out of turn; use the same version of agent".into(),
        ),
    }
}
