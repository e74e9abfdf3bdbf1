use super::driver::Driver;
use agent_core::{Class, ErrorCode};
use agent_desktop::private;
use agent_home::Home;
use agent_rigs::permits;
use agent_rigs::wait::wait_for;
use std::path::Path;

#[test]
fn a_private_desktop_runs_apps_admits_only_its_cookie_and_ends_when_dropped() {
    agent_process::use_supervisor(crate::BINARY);
    let folder = tempfile::tempdir().unwrap();
    let (ticket, _) = permits::ticket(&Home::at(folder.path()), Class::Launch, &[]);
    let desktop = private::start(&[], &ticket).unwrap();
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
