//! A named pipe with a random name, which is kept in a file of the home. By default only its
//! creator and administrators can write to a pipe, and remote clients are rejected.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::Duration;
use std::{fs, io, mem};
use tokio::net::windows::named_pipe::{
    ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions,
};

const ERROR_PIPE_BUSY: i32 = 231;

pub type Outgoing = NamedPipeClient;

pub struct Acceptor {
    name: String,
    next: NamedPipeServer,
}

impl Acceptor {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let name = format!(r"\\.\pipe\agent-{:016x}", RandomState::new().hash_one(path));
        let next = ServerOptions::new().first_pipe_instance(true).create(&name)?;
        fs::write(path, &name)?;
        Ok(Self { name, next })
    }

    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        self.next.connect().await?;
        Ok(mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?))
    }
}

pub async fn connect(path: &Path) -> io::Result<Outgoing> {
    let name = fs::read_to_string(path)?;
    loop {
        match ClientOptions::new().open(&name) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY) => {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            opened => return opened,
        }
    }
}
