//! Clients that send nonsense, go away or do not read. The session must outlast each.

use super::mcp_client::Mcp;
use super::{Sharing, call, with_action};
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::json;
use std::io::{Read, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::UnixStream;

#[test]
fn bad_arguments_are_wrong_usage_before_anything_is_sent() {
    let agent = crate::agent();
    let (deep, large) = (
        format!("{{\"a\":{}", "[".repeat(100_000)),
        format!("{{\"text\":\"{}\"}}", "a".repeat(2 << 20)),
    );
    for (args, stdin, cause) in [
        (&["--arguments-json", "{'a': 1}"][..], "", "not a JSON object"),
        (&["--arguments-json", "[1]"], "", "not a JSON object"),
        (&["--arguments-json", "-"], "", "not a JSON object"),
        (&["--arguments-json", "-"], &deep, "recursion limit"),
        (&["-"], &large, "over the limit"),
        (&["--arguments-json", "{}", "--arguments-json", "-"], "{}", "not both"),
        (&["--arguments-json", "{}", "-"], "{}", "not both"),
        (&["--arguments-json", r#"{"action": "click"}"#], "", "--name another"),
    ] {
        let ran = agent.run_with_stdin(
            &[&["computer", "tool", "call", "--name", "observe"], args].concat(),
            stdin,
        );
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{args:?}: {ran:?}");
    }
}

#[test]
fn the_mcp_server_outlasts_invalid_and_oversized_messages() {
    let sharing = Sharing::start();
    let mut mcp = Mcp::start(&sharing.agent, "rude\x1b[2J\nname");
    mcp.write("{not json");
    assert!(mcp.request("tools/call", json!({"name": "shell"}))["error"].is_object());
    for (arguments, cause) in [
        (json!({}), "action"),
        (json!({"action": "click", "x": "left"}), "INVALID_ARGUMENT"),
        (json!({"action": "type", "text": "a".repeat(2 << 20)}), "send less"),
    ] {
        let result = mcp.call(arguments);
        assert!(result["isError"] == true && result.to_string().contains(cause), "{result}");
    }
    let huge = "a".repeat(16 << 20);
    mcp.write(format!(r#"{{"jsonrpc":"2.0","id":99,"method":"ping","params":{{"a":"{huge}"}}}}"#));
    assert_eq!(mcp.response(99)["error"]["code"], -32600);
    assert_eq!(mcp.call(json!({"action": "windows"}))["isError"], false);
    let caller = sharing.events("call_started").pop().unwrap()["caller"].take();
    assert!(!caller.as_str().unwrap().contains(char::is_control), "{caller}");

    (0..32).for_each(|_| _ = mcp.send_call(json!({"action": "wait", "duration_ms": 10_000})));
    let refused = mcp.call(json!({"action": "windows"})).to_string();
    assert!(refused.contains("CONTROLLER_BUSY") && refused.contains("limit"), "{refused}");
}

#[test]
fn the_socket_is_private_and_outlasts_nonsense() {
    let mut sharing = Sharing::start();
    let folder = sharing.agent.home().join("run");
    let mut files = folder.read_dir().unwrap().flatten();
    let socket = files.find(|file| file.file_type().unwrap().is_socket()).unwrap().path();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o077, 0);

    let _silent = UnixStream::connect(&socket).unwrap();
    for nonsense in [b"\xff\xfe{\n".to_vec(), b"{\"grant\":true}\n".to_vec(), vec![b'['; 8 << 20]] {
        let mut stream = UnixStream::connect(&socket).unwrap();
        stream.set_read_timeout(Some(agent_rigs::wait::PATIENCE)).unwrap();
        let _ = stream.write_all(&nonsense);
        let mut answer = [0; 9];
        stream.read_exact(&mut answer).unwrap();
        assert_eq!(&answer, b"{\"failed\"");
    }
    call(&sharing.agent, "windows", &json!({})).ok();
    sharing.assert_responsive();
}

#[test]
fn a_client_that_dies_while_it_looks_leaves_the_grant() {
    let mut sharing = Sharing::start();
    let mut mcp = Mcp::start(&sharing.agent, "client");
    mcp.send_call(json!({"action": "wait", "duration_ms": 10_000}));
    wait_until("the wait", || {
        sharing.events("call_started").iter().any(|call| call["action"] == "wait")
    });
    drop(mcp);
    call(&sharing.agent, "windows", &json!({})).ok();
    assert!(sharing.events("call_finished").iter().any(|ended| ended["code"] == "CONTROL_STOPPED"));
    sharing.assert_responsive();
}

#[test]
fn a_client_that_dies_while_it_holds_a_key_ends_the_grant_and_the_key_is_let_go() {
    let mut sharing = Sharing::start();
    let hold = json!({"action": "key", "frame_id": sharing.window(), "key": "a", "hold_ms": 10_000, "delivery": "foreground"});
    let mut mcp = Mcp::start(&sharing.agent, "client");
    mcp.send_call(hold);
    sharing.probe.wait_for("key", 1);
    drop(mcp);
    assert_eq!(
        wait_for("the revocation", || sharing.events("revoked").pop())["reason"],
        "uncertain"
    );
    wait_until("the key to be let go", || sharing.desktop.keys_down().is_empty());
    assert_eq!(call(&sharing.agent, "windows", &json!({})).status, 3);
    sharing.assert_responsive();
}

#[test]
fn a_client_that_never_reads_holds_nobody_up() {
    let mut sharing = Sharing::start();
    let mut mcp = Mcp::start(&sharing.agent, "deaf");
    for _ in 0..20 {
        mcp.send("tools/list", json!({}));
        mcp.send_call(json!({"action": "observe"}));
    }
    wait_until("its calls", || {
        sharing.events("call_started").iter().filter(|call| call["caller"] == "deaf").count() > 10
    });
    call(&sharing.agent, "windows", &json!({})).ok();
    sharing.assert_responsive();
    sharing.agent.run(&["computer", "stop"]).ok();
}

#[test]
fn of_two_clients_both_may_look_and_one_drives_until_it_is_idle() {
    let sharing = Sharing::start();
    let [mut first, mut second] = ["first", "second"].map(|name| Mcp::start(&sharing.agent, name));
    let ids = [&mut first, &mut second].map(|mcp| mcp.send_call(json!({"action": "observe"})));
    assert_eq!(first.response(ids[0])["result"]["isError"], false);
    assert_eq!(second.response(ids[1])["result"]["isError"], false);

    let mut click = sharing.aim();
    click["observe"] = "none".into();
    assert_eq!(first.call(with_action("click", &click))["isError"], false);
    let busy = second.call(with_action("click", &click)).to_string();
    assert!(busy.contains("CONTROLLER_BUSY") && busy.contains("first"), "{busy}");
    assert_eq!(sharing.probe.wait_for("clicked", 1).len(), 1);

    wait_until("the first client's turn to end", || {
        std::thread::sleep(std::time::Duration::from_millis(500));
        !second.call(with_action("click", &click)).to_string().contains("CONTROLLER_BUSY")
    });
    assert_eq!(second.call(with_action("click", &sharing.aim()))["isError"], false);
}
