//! JSON-RPC by hand, for what a well-behaved SDK would never send.

use agent_rigs::agent::Agent;
use agent_rigs::wait::PATIENCE;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};

/// It reads the server's output only while a test waits for a response.
pub struct Mcp {
    pub child: Child,
    lines: Receiver<String>,
    last_id: u64,
}

impl Mcp {
    pub fn start(agent: &Agent, name: &str) -> Self {
        let mut mcp = Self::spawn(agent);
        mcp.handshake(name, "2025-11-25");
        mcp
    }

    pub fn spawn(agent: &Agent) -> Self {
        let mut child =
            agent.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = sync_channel(0);
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines, last_id: 0 }
    }

    /// Gives the revision that the server chose.
    pub fn handshake(&mut self, name: &str, revision: &str) -> Value {
        let client = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": name, "version": "1"}});
        let response = self.request("initialize", client);
        self.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        response["result"]["protocolVersion"].clone()
    }

    pub fn write(&mut self, line: impl ToString) {
        self.child.stdin.as_mut().unwrap().write_all((line.to_string() + "\n").as_bytes()).unwrap();
    }

    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        self.last_id
    }

    pub fn send_call(&mut self, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": "computer", "arguments": arguments}))
    }

    /// Every line must be JSON, since anything else on stdout breaks a client.
    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        loop {
            let message: Value =
                serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap();
            if message["id"] == id {
                return message;
            }
        }
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.response(id)
    }

    #[track_caller]
    pub fn call(&mut self, arguments: Value) -> Value {
        let id = self.send_call(arguments);
        self.response(id)["result"].take()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
