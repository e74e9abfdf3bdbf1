//! The tools' names and arguments. Their wording is free to change.

use agent_rigs::desktop::Desktop;
use agent_rigs::provider::Puppet;
use agent_rigs::wait::wait_for;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;

fn without_wording(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_wording).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, field)| !(*name == "description" && field.is_string()))
            .map(|(name, field)| (name.clone(), without_wording(field)))
            .collect(),
        other => other.clone(),
    }
}

/// The outline of a schema, then a line for each argument.
fn listing(tool: &str, schema: &Value) -> String {
    let mut outline = without_wording(schema);
    let arguments = outline.as_object_mut().unwrap().shift_remove("properties").unwrap();
    let rows = arguments.as_object().unwrap().iter().map(|(name, it)| format!("  {name} {it}\n"));
    format!("{tool} {outline}\n{}", rows.collect::<String>())
}

#[test]
fn tools_of_the_model() {
    let (desktop, puppet) = (Desktop::x11(320, 240), Puppet::start());
    let agent = puppet.attach(crate::agent()).envs(desktop.env());
    let mut tui = agent.config("[shell]\nmode = 'local'").tui(&[]);
    tui.computer_on("");
    let request = puppet.request(&mut tui);
    let tools: String = request.tools.iter().map(|it| listing(&it.name, &it.schema)).collect();
    insta::assert_snapshot!(tools);
}

#[test]
fn tools_over_mcp() {
    let agent = crate::agent();
    let output = agent.root().join("replies");
    let mut command = agent.command(&["mcp"]);
    let mut server =
        command.stdin(Stdio::piped()).stdout(File::create(&output).unwrap()).spawn().unwrap();
    let client = json!({"name": "snapshot", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ] {
        writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    let reply: Value = wait_for("the list", || {
        serde_json::from_str(fs::read_to_string(&output).unwrap().lines().nth(1)?).ok()
    });
    server.wait().unwrap();
    let tools = reply["result"]["tools"].as_array().unwrap().iter();
    let tools: String =
        tools.map(|it| listing(it["name"].as_str().unwrap(), &it["inputSchema"])).collect();
    insta::assert_snapshot!(tools);
}
