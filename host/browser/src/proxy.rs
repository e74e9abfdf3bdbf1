//! A SOCKS5 proxy that connects only within the fence. It also holds what DevTools never hears of.

use crate::Fence;
use agent_core::rules::Site;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

const VERSION: u8 = 5;
const CONNECT: u8 = 1;
const DONE: u8 = 0;
const NOT_ALLOWED: u8 = 2;
const UNREACHABLE: u8 = 4;
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Proxy {
    pub address: SocketAddr,
    signs: Arc<Signs>,
}

#[derive(Default)]
struct Signs {
    is_over: AtomicBool,
    /// It has been asked for its own address, which shows that the browser uses it.
    was_probed: AtomicBool,
}

impl Proxy {
    pub fn start(fence: Fence) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let proxy = Self { address: listener.local_addr()?, signs: Arc::default() };
        let signs = Arc::clone(&proxy.signs);
        thread::spawn(move || {
            for client in
                listener.incoming().take_while(|_| !signs.is_over.load(Ordering::SeqCst)).flatten()
            {
                let (fence, signs) = (fence.clone(), Arc::clone(&signs));
                thread::spawn(move || serve(client, &fence, &signs));
            }
        });
        Ok(proxy)
    }

    /// They leave the browser no other way out: not to this machine, not by UDP, and not by DNS.
    pub fn flags(&self) -> [String; 5] {
        [
            format!("--proxy-server=socks5://{}", self.address),
            "--proxy-bypass-list=<-loopback>".into(),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1".into(),
            "--disable-quic".into(),
            "--webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
        ]
    }

    pub fn was_probed(&self) -> bool {
        self.signs.was_probed.load(Ordering::SeqCst)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.signs.is_over.store(true, Ordering::SeqCst);
        // That wakes the listener.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut client: TcpStream, fence: &Fence, signs: &Signs) -> io::Result<()> {
    client.set_read_timeout(Some(PATIENCE))?;
    let site = read_request(&mut client)?;
    let is_a_probe = site == Site::new("127.0.0.1", client.local_addr()?.port());
    signs.was_probed.fetch_or(is_a_probe, Ordering::SeqCst);
    let server = site.filter(|site| fence.allows(site) && !is_a_probe).map(|site| connect(&site));
    let outcome =
        server.as_ref().map_or(NOT_ALLOWED, |it| if it.is_some() { DONE } else { UNREACHABLE });
    client.write_all(&[VERSION, outcome, 0, 1, 0, 0, 0, 0, 0, 0])?;
    let Some(server) = server.flatten() else { return Ok(()) };
    client.set_read_timeout(None)?;
    [&client, &server].iter().try_for_each(|stream| stream.set_nodelay(true))?;
    thread::scope(|scope| {
        for (mut from, mut to) in [(&client, &server), (&server, &client)] {
            scope.spawn(move || {
                let _ = io::copy(&mut from, &mut to);
                to.shutdown(Shutdown::Both)
            });
        }
    });
    Ok(())
}

/// None for anything but a connection to a host.
fn read_request(client: &mut TcpStream) -> io::Result<Option<Site>> {
    fn take<const N: usize>(client: &mut TcpStream) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        client.read_exact(&mut bytes).map(|()| bytes)
    }
    fn counted(client: &mut TcpStream) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; take::<1>(client)?[0].into()];
        client.read_exact(&mut bytes).map(|()| bytes)
    }
    if take(client)? != [VERSION] {
        return Err(io::ErrorKind::InvalidData.into());
    }
    counted(client)?;
    client.write_all(&[VERSION, DONE])?;
    let host = match take(client)? {
        [VERSION, CONNECT, _, 1] => Ipv4Addr::from(take::<4>(client)?).to_string(),
        [VERSION, CONNECT, _, 3] => String::from_utf8_lossy(&counted(client)?).into_owned(),
        [VERSION, CONNECT, _, 4] => Ipv6Addr::from(take::<16>(client)?).to_string(),
        _ => return Ok(None),
    };
    Ok(Site::new(&host, u16::from_be_bytes(take(client)?)))
}

/// As a browser does, it takes every name under `localhost` for this machine.
fn connect(Site { host, port }: &Site) -> Option<TcpStream> {
    let host =
        if host.ends_with(".localhost") { "localhost" } else { host.trim_matches(['[', ']']) };
    let mut addresses = (host, *port).to_socket_addrs().ok()?;
    addresses.find_map(|address| TcpStream::connect_timeout(&address, PATIENCE).ok())
}
