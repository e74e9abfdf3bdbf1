use super::with_puppet;
use agent_rigs::agent::{Signal, key};
use agent_rigs::provider::{Api, Provider, Reply};
use agent_rigs::wait::wait_until;
use std::fs;
use std::time::Duration;

#[test]
fn with_no_terminal_it_refuses_and_points_to_run() {
    let ran = crate::agent().run(&["hello"]);
    assert_eq!((ran.status, ran.stdout.as_str()), (2, ""));
    assert!(ran.stderr.contains("agent run"), "{}", ran.stderr);
}

#[test]
fn a_command_without_its_first_word_opens_no_session() {
    let agent = crate::agent();
    let mut tui = agent.in_terminal(&["Stop"], 200, 40);
    assert_eq!(tui.wait_exit().exit_code(), 2);
    assert!(tui.shows("`agent computer stop`"));
    assert_eq!(agent.run(&["sessions", "--json"]).json(), serde_json::json!([]));
    agent.run(&["computer", "off"]).ok();
}

#[test]
fn a_signal_in_the_middle_of_a_stream_restores_the_terminal() {
    for signal in [Signal::TERM, Signal::HUP, Signal::INT, Signal::QUIT] {
        let provider = Provider::start(Api::Anthropic);
        provider.script([Reply::text("Half of an answer").stall()]);
        let mut tui = provider.attach(crate::agent()).tui(&["a first message"]);
        tui.wait_for("Half of an answer");
        assert!(tui.terminal().alternate_screen() && tui.terminal().bracketed_paste());

        tui.signal(signal);
        assert_eq!(tui.wait_exit().exit_code() as i32, 128 + signal.as_raw());
        tui.assert_restored();
    }
}

#[test]
fn each_way_of_leaving_restores_the_terminal_and_says_how_to_come_back() {
    for keys in ["/quit\r", key::CTRL_D, &key::CTRL_C.repeat(2)] {
        let (puppet, _agent, mut tui) = with_puppet("");
        puppet.ask(&mut tui, "hello");
        puppet.finish(&mut tui);
        let session = tui.session();
        tui.keys(keys);
        assert!(tui.wait_exit().success());
        tui.assert_restored();
        assert!(tui.shows(&format!("agent --resume {session}")));
    }
}

#[test]
fn a_failed_start_restores_the_terminal_and_names_the_cause() {
    let mut tui = crate::agent().in_terminal(&["--resume", "abc123"], 100, 40);
    assert!(!tui.wait_exit().success());
    tui.assert_restored();
    assert!(tui.shows("abc123"));
}

#[test]
fn keys_that_come_before_the_first_frame_are_kept() {
    let mut tui = crate::agent().in_terminal(&[], 100, 40);
    tui.keys("early bird");
    super::wait_for_draft(&tui, "early bird");
}

#[test]
fn no_size_of_terminal_breaks_a_view() {
    let (puppet, _agent, mut tui) = with_puppet("");
    puppet.reply(&mut tui, Reply::text("# 天气\n\n- one\n\n|a|b|\n|-|-|\n|1|2|"));
    tui.wait_for("• one");
    for (open, close) in [("/computer\r", key::ESC), ("/resume\r", key::ESC), ("/c", key::CTRL_U)] {
        tui.keys(open);
        for (columns, rows) in [(2, 2), (3, 30), (100, 2), (5, 4), (12, 6), (300, 100), (100, 40)] {
            let written = tui.output().len();
            tui.resize(columns, rows);
            wait_until("a frame", || tui.output().len() > written);
        }
        tui.keys(close);
    }
    tui.quit();
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_tui_never_wakes() {
    let (puppet, _agent, mut tui) = with_puppet("");
    puppet.ask(&mut tui, "hello");
    puppet.finish(&mut tui);
    let switches = || {
        let threads = fs::read_dir(format!("/proc/{}/task", tui.pid())).unwrap().flatten();
        let status = threads.flat_map(|thread| fs::read_to_string(thread.path().join("status")));
        let status: String = status.collect();
        status.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
    };
    wait_until("a second in which no thread runs", || {
        let before = switches();
        std::thread::sleep(Duration::from_secs(1));
        switches() == before
    });
}
