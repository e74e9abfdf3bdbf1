//! A session's end of the link.

use crate::transport::{self, Acceptor};
use crate::wire::{MAX_ARGUMENT_BYTES, MAX_REQUEST_BYTES, Question, Request, Response, Wire};
use agent_core::SessionId;
use agent_core::text::one_line;
use agent_home::Home;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

const MAX_CALLER_CHARS: usize = 64;
/// A client that does not read its answer for this long is dropped.
const READING_TIME: Duration = Duration::from_secs(30);

/// The session behind the socket. None of these may block.
pub trait Host: Send + Sync + 'static {
    /// Ends access at once. The receiver fires when that is in the log.
    fn stop(&self) -> oneshot::Receiver<()>;

    fn is_sharing(&self) -> bool;

    fn ask(&self, asker: Asker, question: Question);
}

/// A program that waits for a response.
#[derive(Debug)]
pub struct Asker {
    /// What it calls itself, as one short line.
    pub name: String,
    /// Tells two programs of the same name apart.
    pub connection: u64,
    /// Cancelled if it hangs up.
    pub gone: CancellationToken,
    pub reply: oneshot::Sender<Response>,
}

/// Dropping it closes the socket and every connection.
pub struct Listener {
    address: PathBuf,
    task: JoinHandle<()>,
}

impl Listener {
    /// The caller holds the session's lock, so any socket already there is a dead one.
    pub fn bind(
        home: &Home,
        session: SessionId,
        host: Arc<dyn Host>,
        runtime: &Handle,
    ) -> io::Result<Self> {
        let address = transport::address(home, session);
        let _ = fs::remove_file(&address);
        let _context = runtime.enter();
        let task = runtime.spawn(accept_all(Acceptor::bind(&address)?, host));
        Ok(Self { address, task })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.address);
        self.task.abort();
    }
}

async fn accept_all(mut acceptor: Acceptor, host: Arc<dyn Host>) {
    let mut connections = JoinSet::new();
    for connection in 1.. {
        match acceptor.accept().await {
            Ok(stream) => {
                let wire = Wire::new(stream, MAX_REQUEST_BYTES);
                connections.spawn(serve(wire, connection, Arc::clone(&host)));
            }
            // Out of descriptors, most likely. The kill switch must work again once some are free.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn serve<S: AsyncRead + AsyncWrite + Unpin>(
    mut wire: Wire<S>,
    connection: u64,
    host: Arc<dyn Host>,
) -> io::Result<()> {
    let gone = CancellationToken::new();
    let _hang_up = gone.clone().drop_guard();
    loop {
        let response = match wire.receive().await {
            Ok(Request::Stop) => {
                let saved = host.stop();
                wire.send(&Response::Stopped).await?;
                saved.await.map_err(io::Error::other)?;
                Response::Saved
            }
            Ok(Request::IsSharing) => Response::Sharing(host.is_sharing()),
            Ok(Request::Ask { question: Question::Call(arguments), .. })
                if arguments.len() > MAX_ARGUMENT_BYTES =>
            {
                Response::Failed(format!(
                    "the arguments pass {MAX_ARGUMENT_BYTES} bytes; send less"
                ))
            }
            Ok(Request::Ask { caller, question }) => {
                let (reply, response) = oneshot::channel();
                let name = one_line(&caller, MAX_CALLER_CHARS);
                let name = if name.is_empty() { "unnamed".into() } else { name };
                host.ask(Asker { name, connection, gone: gone.clone(), reply }, question);
                tokio::select! {
                    response = response => response.map_err(io::Error::other)?,
                    // A client asks one thing at a time, so anything more is a hang-up or a fault.
                    _ = wire.receive::<Request>() => return Ok(()),
                }
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                let why = format!(
                    "the request could not be read ({error}); use the same version of agent"
                );
                return timeout(READING_TIME, wire.send(&Response::Failed(why))).await?;
            }
            Err(error) => return Err(error),
        };
        timeout(READING_TIME, wire.send(&response)).await??;
    }
}
