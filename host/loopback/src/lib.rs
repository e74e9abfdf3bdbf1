//! A server on loopback that only the holder of its address can use, and never our own browser.

mod guard;

use agent_home::{Held, Home};
use axum::Router;
use axum::serve::ListenerExt;
use guard::Site;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// Dropping it voids its address.
pub struct Loopback {
    listener: TcpListener,
    site: Arc<Site>,
    _serving: Held,
}

impl Loopback {
    /// Port 0 takes any free one. `command` is what the person runs to get the address.
    pub fn bind(home: &Home, port: u16, command: &'static str) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let site = Site { port, token: random_token()?, command, is_over: false.into() };
        Ok(Self { listener, site: Arc::new(site), _serving: home.page_lock(port).share()? })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}{}", self.site.port, self.path(""))
    }

    pub fn path(&self, page: &str) -> String {
        format!("/{}/{page}", self.site.token)
    }

    pub async fn serve(self, router: Router) -> io::Result<()> {
        let guard = axum::middleware::from_fn_with_state(Arc::clone(&self.site), guard::guard);
        let listener = tokio::net::TcpListener::from_std(self.listener.try_clone()?)?;
        axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), router.layer(guard))
            .await
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        self.site.is_over.store(true, Ordering::SeqCst);
    }
}

/// A secret for one page or one server, as 32 hexadecimal digits.
pub fn random_token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
