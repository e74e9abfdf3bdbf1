//! A large tree is read only in part after a change, and is still the one that a whole read gives.

use super::everyday::{batch, file, key, tree_with};
use super::sitting::{Sitting, assert_has};
use agent_rigs::documents::{spreadsheet, texts};
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;

const CALC: &str = "LibreOffice Calc";

fn calc(sitting: &mut Sitting, shows_tips: bool) {
    let row = |row: u32| Vec::from_iter((0..12).map(|at| (100 * row + at).to_string())).join("|");
    let sheet = file(sitting, "full.fods", &spreadsheet(&texts(&Vec::from_iter((1..90).map(row)))));
    let profile = sitting.desktop.home().join("config/libreoffice/4/user");
    fs::create_dir_all(&profile).unwrap();
    let settings = if shows_tips { include_str!("tips.xcu") } else { include_str!("no-tips.xcu") };
    fs::write(profile.join("registrymodifications.xcu"), settings).unwrap();
    let mut command = sitting.desktop.command("soffice");
    // This flag also keeps the tip away.
    command.args((!shows_tips).then_some("--nologo"));
    sitting.desktop.start(command.env("SAL_USE_VCLPLUGIN", "gtk3").arg(sheet));
    sitting.desktop.wait_for_window("full.fods");
}

#[test]
fn cells_that_change_with_no_event_of_their_own_are_read_again() {
    let mut sitting = Sitting::begin();
    calc(&mut sitting, false);
    tree_with(&mut sitting, CALC, "2011");
    let set = |cell: &str, value: &str| json!({"action": "set_value", "match": {"role": "cell", "name": cell}, "value": value});
    batch(&mut sitting, json!([set("K25", "=A1*7"), set("C3", "")]));
    for number in 901..906 {
        let result = batch(&mut sitting, json!([set("A1", &number.to_string())]));
        assert_has(&result, &(number * 7).to_string());
    }

    // Its end is cut off by the next cell, so no pixel of it changes.
    batch(&mut sitting, json!([set("E9", "=\"A text that is too long for its cell: \"&A1")]));
    assert_has(&batch(&mut sitting, json!([set("A1", "906")])), "for its cell: 906");

    // The person works on, with no call of ours.
    let without_indices = |tree: String| {
        let rows = agent_rigs::rows::of(&tree).into_iter().map(|(_, row)| row.to_owned());
        Vec::from_iter(rows.chain(tree.lines().filter(|it| it.contains('|')).map(String::from)))
    };
    for (keys, sign) in [("ctrl+Home 5 Return", "35"), ("Next", "4511"), ("Prior ctrl+z", "6342")] {
        sitting.desktop.run("xdotool", &[vec!["key"], keys.split(' ').collect()].concat());
        tree_with(&mut sitting, CALC, sign);
        wait_until("the two trees to agree", || {
            let reused = without_indices(tree_with(&mut sitting, CALC, sign));
            sitting.desktop.run("xrefresh", &[]);
            reused == without_indices(tree_with(&mut sitting, CALC, sign))
        });
    }
}

#[test]
fn a_suites_dialog_is_its_apps_and_takes_no_keys_that_follow_an_open() {
    let mut sitting =
        Sitting::on(agent_rigs::desktop::Desktop::x11(1600, 1000), "--app 'LibreOffice Calc'");
    calc(&mut sitting, true);
    sitting.desktop.wait_for_window("Tip of the Day");
    assert_has(&tree_with(&mut sitting, CALC, "Tip of the Day"), "app=\"LibreOffice Calc\"");
    let steps = json!([{"action": "open", "app": CALC}, key("enter")]);
    assert_has(
        &sitting.call(json!({"action": "batch", "steps": steps})).text,
        "which no step opened",
    );
}
