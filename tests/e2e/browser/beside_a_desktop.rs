//! On a desktop, pages go through the browser's backend and every other window through the desktop's.

use super::{agent, assert_has, click, set};
use crate::computer::driver::{Driver, assert_refused};
use crate::computer::elements::everyday::{batch, file, key, office, tree_with};
use crate::computer::elements::sitting::Sitting;
use agent_rigs::desktop::Desktop;
use agent_rigs::documents::{sheets, spreadsheet};
use agent_rigs::site::Site;
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;

const PAGE: &str = "<title>Prices</title><button onclick='did(`asked`); out.textContent = `Tea costs 7`'>Ask</button>
    <p id=out></p><p style='margin: 200px; width: 20px; height: 20px; background: #f0f' onclick='did(`hit`)'>";

#[test]
fn one_batch_works_a_page_and_fills_a_sheet() {
    let site = Site::serve(&[("/", PAGE)]);
    let mut sitting = Sitting::of(agent(), Desktop::x11(1600, 1000), "");
    let path = file(&sitting, "prices.fods", &spreadsheet(&["Tea|0"]));
    let _calc = office(&sitting, &[path.to_str().unwrap()]);
    tree_with(&mut sitting, "LibreOffice Calc", "Tea");
    let mut price = set("B1", "7");
    (price["match"]["role"], price["submit"]) = (json!("cell"), json!(true));
    let steps = json!([
        {"action": "open", "url": site.url("/")},
        click("Ask"),
        {"action": "wait", "until": {"text": "Tea costs 7"}},
        {"action": "open", "app": "LibreOffice Calc"},
        price,
        key("ctrl+s"),
    ]);
    batch(&mut sitting, steps);
    assert_eq!(site.deeds(), ["asked"]);
    wait_until("the sheet to be saved", || {
        sheets(&fs::read_to_string(&path).unwrap()).is_ok_and(|saved| saved[0] == ["Tea|7"])
    });

    let listed = sitting.call(json!({"action": "windows"})).text;
    assert_eq!(listed.matches("Prices").count(), 1, "{listed}");
    tree_with(&mut sitting, "Browser", "Tea costs 7");
    assert_has(sitting.act(json!({"action": "read"})).ok(), "> Tea costs 7");
}

#[test]
fn on_a_private_desktop_it_counts_as_an_app() {
    let site = Site::serve(&[("/", PAGE)]);
    let open = json!({"action": "open", "url": site.url("/")});
    let mut driver = Driver::granted(agent(), "private --app galculator");
    assert_refused(&driver.call(open.clone()), "NOT_AUTHORIZED", "covers only");
    driver.puppet.finish(&mut driver.tui);
    driver.tui.computer_off();

    driver.tui.computer_on("private --app browser");
    driver.call(open).ok();
    let point = driver.find(Some("Browser"), [255, 0, 255]);
    driver.click(point).ok();
    assert_eq!(site.deeds(), ["hit"]);
}
