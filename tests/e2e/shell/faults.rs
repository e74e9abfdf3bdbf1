//! The sandbox client against a server and a proxy that misbehave.

use super::site::Site;
use agent_rigs::aio::{EXEC, Fault, INSIDE, LIST, Sandbox, WRITE};
use serde_json::json;
use std::net::TcpListener;

const DOWN: &str = "HELPER_UNAVAILABLE";

fn site() -> Site {
    Site::stand_in(Sandbox::start(), crate::agent(), "")
}

#[test]
fn a_lost_reply_is_retried_and_no_effect_happens_twice() {
    let mut site = site();
    site.sandbox().fail(EXEC, [Fault::LoseReply(502)]);
    assert_eq!(site.shell("echo a >> runs; echo answer"), "answer");
    assert_eq!((site.sandbox().seen(EXEC).len(), site.directly("cat runs")), (2, "a\n".into()));

    site.sandbox().fail(WRITE, [Fault::LoseReply(504)]);
    let edit = json!({"path": "runs", "old_text": "a", "new_text": "aa"});
    assert_eq!(site.ok("edit_file", edit), "Replaced 1 occurrence in runs.");
    site.sandbox().fail(WRITE, [Fault::LoseReply(503)]);
    site.ok("create_file", json!({"path": "new", "content": "b"}));
    assert_eq!(site.directly("cat runs new"), "aa\nb");
}

#[test]
fn a_gateway_error_is_retried_after_1_2_and_4_seconds_and_no_other_is() {
    let mut site = site();
    site.sandbox().fail(LIST, [502, 503, 504, 503].map(Fault::Refuse));
    site.fails("list_directory", json!({}), DOWN, "is the container running");
    let seen = site.sandbox().seen(LIST);
    let pauses: Vec<_> = seen.windows(2).map(|pair| (pair[1].at - pair[0].at).as_secs()).collect();
    assert!(matches!(pauses[..], [a, b, c] if a >= 1 && b >= 2 && c >= 4), "{pauses:?}");

    site.sandbox().fail(LIST, [Fault::Refuse(422), Fault::Refuse(500), Fault::WebPage]);
    for words in ["answered 422", "answered 500", "cannot be read"] {
        site.fails("list_directory", json!({}), DOWN, words);
    }
    assert_eq!(site.sandbox().seen(LIST).len(), 4 + 3);
}

#[test]
fn a_command_that_is_never_answered_is_not_sent_again() {
    let mut site = site();
    site.shell("KEPT=yes");
    site.sandbox().fail(EXEC, [Fault::Hang]);
    let command = json!({"command": "echo hi >> runs; exit 0", "timeout": 2});
    site.fails("shell", command, "TIMEOUT", "outcome is unknown");
    assert_eq!(site.sandbox().seen(EXEC).len(), 2);
    assert_eq!(site.shell("cat runs; echo $KEPT"), "hi\nyes");
}

#[test]
fn an_expired_session_is_made_again_and_lost_state_is_reported() {
    let mut site = site();
    site.shell("KEPT=yes");
    site.sandbox().expire_sessions();
    assert_eq!(site.shell("echo $KEPT"), "yes");

    // The shell's parent is part of the runner.
    assert_eq!(site.shell("kill $PPID; cat /proc/$PPID/comm"), "agent-runner");
    assert_eq!(site.ok("shell", json!({"command": "exit 3"})), "[exit status 3]");

    site.sandbox().restart();
    let output = site.shell("echo ${KEPT-lost}");
    assert!(output.starts_with("lost\n[The earlier shell is gone"), "{output}");
    assert_eq!(site.shell("echo next"), "next");
}

#[test]
fn a_workspace_that_is_missing_is_named_and_leaves_no_doubt() {
    let sandbox = Sandbox::start();
    let settings = format!(
        "[shell]\nmode = 'sandbox'\nendpoint = '{}'\nworkspace = '/missing'",
        sandbox.endpoint()
    );
    let mut site = Site::start(crate::agent().config(settings), &[]);
    let failed = site.puppet.call(&mut site.tui, "shell", json!({"command": "true"}));
    assert_eq!(failed.code(), Some("INVALID_ARGUMENT"));
    assert!(
        failed.text.contains("shell.workspace") && !failed.text.contains("unknown"),
        "{failed:?}"
    );
}

#[test]
fn files_survive_what_the_server_may_do_differently() {
    let mut site = site();
    site.directly("echo 0123456789 > file");
    site.sandbox().fail(WRITE, [Fault::DiskFull]);
    site.fails(
        "write_file",
        json!({"path": "file", "content": "abcdef"}),
        "INTERNAL",
        "no storage",
    );
    assert_eq!(site.directly("cat file"), "0123456789\n");

    site.sandbox().fail("/v1/file/download", [Fault::NoRanges]);
    assert_eq!(site.ok("read_file", json!({"path": "file", "offset": 7})).trim(), "789");

    site.sandbox().fail(WRITE, [Fault::NoParents, Fault::NoParents]);
    site.ok("create_file", json!({"path": "a/b/c", "content": "deep"}));
    assert_eq!(site.directly("cat a/b/c"), "deep");
}

#[test]
fn a_write_that_breaks_off_is_undone_or_said_to_be_cut_short() {
    let mut site = site();
    site.directly("echo old > file");
    let write = json!({"path": "file", "content": "abcdef"});
    site.sandbox().fail(WRITE, [Fault::Crash]);
    site.fails("write_file", write.clone(), DOWN, ": the sandbox answered 500");
    assert_eq!(site.directly("cat file"), "old\n");

    site.sandbox().fail(WRITE, [Fault::Refuse(413)]);
    site.fails("write_file", write.clone(), DOWN, "answered 413");
    assert_eq!(site.sandbox().seen(WRITE).len(), 3);

    site.sandbox().fail(WRITE, [Fault::Crash, Fault::Refuse(500)]);
    site.fails("write_file", write, DOWN, "may be cut short");
}

#[test]
fn no_tool_touches_this_machine_and_nothing_is_left_in_the_sandbox() {
    let mut site = site();
    let local = site.agent.write("file", "local");
    site.fails("read_file", json!({"path": local}), "INVALID_ARGUMENT", "does not exist");
    site.ok("write_file", json!({"path": "file", "content": "remote"}));
    assert_eq!(site.shell(&format!("touch made; echo ${INSIDE}")), site.workspace);
    assert_eq!(site.directly("ls; cat file"), "file\nmade\nremote");
    assert_eq!(std::fs::read_dir(site.agent.workspace()).unwrap().count(), 1);
    assert_eq!(std::fs::read_to_string(local).unwrap(), "local");

    site.puppet.finish(&mut site.tui);
    site.tui.quit();
    assert_eq!((site.sandbox().sessions(), site.sandbox().scratch()), (0, Vec::new()));
    agent_rigs::wait::wait_until("its processes to end", || site.sandbox().processes().is_empty());
}

#[test]
fn the_token_goes_to_the_endpoint_and_nowhere_else() {
    let with_token = |token: Option<&str>| {
        let sandbox = Sandbox::start();
        sandbox.require_token("s3cret-token");
        let agent = crate::agent().envs(token.map(|token| ("SANDBOX_TOKEN", token)));
        Site::stand_in(sandbox, agent, "token_env = \"SANDBOX_TOKEN\"")
    };
    let command = json!({"command": "true"});
    with_token(None).fails("shell", command.clone(), "INVALID_ARGUMENT", "SANDBOX_TOKEN");
    let mut wrong = with_token(Some("wrong"));
    wrong.fails("shell", command, "PERMISSION_DENIED", "(401)");
    assert_eq!(wrong.sandbox().seen("").len(), 1);

    let (mut site, elsewhere) = (with_token(Some("s3cret-token")), Sandbox::start());
    assert_eq!(site.shell("echo in"), "in");
    site.sandbox().fail(LIST, [Fault::Redirect(format!("{}{LIST}", elsewhere.endpoint()))]);
    site.fails("list_directory", json!({}), DOWN, "redirects");
    assert!(elsewhere.seen("").is_empty());
    assert!(!site.agent.run(&["replay", "--json"]).ok().contains("s3cret-token"));
}

#[test]
fn an_endpoint_that_is_down_or_no_sandbox_is_named_and_gets_nothing() {
    let command = json!({"command": "echo > ran"});
    // Bound to one loopback address, the port is ours, and closed on another.
    let reserved = TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = format!("http://127.0.0.2:{}", reserved.local_addr().unwrap().port());
    let agent =
        crate::agent().config(format!("[shell]\nmode = \"sandbox\"\nendpoint = {closed:?}"));
    let mut down = Site::start(agent, &[]);
    down.fails("shell", command.clone(), DOWN, "action_sent=false");
    down.fails("create_file", json!({"path": "ran", "content": "x"}), DOWN, "container running");
    assert!(!down.has("ran"));

    let mut other = site();
    other.sandbox().fail("/v1/sandbox", [Fault::WebPage, Fault::Refuse(404)]);
    for _ in 0..2 {
        other.fails("shell", command.clone(), DOWN, "does not look like an AIO Sandbox");
    }
    assert_eq!(other.sandbox().seen("").len(), 2);
}
