//! What goes in comes out, once, and can be forgotten.

use crate::log::*;
use agent_core::*;
use agent_store::{Append, Store, StoreError, Version};
use std::fs;

#[test]
fn another_connection_reads_each_sessions_records_in_the_global_order() {
    let log = Log::of_two_sessions();
    let store = Store::inspect(log.home()).unwrap().unwrap();
    let seqs =
        |id, after| store.read(id, Seq(after)).unwrap().iter().map(|r| r.seq.0).collect::<Vec<_>>();
    assert_eq!(seqs(A, 0), [1, 2, 3, 4, 5, 6, 13, 14]);
    assert_eq!(seqs(B, 10), [11, 12]);
    assert_eq!(
        store.record(Seq(13)).unwrap(),
        Some(said("thanks").at(Seq(13), Time(1000), Some(A)))
    );
    assert_eq!(store.record(Seq(15)).unwrap(), None);

    let sessions = store.sessions().unwrap();
    assert_eq!(sessions.iter().map(|session| session.id).collect::<Vec<_>>(), [A, B]);
    assert_eq!((sessions[1].calls, &sessions[1].choice), (1, &SavedChoice::Off(Reason::Person)));
    let verified = verify(&store).unwrap();
    assert_eq!((verified.events, verified.sessions, verified.calls), (14, 2, 2));
}

#[test]
fn an_append_decided_on_an_older_state_changes_nothing() {
    let log = Log::of_two_sessions();
    let append = |session, machine| {
        let (expect, entries) =
            (Some(Version { session: Seq(session), machine: Seq(machine) }), vec![said("late")]);
        log.store.append(Append { session: Some(A), expect, time: Time(1), entries })
    };
    let entries = vec![Event::KillSwitch.into()];
    log.store.append(Append { session: None, expect: None, time: Time(1), entries }).unwrap();
    let size = log.store.content_size(A);
    assert!(matches!(append(14, 0), Err(StoreError::Stale)));
    assert!(matches!(append(13, 15), Err(StoreError::Stale)));
    assert_eq!((log.store.last_seq().unwrap(), log.store.content_size(A)), (Seq(15), size));

    log.add(B, [said("another session makes nobody stale")]);
    assert_eq!(append(14, 15).unwrap()[0].seq, Seq(17));
}

#[test]
fn an_event_outside_its_sessions_life_fails_the_whole_append() {
    let log = Log::new();
    for entries in [vec![said("early")], vec![created(), said("hello"), created()]] {
        assert!(matches!(add(&log.store, A, entries), Err(StoreError::Misuse(_))));
    }
    assert_eq!(log.verify().unwrap().events, 0);
}

#[test]
fn a_prefix_resolves_only_if_it_is_unique() {
    let log = Log::of_two_sessions();
    assert_eq!(log.store.resolve(" A2").unwrap(), B);
    assert_eq!(log.store.resolve(&A.to_string()).unwrap(), A);
    assert!(matches!(log.store.resolve("a"), Err(StoreError::Ambiguous { count: 2, .. })));
    for unknown in ["", "b", "+a1", "é", "a1000000000000000"] {
        assert!(matches!(log.store.resolve(unknown), Err(StoreError::NoSession(_))), "{unknown}");
    }
}

#[test]
fn images_and_long_texts_are_stored_once() {
    let log = Log::new();
    let long = "a long text ".repeat(1000);
    log.add(A, [created()]);
    let image = log.store.put_image(A, &png(7)).unwrap();
    assert_eq!(log.store.image(A, &image).unwrap(), png(7).bytes);
    log.add(A, [said(&long), said(&long), finished(Seq(1), Some(image))]);
    let size = log.store.content_size(A);
    assert!((17_000..17_200).contains(&size), "{size}");

    let later = Store::open(log.home()).unwrap();
    assert_eq!(later.put_image(A, &png(7)).unwrap(), image);
    add(&later, A, [said(&long), finished(Seq(1), Some(image))]).unwrap();
    assert!(later.content_size(A) < size + 100);
    assert_eq!(later.image(A, &image).unwrap(), png(7).bytes);
    assert_eq!(texts(&later, A), [&*long; 3]);
    assert_ne!(later.put_image(B, &png(7)).unwrap().hash, image.hash, "each session has its salt");
}

#[test]
fn a_torn_end_of_the_content_is_passed_over() {
    let log = Log::of_two_sessions();
    let path = log.store.content_path(B);
    fs::write(&path, [fs::read(&path).unwrap(), b"half a det".to_vec()].concat()).unwrap();
    log.add(B, [said("after the crash")]);
    assert_eq!(texts(&log.store, B), ["the vault code is 4821", "after the crash"]);
    log.verify().unwrap();
}

#[test]
fn lost_content_takes_no_more_until_it_is_restored_or_forgotten() {
    let log = Log::of_two_sessions();
    let path = log.store.content_path(B);
    let backup = fs::read(&path).unwrap();
    let refuses = || {
        let (size, more) = (log.store.content_size(B), add(&log.store, B, [said("more")]));
        assert!(matches!(more, Err(StoreError::LostContent { .. })));
        assert!(matches!(log.store.put_image(B, &png(2)), Err(StoreError::LostContent { .. })));
        assert_eq!(log.store.content_size(B), size);
        log.add(B, [revoked()]);
    };
    fs::write(&path, &backup[..backup.len() - 1]).unwrap();
    refuses();
    fs::write(&path, &backup).unwrap();
    log.add(B, [said("restored")]);
    log.verify().unwrap();

    fs::remove_file(&path).unwrap();
    refuses();
    log.store.forget(B, Time(2000)).unwrap();
    log.add(B, [said("afresh")]);
    assert_eq!(texts(&log.store, B), ["forgotten", "forgotten", "afresh"]);
    log.verify().unwrap();
}

#[test]
fn a_revocation_does_not_need_the_content_file() {
    let log = Log::new();
    log.add(A, [created(), granted()]);
    fs::write(log.home().join("content"), "in the way").unwrap();
    let image = ImageRef { hash: Hash::default(), width: 1, height: 1, bytes: 1 };
    let error = add(&log.store, A, [finished(Seq(1), Some(image))]).unwrap_err();
    assert!(error.to_string().contains("content"), "{error}");
    assert_eq!(log.add(A, [revoked()]), Seq(3));
}

#[test]
fn forgetting_frees_the_content_and_keeps_the_chain() {
    let log = Log::of_two_sessions();
    let size = log.store.content_size(A);
    assert_eq!(log.store.forget(A, Time(2000)).unwrap(), size);
    assert!(!log.store.content_path(A).exists());
    assert!(!fs::read(log.file()).unwrap().windows(5).any(|bytes| bytes == b"vault"));
    assert_eq!(texts(&log.store, B), ["the vault code is 4821"]);
    assert_eq!(log.verify().unwrap().calls, 2);

    log.store.forget(B, Time(2000)).unwrap();
    assert_eq!(log.store.sessions().unwrap()[0].id, A, "forgetting is not using");
    log.add(A, [said("resumed")]);
    assert_eq!(texts(&log.store, A), ["forgotten", "forgotten", "forgotten", "resumed"]);
    log.verify().unwrap();
}

#[test]
fn inspecting_creates_and_changes_nothing() {
    let home = tempfile::tempdir().unwrap();
    assert!(Store::inspect(home.path()).unwrap().is_none());
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);

    add(&Store::open(home.path()).unwrap(), A, [created()]).unwrap();
    let bytes = || fs::read(home.path().join("log.redb")).unwrap();
    let before = bytes();
    assert_eq!(verify(&Store::inspect(home.path()).unwrap().unwrap()).unwrap().events, 1);
    assert!(bytes() == before);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_files() {
    use std::os::unix::fs::PermissionsExt;
    let log = Log::of_two_sessions();
    for path in [log.file(), log.home().join("content"), log.store.content_path(A)] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}
