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
