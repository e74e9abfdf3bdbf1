//! The macOS helper in Agent.app, and the way to it.
//!
//! macOS gives permissions to the app that Launch Services started, which for a command is its
//! terminal. So `agent` has Launch Services start a second copy of itself, the broker, and that one
//! captures and sends input. The broker decides nothing, and ends when its socket closes.

mod protocol;

#[cfg(unix)]
mod client;
#[cfg(not(unix))]
#[path = "client_elsewhere.rs"]
mod client;
#[cfg(unix)]
mod serve;
#[cfg(target_os = "macos")]
mod system;
#[cfg(unix)]
mod wire;

pub use client::Broker;
pub use protocol::*;
#[cfg(unix)]
pub use serve::{System, serve};

use std::env;
use std::path::PathBuf;

/// The app bundle that this binary is in.
pub fn bundle() -> Option<PathBuf> {
    let binary = env::current_exe().ok()?.canonicalize().ok()?;
    let bundle = binary.ancestors().nth(3)?;
    let inside = binary.parent()?.ends_with("Contents/MacOS") && bundle.extension()? == "app";
    inside.then(|| bundle.into())
}

/// Returns unless this process was started as the broker.
pub fn run_broker_if_asked() {
    #[cfg(target_os = "macos")]
    if let [flag, socket] = &env::args_os().skip(1).collect::<Vec<_>>()[..]
        && flag == FLAG
    {
        let served = serve(socket.as_ref(), VERSION, &mut system::Mac::new());
        std::process::exit(served.is_err().into());
    }
}
