//! The one MCP client that drives both products.

use agent_rigs::desktop::Screenshot;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

pub struct Client {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    requests: u64,
}

/// A tool's result.
pub struct Outcome(pub Value);

impl Client {
    /// Returns after the handshake.
    pub fn start(mut server: Command) -> Self {
        server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = server.spawn().expect("the server starts");
        let input = server.stdin.take().unwrap();
        let output = BufReader::with_capacity(1 << 20, server.stdout.take().unwrap());
        let mut client = Self { server, input, output, requests: 0 };
        let about = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about});
        client.request("initialize", hello);
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub fn pid(&self) -> u32 {
        self.server.id()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Outcome {
        Outcome(self.request("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}),
        );
        for line in (&mut self.output).lines() {
            let mut message: Value = serde_json::from_str(&line.unwrap()).unwrap();
            if message["id"] == self.requests {
                assert!(message["error"].is_null(), "{message}");
                return message["result"].take();
            }
        }
        panic!("the server ended during {method}");
    }

    fn send(&mut self, message: Value) {
        self.input.write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Outcome {
    pub fn text(&self) -> String {
        self.parts("text").collect::<Vec<_>>().join("\n")
    }

    pub fn result(&self) -> Result<String, String> {
        if self.0["isError"] == true { Err(self.text()) } else { Ok(self.text()) }
    }

    #[track_caller]
    pub fn ok(&self) -> String {
        self.result().expect("the call worked")
    }

    /// Of our own results.
    #[track_caller]
    pub fn frame_id(&self) -> String {
        let text = self.ok();
        text.split_once("frame_id=").unwrap().1.split_whitespace().next().unwrap().into()
    }

    pub fn image(&self) -> Screenshot {
        let data = self.parts("data").next().expect("an image");
        Screenshot::from_png(&BASE64_STANDARD.decode(data).unwrap())
    }

    fn parts(&self, field: &'static str) -> impl Iterator<Item = &str> {
        self.0["content"].as_array().unwrap().iter().filter_map(move |part| part[field].as_str())
    }
}
