//! Power loss and I/O errors: what was acknowledged survives, and the rest is whole or absent.

use crate::disk::{self, Operation};
use crate::log::*;
use crate::tampering::rounds;
use agent_store::{Store, StoreError};
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::{fs, io};

const SECTOR: usize = 512;

/// The file after power is lost at the end of `operations`: all that was synced, and any sectors
/// of the rest.
fn after_power_loss(operations: &[Operation], random: &mut fastrand::Rng) -> Vec<u8> {
    let synced = operations.iter().rposition(|done| matches!(done, Operation::Sync)).unwrap_or(0);
    let (mut file, luck) = (Vec::new(), random.choice([0.0, 0.5, 0.9]).unwrap());
    for (index, operation) in operations.iter().enumerate() {
        let mut lands = || index < synced || random.f32() < luck;
        match operation {
            Operation::SetLen(len) if lands() => file.resize(*len, 0),
            Operation::Write { offset, data } => {
                for (at, sector) in (*offset..).step_by(SECTOR).zip(data.chunks(SECTOR)) {
                    if let Some(place) = file.get_mut(at..at + sector.len()).filter(|_| lands()) {
                        place.copy_from_slice(sector);
                    }
                }
            }
            _ => {}
        }
    }
    file
}

#[test]
fn power_loss_at_any_point_keeps_every_acknowledged_append() {
    let (home, data) = Log::new().closed();
    let made =
        [Operation::SetLen(data.len()), Operation::Write { offset: 0, data }, Operation::Sync];
    let operations = Arc::new(Mutex::new(made.to_vec()));
    let seen = operations.clone();
    let store = disk::open(home.path(), move |operation| {
        seen.lock().unwrap().push(operation);
        Ok(())
    });
    let (store, so_far) = (store.unwrap(), || operations.lock().unwrap().len());
    let messages: Vec<String> = (0..12).map(|n| n.to_string().repeat(n * 200 + 1)).collect();
    // How many operations and how much content there were as each append returned.
    let mut acknowledged = Vec::new();
    for (n, message) in messages.iter().enumerate() {
        add(&store, A, (n == 0).then(created).into_iter().chain([said(message), said(message)]))
            .unwrap();
        acknowledged.push((so_far(), store.content_size(A) as usize));
    }
    let content_path = store.content_path(A);
    let content = fs::read(&content_path).unwrap();
    drop(store);
    let operations = operations.lock().unwrap();

    for seed in rounds(150) {
        let mut random = fastrand::Rng::with_seed(seed);
        let cut = random.usize(made.len()..=operations.len());
        let safe = acknowledged.iter().filter(|(at, _)| *at <= cut).count();
        let content_len = acknowledged.get(safe).map_or(content.len(), |(_, len)| *len);
        fs::write(home.path().join("log.redb"), after_power_loss(&operations[..cut], &mut random))
            .unwrap();
        fs::write(&content_path, &content[..content_len]).unwrap();

        let store =
            Store::inspect(home.path()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let (store, twice) = (store.unwrap(), messages.iter().flat_map(|message| [message; 2]));
        let found = texts(&store, A);
        assert!([safe * 2, safe * 2 + 2].contains(&found.len()), "seed {seed}");
        assert!(found.iter().eq(twice.take(found.len())), "seed {seed}");
        add(&store, B, [created()]).unwrap();
        verify(&store).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    }
}

#[test]
fn a_full_disk_fails_an_append_and_the_same_store_goes_on_once_there_is_room() {
    let home = tempfile::tempdir().unwrap();
    let room = Arc::new(AtomicI64::new(i64::MAX));
    let left = room.clone();
    let store = disk::open(home.path(), move |_| match left.fetch_sub(1, SeqCst) {
        1.. => Ok(()),
        _ => Err(io::ErrorKind::StorageFull.into()),
    });
    let store = store.unwrap();
    add(&store, A, [created()]).unwrap();
    let mut failures = 0;
    for operations in 0.. {
        room.store(operations, SeqCst);
        let outcome = add(&store, A, [said("while full")]);
        room.store(i64::MAX, SeqCst);
        let after = format!("after {operations}");
        add(&store, A, [said(&after)]).unwrap();
        assert_eq!(texts(&store, A).last(), Some(&after));
        verify(&store).unwrap();
        match outcome {
            Ok(_) => break,
            Err(error @ StoreError::Io { .. }) => assert!(error.to_string().contains("disk space")),
            Err(error) => panic!("after {operations} operations: {error}"),
        }
        failures += 1;
    }
    assert!(failures > 3);
    assert_eq!(
        texts(&store, A).iter().filter(|text| text.starts_with("after")).count(),
        failures + 1
    );
}

#[test]
fn content_is_written_before_its_event_and_the_log_is_synced_twice_at_most() {
    let home = tempfile::tempdir().unwrap();
    let content = home.path().join(format!("content/{A}.bin"));
    let (syncs, smallest) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (counted, measured) = (syncs.clone(), smallest.clone());
    let store = disk::open(home.path(), move |operation| {
        counted.fetch_add(matches!(operation, Operation::Sync).into(), SeqCst);
        measured.fetch_min(fs::read(&content).map_or(0, |bytes| bytes.len()), SeqCst);
        Ok(())
    });
    let store = store.unwrap();
    add(&store, A, [created(), said("first")]).unwrap();
    syncs.store(0, SeqCst);
    smallest.store(usize::MAX, SeqCst);
    add(&store, A, [said("second"), said("third")]).unwrap();
    assert_eq!(smallest.load(SeqCst) as u64, store.content_size(A));
    assert!((1..=2).contains(&syncs.load(SeqCst)), "{syncs:?}");
}
