//! A real model, served by llama.cpp, calls `computer` through the TUI. Start it with `./run`.
//!
//! It shows that the parts fit together. A model this small has no skill to show.
#![cfg(target_os = "linux")]

use agent_rigs::agent::Agent;
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::{poll, wait_for};
use serde_json::Value;
use std::net::TcpListener;

const PROMPT: &str = r#"Call the function computer with the action "windows"."#;
const CONTEXT_TOKENS: &str = "8192";

#[test]
fn a_real_model_calls_computer_and_the_call_is_in_the_log() {
    let [server, model] = ["LLAMA_SERVER", "LOCAL_MODEL"]
        .map(|name| std::env::var(name).expect("start this test with `make test-local-model`"));
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let template = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/local-model/chat.jinja");

    let desktop = Desktop::x11(800, 600);
    let _window = desktop.probe(&["--title", "Shopping list"]);
    let _server = desktop.start(
        desktop
            .command("nice")
            .args([
                &server,
                "--model",
                &model,
                "--host",
                "127.0.0.1",
                "--port",
                &port,
                "--no-webui",
            ])
            .args(["--threads", "1", "--threads-batch", "1", "--parallel", "1", "--temp", "0"])
            .args(["--ctx-size", CONTEXT_TOKENS, "--jinja", "--chat-template-file", template]),
    );
    wait_for("llama.cpp", || desktop.log().contains("server is listening").then_some(()));

    let agent = Agent::new(env!("CARGO_BIN_EXE_agent")).envs(desktop.env()).config(format!(
        "[model]\nprovider = 'openai-chat'\nname = 'smollm2'\nbase_url = 'http://127.0.0.1:{port}/v1'\n\
         context_tokens = {CONTEXT_TOKENS}\nmax_output_tokens = 96"
    ));
    let mut tui = agent.tui(&[]);
    tui.computer_on("");
    tui.say(PROMPT);

    // The second reply shows that the server took the call and its result back.
    let of_kind = |kind: &str| -> Vec<Value> {
        agent.events().into_iter().filter(|event| event["type"] == kind).collect()
    };
    let settled = || {
        std::thread::sleep(std::time::Duration::from_secs(1));
        (of_kind("model_replied").len() >= 2 || !of_kind("turn_ended").is_empty()).then_some(())
    };
    (0..10).find_map(|_| poll(settled));
    println!("{}\n\n{}", tui.screen(), agent.run(&["replay"]).ok());
    tui.computer_off();

    let (calls, grant) = (of_kind("call_started"), &of_kind("granted")[0]);
    let call = calls.iter().find(|call| call["tool"] == "computer").expect("no call of computer");
    assert!(call["via"] == "model" && call["grant"] == grant["seq"], "{call}");
    let result =
        of_kind("call_finished").into_iter().find(|result| result["call"] == call["seq"]).unwrap();
    assert!(result["text"].as_str().unwrap().contains("Shopping list"), "{result}");
    assert!(of_kind("model_replied").len() >= 2);
    agent.run(&["replay", "--verify"]).ok();
}
