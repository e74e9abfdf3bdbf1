//! The exported page, in a browser.

use super::story::{SESSION, Writer, recorded};
use agent_core::{Class, Outcome, Scope, Source};
use agent_rigs::agent::Agent;
use agent_rigs::web_browser::Browser;
use serde_json::json;

pub fn exported(agent: &Agent) -> Browser {
    agent.run(&["replay", "--html", "page.html"]).ok();
    Browser::open(&format!("file://{}/page.html", agent.workspace().display()))
}

#[test]
fn the_export_is_one_offline_page_to_read_filter_and_step_through() {
    let agent = recorded();
    let mut page = exported(&agent);
    let grants = page.texts(".grant");
    assert!(grants[0].contains("by confirming a command") && grants[0].contains("5 calls"));
    assert!(grants[1].contains("the kill switch was used"));
    assert_eq!(page.texts("#e8 .preview .added"), ["+ [5] button \"Pay\"\n"]);

    // The click at (160, 300) of a 640 by 400 image is marked there, at any size.
    // Both are measured at one moment, since rows change height as they scroll into view.
    page.bounds("#e8 img");
    let boxes = page.eval(
        "['img', '.mark'].map(part => document.querySelector('#e8 ' + part).getBoundingClientRect())
            .map(box => [box.x, box.y, box.width, box.height])",
    );
    let [[left, top, width, height], [x, y, across, down]]: [[f64; 4]; 2] =
        serde_json::from_value(boxes).unwrap();
    let place =
        [(x + across / 2.0 - left) / width * 640.0, (y + down / 2.0 - top) / height * 400.0];
    assert!((place[0] - 160.0).abs() < 2.0 && (place[1] - 300.0).abs() < 2.0, "{place:?}");
    page.wait_for("[...document.querySelectorAll('#e8 img')].every(i => i.naturalWidth == 640)");

    assert!(page.texts("#e17 .text")[0].contains("<img src=x onerror=window.ran=1>␛[2J"));
    assert!(page.texts("#e19 .text")[0].contains("<img src=x"));
    assert_eq!(page.eval("[window.ran, document.images.length]"), json!([null, 3]));

    page.click("[data-filter=problem]");
    assert_eq!(
        page.texts(".rows .label"),
        ["click", "type", "revoked", "observe", "shell", "kill switch"]
    );
    page.press("jjjko");
    assert_eq!(page.eval("document.querySelector('.current:has(details[open])').id"), "e12");
    page.click(".grant a");
    page.wait_for("document.querySelector('.current').id == 'e2'");
    page.press("jjzj");
    assert_eq!(page.eval("document.querySelectorAll('#zoom[open] .mark').length"), 1);
    page.press("z/RECEIPT");
    assert_eq!(page.texts(".rows .label"), ["shell"]);

    let background =
        |page: &mut Browser| page.eval("getComputedStyle(document.body).backgroundColor");
    page.prefer("light");
    let light = background(&mut page);
    page.prefer("dark");
    assert_ne!(background(&mut page), light);
    page.click("#theme");
    assert_eq!(background(&mut page), light);

    page.requests.retain(|address| !address.starts_with("data:"));
    assert_eq!((page.requests.len(), &page.errors[..]), (1, &[][..]), "{:?}", page.requests);
}

#[test]
fn a_long_session_holds_each_image_once_and_decodes_only_those_in_view() {
    let agent = crate::agent();
    let mut log = Writer::begin(&agent, SESSION);
    log.grant(&[Scope::Capture], Source::Command, None);
    let frames: Vec<_> = (0..20).map(|number| log.frame(number, json!({}))).collect();
    for frame in frames.iter().cycle().take(200) {
        log.call(Class::Observe, json!({"action": "observe"}), Outcome::Done, frame.clone());
    }
    let mut page = exported(&agent);
    let file = std::fs::read_to_string(agent.workspace().join("page.html")).unwrap();
    assert_eq!(file.matches("data:image/png;base64,").count(), 20);

    page.wait_for("document.images[0].naturalWidth == 640");
    assert!(page.eval("document.querySelectorAll('img[src]').length").as_u64().unwrap() < 40);
    page.bounds("#rows > :last-child");
    page.wait_for("document.images[199].naturalWidth == 640");
}
