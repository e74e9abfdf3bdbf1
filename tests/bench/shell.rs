//! What a local command costs beyond bash itself, and memory under a flood of output.

use crate::measure::{Goal, Samples, heading, megabytes, rounds, row};
use crate::product::UNATTENDED;
use agent_rigs::provider::{Api, Provider, Reply};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

/// Calls in one reply, so that the request between two replies is a small part of their time.
const CALLS: u32 = 20;

/// Gives the process, and a way to time calls from the model's reply to its next request: gate,
/// record and transcript included.
fn session(mode: &str) -> (u32, impl FnMut(&str, Value, u32) -> Duration) {
    let provider = Provider::start(Api::Anthropic);
    let agent = crate::agent().config(UNATTENDED).config(format!("[shell]\nmode = {mode:?}"));
    let mut tui = provider.attach(agent).tui(&[]);
    let pid = tui.pid();
    let time_calls = move |tool: &str, arguments: Value, calls: u32| {
        let first = Reply::call(tool, arguments.clone());
        let mut reply = Some((1..calls).fold(first, |it, _| it.and_call(tool, arguments.clone())));
        let (sender, times) = channel();
        let replied = sender.clone();
        provider.then(move |_| replied.send(Instant::now()).ok().and(reply.take()).unwrap());
        provider.then(move |_| sender.send(Instant::now()).map(|()| Reply::text("Done.")).unwrap());
        tui.say("Go.");
        let (began, ended) = (times.recv().unwrap(), times.recv().unwrap());
        tui.wait_idle();
        let request = provider.last_request();
        let mut results = request.results.iter().rev().take(calls as usize);
        let ending = if tool == "shell" { "[exit status 0]" } else { "files=0" };
        assert!(results.all(|result| result.ok().ends_with(ending)));
        (ended - began) / calls
    };
    (pid, time_calls)
}

pub fn run() {
    let ((pid, mut time_calls), (_, mut time_confined)) = (session("local"), session("confined"));
    time_calls("shell", json!({"command": "true"}), 1);
    time_confined("shell", json!({"command": "true"}), 1);
    let [mut ours, mut floor, mut confined]: [Samples; 3] = Default::default();
    for _ in 0..rounds().min(5) {
        ours.push(time_calls("shell", json!({"command": "true"}), CALLS));
        confined.push(time_confined("shell", json!({"command": "true"}), CALLS));
        floor.push(time_calls("list_directory", json!({}), CALLS));
    }
    let bash = in_bash();
    let extra = ours.median() - bash.median();
    heading("A `shell` call, gate and record on", "A running bash");
    row(
        "`true` (the ratio is the extra time over 10 ms)",
        &ours,
        &bash,
        extra / 10.0,
        Goal::AtMost(1.0),
    );

    println!("\nOf that, any call takes {floor}: the time to list an empty directory.");

    println!();
    heading("Confined", "Local");
    let extra = (confined.median() - ours.median()) / 10.0;
    row(
        "`true` (the ratio is the extra time over 10 ms)",
        &confined,
        &ours,
        extra,
        Goal::AtMost(1.0),
    );

    let [small, large] = ["1M", "1G"].map(|size| {
        let command = format!("yes 'a line of output' | head -c {size}");
        time_calls("shell", json!({"command": command}), 1);
        megabytes(pid, "VmHWM")
    });
    println!();
    heading("After 1 GB", "After 1 MB");
    let [large_text, small_text] = [large, small].map(|peak| format!("{peak:.1} MB"));
    row("Peak memory", large_text, small_text, large / small, Goal::AtMost(1.1));
}

fn in_bash() -> Samples {
    let spawned = Command::new("bash").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut bash = spawned.unwrap();
    let mut input = bash.stdin.take().unwrap();
    let mut statuses = BufReader::new(bash.stdout.take().unwrap()).lines();
    let mut samples = Samples::default();
    for _ in 0..10 * rounds() {
        let status = samples.time(|| {
            input.write_all(b"true; echo $?\n").unwrap();
            statuses.next().unwrap().unwrap()
        });
        assert_eq!(status, "0");
    }
    drop(input);
    bash.wait().unwrap();
    samples
}
