//! Input far past each limit of size or nesting, given to a binary that cannot hold it in memory.

use super::wrapped;
use crate::audit::web::Web;
use crate::consent::Stage;
use agent_rigs::agent::{Agent, Ran};
use agent_rigs::provider::{Api, Provider, Reply};
use agent_rigs::wait::PATIENCE;
use serde_json::json;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use tempfile::TempDir;

/// Of writable memory. A cap on address space would count what wasmtime only reserves.
pub const CAP: u64 = 256 << 20;

pub fn capped(cap: u64) -> (Agent, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    // Each thread's stack counts, and by default their number follows the machine's.
    let agent = wrapped(&folder, &format!("prlimit --data={cap}")).env("TOKIO_WORKER_THREADS", "2");
    (agent, folder)
}

/// A file that takes no disk space.
fn make_huge(path: &Path) {
    File::options().create(true).append(true).open(path).unwrap().set_len(32 * CAP).unwrap();
}

fn make_pipe(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

fn nested() -> String {
    "[".repeat(200_000)
}

#[track_caller]
fn assert_refused(ran: Ran, cause: &str) {
    assert!(matches!(ran.status, 1 | 2) && ran.stderr.contains(cause), "{ran:?}");
    assert!(ran.stderr.len() < 1000, "{ran:?}");
}

#[test]
fn the_config() {
    let (agent, _folder) = capped(CAP);
    let (path, get) = (agent.home().join("config.toml"), || agent.run(&["config", "get"]));
    let profiles: String = (0..30_000).map(|number| format!("p{number}={{}}\n")).collect();
    let long = format!("model.api_key_env = '{}'\n", "K".repeat(500_000));
    for (text, cause) in [
        (format!("a = {}", nested()), "line 1"),
        (format!("{} = 1", ["a"; 100_000].join(".")), "line 1"),
        (format!("[profiles]\n{profiles}"), "line 102: there may be at most 100 profiles"),
        (format!("{long}[profiles]\n{profiles}"), "at most 4096 bytes"),
    ] {
        fs::write(&path, text).unwrap();
        assert_refused(get(), cause);
    }
    make_huge(&path);
    assert_refused(get(), "limit of 1 MiB");
    fs::remove_file(&path).unwrap();
    make_pipe(&path);
    assert_refused(get(), "not a regular file");
}

#[test]
fn flows_and_the_sessions_socket() {
    let (agent, _folder) = capped(CAP);
    let mut tui = agent.tui(&[]);
    let flow = |app: &str, steps| {
        let step = json!({"action": "key", "key": "a"});
        let first = json!({"app": app, "action": "key", "key": "a"});
        json!({"steps": ([vec![first], vec![step; steps]].concat())}).to_string()
    };
    make_huge(&agent.workspace().join("huge"));
    make_pipe(&agent.workspace().join("pipe"));
    agent.write("deep", format!("{{\"steps\": {}", nested()));
    agent.write("long", flow("a", 1000));
    agent.write("wide", flow(&"a".repeat(900_000), 999));
    for (name, cause) in [
        ("huge", "at most 1048576 bytes"),
        ("pipe", "not a file"),
        ("deep", "recursion limit"),
        ("long", "1 to 1000 steps"),
        ("wide", "at most 1000 characters"),
    ] {
        tui.say(&format!("/flow run {name}"));
        tui.wait_for(cause);
    }

    let mut files = agent.home().join("run").read_dir().unwrap().flatten();
    let socket = files.find(|file| file.file_type().unwrap().is_socket()).unwrap().path();
    let mut stream = UnixStream::connect(socket).unwrap();
    stream.set_write_timeout(Some(PATIENCE)).unwrap();
    assert!(io::copy(&mut io::repeat(b'[').take(2 * CAP), &mut stream).is_err());
    let answer = BufReader::new(stream).lines().next().unwrap().unwrap();
    assert!(answer.contains("max line length exceeded"), "{answer}");
    agent.run(&["computer", "stop"]).ok();
    tui.quit();
}

#[test]
fn standard_input() {
    let (agent, _folder) = capped(CAP);
    let provider = Provider::start(Api::Anthropic);
    let agent = provider.attach(agent);
    for args in [&["run"][..], &["computer", "tool", "call", "--name", "click", "-"]] {
        let output = agent.command(args).stdin(File::open("/dev/zero").unwrap()).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let status = output.status.code().unwrap_or_else(|| panic!("{args:?}: {stderr}"));
        assert_refused(Ran { status, stdout: String::new(), stderr }, "limit");
    }
    assert!(provider.requests().is_empty());

    // The MCP server drops a line that is too long and answers the next. Skipping takes time.
    let cap = CAP / 4;
    let (agent, _folder) = capped(cap);
    let mut mcp = agent.command(&["mcp"]);
    let mut mcp = mcp.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let ping = format!("\n{}\n", json!({"jsonrpc": "2.0", "id": 7, "method": "ping"}));
    let mut input = io::repeat(b'a').take(cap).chain(ping.as_bytes());
    io::copy(&mut input, mcp.stdin.as_mut().unwrap()).unwrap();
    let output = mcp.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(r#""id":7"#), "{output:?}");
}

#[test]
fn a_models_arguments_and_the_files_that_it_names() {
    // With room to compile the backend.
    let (agent, _folder) = capped(2 * CAP);
    let stage = Stage::with(agent, "context_tokens = 10000000");
    let Stage { agent, puppet, .. } = &stage;
    make_huge(&agent.workspace().join("huge"));
    agent.write("small", "a");
    let mut tui = stage.granted();
    for (tool, arguments, cause) in [
        ("search_in_file", json!({"path": "huge", "pattern": "a"}), "over 16 MiB"),
        ("edit_file", json!({"path": "huge", "old_text": "a", "new_text": "b"}), "over 16 MiB"),
        ("search_in_file", json!({"path": "small", "pattern": "(a{999}){999}{999}"}), "limit"),
        ("find_files", json!({"pattern": "{".repeat(2000) + &"}".repeat(2000)}), "too deeply"),
        ("read_file", json!({"path": "a".repeat(5000)}), "at most 4096 bytes"),
    ] {
        let result = puppet.call(&mut tui, tool, arguments);
        assert!(result.is_error && result.text.contains(cause), "{tool}: {}", result.text);
    }
    puppet.reply(&mut tui, Reply::raw_call("computer", &format!("{{\"a\": {}", nested())));
    let refusal = puppet.result(&mut tui).text;
    assert!(refusal.contains("recursion limit"), "{refusal}");
    let long = json!({"action": "paste", "frame_id": "f1", "text": "a".repeat(1 << 20)});
    assert!(puppet.call(&mut tui, "computer", long).text.contains("send less"));
}

#[test]
fn a_providers_reply() {
    for (status, start, cause) in [
        ("200 OK", "data: ", "limit of 64 MiB"),
        ("200 OK", &format!("data: {}\n\n", nested()), "recursion limit"),
        ("400 Bad Request", "", "400"),
    ] {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let (agent, _folder) = capped(CAP);
        let agent = agent.config(format!(
            "[model]\nprovider = 'openai-chat'\nname = 'm'\nmax_retries = 0\nbase_url = 'http://{}/v1'",
            server.local_addr().unwrap()
        ));
        let head = format!("HTTP/1.1 {status}\r\nContent-Type: text/event-stream\r\n\r\n{start}");
        let endless = thread::spawn(move || {
            let mut stream = server.accept()?.0;
            stream.read_exact(&mut [0])?;
            stream.write_all(head.as_bytes())?;
            io::copy(&mut io::repeat(b'a').take(2 * CAP), &mut stream)
        });
        assert_refused(agent.run(&["run", "hello"]), cause);
        assert!(endless.join().unwrap().is_err(), "it read to the end");
    }
}

#[test]
fn a_plugins_file() {
    let (agent, _folder) = capped(CAP);
    let install = |name| agent.run(&["plugin", "install", "--yes", name]);
    make_huge(&agent.workspace().join("huge"));
    assert_refused(install("huge"), "limit of 16 MiB");
    make_pipe(&agent.workspace().join("pipe"));
    assert_refused(install("pipe"), "not a regular file");
    // A component whose first section claims 4 GiB.
    agent.write("liar", b"\0asm\x0d\0\x01\0\0\xff\xff\xff\xff\x0f");
    assert_refused(install("liar"), "liar");
}

#[test]
fn requests_to_the_page() {
    let (agent, _folder) = capped(CAP);
    let web = Web::start(&agent);
    assert_eq!(web.save(&format!("workspace={}", "a".repeat(1 << 20))).0, 413);
    assert!(matches!(web.get(&format!("commands?q={}", "a".repeat(1 << 20))).0, 414 | 431));
    assert_eq!(web.save(&format!("workspace={}", "a".repeat(5000))).0, 422);
    assert_eq!(web.get("settings").0, 200);
}

#[test]
fn a_damaged_log() {
    let (agent, _folder) = capped(CAP);
    let (path, verify) = (agent.home().join("log.redb"), || agent.run(&["replay", "--verify"]));
    agent.run(&["computer", "stop"]).ok();
    let sound = fs::read(&path).unwrap();
    // The header holds the sizes and the page numbers that a reader would allocate by.
    for at in (8..320).step_by(4) {
        let mut bytes = sound.clone();
        bytes[at..at + 4].copy_from_slice(&(u32::MAX / 2).to_le_bytes());
        fs::write(&path, bytes).unwrap();
        let ran = verify();
        assert!(
            ran.status == 0 || ran.status == 1 && ran.stderr.contains("log.redb"),
            "{at}: {ran:?}"
        );
    }
    fs::write(&path, "").unwrap();
    make_huge(&path);
    assert_refused(verify(), "damaged");
}
