//! Seeded fuzzing of stored events, from their bytes to everything that is folded from them.
//! `tests/soak/run` has the long run.

use agent_audit::terminal::Printer;
use agent_audit::{Allowed, History, Timeline, export, json};
use agent_core::consent::Consent;
use agent_core::conversation::Conversation;
use agent_core::flow::Flow;
use agent_core::text::inert;
use agent_core::*;
use agent_home::Home;
use agent_store::{Append, Store, StoreError, Verify};
use fastrand::Rng;
use redb::{ReadableTable, TableDefinition};
use serde_json::{Value, json};
use std::panic::catch_unwind;
use std::time::Instant;

const SESSION: SessionId = SessionId(1);
const START: Time = Time(1_768_469_400_000);
const MARKUP: &str = "<img onerror=x>";
/// One case in so many also goes through a real log, which is much slower.
const ON_DISK: u8 = 32;

/// Numbered from 1.
fn story() -> Vec<Entry> {
    let hostile = format!("{MARKUP}\x1b[2J\u{202e}你");
    let (apps, expires) = (vec![hostile.clone()], Some(Time(START.0 * 2)));
    let terms = Terms { apps, expires, ..Terms::whole(Place::Mine) };
    let (scopes, lifetime) = (vec![Scope::Capture, Scope::Control], Lifetime::Saved);
    let arguments = json!({"action": "type", "frame_id": "f1", "element": 3, "text": "hunter2"});
    let request = CallRequest {
        tool_call: Some("c".into()),
        arguments: arguments.to_string(),
        secrets: vec!["pin".into()],
    };
    let call = ToolCall { id: "c".into(), name: "computer".into(), arguments: "{}".into() };
    let reply = Reply { text: format!("**a** {hostile}"), calls: vec![call], raw: "[]".into() };
    let facts = json!({"frame_id": "f1", "effect": "changed", "notes": [hostile],
        "window": {"app": hostile, "pid": 1, "window_id": 2, "title": hostile},
        "elements": [{"change": "added", "index": 3, "role": hostile, "name": "a", "value": "b"}]});
    let mut facts: Box<facts::Facts> = serde_json::from_value(facts).unwrap();
    let (app, name) = (hostile.clone(), hostile.clone());
    let target = Detail::Target(CallTarget { app, name, ..CallTarget::default() }.into());
    let browser = Place::Browser { profile: Some(hostile.clone()), confinement: None };
    let result = CallResult {
        text: facts.render(usize::MAX),
        facts,
        frame_id: Some("f1".into()),
        marks: vec![Mark { frame_id: "f1".into(), x: 1, y: 2 }],
        secrets: vec!["hunter2".into()],
        flow_step: Some(json!({"app": "a", "action": "key", "key": "a"}).to_string()),
        image: None,
    };
    let call = |caller| Call {
        caller,
        tool: "computer".into(),
        action: Some("type".into()),
        class: Class::Input,
        request: request.clone(),
        step_of: None,
    };
    let Call { caller, tool, action, class, step_of, .. } = call(Caller::Model);
    let usage = Usage { input: 9, cached: 1, output: 2 };
    let what = Install::Plugin { name: hostile.clone(), hash: Hash([7; 32]) };
    vec![
        Event::SessionCreated { surface: Surface::Tui }.into(),
        Event::Granted(Grant { scopes, terms, lifetime, source: Source::Command }).into(),
        Event::UserMessage.with(Detail::Text(hostile.clone())),
        Event::ModelReplied { provider: "p".into(), model: "m".into(), usage }
            .with(Detail::Reply(reply)),
        Event::CallStarted { caller, tool, action, class, grant: Some(Seq(2)), step_of }
            .with(Detail::Request(request.clone())),
        Event::CallFinished { call: Seq(5), outcome: Outcome::Done }.with(Detail::Result(result)),
        Event::HistoryTrimmed { images_before: Seq(4), messages_before: Seq(3) }.into(),
        Event::Installed { what, outcome: InstallOutcome::Succeeded }.into(),
        Event::Approved { call: Seq(5), lasts: Approval::Once }.with(target.clone()),
        Event::CallAimed { call: Seq(5), approval: Some(Seq(9)) }.with(target),
        Event::SiteAdded { grant: Seq(2), site: hostile.clone() }.into(),
        Event::PlaceClosed { place: browser }.into(),
        Event::Revoked { ends: Ends::All, reason: Reason::Person }.into(),
        call(Caller::Outside(hostile.clone())).refused(&ErrorCode::NotAuthorized.because("off")),
        Event::TurnEnded { how: TurnEnd::Failed }.with(Detail::Text(hostile)),
    ]
}

fn mutate(random: &mut Rng, bytes: &mut Vec<u8>) {
    // The first bytes hold the variant and most of the numbers.
    let within = if random.bool() { bytes.len().min(6) } else { bytes.len() };
    let at = random.usize(..within);
    match random.u8(..8) {
        0 => bytes.insert(at, random.u8(..)),
        1 => drop(bytes.remove(at)),
        2 => drop(bytes.splice(at..=at, [0xff; 9].into_iter().chain([1]))),
        3 | 4 => bytes[at] = random.u8(..42),
        _ => bytes[at] ^= 1 << random.u8(..8),
    }
}

/// The entry that its bytes give after one change, if any.
fn mutated(random: &mut Rng, Entry { event, detail }: &Entry) -> Option<Entry> {
    let mut bytes = postcard::to_stdvec(&(event, detail)).unwrap();
    mutate(random, &mut bytes);
    let (event, detail) = postcard::from_bytes(&bytes).ok()?;
    Some(Entry { event, detail })
}

/// Every view draws, and keeps text as text. The model's history can still be sent.
fn check_views(random: &mut Rng, history: &History) {
    let (timeline, mut shown) = (Timeline::for_page(history, START), Vec::new());
    let columns = random.bool().then(|| random.usize(..120));
    Printer::plain(&mut shown, columns).timeline(&timeline).unwrap();
    Printer::plain(&mut shown, columns).grants(&timeline).unwrap();
    if let Some(point) = random.choice(&history.records) {
        Printer::plain(&mut shown, columns).allowed(&Allowed::at(history, point)).unwrap();
    }
    let shown = String::from_utf8(shown).unwrap();
    assert_eq!(inert(&shown), shown);

    for (line, record) in json::events(history).zip(&history.records) {
        assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["seq"], record.seq.0);
        assert!(!line.contains('\n') && inert(&line) == line, "{line}");
    }
    let mut page = Vec::new();
    export(&timeline, |_| None, &mut page).unwrap();
    assert!(!String::from_utf8(page).unwrap().contains("<img onerror"));

    if let Ok(flow) = Flow::from_records(&history.records, Default::default()) {
        Flow::parse(flow.to_json()).unwrap();
    }
    let mut conversation = Conversation::default();
    history.records.iter().for_each(|record| conversation.apply(record));
    let messages = conversation.request().messages;
    assert!(messages[0].exchange().is_none());
    for exchange in messages.iter().filter_map(|message| message.exchange()) {
        assert_eq!(exchange.results.len(), exchange.reply.calls.len());
    }
}

/// The log gives back what it took and names the first call outside a grant. Once the bytes of an
/// event are changed, it names that event.
fn check_on_disk(random: &mut Rng, entries: Vec<Entry>) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let append = Append { session: Some(SESSION), expect: None, time: START, entries };
    let records = match store.append(append) {
        Err(StoreError::Misuse(_)) => return,
        other => other.unwrap(),
    };
    if records.iter().all(|record| record.event != Event::SessionForgotten) {
        assert_eq!(store.read(SESSION, Seq::ZERO).unwrap(), records);
    }
    let mut consent = Consent::default();
    let outside = records.iter().find(|record| {
        let violation = consent.violation(record);
        consent.apply(record);
        violation.is_some()
    });
    let outside = outside.map(|record| record.seq);
    let first_fault = || store.verify(Verify::default(), |_, _| {}).unwrap().err();
    assert_eq!(first_fault().map(|fault| fault.seq.unwrap()), outside);

    let seq = random.u64(1..=outside.map_or(records.len() as u64, |seq| seq.0));
    let mut builder = redb::Builder::new();
    builder.set_concurrency_mode(redb::ConcurrencyMode::MultiWriter);
    let database = builder.open(folder.path().join("log.redb")).unwrap();
    let transaction = database.begin_write().unwrap();
    let mut events = transaction.open_table(TableDefinition::<u64, &[u8]>::new("events")).unwrap();
    let sound = events.get(seq).unwrap().unwrap().value().to_vec();
    let mut bytes = sound.clone();
    while bytes == sound {
        mutate(random, &mut bytes);
    }
    events.insert(seq, &*bytes).unwrap();
    drop(events);
    transaction.commit().unwrap();

    assert_eq!(first_fault().and_then(|fault| fault.seq), Some(Seq(seq)));
    match History::load(&store, &Home::at(folder.path()), Some(SESSION)) {
        Err(StoreError::Damaged { .. }) => {}
        history => check_views(random, &history.unwrap()),
    }
}

/// Says whether the changed bytes were still an entry.
fn case(random: &mut Rng) -> bool {
    let mut entries = story();
    for _ in 0..random.u8(1..3) {
        let (at, other) = (random.usize(..entries.len()), random.usize(..entries.len()));
        let Some(entry) = mutated(random, &entries[at]) else { return false };
        match random.u8(..4) {
            0 => entries.insert(other, entry),
            _ => entries[at] = entry,
        }
    }
    let record = |(entry, seq): (&Entry, u64)| {
        let time = if random.u8(..20) == 0 { random.u64(..) } else { START.0 + seq };
        entry.clone().at(Seq(seq), Time(time), Some(SESSION))
    };
    let records = entries.iter().zip(1..).map(record).collect();
    check_views(random, &History { records, ..History::default() });
    if random.u8(..ON_DISK) == 0 {
        check_on_disk(random, entries);
    }
    true
}

#[test]
fn fuzz_stored_events() {
    let setting = |name| std::env::var(name).map_or(0, |value| value.parse::<u64>().unwrap());
    let (first, seconds, start) = (setting("FUZZ_SEED"), setting("FUZZ_SECONDS"), Instant::now());
    let (mut cases, mut accepted) = (0, 0);
    while cases < 400 || start.elapsed().as_secs() < seconds {
        let seed = first + cases;
        let outcome = catch_unwind(|| case(&mut Rng::with_seed(seed)));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("FUZZ_SEED={seed} fails")));
        cases += 1;
    }
    println!("fuzzed: seed {first}, {cases} cases, {accepted} accepted");
    assert!(accepted > cases / 10);
}
