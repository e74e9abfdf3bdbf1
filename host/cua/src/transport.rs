//! The driver's pipes, as rmcp takes them.
//!
//! rmcp's own types drop a tool's `capabilities`, which the policy needs. So every reply after the
//! handshake is handed to it as a custom result, whole.

use futures_util::stream::{BoxStream, StreamExt};
use rmcp::model::{
    ClientJsonRpcMessage, CustomResult, RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::async_rw::JsonRpcMessageCodec;
use serde_json::Value;
use std::future::ready;
use std::io;
use tokio::process::{ChildStdin, ChildStdout};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead, FramedWrite};

/// A longer line ends the connection.
const MAX_LINE: usize = 96 << 20;

type Requests = FramedWrite<ChildStdin, JsonRpcMessageCodec<ClientJsonRpcMessage>>;

/// Call inside the runtime.
pub(crate) fn over(
    stdin: std::process::ChildStdin,
    stdout: std::process::ChildStdout,
) -> io::Result<(Requests, BoxStream<'static, ServerJsonRpcMessage>)> {
    let requests = FramedWrite::new(ChildStdin::from_std(stdin)?, JsonRpcMessageCodec::new());
    let lines = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE);
    let mut greeted = false;
    let replies = FramedRead::new(ChildStdout::from_std(stdout)?, lines)
        .take_while(|line| ready(line.is_ok()))
        .filter_map(move |line| ready(line.ok().and_then(|line| message(&line, &mut greeted))));
    Ok((requests, replies.boxed()))
}

/// None for a line that is no JSON-RPC message, such as a log line.
fn message(line: &[u8], greeted: &mut bool) -> Option<ServerJsonRpcMessage> {
    let mut value: Value = serde_json::from_slice(line).ok()?;
    if value.get("jsonrpc")? != "2.0" {
        return None;
    }
    let is_result = value.get("result").is_some();
    if !is_result || !std::mem::replace(greeted, true) {
        return serde_json::from_value(value).ok();
    }
    let id: RequestId = serde_json::from_value(value["id"].take()).ok()?;
    let result = ServerResult::CustomResult(CustomResult(value["result"].take()));
    Some(ServerJsonRpcMessage::response(result, id))
}
