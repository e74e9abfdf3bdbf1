//! The model providers, `agent run` and the settings.

mod config;
mod faults;
mod history;
#[cfg(target_os = "linux")]
mod images;
mod instructions;
mod run;
mod servers;
mod streams;
mod summaries;

use agent_rigs::agent::Agent;
use agent_rigs::provider::{Api, Provider, Reply};
use serde_json::{Value, json};

/// Runs `check` against each API, with `note.txt` in the workspace.
fn with_each_api(check: impl Fn(Api, &Provider, Agent)) {
    for api in Api::ALL {
        println!("against {api:?}");
        let (provider, agent) = start(api);
        check(api, &provider, agent);
    }
}

fn start(api: Api) -> (Provider, Agent) {
    let provider = Provider::start(api);
    let agent = provider.attach(crate::agent());
    agent.write("note.txt", "héllo 你好");
    (provider, agent)
}

fn read_note() -> Reply {
    Reply::call("read_file", json!({"path": "note.txt"}))
}

fn events(agent: &Agent, kind: &str) -> Vec<Value> {
    agent.events().into_iter().filter(|event| event["type"] == kind).collect()
}

fn latest_session(agent: &Agent) -> String {
    agent.run(&["sessions", "--json"]).json()[0]["id"].as_str().unwrap().into()
}

/// The latest session takes another turn, which the strict provider accepts.
#[track_caller]
fn assert_goes_on(provider: &Provider, agent: &Agent) {
    provider.script([Reply::text("Still here.")]);
    let ran = agent.run(&["run", "--resume", &latest_session(agent), "and now?"]);
    assert_eq!(ran.ok(), "Still here.\n");
}
