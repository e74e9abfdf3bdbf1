//! Power loss and I/O errors: what was acknowledged survives, and the rest is whole or absent.

use crate::disk::{self, Operation};
use crate::log::*;
use crate::tampering::rounds;
use agent_store::{Store, StoreError};
use fastrand::Rng;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, io, thread};
use tempfile::TempDir;

const SECTOR: usize = 512;

/// The file after power is lost at the end of `operations`: all that was synced, and any sectors
/// of the rest.
fn after_power_loss(operations: &[Operation], random: &mut Rng) -> Vec<u8> {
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

/// A dozen appends on a disk whose syncs of content are slow, and on which some operations fail.
struct Run {
    home: TempDir,
    /// Those that succeeded.
    operations: Vec<Operation>,
    /// Each message, with the number of operations at which its append returned, if it succeeded.
    appends: Vec<(String, Option<usize>)>,
    content: Vec<u8>,
}

impl Run {
    fn new(seed: u64, failing: f32) -> Self {
        let log = Log::new();
        log.add(A, [created()]);
        let (home, data) = log.closed();
        let made =
            [Operation::SetLen(data.len()), Operation::Write { offset: 0, data }, Operation::Sync];
        let state = Arc::new(Mutex::new((made.to_vec(), Rng::with_seed(seed), 0.0)));
        let seen = state.clone();
        let store = disk::open(home.path(), move |operation| {
            let is_content = matches!(operation, Operation::SyncContent(_));
            if is_content {
                // A log that did not wait for it would get ahead.
                thread::sleep(Duration::from_millis(10));
            }
            let (operations, random, failing) = &mut *seen.lock().unwrap();
            if random.f32() < *failing * if is_content { 5.0 } else { 1.0 } {
                return Err(io::Error::other("an I/O error"));
            }
            operations.push(operation);
            Ok(())
        });
        let store = store.unwrap();
        state.lock().unwrap().2 = failing;
        let append = |number: usize| {
            let message = format!("{number:x}").repeat(number * 200 + 1);
            match add(&store, A, [said(&message), said(&message)]) {
                Ok(_) => (message, Some(state.lock().unwrap().0.len())),
                Err(StoreError::Io { .. }) if failing > 0.0 => (message, None),
                Err(error) => panic!("seed {seed}: {error}"),
            }
        };
        let appends = (0..12).map(append).collect();
        let content = fs::read(store.content_path(A)).unwrap();
        drop(store);
        let operations = state.lock().unwrap().0.clone();
        Self { home, operations, appends, content }
    }

    fn lose_power(&self, seed: u64) {
        let mut random = Rng::with_seed(seed);
        let done = &self.operations[..random.usize(3..=self.operations.len())];
        let synced = done.iter().rev().find_map(|operation| match operation {
            Operation::SyncContent(len) => Some(*len),
            _ => None,
        });
        // Beyond what was synced, the file may be longer and hold nothing.
        let mut content = self.content[..synced.unwrap_or(0)].to_vec();
        content.resize(content.len() + random.usize(..2) * random.usize(..3000), 0);
        fs::write(self.home.path().join(format!("content/{A}.bin")), content).unwrap();
        fs::write(self.home.path().join("log.redb"), after_power_loss(done, &mut random)).unwrap();

        let store = Store::inspect(self.home.path());
        let store = store.unwrap_or_else(|error| panic!("seed {seed}: {error}")).unwrap();
        let found = texts(&store, A);
        let mut pairs = found.chunks(2).peekable();
        for (message, acknowledged) in &self.appends {
            let is_there = pairs.next_if(|pair| pair.iter().eq([message; 2])).is_some();
            let must_be = acknowledged.is_some_and(|at| at <= done.len());
            assert!(is_there || !must_be, "seed {seed}: an acknowledged append is lost");
        }
        assert_eq!(pairs.next(), None, "seed {seed}: an append is there in part");
        add(&store, A, [said("afterwards")]).unwrap();
        verify(&store).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    }
}

#[test]
fn power_loss_at_any_point_keeps_every_acknowledged_append_also_after_io_errors() {
    let (seeds, mut failed) = (Vec::from_iter(rounds(150)), 0);
    for (seeds, failing) in seeds.chunks(25).zip([0.0, 0.03].into_iter().cycle()) {
        let run = Run::new(seeds[0], failing);
        failed += run.appends.iter().filter(|(_, acknowledged)| acknowledged.is_none()).count();
        seeds.iter().for_each(|seed| run.lose_power(*seed));
    }
    println!("seed {}: {} power cuts, {failed} failed appends", seeds[0], seeds.len());
    assert!(failed > 0);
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
fn an_append_syncs_its_content_once_and_the_log_twice_at_most() {
    let Run { operations, appends, .. } = Run::new(0, 0.0);
    let [.., (_, Some(start)), (_, Some(end))] = appends[..] else { panic!("an append failed") };
    let count =
        |wanted: fn(&&Operation) -> bool| operations[start..end].iter().filter(wanted).count();
    assert_eq!(count(|operation| matches!(operation, Operation::SyncContent(_))), 1);
    assert!((1..=2).contains(&count(|operation| matches!(operation, Operation::Sync))));
}
