//! `read` in office apps, a PDF viewer and editors.

use super::{read_all, refused};
use crate::computer::elements::everyday::{batch, file, kate, key, office, tree_with};
use crate::computer::elements::sitting::{Sitting, assert_has};
use agent_rigs::documents::{letter, report, sheets, spreadsheet, texts};
use agent_rigs::wait::wait_for;
use serde_json::json;
use std::fs;

#[test]
fn a_sheet_is_read_by_pages_ranges_and_phrases_and_any_cell_takes_input() {
    let mut sitting = Sitting::begin();
    let mut rows =
        Vec::from_iter((1..=700).map(|row| format!("item {row}|town {}|{row}", row % 7)));
    let path = file(&sitting, "stock.fods", &spreadsheet(&texts(&rows)));
    let _calc = office(&sitting, &[path.to_str().unwrap()]);
    tree_with(&mut sitting, "LibreOffice Calc", "item 2");

    let (mut lines, pages) = read_all(&mut sitting, json!({}));
    lines.retain(|line| line != "|  | A | B | C |" && line != "|-|-|-|-|");
    let row = |(row, number): (&String, u32)| format!("| {number} | {} |", row.replace('|', " | "));
    assert_eq!(lines, Vec::from_iter(rows.iter().zip(1..).map(row)));
    assert!(pages > 1);
    let (lines, _) = read_all(&mut sitting, json!({"range": "b280:C281"}));
    assert_eq!(
        lines,
        ["|  | B | C |", "|-|-|-|", "| 280 | town 0 | 280 |", "| 281 | town 1 | 281 |"]
    );
    let (lines, _) = read_all(&mut sitting, json!({"query": "ITEM 654"}));
    assert_eq!(lines[2..], ["| 654 | item 654 | town 3 | 654 |"]);
    assert_has(
        sitting.call(json!({"action": "observe", "app": "LibreOffice Calc"})).ok(),
        "tree=same",
    );
    refused(
        &mut sitting,
        json!({"action": "read", "range": "A2000000"}),
        "INVALID_ARGUMENT",
        "XFD1048576",
    );
    refused(
        &mut sitting,
        json!({"action": "read", "offset": 90_000}),
        "INVALID_ARGUMENT",
        "past the end",
    );

    let cell = |name: &str| json!({"role": "cell", "name": name});
    let extend = json!({"action": "click", "match": cell("C280"), "modifiers": ["shift"]});
    refused(&mut sitting, extend, "ELEMENT_UNAVAILABLE", "would change the selection");
    sitting
        .act(json!({"action": "set_value", "match": cell("C280"), "value": "9", "submit": true}))
        .ok();
    sitting.act(json!({"action": "click", "match": cell("A280")})).ok();
    assert_has(sitting.act(key("delete")).ok(), "A280=\"\" focused");
    assert_eq!(read_all(&mut sitting, json!({"range": "A280:B280"})).0[2], "| 280 |  | town 0 |");
    sitting.act(json!({"action": "set_value", "match": cell("B280"), "value": ""})).ok();
    let _other = sitting.desktop.probe(&[]);
    sitting.desktop.activate(sitting.desktop.wait_for_window("Probe"));
    sitting.act(json!({"action": "click", "match": cell("D3")})).ok();
    batch(
        &mut sitting,
        json!([{"action": "type", "text": "new\n"}, {"action": "menu", "path": ["File", "Save"]}]),
    );
    (rows[279], rows[2]) = ("||9".into(), "item 3|town 3|3|new".into());
    let saved =
        || sheets(&fs::read_to_string(&path).ok()?).ok().filter(|it| it[0][2].ends_with("new"));
    assert_eq!(wait_for("the sheet to be saved", saved), [rows]);
}

#[test]
fn the_end_of_ten_thousand_rows_is_read_and_searched() {
    let mut sitting = Sitting::begin();
    let rows = Vec::from_iter((1..=10_000).map(|row| format!("item {row}|{row}")));
    let path = file(&sitting, "stock.fods", &spreadsheet(&texts(&rows)));
    let _calc = office(&sitting, &[path.to_str().unwrap()]);
    assert_has(
        &tree_with(&mut sitting, "LibreOffice Calc", "A2=\"item 2\" | B2=\"2\""),
        "more-below",
    );
    let (lines, _) = read_all(&mut sitting, json!({"range": "A10000:B20000"}));
    assert_eq!(lines[2..], ["| 10000 | item 10000 | 10000 |"]);
    let (lines, _) = read_all(&mut sitting, json!({"query": "item 9876", "offset": 9500}));
    assert_eq!(lines[2..], ["| 9876 | item 9876 | 9876 |"]);
}

#[test]
fn writer_gives_every_page_of_a_letter_and_says_that_it_cannot_of_a_book() {
    let mut sitting = Sitting::begin();
    let paragraph = |number| format!("Paragraph {number} {}ends.", "goes on and on, ".repeat(25));
    let mut all = Vec::from_iter((0..70).map(paragraph));
    (all[0], all[60], all[61]) = ("# Opening".into(), "# Closing".into(), "Debit|Credit".into());
    let path = file(&sitting, "letter.fodt", &letter(&texts(&all)));
    let _writer = office(&sitting, &[path.to_str().unwrap()]);
    assert!(
        !tree_with(&mut sitting, "LibreOffice Writer", "Paragraph 1 ").contains("Paragraph 30")
    );
    let (lines, _) = read_all(&mut sitting, json!({}));
    all[61] = "| Debit | Credit | |-|-|".into();
    // A paragraph that runs over the end of a page comes in two.
    assert_eq!(Vec::from_iter(lines.iter().map(|it| it.trim())).join(" "), all.join(" "));
    let (lines, _) = read_all(&mut sitting, json!({"query": "paragraph 66"}));
    assert!(lines.len() == 1 && lines[0].starts_with("(under \"Closing\", offset="), "{lines:?}");

    let path =
        file(&sitting, "book.fodt", &letter(&texts(&Vec::from_iter((1000..1600).map(paragraph)))));
    let _book = office(&sitting, &[path.to_str().unwrap()]);
    tree_with(&mut sitting, "LibreOffice Writer", "Paragraph 1001 ");
    let page = sitting.act(json!({"action": "read"}));
    assert_has(page.ok(), "note: this is only what is in view");
    assert_has(page.ok(), "> Paragraph 1001 ");
    batch(&mut sitting, json!([key("page_down"), key("page_down")]));
    let tree = tree_with(&mut sitting, "LibreOffice Writer", "Paragraph 101");
    assert!(
        !tree.lines().any(|row| row.ends_with("] text area")),
        "a paragraph seems empty:\n{tree}"
    );
}

#[test]
fn a_pdf_of_300_pages_is_read_and_searched() {
    let mut sitting = Sitting::begin();
    let pages = Vec::from_iter(
        (1..=300).map(|page| format!("Sheet {page} begins\nand sheet {page} ends here")),
    );
    let path = file(&sitting, "report.pdf", &report(&pages));
    let _evince = sitting.start("evince", &[path.to_str().unwrap()], "report.pdf");
    tree_with(&mut sitting, "evince", "Sheet 1 begins");
    let (mut lines, _) = read_all(&mut sitting, json!({}));
    lines.retain(|line| !line.is_empty() && !line.starts_with("## Page "));
    assert_eq!(lines.join("\n"), pages.join("\n"));
    let (lines, _) = read_all(&mut sitting, json!({"query": "287 begins and"}));
    assert!(lines.len() == 1 && lines[0].starts_with("(page 287, offset=286)"), "{lines:?}");
    refused(
        &mut sitting,
        json!({"action": "read", "offset": 300}),
        "INVALID_ARGUMENT",
        "the last is 299",
    );
    refused(
        &mut sitting,
        json!({"action": "read", "range": "A1"}),
        "INVALID_ARGUMENT",
        "is for a sheet",
    );
}

#[test]
fn editors_give_all_their_lines_whatever_their_offsets_count() {
    let mut sitting = Sitting::begin();
    let all = Vec::from_iter((1..=1500).map(|line| format!("    line {line} has 🙂 and é")));
    let path = file(&sitting, "long.txt", &all.join("\n"));
    let _editors =
        [kate(&mut sitting, &path), sitting.desktop.spawn("mousepad", &[path.to_str().unwrap()])];
    for app in ["Kate", "mousepad"] {
        tree_with(&mut sitting, app, "line 1 has");
        let (lines, pages) = read_all(&mut sitting, json!({}));
        assert!(pages > 2);
        assert_eq!(lines, all);
    }
    let found = sitting.call(json!({"action": "read", "app": "Kate", "query": "line 1499 "}));
    assert_has(found.ok(), "app=\"Kate\"");
    assert_has(found.ok(), "passages=1\n> (line 1499, ");
}

#[test]
fn a_long_list_is_read_and_a_match_scrolls_to_its_row() {
    let sitting = &mut Sitting::begin();
    let folder =
        (0..400).map(|number| file(sitting, &format!("note-{number:03}.txt"), "")).last().unwrap();
    let folder = folder.parent().unwrap();
    let _thunar = sitting.desktop.spawn("thunar", &[folder.to_str().unwrap()]);
    tree_with(sitting, "thunar", "400 files");
    batch(sitting, json!([key("ctrl+2"), {"action": "wait", "until": {"name": "note-001.txt"}}]));
    let (lines, _) = read_all(sitting, json!({"query": "note-37"}));
    assert!(
        lines[0].starts_with("|  | Name |") && lines[2].starts_with("| 371 | note-370.txt |"),
        "{lines:?}"
    );
    assert_eq!(lines.len(), 12);
    assert_has(
        sitting.act(json!({"action": "elements", "query": "note-355"})).ok(),
        "1 out of view",
    );
    sitting
        .act(json!({"action": "menu", "match": {"name": "note-355.txt"}, "path": "Rename"}))
        .ok();
    batch(sitting, json!([{"action": "wait", "until": {"name": "Cancel"}}]));
    sitting.act(json!({"action": "type", "text": "found\n"})).ok();
    wait_for("the new name", || fs::metadata(folder.join("found.txt")).ok());
    assert!(!folder.join("note-355.txt").exists());
}
