//! What a tree shows, and what it must not.

use super::sitting::{Sitting, assert_has, await_line};
use super::tasks::{PASSWORD, click, index_of, set};
use crate::faults::limits::{CAP, capped};
use agent_rigs::desktop::Desktop;
use serde_json::json;

#[test]
fn a_tree_has_labels_states_and_the_visible_cells_of_a_long_table() {
    let mut sitting = Sitting::begin();
    let (app, tree) = sitting.gallery();
    for row in [
        "entry \"Code\"",
        "entry \"Secret\" password",
        "spin button \"Copies\" = \"1\"",
        "combo box \"Colour\" = \"Red\"",
        "button \"Off\" disabled",
        "column header \"Weight\"",
        "cell \"Row 1\"",
    ] {
        assert_has(&tree, row);
    }
    assert!(!tree.contains("Row 40") && !tree.contains("Blue"), "{tree}");

    let table = index_of(&tree, |row| row.starts_with("table"));
    let down = json!({"action": "scroll", "element": table, "direction": "down", "pages": 10});
    for _ in 0..6 {
        assert_eq!(sitting.act(down.clone()).field("effect"), Some("changed"));
    }
    let tree = sitting.observe(&app).ok().to_owned();
    let rows = tree.split("cell \"Row ").skip(1).map(|rest| rest.split('"').next().unwrap());
    let rows: Vec<u32> = rows.map(|number| number.parse().unwrap()).collect();
    assert!(rows.len() > 5 && rows[0] > 300, "{tree}");
    sitting.act(click("cell", &format!("Row {}", rows[2]))).ok();
    await_line(&app, &format!("selected {}", rows[2]));
}

#[test]
fn a_modal_dialog_is_read_and_filled_in_and_shields_its_window() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("gallery.py", &[]);
    let behind = sitting.observe(&app);
    let idle = index_of(behind.ok(), |row| row.contains("\"Idle\""));
    sitting.act(click("button", "Ask")).ok();
    sitting.await_window(&app, "Question");

    let past_it = json!({"action": "click", "frame_id": behind.frame_id(), "element": idle});
    assert_eq!(sitting.call(past_it).code(), Some("STALE_STATE"));
    assert_has(sitting.observe(&app).ok(), "entry \"Answer\"");
    let steps =
        [set("entry", "Answer", "forty-two"), click("button", "Done"), click("button", "Ask")];
    sitting.act(json!({"action": "batch", "steps": steps})).ok();
    await_line(&app, "answered");
    assert_eq!(app.stdout(), "clicked Ask\nAnswer forty-two\nanswered\nclicked Ask\n");
}

#[test]
fn a_small_window_is_whole_beside_one_of_five_thousand_buttons() {
    let (agent, _folder) = capped(2 * CAP);
    let mut sitting = Sitting::of(agent, Desktop::x11(1600, 1000), "");
    let app = sitting.start_script("gallery.py", &["--crowd"]);
    let mut observe = |title| {
        let window = sitting.desktop.wait_for_window(title);
        let look = json!({"action": "observe", "pid": app.pid(), "window_id": window});
        // So many buttons keep the app busy for a while.
        agent_rigs::wait::wait_for(title, || {
            Some(sitting.call(look.clone())).filter(|it| !it.is_error)
        })
    };
    let (small, large) = (observe("Gallery"), observe("Crowd"));
    assert_eq!(small.text.matches("] button").count(), 3, "{}", small.text);
    assert_eq!(small.field("trimmed"), None);
    assert!(large.field("trimmed").is_some());
    assert_has(&large.text, "too many elements");
}

#[test]
fn a_masked_entry_is_in_no_request_log_or_screen() {
    let mut sitting = Sitting::begin();
    for script in ["gallery.py", "gallery4.py"] {
        let app = sitting.start_script(script, &[]);
        assert_has(sitting.observe(&app).ok(), " password");
        sitting.act(json!({"action": "elements"})).ok();
        app.kill();
    }
    sitting.puppet.finish(&mut sitting.tui);
    assert!(sitting.puppet.requests().iter().all(|request| !request.contains(PASSWORD)));
    assert!(!sitting.tui.output().contains(PASSWORD));
    let mut grep = std::process::Command::new("grep");
    let found =
        grep.args(["-rq", "-D", "skip", PASSWORD]).arg(sitting.agent.home()).status().unwrap();
    assert_eq!(found.code(), Some(1));
}
