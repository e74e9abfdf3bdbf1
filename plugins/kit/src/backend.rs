//! The `backend` export, with a default for everything that a backend may lack.

use crate::bindings::exports::agent::backend2_0_0::backend::Guest;
use crate::images::Picture;
use crate::types::{
    ActRequest, Acted, App, Class, Desktop, Diagnosis, Environment, Error, ErrorCode, Excerpt,
    Health, Launched, OwnTool, Property, Readiness, Settle, Subject, TextRequest, Tree, Window,
};
use crate::{OwnResult, Properties, Result};

/// `wit/2.0.0/backend.wit` documents each function.
pub trait Backend {
    fn probe(environment: &Environment) -> Result<Readiness>;

    fn diagnose(environment: &Environment) -> Diagnosis {
        match Self::probe(environment) {
            Ok(ready) => Diagnosis {
                health: if ready.advice.is_some() { Health::Degraded } else { Health::Healthy },
                cause: format!("ready to use {}", ready.mechanism),
                fix: ready.advice,
            },
            Err(missing) => Health::Unknown.because(missing.message),
        }
    }

    fn connect(environment: &Environment) -> Result<Readiness> {
        Self::probe(environment)
    }

    fn survey() -> Result<Desktop> {
        Err(lacks("see a desktop"))
    }

    fn capture(_subject: Subject) -> Result<Picture> {
        Err(lacks("take screenshots"))
    }

    fn read_tree(_window: Window) -> Result<Tree> {
        Err(ErrorCode::StructuredStateUnavailable
            .because("this backend cannot read elements; observe with show=image"))
    }

    /// For the option `find` of `elements`.
    fn find_out_of_view(_window: Window, _name: &str) -> Result<Tree> {
        Err(lacks("find what is out of view"))
    }

    fn read_text(_request: TextRequest) -> Result<Excerpt> {
        Err(lacks("read documents"))
    }

    /// A backend with no signal to wait for returns at once.
    fn await_quiet(_subject: Subject, _settle: Settle, _pixels: bool) -> Result<()> {
        Ok(())
    }

    fn launch(_name: String) -> Result<App> {
        Err(lacks("open apps"))
    }

    /// For the option `path` of `open`.
    fn open_file(_path: &str, _app: Option<&str>) -> Result<App> {
        Err(lacks("open files"))
    }

    /// For the option `url` of `open`.
    fn open_url(_url: &str) -> Result<App> {
        Err(lacks("open addresses"))
    }

    fn act(_request: ActRequest) -> Result<Acted> {
        Err(lacks("send input"))
    }

    fn own_tools() -> Result<Vec<OwnTool>> {
        Ok(Vec::new())
    }

    fn classify(_name: String, _arguments: String) -> Result<Class> {
        Err(lacks("call tools of its own"))
    }

    fn call_own_tool(_name: String, _arguments: String) -> Result<OwnResult> {
        Err(lacks("call tools of its own"))
    }
}

fn lacks(what: &str) -> Error {
    ErrorCode::ActionUnavailable.because(format!("this backend cannot {what}; use another action"))
}

impl<B: Backend> Guest for B {
    fn probe(environment: Environment) -> Result<Readiness> {
        <B as Backend>::probe(&environment)
    }

    fn diagnose(environment: Environment) -> Diagnosis {
        <B as Backend>::diagnose(&environment)
    }

    fn connect(environment: Environment) -> Result<Readiness> {
        <B as Backend>::connect(&environment)
    }

    fn survey() -> Result<Desktop> {
        <B as Backend>::survey()
    }

    fn capture(subject: Subject) -> Result<Picture> {
        <B as Backend>::capture(subject)
    }

    fn read_tree(window: Window, options: Vec<Property>) -> Result<Tree> {
        match options.text("find") {
            Some(name) => <B as Backend>::find_out_of_view(window, name),
            None => <B as Backend>::read_tree(window),
        }
    }

    fn read_text(request: TextRequest) -> Result<Excerpt> {
        <B as Backend>::read_text(request)
    }

    fn await_quiet(subject: Subject, settle: Settle, pixels: bool) -> Result<Vec<Property>> {
        <B as Backend>::await_quiet(subject, settle, pixels).map(|()| Vec::new())
    }

    fn launch(name: String, options: Vec<Property>) -> Result<Launched> {
        let app = match (options.text("path"), options.text("url")) {
            (Some(path), _) => {
                <B as Backend>::open_file(path, Some(&*name).filter(|it| !it.is_empty()))
            }
            (None, Some(url)) => <B as Backend>::open_url(url),
            (None, None) => <B as Backend>::launch(name),
        };
        app.map(|app| Launched { app, attributes: Vec::new() })
    }

    fn act(request: ActRequest) -> Result<Acted> {
        <B as Backend>::act(request)
    }

    fn own_tools() -> Result<Vec<OwnTool>> {
        <B as Backend>::own_tools()
    }

    fn classify(name: String, arguments: String) -> Result<Class> {
        <B as Backend>::classify(name, arguments)
    }

    fn call_own_tool(name: String, arguments: String) -> Result<OwnResult> {
        <B as Backend>::call_own_tool(name, arguments)
    }
}
