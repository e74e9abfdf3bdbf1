//! Several backends under one grant, each a real component on a real X server.

use super::assert_says;
use super::components::component;
use crate::x11::driver::{Driver, click, request, text};
use agent_core::backend::{Argument, Input, Point, Settle, Subject, Target, Window, WindowKind};
use agent_core::computer::{offers, windows};
use agent_core::{CallError, Class, ErrorCode, Place};
use agent_plugins::{Catalogue, Environment, Package, Router};
use agent_rigs::desktop::{Desktop, MAGENTA, Probe};
use std::path::Path;

/// Two apps side by side. The browser has the focus.
struct Scene {
    driver: Driver,
    editor: Probe,
    browser: Probe,
    desktop: Desktop,
}

impl Scene {
    fn new() -> Self {
        let desktop = Desktop::x11(900, 400);
        let probe = |name, at| {
            desktop.probe(&["--name", name, "--title", name, "--at", at, "--size", "400x300"])
        };
        let (editor, browser) = (probe("editor", "10,30"), probe("browser", "460,30"));
        desktop.activate(desktop.wait_for_window("browser"));
        Self { driver: Driver::on(&desktop), editor, browser, desktop }
    }

    /// A catalogue in which this test component is installed, and its name there.
    fn install(&self, file: &str) -> (Catalogue, String) {
        let package = Package::read(Path::new(&component(file))).unwrap();
        package.save(&self.driver.home).unwrap();
        let name = package.manifest.name;
        let installed = [(name.clone(), package.hash)].into();
        (Catalogue::new(&self.driver.home, Default::default(), installed), name)
    }

    fn environment(&self) -> Environment {
        Environment::from_iter(self.desktop.env()).without("WAYLAND_DISPLAY")
    }

    fn add(&mut self, file: &str, misdeeds: &str) -> Result<(), CallError> {
        let (catalogue, name) = self.install(file);
        let environment = self.environment().with("ROGUE", misdeeds);
        let ticket = self.driver.ticket(Class::Observe);
        self.driver.backend.add(&catalogue, &name, environment, &ticket)
    }

    fn connect(&self, file: &str) -> Router {
        let ((catalogue, name), ticket) = (self.install(file), self.driver.ticket(Class::Observe));
        catalogue.connect(&name, &Place::Mine, self.environment(), &ticket).unwrap()
    }
}

fn middle(window: &Window) -> Point {
    Point { x: window.bounds.x + 200, y: window.bounds.y + 200 }
}

fn click_in(window: &Window) -> Input {
    click(Target::Point(middle(window)))
}

#[test]
fn a_backend_added_to_a_live_connection_serves_the_windows_that_it_claims() {
    let mut scene = Scene::new();
    let (editor, frame) = (scene.driver.window("editor"), scene.driver.window("browser"));
    scene.add("pages", "").unwrap();
    let driver = &mut scene.driver;

    let (page, now) = (driver.window("Page"), driver.survey());
    assert_eq!(driver.window("editor").id, editor.id);
    assert_eq!(now.windows.iter().filter(|window| window.id == page.id).count(), 1);
    assert_eq!(windows::front(&now, &frame.app), Some(&page));
    assert_eq!(windows::at(&now, middle(&frame)), Some(&page));
    assert_eq!(windows::active(&now), Some(&page));
    assert_eq!(driver.window("browser").kind, WindowKind::Popup);

    let ticket = driver.ticket(Class::Observe);
    let field = driver.backend.read_tree(&ticket, &page).unwrap().nodes.remove(0);
    assert_eq!((&*field.name, field.identity, field.value), ("of the page", frame.id, None));
    assert_eq!(driver.backend.read_tree(&ticket, &editor).unwrap().nodes[0].name, "editor");
    let mut quiet =
        |subject| driver.backend.await_quiet(&ticket, &subject, Settle::default(), true);
    assert_says(&quiet(Subject::Window(page.clone())).unwrap_err().message, "never settles");
    quiet(Subject::Desktop).unwrap();
    assert!(driver.capture(Subject::Window(page.clone())).unwrap().find(MAGENTA).is_some());
    driver.capture(Subject::Desktop).unwrap();

    // Only the pages' backend calls a real click a background one.
    assert!(driver.send(Some(&page), click_in(&page)).unwrap().background);
    scene.browser.wait_for("clicked", 1);
    assert!(!driver.send(Some(&editor), click_in(&editor)).unwrap().background);
    scene.editor.wait_for("clicked", 1);

    scene.browser.app.kill();
    agent_rigs::wait::wait_until("the page to go", || {
        windows::current(&driver.survey(), &page).is_none()
    });
    assert_eq!(driver.refusal(Some(&page), click_in(&editor)).code, ErrorCode::StaleState);
}

#[test]
fn the_actions_of_all_are_offered_and_each_is_sent_only_its_own() {
    let mut scene = Scene::new();
    scene.driver.backend = scene.connect("clicker");
    let offered = |scene: &Scene| {
        let features = scene.driver.backend.readiness().features;
        ["click", "elements", "perform", "type"].map(|action| offers(features, action))
    };
    assert_eq!(offered(&scene), [true, false, false, false]);
    scene.add("pages", "").unwrap();
    assert_eq!(offered(&scene), [true, true, true, false]);
    scene.add("first-wit-narrow", "").unwrap();
    assert_eq!(offered(&scene), [true; 4]);

    scene.driver = Driver::on(&scene.desktop);
    scene.add("pages", "").unwrap();
    let page = scene.driver.window("Page");
    let refusal = scene.driver.refusal(Some(&page), text("a"));
    assert_eq!(refusal.code, ErrorCode::ActionUnavailable);
    assert_says(&refusal.message, "pages has no `type`");
    assert!(scene.browser.events("key").is_empty());
}

#[test]
fn a_named_input_arrives_whole_in_version_2_and_is_refused_for_version_1() {
    let mut scene = Scene::new();
    let input = Input::Named {
        action: "click",
        targets: vec![Target::Point(Point { x: 3, y: -4 })],
        arguments: vec![("path", Argument::Texts(vec!["File".into(), "Größe".into()]))],
    };
    scene.driver.backend = scene.connect("pages");
    let echo = scene.driver.refusal(None, input.clone()).message;
    for part in [r#"action: "click""#, "x: 3, y: -4", r#"name: "path""#, r#"["File", "Größe"]"#] {
        assert_says(&echo, part);
    }
    scene.driver.backend = scene.connect("first-wit-narrow");
    assert_says(&scene.driver.refusal(None, input).message, "WIT 1.0.0");
}

#[test]
fn an_added_backend_is_held_to_its_own_manifest_and_to_each_permit() {
    let mut scene = Scene::new();
    let pointer = scene.desktop.pointer();
    // The first backend declares `apps`, and the rogue does not.
    scene.add("rogue", "capture:click act:undeclared-import").unwrap();
    let driver = &mut scene.driver;
    let window = driver.window("editor");

    let ticket = driver.ticket(Class::Input);
    let seen = driver.backend.capture(&ticket, &Subject::Window(window.clone()));
    assert_eq!(seen.err().map(|error| error.code), Some(ErrorCode::NotAuthorized));
    assert!(!ticket.was_sent());
    assert_says(&driver.refusal(Some(&window), click_in(&window)).message, "the import `apps`");
    let crashed = driver.backend.call_own_tool(&ticket, "panic", "{}");
    assert_says(&crashed.err().unwrap().message, "rogue crashed");

    // Nor does the first backend get more than the permit gives, or suffer from the other's crash.
    let looking = driver.ticket(Class::Observe);
    let sent = driver.backend.act(&looking, &request(None, click_in(&window)));
    assert_eq!(sent.unwrap_err().code, ErrorCode::NotAuthorized);
    assert_eq!((scene.desktop.pointer(), scene.editor.events("press").len()), (pointer, 0));
    driver.send(None, click_in(&window)).unwrap();
    scene.editor.wait_for("clicked", 1);
}

#[test]
fn a_grant_for_one_app_binds_every_backend() {
    let mut scene = Scene::new();
    scene.add("pages", "").unwrap();
    let page = scene.driver.window("Page");
    scene.driver.apps = &["editor"];

    assert_eq!(scene.driver.refusal(Some(&page), click_in(&page)).code, ErrorCode::NotAuthorized);
    let seen = scene.driver.capture(Subject::Window(page));
    assert_eq!(seen.err().map(|error| error.code), Some(ErrorCode::NotAuthorized));
    assert!(scene.driver.survey().windows.iter().all(|window| window.title != "Page"));
    assert!(scene.browser.events("press").is_empty());

    assert_says(&scene.add("clicker", "").unwrap_err().message, "cannot keep to some apps");
    assert!(scene.driver.backend.readiness().features.app_grants);
}
