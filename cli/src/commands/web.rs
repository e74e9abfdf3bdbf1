//! `agent web`: the local page.

use crate::failure::{Failure, Outcome, notice};
use agent_audit::web::Server;
use agent_home::Home;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(args: Args) -> Outcome {
    let port = args.port.unwrap_or(0);
    let server = Server::bind(Home::locate()?, port).map_err(|error| {
        Failure::Failed(format!("cannot listen on port {port}: {error}; pick another with --port"))
    })?;
    writeln!(io::stdout(), "{}", server.address())?;
    notice("open that address, and keep it to yourself: it is the key. Ctrl+C ends the server");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(server.serve())?)
}
