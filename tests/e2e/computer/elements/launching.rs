//! `open` starts installed apps, and nothing else.

use super::page::Page;
use super::sitting::{Sitting, assert_has};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_for;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::fs;

/// An app that `open` started, which would otherwise outlive the test.
struct Opened(Pid);

impl Drop for Opened {
    fn drop(&mut self) {
        _ = kill_process(self.0, Signal::KILL);
    }
}

impl Sitting {
    fn install(&self, id: &str, keys: &str) {
        let folder = self.desktop.home().join("data/applications");
        fs::create_dir_all(&folder).unwrap();
        let text = format!("[Desktop Entry]\nType=Application\n{keys}\n");
        fs::write(folder.join(format!("{id}.desktop")), text).unwrap();
    }

    fn open(&mut self, name: &str) -> (Opened, String) {
        let result = self.call(json!({"action": "open", "app": name}));
        let text = result.ok().to_owned();
        (Opened(Pid::from_raw(result.field("pid").unwrap().parse().unwrap()).unwrap()), text)
    }
}

#[test]
fn an_app_opens_by_a_name_in_any_script_without_the_keys_and_outlives_agent() {
    let mut sitting = Sitting::begin();
    sitting.install("galculator", "Name=Galculator\nName[zh_CN]=计算器\nExec=galculator %U");
    let (app, tree) = sitting.open("计算器");
    assert_has(&tree, "\"sqrt\"");

    let (keys, pid) = (sitting.puppet.env(), app.0.as_raw_nonzero());
    let environment = || fs::read_to_string(format!("/proc/{pid}/environ")).unwrap();
    assert!(!keys.is_empty() && keys.iter().all(|(_, key)| !environment().contains(key)));
    sitting.puppet.finish(&mut sitting.tui);
    sitting.tui.quit();
    assert_has(&environment(), "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1");
}

#[test]
fn chromium_opens_with_its_page_in_the_tree() {
    let mut sitting = Sitting::begin();
    let page = Page::serve();
    let arguments = page.arguments(&sitting.desktop);
    let arguments = shlex::try_join(arguments.iter().map(String::as_str)).unwrap();
    sitting.install("chromium", &format!("Name=Browser\nExec=chromium {arguments}"));
    let _app = sitting.open("Browser");
    let look = json!({"action": "observe", "app": "Browser", "full": true});
    let tree =
        wait_for("the page", || sitting.answer(look.clone()).ok().filter(|it| it.contains("Send")));
    assert_has(&tree, "combo box \"Size\" = \"Small\"");
    assert_has(&tree, "entry \"Code\" password");
}

#[test]
fn a_gtk_2_app_opens_with_a_tree() {
    let mut sitting = Sitting::begin();
    sitting.install("gimp", "Name=Paint\nExec=gimp --no-splash --no-data --no-fonts");
    fs::create_dir_all(sitting.desktop.home().join("config/GIMP/2.10")).unwrap();
    fs::write(sitting.desktop.home().join("config/GIMP/2.10/gimprc"), "(check-updates no)")
        .unwrap();
    let _app = sitting.open("Paint");
    let look = json!({"action": "observe", "app": "Paint", "full": true});
    wait_for("its menus", || sitting.answer(look.clone()).ok().filter(|it| it.contains("Filters")));
}

#[test]
fn what_is_no_single_installed_app_is_not_started() {
    let mut sitting = Sitting::begin();
    let mark = sitting.desktop.home().join("mark");
    let touch = format!("touch {}", mark.display());
    sitting.install("twin-a", &format!("Name=Twin\nExec={touch}"));
    sitting.install("twin-b", &format!("Name=Twin\nExec={touch}"));
    sitting.install("console", &format!("Name=Console tool\nTerminal=true\nExec={touch}"));
    sitting.install("broken", "Name=Broken\nExec=/nowhere/broken");
    for (name, code, hint) in [
        ("Twin", "AMBIGUOUS_APP", "twin-a (Twin), twin-b (Twin)"),
        (&touch, "APP_NOT_FOUND", "no path or arguments"),
        ("Console tool", "INVALID_APP", "terminal"),
        ("Broken", "LAUNCH_FAILED", "/nowhere/broken"),
    ] {
        let result = sitting.call(json!({"action": "open", "app": name}));
        assert_eq!(result.code(), Some(code));
        assert_has(&result.text, hint);
    }
    assert!(!mark.exists());
}

#[test]
fn a_grant_for_one_app_opens_only_that_one() {
    let mut sitting = Sitting::on(Desktop::x11(800, 600), "--app galculator");
    let refused = sitting.call(json!({"action": "open", "app": "mousepad"}));
    assert_eq!(
        (refused.code(), refused.field("action_sent")),
        (Some("NOT_AUTHORIZED"), Some("false"))
    );
    assert_has(&sitting.open("galculator").1, "\"sqrt\"");
}
