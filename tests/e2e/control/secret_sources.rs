//! Where a secret's value comes from: the real keyring, a command or a variable.

use super::*;
use agent_rigs::desktop::Desktop;
use agent_rigs::site::Site;
use agent_rigs::wait::wait_until;

const PAGE: &str = "<label>Password <input type=password oninput='did(value)'></label>";

#[test]
fn the_keyring_keeps_what_agent_secret_stores() {
    let desktop = Desktop::x11(320, 200);
    let unlocked =
        "printf word | exec gnome-keyring-daemon --foreground --unlock --components=secrets";
    let _keyring = desktop.spawn("sh", &["-c", unlocked]);
    let names = [
        "call",
        "--session",
        "-d",
        "org.freedesktop.DBus",
        "-o",
        "/",
        "-m",
        "org.freedesktop.DBus.ListNames",
    ];
    wait_until("the keyring", || desktop.run("gdbus", &names).contains("org.freedesktop.secrets"));
    let site = Site::serve(&[("/", PAGE)]);
    let bus = desktop.env().into_iter().filter(|(name, _)| name == "DBUS_SESSION_BUS_ADDRESS");
    let agent = agent().envs(bus).config(format!("[secrets.bank]\nsites = ['{}']", site.host()));
    assert_has(agent.run(&["secret", "list"]).ok(), "not stored yet");
    assert_has(&agent.run_with_stdin(&["secret", "set", "bank"], "one\ntwo").stderr, "one line");

    let mut typing = agent.in_terminal(&["secret", "set", "Bank"], 80, 24);
    typing.wait_for("Value of bank:");
    wait_until("the echo to be off", || !typing.echoes());
    typing.keys(&format!("{SECRET}\r"));
    assert!(typing.wait_exit().success() && !typing.output().contains(CORE));
    assert_has(agent.run(&["secret", "list"]).ok(), "): in the keyring");

    let mut visit = Visit::under("browser", agent, site);
    visit.does(enter("Password", "bank"), &[SECRET]);
    assert_kept_from_the_model(&visit.driver);
    visit.driver.agent.run(&["secret", "remove", "bank"]).ok();
    visit.refuses(enter("Password", "bank"), "HELPER_UNAVAILABLE", "agent secret set bank");
    assert_eq!(visit.driver.agent.run(&["secret", "remove", "bank"]).status, 1);
}

#[test]
fn a_command_gives_its_first_line_and_each_failure_names_its_cause() {
    let (site, agent) = (Site::serve(&[("/", PAGE)]), agent().env("BANK", SECRET));
    let file = agent.root().join("word");
    fs::write(&file, format!("{SECRET}\r\nuser: ann\n")).unwrap();
    let sources = [
        ("pass", format!("command = ['cat', {file:?}]")),
        ("loud", format!("command = ['sh', '-c', 'cat $0 >&2; exit 3', {file:?}]")),
        ("nosy", "command = ['printenv', 'BANK']".into()),
        ("absent", "command = ['no-such-program']".into()),
        ("short", "command = ['echo', 'abc']".into()),
        ("unset", "env = 'UNSET'".into()),
        ("bank", "env = 'BANK'".into()),
    ];
    let config = sources
        .map(|(name, source)| format!("[secrets.{name}]\n{source}\nsites = ['{}']\n", site.host()));
    let mut visit =
        Visit::under("browser", agent.config(config.concat() + "[shell]\nmode = 'local'"), site);
    visit.does(enter("Password", "pass"), &[SECRET]);
    for (name, cause) in [
        ("loud", "status: 3"),
        ("nosy", "failed"),
        ("absent", "its command"),
        ("short", "4 to 1000"),
        ("unset", "UNSET was not set"),
    ] {
        visit.refuses(enter("Password", name), "HELPER_UNAVAILABLE", cause);
    }
    let driver = &mut visit.driver;
    driver.puppet.send(&mut driver.tui, "shell", json!({"command": "env"}));
    driver.tui.confirm();
    assert!(!driver.result().ok().contains("BANK"));
    assert_kept_from_the_model(driver);
}
