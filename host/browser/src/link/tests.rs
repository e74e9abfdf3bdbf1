use super::*;
use serde_json::json;

fn state() -> (State, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (State::new(Home::at(folder.path()), Fence::default(), true, mpsc::channel().0), folder)
}

#[test]
fn what_is_no_message_is_skipped_and_the_next_one_is_read() {
    let (mut state, _folder) = state();
    let id = state.ask("", "Browser.getVersion", json!({}));
    let link = Link { state: Mutex::new(state), changed: Condvar::new() };
    let reply = format!("\0{}\0", json!({"id": id, "result": {"product": "Chrome"}}));
    let too_long = std::io::repeat(b' ').take(MAX_MESSAGE + 10);
    link.read_to_the_end(BufReader::new(b"{\0\xff\0".chain(too_long).chain(reply.as_bytes())));
    let state = link.state();
    assert_eq!(state.replies[&id], Some(Ok(json!({"product": "Chrome"}))));
    assert!(state.has_ended);
}

/// Puts something else in the place of one part of a message.
fn spoil(random: &mut fastrand::Rng, value: &mut Value) {
    let odd =
        json!([null, -1, 1e300, u64::MAX, "", "\u{1b}[2J", "é".repeat(3000), [], {}, "file:///"]);
    match value.as_object_mut().filter(|_| random.u8(..4) > 0) {
        Some(fields) if !fields.is_empty() => {
            let at = random.usize(..fields.len());
            spoil(random, fields.values_mut().nth(at).unwrap());
        }
        _ => *value = random.choice(odd.as_array().unwrap()).unwrap().clone(),
    }
}

/// Replies and events in any order and shape leave no document or session without its tab.
#[test]
fn fuzz_devtools_messages() {
    let methods = [
        "Target.attachedToTarget",
        "Target.detachedFromTarget",
        "Runtime.executionContextCreated",
        "Runtime.executionContextsCleared",
        "Inspector.targetCrashed",
        "Page.frameNavigated",
        "Page.javascriptDialogOpening",
        "Page.javascriptDialogClosed",
        "Network.requestWillBeSent",
        "Network.loadingFailed",
        "Browser.downloadWillBegin",
        "Browser.downloadProgress",
        "Fetch.requestPaused",
        "Network.responseReceived",
        "Page.frameRequestedNavigation",
        "Runtime.exceptionThrown",
    ];
    let setting = |name| std::env::var(name).map_or(0, |number| number.parse::<u64>().unwrap());
    let (first, seconds, start) = (setting("FUZZ_SEED"), setting("FUZZ_SECONDS"), Instant::now());
    let (mut cases, mut accepted) = (0, 0);
    while cases < 200 || start.elapsed().as_secs() < seconds {
        let seed = first + cases;
        let (mut random, (mut state, _folder)) = (fastrand::Rng::with_seed(seed), state());
        let mut attached = 0;
        for _ in 0..60 {
            let method = random.choice(methods).unwrap();
            attached += u32::from(method == "Target.attachedToTarget");
            let (parent, other) = (random.u32(..=attached), random.u32(..=attached));
            let own = if method == "Target.attachedToTarget" { attached } else { other };
            let event = json!({
                "sessionId": own.to_string(),
                "targetInfo": {"type": random.choice(["page", "iframe", "worker"]), "targetId": own.to_string()},
                "context": {"name": crate::scripts::WORLD, "auxData": random.choice([json!(7), json!({"frameId": "1"})])},
                "frame": {"id": own.to_string()},
                "request": {"url": random.choice([json!("http://a.example/"), json!([])])},
                "totalBytes": random.choice([json!(1e12), json!("many")]),
            });
            let mut message = match random.u8(..5) {
                0 => json!({"id": state.ask("", method, json!({})), "result": event}),
                _ => json!({"method": method, "sessionId": parent.to_string(), "params": event}),
            };
            (0..random.u8(..3)).for_each(|_| spoil(&mut random, &mut message));
            state.receive(message);
            let is_open = |id: &u64| state.tabs.iter().any(|tab| tab.id == *id);
            assert!(state.sessions.values().all(is_open), "seed {seed}");
            assert!(state.documents.values().all(|it| is_open(&it.tab)), "seed {seed}");
        }
        (cases, accepted) = (cases + 1, accepted + u64::from(!state.tabs.is_empty()));
    }
    println!("fuzzed: seed {first}, {cases} cases, {accepted} accepted");
    assert!(accepted > cases / 10);
}
