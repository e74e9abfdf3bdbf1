//! The main views at 80 by 24, from fixed updates.

use super::draw;
use crate::tui::app::App;
use agent_core::session::{Connection, Op, Prompt, Status, Update};
use agent_core::{
    Event, Grant, Lifetime, Place, SavedChoice, Scope, Seq, SessionId, SessionSummary, Source,
    Surface, Terms, Time,
};
use crossterm::event::{self, KeyCode};
use insta::assert_snapshot;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use std::time::Instant;

fn screen(app: &mut App, columns: u16, rows: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(columns, rows)).unwrap();
    terminal.draw(|frame| draw(app, frame)).unwrap();
    terminal.backend().to_string().replace(env!("CARGO_PKG_VERSION"), "x.y.z")
}

fn press(app: &mut App, code: KeyCode) {
    app.input(event::Event::Key(code.into()), Instant::now());
}

fn with_access() -> App {
    let grant = Grant {
        scopes: vec![Scope::Capture, Scope::Control],
        terms: Terms { apps: vec!["mousepad".into()], ..Terms::whole(Place::Private) },
        lifetime: Lifetime::Saved,
        source: Source::Command,
    };
    let granted = agent_core::Entry::from(Event::Granted(grant)).at(Seq(3), Time(0), None);
    let mut status = Status {
        connection: Connection::On,
        access: "The model can see and use a private desktop.".into(),
        model: Some("some-model".into()),
        shell_mode: "none",
        shell_place: "/home/me/work".into(),
        backend: vec![("Backend", "linux".into()), ("Mechanism", "X11".into())],
        ..Status::default()
    };
    status.consent.apply(&granted);
    let mut app = App::new();
    app.update(Update::Recorded(granted));
    app.update(Update::Status(Box::new(status)));
    app
}

fn ask(app: &mut App, secret: bool) {
    let text = ["The first thing to know.", "And the second."].map(String::from).into();
    let prompt = Prompt {
        id: 1,
        title: "Allow it?".into(),
        text,
        confirm: "Allow".into(),
        secret,
        ..Prompt::default()
    };
    app.update(Update::Prompt(Some(prompt)));
    agent_rigs::wait::wait_until("its buttons", || screen(app, 80, 24).contains("Cancel"));
}

#[test]
fn first_screen() {
    assert_snapshot!(screen(&mut App::new(), 80, 24));
}

#[test]
fn hints() {
    let mut app = with_access();
    "/co".chars().for_each(|c| press(&mut app, KeyCode::Char(c)));
    assert_snapshot!(screen(&mut app, 80, 24));
}

#[test]
fn prompt() {
    let mut app = App::new();
    ask(&mut app, false);
    assert_snapshot!(screen(&mut app, 80, 24));
}

#[test]
fn secret_prompt() {
    let mut app = App::new();
    ask(&mut app, true);
    "hunter2".chars().for_each(|c| press(&mut app, KeyCode::Char(c)));
    press(&mut app, KeyCode::Tab);
    assert_snapshot!(screen(&mut app, 80, 24));
}

#[test]
fn dashboard() {
    let mut app = with_access();
    app.submit("/computer".into());
    assert_snapshot!(screen(&mut app, 80, 36));
}

#[test]
fn help() {
    let mut app = App::new();
    app.submit("/help".into());
    assert_snapshot!(screen(&mut app, 80, 36));
}

#[test]
fn sessions() {
    let session = |id: u64, hours: u64, choice, title: &str| {
        let created = agent_core::Entry::from(Event::SessionCreated { surface: Surface::Tui });
        let time = Time(agent_home::now().0 - hours * 3_600_000);
        let summary =
            SessionSummary::begin(&created.at(Seq(1), time, Some(SessionId(id << 48)))).unwrap();
        (SessionSummary { choice, calls: hours, ..summary }, Some(title.to_owned()))
    };
    let mut app = App::new();
    app.submit("/resume".into());
    app.update(Update::Sessions {
        sessions: vec![
            session(0xbeef, 1, SavedChoice::On(Terms::whole(Place::Mine)), "Fill in the form"),
            session(0xcafe, 72, SavedChoice::Unset, &"A long\nfirst message. ".repeat(9)),
        ],
        complete: true,
    });
    assert_snapshot!(screen(&mut app, 80, 24));
}

#[test]
fn every_view_fits_any_terminal() {
    for open in ["/computer", "/help", "/resume", "/nothing", "a question"] {
        let mut app = with_access();
        app.submit(open.into());
        if open == "a question" {
            ask(&mut app, true);
        }
        app.composer.set("/c 天气很好\nand more");
        for (columns, rows) in (1..14).flat_map(|columns| (0..12).map(move |rows| (columns, rows)))
        {
            let shown = screen(&mut app, columns, rows);
            assert!(columns < 11 || rows == 0 || shown.contains("computer on"), "{shown}");
        }
    }
}

#[test]
fn a_finished_install_goes_on_only_if_the_person_is_idle() {
    let mut app = App::new();
    press(&mut app, KeyCode::Char('x'));
    app.update(Update::SetupInstalled);
    assert!(app.ops.is_empty() && screen(&mut app, 80, 24).contains("/computer setup again"));
    press(&mut app, KeyCode::Backspace);
    app.update(Update::SetupInstalled);
    assert_eq!(app.ops, [Op::Setup]);
}
