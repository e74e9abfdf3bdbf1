//! Uploads and downloads keep to the file tools' rules.

use super::{Visit, agent, assert_has, click};
use agent_rigs::site::FILE;
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::symlink;

const PAGE: &str = "<script>const tell = async ({files}) => did(`${files[0].name}: ${await files[0].text()}`)</script>
    <label>Receipt <input type=file onchange='tell(this)'></label>
    <input type=file id=unseen hidden onchange='tell(this)'><button onclick='unseen.click()'>Attach</button>
    <a href=/files/report.csv>Report</a> <a href=/endless>Endless</a>
    <button onclick='did(`deleted`)'>Delete</button>";

fn upload(name: &str, path: &str) -> Value {
    json!({"action": "upload", "match": {"name": name}, "paths": [path]})
}

#[test]
fn only_a_file_that_the_file_tools_may_read_is_uploaded() {
    let mut visit = Visit::to(PAGE);
    let agent = visit.driver.agent.clone();
    fs::write(agent.workspace().join("note.txt"), "hello").unwrap();
    visit.refuses(upload("Delete", "note.txt"), "ACTION_UNAVAILABLE", "has not asked for files");
    for steps in
        [vec![upload("Receipt", "note.txt")], vec![click("Attach"), upload("Attach", "note.txt")]]
    {
        visit.act(json!({"action": "batch", "steps": steps})).ok();
        visit.site.wait_for_deed("note.txt: hello");
        visit.site.deeds();
    }
    let config = agent.home().join("config.toml");
    symlink(&config, agent.workspace().join("link")).unwrap();
    for path in [config.to_str().unwrap(), "link", "missing.txt", "."] {
        let result = visit.act(upload("Receipt", path));
        assert_eq!(result.field("action_sent"), Some("false"), "{}", result.text);
    }
    assert_eq!(visit.site.deeds(), [""; 0]);
}

#[test]
fn a_download_is_named_replaces_nothing_and_has_a_limit() {
    let mut visit = Visit::to(PAGE);
    let folder = visit.driver.agent.workspace().join("downloads");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("report.csv"), "mine").unwrap();
    assert_has(&visit.does(click("Report"), &[]), "downloaded \"downloads/report (2).csv\"");
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    assert_eq!([read("report.csv"), read("report (2).csv")], ["mine", FILE]);

    let mut told = visit.click("Endless").text;
    agent_rigs::wait::wait_until("the download to be given up", || {
        told += &visit.observe().text;
        told.contains("over the limit of 256 MiB")
    });
    assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
}

#[test]
fn in_sandbox_mode_no_file_goes_either_way() {
    let sandbox = agent_rigs::aio::Sandbox::start();
    let mut visit =
        Visit::of(agent().config(format!("[shell]\n{}", sandbox.settings())), &[("/", PAGE)]);
    let workspace = visit.driver.agent.workspace().to_owned();
    fs::write(workspace.join("note.txt"), "hello").unwrap();
    visit.refuses(upload("Receipt", "note.txt"), "NOT_AUTHORIZED", "shell.mode is sandbox");
    assert_has(&visit.does(click("Report"), &[]), "was not saved");
    assert!(!workspace.join("downloads").exists());
}
