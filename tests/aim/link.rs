//! The line to an instrumented app. It posts each answer, and the response is its next order.

use agent_rigs::wait::PATIENCE;
use serde_json::Value;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

pub struct Link {
    pub address: SocketAddr,
    posts: Receiver<(Value, TcpStream)>,
    /// Where the app waits for its next order.
    waiting: Option<TcpStream>,
}

impl Link {
    pub fn listen() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, (sender, posts)) = (listener.local_addr().unwrap(), channel());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let sender = sender.clone();
                thread::spawn(move || serve(&stream, &sender));
            }
        });
        Self { address, posts, waiting: None }
    }

    /// None if the app does not answer.
    pub fn ask(&mut self, order: &Value) -> Option<Value> {
        let stream =
            self.waiting.take().or_else(|| Some(self.posts.recv_timeout(PATIENCE).ok()?.1));
        respond(&stream?, "application/json", &order.to_string()).ok()?;
        let (answer, stream) = self.posts.recv_timeout(PATIENCE).ok()?;
        self.waiting = Some(stream);
        Some(answer)
    }
}

fn serve(stream: &TcpStream, posts: &Sender<(Value, TcpStream)>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let lines = (&mut reader).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|it| it.strip_prefix("Content-Length: ")?.parse().ok());
        match length {
            _ if head.is_empty() => return Ok(()),
            None => respond(stream, "text/html", include_str!("apps/web.html"))?,
            Some(length) => {
                let mut body = vec![0; length];
                reader.read_exact(&mut body)?;
                _ = posts.send((serde_json::from_slice(&body)?, stream.try_clone()?));
            }
        }
    }
}

fn respond(mut stream: &TcpStream, kind: &str, body: &str) -> io::Result<()> {
    let head = format!("HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}
