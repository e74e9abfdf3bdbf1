//! A private desktop whose apps are confined.

use super::confined::dial;
use crate::computer::driver::{Driver, assert_refused};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;

#[test]
fn an_app_saves_in_the_workspace_and_no_file_elsewhere_can_be_opened() {
    for agent in [crate::agent(), crate::agent().unprivileged()] {
        let (note, diary) = (agent.write("note.txt", ""), agent.user_home().join("diary.txt"));
        fs::write(&diary, "private").unwrap();
        let mut driver = Driver::granted(agent, "private --confined");
        assert_refused(
            &driver.call(json!({"action": "open", "path": diary})),
            "NOT_AUTHORIZED",
            "reach",
        );
        assert!(driver.call(json!({"action": "open", "url": "http://127.0.0.1:9"})).is_error);

        let opened = driver.call(json!({"action": "open", "path": note, "app": "mousepad"}));
        let process = format!("/proc/{}", opened.field("pid").expect(&opened.text));
        assert_eq!(fs::read_to_string(format!("{process}/comm")).unwrap(), "mousepad\n");
        driver.act(json!({"action": "type", "text": "Größe"})).ok();
        driver.act(json!({"action": "key", "key": "ctrl+s"})).ok();
        wait_until("the file", || fs::read_to_string(&note).unwrap() == "Größe");
        assert_eq!(driver.events("granted")[0]["confined"], true);

        driver.puppet.finish(&mut driver.tui);
        driver.tui.computer_off();
        let state = || fs::read_to_string(format!("{process}/stat")).unwrap_or_default();
        wait_until("the app to freeze", || state().contains(") T "));
        driver.tui.say("/computer on private");
        driver.tui.confirm();
        driver.tui.wait_for("is not confined as this grant says");
        driver.tui.kill();
        wait_until("the app to end", || state().is_empty() || state().contains(") Z "));
    }
}

#[test]
fn with_the_network_its_apps_still_reach_nothing_of_the_person_s_desktop() {
    let desktop = Desktop::x11(800, 600);
    let variable = |name: &str| desktop.env().into_iter().find(|(own, _)| own == name).unwrap().1;
    let (display, bus) = (variable("DISPLAY"), variable("DBUS_SESSION_BUS_ADDRESS"));
    let agent = crate::agent().envs(desktop.env());
    let agent = agent.config("[computer]\nconfined = true\n[shell]\nnetwork = true");
    fs::write(agent.user_home().join("diary"), "private").unwrap();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let tries = [
        ("own-display", "xdpyinfo".into()),
        (
            "network",
            dial("INET", &format!("('127.0.0.1', {})", server.local_addr().unwrap().port())),
        ),
        ("display", format!("xdpyinfo -display {display}")),
        ("abstract", dial("UNIX", &format!("'\\0/tmp/.X11-unix/X{}'", &display[1..]))),
        ("bus", format!("gdbus introspect -a {bus} -d org.freedesktop.DBus -o /")),
        ("home", "cat ~/diary".into()),
        ("key", "env | grep API_KEY".into()),
        ("server-socket", "rm /tmp/.X11-unix/X*".into()),
        ("bus-socket", "rm /run/a11y/bus".into()),
    ];
    let script = String::from_iter(tries.map(|(name, it)| format!("{it} >&2 && echo {name}\n")));
    let script = agent.write("try.sh", format!("{{\n{script}}} > reached\nexec galculator"));
    let entries = agent.user_home().join(".local/share/applications");
    fs::create_dir_all(&entries).unwrap();
    for (name, command) in
        [("galculator", format!("sh {}", script.display())), ("hidden", "/home/program".into())]
    {
        let entry = format!("[Desktop Entry]\nType=Application\nName={name}\nExec={command}");
        fs::write(entries.join(format!("{name}.desktop")), entry).unwrap();
    }
    let reached = agent.workspace().join("reached");
    let mut driver = Driver::granted(agent.env_remove("XDG_DATA_HOME"), "");
    driver.call(json!({"action": "open", "app": "galculator"})).ok();
    assert_eq!(fs::read_to_string(reached).unwrap(), "own-display\nnetwork\n");
    let hidden = driver.call(json!({"action": "open", "app": "hidden"}));
    assert!(hidden.is_error && hidden.text.contains("shell.read"), "{}", hidden.text);

    driver.puppet.finish(&mut driver.tui);
    driver.tui.say("/computer on mine");
    driver.tui.wait_for("computer.confined");
}
