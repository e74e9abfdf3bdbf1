//! The settings page of `agent web`.

use super::web::Web;
use agent_rigs::provider::Puppet;
use agent_rigs::web_browser::Browser;
use serde_json::json;
use std::fs;

#[test]
fn the_settings_page_edits_the_shell_and_nothing_else() {
    let config =
        "# Mine\n[computer]\nenabled = false\n\n[profiles.dev.computer]\nbackend = 'aio'\n";
    let agent = crate::agent().config(config);
    let web = Web::start(&agent);
    let file = || fs::read_to_string(agent.home().join("config.toml")).unwrap();
    let before = file();
    for form in [
        "computer.enabled=true",
        "token_env=HOME",
        "mode=root",
        "endpoint=x&mode=sandbox",
        "profile=&mode=local",
    ] {
        assert_eq!((web.save(form).0, file()), (422, before.clone()), "{form}");
    }
    assert_eq!(web.save(&format!("workspace={}", "a".repeat(70_000))).0, 413);

    let get = |key: &str| agent.run(&["config", "get", key]).ok().trim().to_owned();
    assert_eq!(web.save("profile=dev&mode=local&workspace=").0, 200);
    assert_eq!(web.save("profile=a.computer%22.x&mode=none").0, 200);
    assert_eq!(get("profiles.dev.shell.mode"), "local");
    assert_eq!(web.save("profile=dev&reset=yes").0, 200);
    let keys = ["profiles.dev.shell.mode", "profiles.dev.computer.backend", "computer.enabled"];
    assert_eq!(keys.map(get), ["none", "aio", "false"]);
    assert!(file().starts_with("# Mine\n") && !file().contains("workspace"), "{}", file());
}

#[test]
fn a_setting_saved_in_the_browser_is_used_by_the_next_session() {
    let puppet = Puppet::start();
    let agent = puppet.attach(crate::agent());
    let workspace = agent.write("élan/marker.txt", "").parent().unwrap().to_owned();
    let web = Web::start(&agent);
    let mut page = Browser::open(&web.address);
    page.click("nav a[href=settings]");
    page.wait_for_text("h1", "Settings");
    page.set("#top [name=mode]", "local");
    page.set("#top [name=workspace]", workspace.to_str().unwrap());
    page.click("#top button");
    page.wait_for_text("main .note", "Saved");

    page.go(&format!("{}commands?q=marker", web.address));
    let mut tui = agent.tui(&[]);
    puppet.send(&mut tui, "shell", json!({"command": "ls"}));
    tui.confirm();
    assert!(puppet.result(&mut tui).text.contains("marker.txt"));
    puppet.finish(&mut tui);
    page.wait_for_text(".command .preview", "marker.txt");
    assert_eq!(page.errors, [json!(null); 0]);
}

#[test]
fn only_what_the_person_changed_is_saved_and_all_of_it_or_nothing() {
    let config = "[shell]\nmode = 'local'\n\n[profiles.dev.shell]\n# For work\nmode = 'sandbox' # not here\n";
    let agent = crate::agent().config(config);
    let file = || fs::read_to_string(agent.home().join("config.toml")).unwrap();
    let web = Web::start(&agent);
    let mut page = Browser::open(&format!("{}settings", web.address));
    let submit = |page: &mut Browser, button: &str, answer: &str| {
        page.eval("window.left = true");
        page.click(button);
        page.wait_for("!window.left && document.readyState == 'complete'");
        page.wait_for_text("main :is(.note, .alert)", answer);
    };

    agent.run(&["config", "set", "shell.mode", "none"]).ok();
    let before = file();
    page.set("#top [name=endpoint]", "http://127.0.0.1:9");
    let [missing, plain] = [agent.root().join("missing"), agent.write("plain", "")];
    for (workspace, cause) in [
        (&*missing, "No such file"),
        (&plain, "is a file"),
        (agent.user_home(), "home folder"),
        (agent.home(), "agent's own"),
    ] {
        page.set("#top [name=workspace]", workspace.to_str().unwrap());
        submit(&mut page, "#top button", cause);
        assert_eq!(file(), before);
    }
    page.set("#top [name=workspace]", agent.workspace().to_str().unwrap());
    submit(&mut page, "#top button", "Saved");
    assert!(file().contains("mode = \"none\"") && file().contains("127.0.0.1:9"), "{}", file());

    let before = file();
    for (name, cause) in [("dev", "already"), ("None", "means no profile")] {
        page.set("#new [name=profile]", name);
        submit(&mut page, "#new button", cause);
        assert_eq!(file(), before);
    }
    submit(&mut page, "[name=reset]", "Saved");
    assert!(file().contains("# For work\n# not here"), "{}", file());
    assert!(!file().contains("sandbox"));
}
