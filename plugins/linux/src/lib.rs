//! The Linux backend: it picks a mechanism, and turns each input into elements' actions or events.

mod act;
mod arranging;
mod caret;
mod diagnosis;
mod elements;
mod keys;
mod mechanism;
mod menu;
mod presses;
mod quirks;
mod reading;
mod seeking;
mod sheet;
mod typist;

use agent_plugin_kit::images::Picture;
use agent_plugin_kit::types::{
    ActRequest, Acted, App, Desktop, Diagnosis, Environment, ErrorCode, Excerpt, Input, Readiness,
    Settle, Subject, TextRequest, Tree, Window,
};
use agent_plugin_kit::{Backend, Result, apps, apps_files, display};
use elements::dates;
use mechanism::Mechanism;
use std::cell::Cell;

thread_local! {
    static CONNECTED: Cell<Mechanism> = const { Cell::new(Mechanism::X11) };
}

struct Linux;

agent_plugin_kit::backend!(Linux, include_str!("../manifest.json"));

impl Backend for Linux {
    fn probe(environment: &Environment) -> Result<Readiness> {
        Ok(Mechanism::candidates(environment)?[0].readiness(environment))
    }

    fn diagnose(environment: &Environment) -> Diagnosis {
        diagnosis::diagnose(environment)
    }

    fn connect(environment: &Environment) -> Result<Readiness> {
        let mechanism = Mechanism::open_best(environment)?;
        CONNECTED.set(mechanism);
        Ok(mechanism.readiness(environment))
    }

    fn survey() -> Result<Desktop> {
        display::survey().map(Into::into)
    }

    fn capture(subject: Subject) -> Result<Picture> {
        display::capture(window_of(&subject).map(|window| window.id))
    }

    fn read_tree(window: Window) -> Result<Tree> {
        elements::read_tree(&window, CONNECTED.get().space())
    }

    fn find_out_of_view(window: Window, name: &str) -> Result<Tree> {
        seeking::find(&window, name, CONNECTED.get().space())
    }

    fn read_text(request: TextRequest) -> Result<Excerpt> {
        reading::read(&request, CONNECTED.get().space())
    }

    fn await_quiet(subject: Subject, settle: Settle, pixels: bool) -> Result<()> {
        let settle = match window_of(&subject).filter(|_| !pixels) {
            Some(window) => elements::with_time_to_tell(window, settle),
            None => settle,
        };
        act::Settling::begin(window_of(&subject), pixels)?.finish(settle).map(drop)
    }

    fn launch(name: String) -> Result<App> {
        apps::launch(&name)
    }

    fn open_file(path: &str, app: Option<&str>) -> Result<App> {
        apps_files::open_file(path, app)
    }

    fn act(request: ActRequest) -> Result<Acted> {
        let (mechanism, space) = (CONNECTED.get(), CONNECTED.get().space());
        match &request.input {
            Input::Named(named) if named.action == "menu" => menu::follow(&request, named, space),
            Input::Named(named) if named.action == "reveal" => {
                seeking::reveal(&request, named, space)
            }
            Input::Named(named) if named.action == "select_text" => {
                elements::keeping_track_of_touch(&request, || {
                    elements::selecting::select(&request, named, space)
                })
            }
            Input::Named(named) if named.action == "window" => {
                arranging::arrange(&request, named, mechanism)
            }
            Input::SetValue(set) if sheet::is_a_cell(&request, &set.element) => {
                sheet::set(&request, set, space)
            }
            Input::SetValue(set)
                if set.element.role == dates::ROLE || dates::is_a_part(&request, &set.element) =>
            {
                dates::set(&request, set, space)
            }
            Input::SetValue(set) if act::needs_its_list_open(&request, &set.element) => {
                // That still checks the value, and finds one that it has already.
                match act::act(&request, space) {
                    Err(error) if error.code == ErrorCode::NotSettable => {
                        menu::choose(&request, set, space)
                    }
                    acted => acted,
                }
            }
            Input::SelectText(select) => elements::keeping_track_of_touch(&request, || {
                match (
                    act::act_by_either_route(&request, space),
                    caret::field_of(&request, &select.element),
                ) {
                    (Err(error), Some(field)) if error.code == ErrorCode::NotSelectable => {
                        caret::select(&request, &field, select, space)
                    }
                    (acted, _) => acted,
                }
            }),
            _ => act::act(&request, space),
        }
    }
}

fn window_of(subject: &Subject) -> Option<&Window> {
    match subject {
        Subject::Desktop => None,
        Subject::Window(window) => Some(window),
    }
}
