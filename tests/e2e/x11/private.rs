use super::driver::Driver;
use agent_core::{Class, ErrorCode};
use agent_desktop::private;
use agent_home::Home;
use agent_rigs::desktop::Desktop;
use agent_rigs::permits;
use agent_rigs::wait::{wait_for, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::path::Path;
use std::process::Command;

#[test]
fn a_private_desktop_runs_apps_admits_only_its_cookie_and_ends_when_dropped() {
    agent_process::use_supervisor(crate::BINARY);
    let folder = tempfile::tempdir().unwrap();
    let (ticket, _) = permits::ticket(&Home::at(folder.path()), Class::Launch, &[]);
    let desktop = private::start(&[], None, &ticket).unwrap();
    let home = ("HOME".into(), Some(folder.path().display().to_string()));
    let variables = Vec::from_iter(desktop.env().into_iter().chain([home]));

    let mut driver = Driver::with(variables.clone()).unwrap();
    let app = driver.backend.launch(&ticket, "galculator").unwrap();
    let window = driver.window("galculator");
    let has_buttons = |tree: &agent_core::backend::Tree| tree.nodes.iter().any(|it| it.name == "7");
    wait_for("its tree", || driver.backend.read_tree(&ticket, &window).ok().filter(has_buttons));

    let without_cookie = variables.iter().filter(|(name, _)| name != "XAUTHORITY").cloned();
    assert_eq!(Driver::with(without_cookie).err().unwrap().code, ErrorCode::HelperUnavailable);

    let (_, cookie) = variables.iter().find(|(name, _)| name == "XAUTHORITY").unwrap();
    drop((driver, desktop));
    assert!(!Path::new(&format!("/proc/{}", app.pid)).exists());
    assert!(!Path::new(cookie.as_ref().unwrap()).exists());
}

#[test]
fn a_server_that_takes_the_number_of_an_ended_private_desktop_is_left_alone() {
    let mut driver = crate::computer::driver::Driver::granted(crate::agent(), "private");
    driver.call(json!({"action": "observe"})).ok();
    let server = server_below(driver.tui.pid()).expect("the private desktop's server");
    let sockets = std::fs::read_to_string("/proc/net/unix").unwrap();
    let files = std::fs::read_dir(format!("/proc/{server}/fd")).unwrap().flatten();
    let files = Vec::from_iter(files.filter_map(|file| std::fs::read_link(file.path()).ok()));
    let number = sockets.lines().find_map(|line| {
        let fields = Vec::from_iter(line.split_whitespace());
        let number = fields.get(7)?.strip_prefix("/tmp/.X11-unix/X")?;
        files.contains(&format!("socket:[{}]", fields[6]).into()).then_some(number)
    });
    let display = format!(":{}", number.expect("its socket"));
    kill_process(Pid::from_raw(server as i32).unwrap(), Signal::TERM).unwrap();
    wait_until("the server to end", || !Path::new(&format!("/proc/{server}/exe")).exists());

    let host = Desktop::x11(320, 200);
    let stranger = host.spawn("Xvfb", &[&display, "-displayfd", "1", "-nolisten", "tcp"]);
    // It ends at once if the first server took that number, which serves as well.
    wait_until("another server", || !stranger.stdout().is_empty() || !stranger.is_running());
    let results = [(); 3].map(|()| driver.call(json!({"action": "observe"})));
    assert!(results.iter().all(|result| result.code() == Some("NOT_AUTHORIZED")));
    driver.tui.wait_for("`/computer on private`");
}

fn server_below(pid: u32) -> Option<u32> {
    if std::fs::read_to_string(format!("/proc/{pid}/comm")).ok()? == "Xvfb\n" {
        return Some(pid);
    }
    let children = Command::new("pgrep").args(["-P", &pid.to_string()]).output().unwrap().stdout;
    String::from_utf8_lossy(&children).lines().find_map(|child| server_below(child.parse().ok()?))
}
