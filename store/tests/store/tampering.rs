//! Every change to what is stored is found and placed, and none crashes a reader.

use crate::log::*;
use agent_core::*;
use agent_store::{Append, Fault, Store, StoreError, Verify};
use redb::{ReadableTable, TableDefinition, WriteTransaction};
use std::fs;

fn stored(transaction: &WriteTransaction, seq: u64) -> Vec<u8> {
    transaction.open_table(EVENTS).unwrap().get(seq).unwrap().unwrap().value().to_vec()
}

fn put(transaction: &WriteTransaction, seq: u64, bytes: &[u8]) {
    transaction.open_table(EVENTS).unwrap().insert(seq, bytes).unwrap();
}

fn remove(transaction: &WriteTransaction, seqs: impl IntoIterator<Item = u64>) {
    let mut events = transaction.open_table(EVENTS).unwrap();
    seqs.into_iter().for_each(|seq| drop(events.remove(seq).unwrap()));
}

fn fault_after(change: impl FnOnce(&WriteTransaction)) -> Fault {
    let log = Log::of_two_sessions();
    log.tamper(change);
    log.verify().unwrap_err()
}

#[test]
fn a_removed_or_moved_event_is_named() {
    assert_eq!(fault_after(|log| remove(log, [4])).seq, Some(Seq(4)));
    assert_eq!(fault_after(|log| remove(log, [14])).seq, Some(Seq(14)));
    let swapped = fault_after(|log| {
        let (call, revocation) = (stored(log, 4), stored(log, 6));
        put(log, 4, &revocation);
        put(log, 6, &call);
    });
    assert_eq!(swapped.to_string(), "event 4: event 6 is in its place");
}

#[test]
fn a_removed_session_is_named() {
    let fault = fault_after(|log| {
        remove(log, 7..=12);
        log.open_table(SESSIONS).unwrap().remove(B.0).unwrap();
    });
    assert_eq!(fault.seq, Some(Seq(7)));
}

#[test]
fn an_edit_with_a_fresh_hash_breaks_the_next_link() {
    let fault = fault_after(|log| {
        let (before, mut event) = (stored(log, 5), stored(log, 6));
        *event.iter_mut().nth_back(1).unwrap() = Reason::ModelStop as u8;
        let hash = blake3::keyed_hash(before.first_chunk().unwrap(), &event[32..]);
        event[..32].copy_from_slice(hash.as_bytes());
        put(log, 6, &event);
    });
    assert_eq!((fault.seq, fault.session), (Some(Seq(13)), Some(A)));
}

#[test]
fn a_changed_projection_or_index_is_found() {
    let swapped = fault_after(|log| {
        let mut sessions = log.open_table(SESSIONS).unwrap();
        let row = sessions.get(A.0).unwrap().unwrap().value().to_vec();
        sessions.insert(B.0, &*row).unwrap();
    });
    assert_eq!(swapped.session, Some(B));
    let default = fault_after(|log| {
        let mut machine = log.open_table(TableDefinition::<(), &[u8]>::new("machine")).unwrap();
        let row = machine.get(()).unwrap().unwrap().value().to_vec();
        machine.insert((), &*[&[1, 0], &row[1..]].concat()).unwrap();
    });
    assert!(default.problem.contains("default"), "{default}");
    let hidden = fault_after(|log| {
        let index = TableDefinition::<(u64, u64), ()>::new("by_session");
        log.open_table(index).unwrap().remove((A.0, 4)).unwrap();
    });
    assert!(hidden.problem.contains("index"), "{hidden}");
}

#[test]
fn only_a_kept_head_shows_that_an_older_copy_was_put_back() {
    let (log, older) = (Log::of_two_sessions(), tempfile::tempdir().unwrap());
    let with = |store: &Store, head| {
        store
            .verify(Verify { head: Some(head), content_of: Some(SessionId(0)) }, |_, _| {})
            .unwrap()
    };
    let earlier_head = log.verify().unwrap().head;
    fs::copy(log.file(), older.path().join("log.redb")).unwrap();
    log.add(B, [said("what somebody wants gone")]);
    assert_eq!(with(&log.store, earlier_head).unwrap().head_found_at, Some(Seq(14)));

    let older = Store::open(older.path()).unwrap();
    assert_eq!(with(&older, earlier_head).unwrap().events, 14);
    let fault = with(&older, log.verify().unwrap().head).unwrap_err();
    assert!(fault.problem.contains("ends at event 14"), "{fault}");
}

#[test]
fn a_call_outside_a_live_grant_is_named() {
    let log = Log::of_two_sessions();
    assert_eq!(log.add(A, [clicked(Seq(2))]), log.verify().unwrap_err().seq.unwrap());

    let log = Log::new();
    log.add(A, [created(), granted()]);
    let entries = vec![Event::KillSwitch.into()];
    log.store.append(Append { session: None, expect: None, time: Time(1), entries }).unwrap();
    let again = log.add(A, [granted()]);
    log.add(A, [clicked(again)]);
    log.verify().unwrap();
    assert_eq!(log.add(A, [clicked(Seq(2))]), log.verify().unwrap_err().seq.unwrap());
}

#[test]
fn every_changed_byte_of_content_is_found_and_the_rest_still_reads() {
    let log = Log::of_two_sessions();
    let path = log.store.content_path(B);
    let sound = fs::read(&path).unwrap();
    for at in (0..sound.len()).filter(|at| !(100..sound.len() - 100).contains(at) || at % 500 == 0)
    {
        let mut bytes = sound.clone();
        bytes[at] ^= 1;
        fs::write(&path, bytes).unwrap();
        let fault = log.verify().unwrap_err();
        assert!(fault.problem.contains(path.to_str().unwrap()), "byte {at}: {fault}");
        assert_eq!(log.store.read(B, Seq::ZERO).unwrap().len(), 6);
    }
    fs::remove_file(&path).unwrap();
    assert_eq!(log.verify().unwrap_err().seq, Some(Seq(9)));
    log.store.verify(Verify { content_of: Some(A), head: None }, |_, _| {}).unwrap().unwrap();
}

fn mutate(random: &mut fastrand::Rng, bytes: &mut Vec<u8>) {
    let at = random.usize(..bytes.len());
    match random.u8(..5) {
        0 => bytes[at] ^= 1 << random.u8(..8),
        1 => bytes.truncate(at),
        2 => bytes.insert(at, random.u8(..)),
        3 => drop(bytes.splice(at..=at, [0xff; 9].into_iter().chain([1]))),
        _ => drop(bytes.remove(at)),
    }
}

/// The seeds to try. `SOAK_ROUNDS` sets a longer run, and `SOAK_SEED` another start.
pub fn rounds(usual: u64) -> std::ops::Range<u64> {
    let setting = |name, usual| std::env::var(name).map_or(usual, |value| value.parse().unwrap());
    let first = setting("SOAK_SEED", 1);
    first..first + setting("SOAK_ROUNDS", usual)
}

#[test]
fn any_mutation_of_an_event_is_named() {
    let log = Log::of_two_sessions();
    let mut undo: Option<(u64, Vec<u8>)> = None;
    for seed in rounds(100) {
        let mut random = fastrand::Rng::with_seed(seed);
        let seq = random.u64(1..=14);
        log.tamper(|log| {
            undo.take().into_iter().for_each(|(seq, sound)| put(log, seq, &sound));
            let mut bytes = stored(log, seq);
            undo = Some((seq, bytes.clone()));
            mutate(&mut random, &mut bytes);
            put(log, seq, &bytes);
        });
        assert_eq!(log.verify().unwrap_err().seq, Some(Seq(seq)), "seed {seed}");
        for read in [A, B].map(|id| log.store.read(id, Seq::ZERO)) {
            assert!(matches!(read, Ok(_) | Err(StoreError::Damaged { .. })), "seed {seed}");
        }
    }
}

#[test]
fn a_file_that_is_no_log_is_named_and_left_as_it_is() {
    let sound = Log::of_two_sessions().closed().1;
    let headless = [&[0x55; 4096][..], &sound[4096..]].concat();
    for bytes in
        [Vec::new(), b"not a log".to_vec(), headless, sound[..100].to_vec(), sound[..8192].to_vec()]
    {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("log.redb");
        fs::write(&path, &bytes).unwrap();
        for error in [Store::inspect(home.path()).err(), Store::open(home.path()).err()] {
            let error =
                error.unwrap_or_else(|| panic!("{} of {} bytes opened", bytes.len(), sound.len()));
            assert!(
                matches!(&error, StoreError::Damaged { path: named, .. } if *named == path),
                "{error}"
            );
        }
        assert!(fs::read(&path).unwrap() == bytes, "a file of {} bytes was changed", bytes.len());
    }
}

#[test]
fn damage_anywhere_in_the_file_is_an_error_or_changes_nothing() {
    let log = Log::of_two_sessions();
    let expected = (log.verify().unwrap(), log.store.read(A, Seq::ZERO).unwrap());
    let path = log.file();
    let (folder, sound) = log.closed();
    let used: Vec<usize> = (0..sound.len()).filter(|at| sound[*at] != 0).collect();
    let mut noticed = 0;
    for seed in rounds(200) {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), sound.clone());
        let at = random.choice(&used).unwrap();
        let at = if random.bool() { *at } else { at / 4096 * 4096 + random.usize(..64) };
        bytes[at..].iter_mut().take(random.usize(1..16)).for_each(|byte| *byte = random.u8(..));
        fs::write(&path, bytes).unwrap();
        let outcome = Store::inspect(folder.path()).and_then(|store| {
            let store = store.unwrap();
            Ok((store.verify(Verify::default(), |_, _| {})?, store.read(A, Seq::ZERO)))
        });
        match outcome {
            Ok((Ok(verified), records)) => {
                assert_eq!((verified, records.unwrap()), expected, "seed {seed}")
            }
            Ok((Err(_), _)) | Err(StoreError::Damaged { .. } | StoreError::Newer(_)) => {
                noticed += 1
            }
            Err(error) => panic!("seed {seed}: {error}"),
        }
    }
    assert!(noticed > 0);
}
