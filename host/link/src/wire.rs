//! The messages. They are JSON, so that a newer kill switch can still stop an older session.

pub use agent_core::session::Question;

use agent_core::facts::Facts;
use agent_core::{ErrorCode, Finished, ToolSpec};
use futures_util::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{Framed, LinesCodec};

/// The most that one call's arguments may hold.
pub const MAX_ARGUMENT_BYTES: usize = 1 << 20;
/// Escaping can make a line six times as long as the arguments in it.
pub(crate) const MAX_REQUEST_BYTES: usize = 7 * MAX_ARGUMENT_BYTES;
pub(crate) const MAX_RESPONSE_BYTES: usize = 64 << 20;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// Answered with `Stopped` at once, and with `Saved` when the revocation is in the log.
    Stop,
    IsSharing,
    Ask {
        caller: String,
        question: Question,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Stopped,
    Saved,
    Sharing(bool),
    Spec(ToolSpec),
    Tools(Vec<ToolInfo>),
    Answer(Answer),
    /// The gate refused a question that is not a call.
    Refused(String),
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolInfo {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub schema: String,
    /// A tool of the backend's own, as opposed to an action.
    pub own: bool,
    pub denied: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub ok: bool,
    pub text: String,
    /// A PNG.
    #[serde(with = "in_base64")]
    pub image: Option<Vec<u8>>,
    pub code: Option<ErrorCode>,
    /// A session of an earlier version sends none.
    #[serde(default)]
    pub facts: Box<Facts>,
}

impl From<Finished> for Answer {
    fn from(Finished { result, png, error }: Finished) -> Self {
        Self {
            ok: error.is_none(),
            text: result.text,
            image: png.map(|png| png.bytes),
            code: error.map(|error| error.code),
            facts: result.facts,
        }
    }
}

pub(crate) struct Wire<S>(Framed<S, LinesCodec>);

impl<S: AsyncRead + AsyncWrite + Unpin> Wire<S> {
    pub fn new(stream: S, max_incoming: usize) -> Self {
        Self(Framed::new(stream, LinesCodec::new_with_max_length(max_incoming)))
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.0.send(serde_json::to_string(message)?).await.map_err(io::Error::other)
    }

    /// Fails with `InvalidData` for a line that is too long or is not such a message.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
        let line = self.0.next().await.ok_or(io::ErrorKind::UnexpectedEof)?;
        let line = line.map_err(|error| invalid(error.to_string()))?;
        serde_json::from_str(&line).map_err(|error| invalid(error.to_string()))
    }
}

mod in_base64 {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn serialize<S: Serializer>(bytes: &Option<Vec<u8>>, to: S) -> Result<S::Ok, S::Error> {
        bytes.as_ref().map(|bytes| BASE64_STANDARD.encode(bytes)).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Option<Vec<u8>>, D::Error> {
        let text = Option::<String>::deserialize(from)?;
        text.map(|text| BASE64_STANDARD.decode(text).map_err(de::Error::custom)).transpose()
    }
}
