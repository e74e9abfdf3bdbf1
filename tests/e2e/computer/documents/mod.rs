//! Reading whole documents, and the actions for menus, windows and files.

mod files;
mod firefox;
mod gestures;
mod menus;
mod pages;
mod pixels;
mod reading;
mod terminal;
mod trees;
mod windows;

use super::elements::sitting::{Sitting, assert_has};
use serde_json::{Value, json};

/// Every line of a document, page after page, and the number of pages.
fn read_all(sitting: &mut Sitting, mut arguments: Value) -> (Vec<String>, usize) {
    let (mut lines, mut pages) = (Vec::new(), 0);
    arguments["action"] = "read".into();
    loop {
        let page = sitting.act(arguments.clone()).ok().to_owned();
        lines.extend(
            page.lines()
                .filter_map(|line| line.strip_prefix('>'))
                .map(|it| it.strip_prefix(' ').unwrap_or(it).to_owned()),
        );
        pages += 1;
        match page.lines().last().and_then(|last| last.strip_prefix("next offset=")) {
            Some(offset) => arguments["offset"] = json!(offset),
            None => return (lines, pages),
        }
    }
}

/// It is refused with this code and this part of a message, and nothing is sent.
#[track_caller]
fn refused(sitting: &mut Sitting, arguments: Value, code: &str, part: &str) {
    let result = sitting.act(arguments);
    assert_has(&result.text, &format!("code={code} action_sent=false"));
    assert_has(&result.text, part);
}

/// Gives the lines of `page.html` above its long part. Browsers differ only in its check box.
#[track_caller]
fn assert_is_the_manual<'a>(lines: &[String], check_box: &'a str) -> [&'a str; 14] {
    let top = [
        "# The manual",
        "![More]",
        "See [the end] or run it.",
        "- One",
        "  - Inner",
        "- Two",
        "| Name | Action |",
        "|-|-|",
        "| Ann | [button \"Delete\"] |",
        "| Bob | [button \"Delete\"] |",
        "Word [entry \"Word\" = \"old\"]",
        "Code [entry \"Code\" password]",
        check_box,
        "[button \"Save\"]",
    ];
    assert_eq!(lines[..top.len()], top);
    let long = (0..400).map(|line| format!("Line {line} of the long part, which goes on"));
    assert_eq!(lines[top.len()..][..400], Vec::from_iter(long));
    top
}
