//! The supervisor of helper processes, which is the built binary.

use agent_process::{Spec, Supervised};
use agent_rigs::wait::{PATIENCE, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader, ErrorKind};
use std::process::Stdio;
use std::time::Duration;

fn bash(script: &str) -> Spec {
    agent_process::use_supervisor(crate::BINARY);
    Spec::new("bash").args(["-c", script])
}

/// Starts a helper, and reads the first `N` process ids that it prints.
fn start<const N: usize>(spec: Spec) -> (Supervised, [i32; N]) {
    let mut helper = Supervised::spawn(spec.stdin(Stdio::piped()).stdout(Stdio::piped())).unwrap();
    let mut lines = BufReader::new(helper.stdout.as_mut().unwrap()).lines();
    let ids = [(); N].map(|()| lines.next().unwrap().unwrap().parse().unwrap());
    (helper, ids)
}

fn is_running(id: i32) -> bool {
    std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

fn signal(id: i32, signal: Signal) {
    kill_process(Pid::from_raw(id).unwrap(), signal).unwrap();
}

#[test]
fn what_a_helper_left_behind_lives_until_the_drop() {
    let (mut helper, [daemon]) = start(bash("trap '' TERM; setsid sleep 600 & echo $!; exit 3"));
    assert_eq!(helper.wait().unwrap().code(), Some(3));
    assert!(is_running(daemon));
    drop(helper);
    assert!(!is_running(daemon));
}

#[test]
fn a_supervisor_that_is_told_to_end_takes_its_tree_along() {
    let (_helper, [supervisor, child]) = start(bash("echo $PPID; sleep 600 & echo $!; wait"));
    signal(supervisor, Signal::TERM);
    wait_until("the tree to end", || !is_running(child));
}

#[test]
fn a_server_and_its_wrapper_end_and_its_apps_do_not() {
    let server =
        "trap '' TERM; { sleep 600 & } </dev/null >/dev/null; echo $!; echo $$; exec sleep 600";
    for wrapper in [r#"bash -c "$0"; :"#, r#"cat | bash -c "$0" | cat"#] {
        let (helper, [app, server]) = start(bash(wrapper).arg(server).spare_launched_apps());
        let wrapper = helper.id().cast_signed();
        drop(helper);
        assert_eq!([wrapper, server, app].map(is_running), [false, false, true]);
        signal(app, Signal::KILL);
    }
}

#[test]
fn a_bounded_run_keeps_the_start_of_its_output_and_leaves_nothing() {
    let ran = bash("sleep 600 & echo $! >&2; seq 100000").output(PATIENCE, 8, || false).unwrap();
    assert_eq!((ran.succeeded(), ran.stdout.as_slice()), (true, &b"1\n2\n3\n4\n"[..]));
    assert!(!is_running(String::from_utf8(ran.stderr).unwrap().trim().parse().unwrap()));

    let endless = |time, stopped| bash("yes").output(time, 8, || stopped).unwrap().status;
    assert_eq!((endless(Duration::from_millis(50), false), endless(PATIENCE, true)), (None, None));

    let missing = Spec::new("no-such-program").output(PATIENCE, 8, || false);
    assert_eq!(missing.unwrap_err().kind(), ErrorKind::NotFound);
}
