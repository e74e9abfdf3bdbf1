//! A terminal emulator, which publishes only its screen.

use super::read_all;
use crate::computer::elements::sitting::{Sitting, assert_has};
use serde_json::json;

const SCRIPT: &str = "echo 'first  line'; echo Łódź; read; seq 100; echo finished; read";
const PARTIAL: &str = "only the lines in view";

#[test]
fn a_terminal_is_awaited_and_read_and_says_when_lines_have_scrolled_away() {
    let mut sitting = Sitting::begin();
    let arguments = ["--disable-server", "--title=Shell", "-x", "bash", "-c", SCRIPT];
    let app = sitting.start("xfce4-terminal", &arguments, "Shell");
    let wait = |text, time| json!({"action": "wait", "pid": app.pid(), "until": {"text": text}, "duration_ms": time});
    assert_has(sitting.call(wait("Łódź", 9000)).ok(), "until=found");
    assert_has(sitting.call(wait("finished", 50)).ok(), "until=missing");
    assert_eq!(read_all(&mut sitting, json!({})).0[..2], ["first  line", "Łódź"]);
    assert!(!sitting.act(json!({"action": "read"})).ok().contains(PARTIAL));

    sitting.act(json!({"action": "key", "key": "enter"})).ok();
    assert_has(sitting.call(wait("finished", 9000)).ok(), "until=found");
    let screen = sitting.act(json!({"action": "read"})).ok().to_owned();
    assert_has(&screen, "> 99\n> 100\n> finished");
    assert_has(&screen, PARTIAL);
}
