//! What a tree spends its room on, and fields and text that take more than one step to reach.

use super::refused;
use crate::browser::set;
use crate::computer::elements::everyday::{batch, file, key, named, office, tree_with};
use crate::computer::elements::page::Page;
use crate::computer::elements::sitting::{Sitting, assert_has, await_line};
use crate::computer::elements::tasks::index_of;
use agent_rigs::documents::{letter, paragraphs, spreadsheet, texts};
use serde_json::json;
use std::fs;

#[test]
fn a_page_reads_as_lines_keeps_its_indices_and_takes_dates_and_selections() {
    let (sitting, page) = (&mut Sitting::begin(), Page::with(include_str!("app.html")));
    let _browser = page.open(&sitting.desktop, &["--force-renderer-accessibility"]);
    let tree = tree_with(sitting, "chromium", "Archive");
    let line = |part| tree.lines().find(|line| line.contains(part)).unwrap();
    assert_has(line("\"Keep every plan, and see\""), "link \"the help\"");
    assert_has(line("\"Roof\""), "\"May\"");
    assert_has(line("document"), "more-below");
    assert!(!tree.contains("more-above"));

    let home = json!({"role": "tree item", "name": "Home"});
    sitting.act(json!({"action": "click", "match": home, "button": "right"})).ok();
    assert_eq!(page.sent(), "Home");

    let redrawn = sitting.act(named("Dismiss")).ok().to_owned();
    assert_has(&redrawn, "label \"Saved just now\"");
    assert!(!redrawn.contains("\n+"), "{redrawn}");

    for day in ["3/4/2027", "2027-02-29"] {
        refused(sitting, set("Start", day), "INVALID_ARGUMENT", "YYYY-MM-DD");
    }
    let book =
        json!({"action": "click", "element": index_of(&tree, |row| row.contains("\"Book\""))});
    let filled = batch(sitting, json!([set("Start", "2027-01-09"), set("Alarm", "15:05"), book]));
    assert_has(&filled, "date field \"Alarm\" = \"15:05\"");
    assert_eq!(page.sent(), "2027-01-09_15:05");
    let filled = batch(sitting, json!([set("Month Start", "12"), set("Crates", "14"), book]));
    assert_has(&filled, "\"Crates\" = \"14\"");
    assert_eq!(page.sent(), "2027-12-09_15:05");

    let select = |text| json!({"action": "select_text", "text": text});
    refused(sitting, select("last"), "NOT_SELECTABLE", "several times");
    refused(sitting, select("first"), "NOT_SELECTABLE", "holds that text");
    assert_has(&batch(sitting, json!([select("last words"), key("f8")])), "more-above");
    assert_eq!(page.sent(), "last-words");
    batch(sitting, json!([select("every plan"), key("f8")]));
    assert_eq!(page.sent(), "every-plan");
    sitting.act(set("Code", "dummy-pw-4821")).ok();
    for guess in ["dummy-p", "dummy-q"] {
        refused(sitting, select(guess), "NOT_SELECTABLE", "does not hold that text");
    }
    sitting.act(select("Plans")).ok();

    assert_has(sitting.act(named("Archive")).ok(), "Old plans");
}

#[test]
fn a_phrase_on_a_later_page_is_replaced_and_the_save_is_reported() {
    let sitting = &mut Sitting::begin();
    let paragraph = |number| format!("Paragraph {number} {}ends.", "goes on and on, ".repeat(25));
    let mut all = Vec::from_iter((0..40).map(paragraph));
    all[33] = "The fee is 40 crowns a year.".into();
    let path = file(sitting, "terms.fodt", &letter(&texts(&all)));
    let _writer = office(sitting, &[path.to_str().unwrap()]);
    assert_has(&tree_with(sitting, "LibreOffice Writer", "Paragraph 1 "), "more-below");
    for word in ["writer", "terms.fodt"] {
        assert_has(
            sitting.call(json!({"action": "read", "app": word, "query": "fee"})).ok(),
            "40 crowns",
        );
    }
    let before =
        json!({"action": "select_text", "text": "Paragraph 2 ", "selection": "cursor_before"});
    batch(sitting, json!([before, {"action": "menu", "path": "Styles > Heading 1"}]));
    let heading = sitting.act(json!({"action": "read", "query": "# Paragraph"}));
    assert_has(heading.ok(), "# Paragraph 2 ");
    let select = json!({"action": "select_text", "text": "40", "prefix": "fee is "});
    let typed = batch(sitting, json!([select, {"action": "type", "text": "55"}]));
    assert!(!typed.contains("written to disk"), "{typed}");
    assert_has(sitting.act(key("ctrl+s")).ok(), "note: \"terms.fodt\" was written to disk");
    all[33] = "The fee is 55 crowns a year.".into();
    assert_eq!(paragraphs(&fs::read_to_string(&path).unwrap()).unwrap(), all);
}

#[test]
fn a_click_on_a_row_of_an_open_list_chooses_it() {
    let sitting = &mut Sitting::begin();
    let path = file(sitting, "tickets.fods", &spreadsheet(&["Status"]));
    let _calc = office(sitting, &[path.to_str().unwrap()]);
    tree_with(sitting, "LibreOffice Calc", "Status");
    let opener =
        json!({"action": "click", "match": {"role": "toggle button", "name": "", "nth": 1}});
    let dialog = json!({"action": "wait", "until": {"name": "Criteria"}});
    let chosen = batch(
        sitting,
        json!([{"action": "menu", "path": "Data > Validity"}, dialog, opener, named("List")]),
    );
    assert!(!chosen.contains("Whole Numbers"), "{chosen}");
    tree_with(sitting, "LibreOffice Calc", "Entries");
}

#[test]
fn a_qt_date_is_read_and_set_as_the_field_writes_it() {
    let sitting = &mut Sitting::begin();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/e2e/computer/documents/due.py");
    let mut command = sitting.desktop.command("/usr/bin/python3");
    let app =
        sitting.desktop.start(command.env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1").arg(script));
    sitting.await_window(&app, "Loan");
    assert_has(sitting.observe(&app).ok(), "\"Due\" = \"04.03.2027\"");
    refused(sitting, set("Due", "2028-11-25"), "INVALID_ARGUMENT", "like \"04.03.2027\"");
    assert_has(sitting.act(set("Due", "31.02.2028")).ok(), "reads \"29.02.2028\"");
    assert_has(sitting.act(set("Due", "25.11.2028")).ok(), "= \"25.11.2028\"");
    await_line(&app, "2028-11-25");
}
