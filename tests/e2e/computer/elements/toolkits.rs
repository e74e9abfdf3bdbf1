//! GTK 4, Qt and Chromium, which each bend AT-SPI their own way.

use super::page::Page;
use super::sitting::{Sitting, assert_has, await_line};
use super::tasks::{PASSWORD, click, index_of, set};
use agent_rigs::wait::wait_for;
use serde_json::json;

#[test]
fn a_gtk_4_window_is_read_filled_in_and_clicked() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("gallery4.py", &[]);
    let entry = index_of(sitting.observe(&app).ok(), |row| row.starts_with("entry = \"draft\""));
    let mut by_pointer = click("button", "Report");
    by_pointer["strategy"] = "event".into();
    for (text, report) in [("wörld 你好", click("button", "Report")), ("again", by_pointer)] {
        let set = sitting.act(json!({"action": "set_value", "element": entry, "value": text}));
        assert_eq!(set.field("effect"), Some("changed"));
        sitting.act(report).ok();
        await_line(&app, &format!("text {text}"));
    }
}

#[test]
fn gtk_4_shows_only_the_page_in_view_and_no_type_names() {
    let mut sitting = Sitting::begin();
    let mut command = sitting.desktop.command("gtk4-widget-factory");
    let app = sitting.desktop.start(command.env("GSK_RENDERER", "cairo"));
    sitting.await_window(&app, "Widget Factory");
    let tree = wait_for("its tree", || {
        sitting.answer(json!({"action": "observe", "pid": app.pid()})).ok()
    });
    assert_has(&tree, "checkbox \"checkbutton\" checked");
    assert_has(&tree, "tab \"Sunset\" selected");
    assert!(!tree.contains("\"Gtk") && !tree.contains("Inform"), "{tree}");
}

#[test]
fn chromium_lists_its_page_or_says_how_to_turn_that_on() {
    let mut sitting = Sitting::begin();
    let page = Page::serve();
    let mut command = sitting.desktop.command("chromium");
    let app = sitting.desktop.start(command.args(page.arguments(&sitting.desktop)));
    sitting.await_window(&app, "Order");
    let look = json!({"action": "observe", "pid": app.pid(), "show": "tree", "full": true});
    wait_for("the page or the advice", || {
        let text = sitting.call(look.clone()).text;
        assert!(!text.contains(PASSWORD));
        (text.contains("\"Send\"") || text.contains("--force-renderer-accessibility")).then_some(())
    });
}

#[test]
fn qt_is_not_taken_at_its_word() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("gallery_qt.py", &[]);
    let tree = wait_for("its tree", || {
        Some(sitting.observe(&app).text).filter(|tree| tree.contains("Pear"))
    });
    assert!(!tree.contains("Green"), "a closed list is not there to be clicked: {tree}");
    let combo = index_of(&tree, |row| row.starts_with("combo box") && row.contains("= \"Red\""));
    for refused in [
        set("entry", "Serial", "B-2"),
        set("entry", "Count", "many"),
        set("list item", "Pear", "true"),
    ] {
        assert_eq!(sitting.act(refused).code(), Some("NOT_SETTABLE"));
    }
    sitting.act(set("entry", "Count", "12")).ok();
    await_line(&app, "count 12");
    sitting.act(json!({"action": "select_text", "match": {"name": "Note"}, "text": "two"})).ok();
    await_line(&app, "selection two");
    sitting.act(click("list item", "Apple")).ok();
    await_line(&app, "clicked Apple True");
    assert!(!app.stdout().contains("serial"));
    let steps = json!([{"action": "click", "element": combo}, click("list item", "Green")]);
    sitting.act(json!({"action": "batch", "steps": steps})).ok();
    await_line(&app, "colour Green");
    let choose = |value| json!({"action": "set_value", "element": combo, "value": value});
    assert_eq!(sitting.act(choose("Blue")).code(), Some("INVALID_ARGUMENT"));
    sitting.act(choose("red")).ok();
    await_line(&app, "colour Red");
}
