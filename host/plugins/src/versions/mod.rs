//! The versions of `wit/`, each with one adapter from its exports to the core's types.

#[macro_use]
mod shared;
mod v1;
mod v2;

use crate::bindings::types::Environment;
use crate::plugin::Answer;
use crate::state::State;
use crate::{Diagnosis, OwnResult};
use agent_core::Class;
use agent_core::backend::{
    ActRequest, Acted, App, Desktop, Excerpt, OwnTool, Readiness, Rect, Settle, Subject,
    TextRequest, Tree, Window,
};
use agent_image::Pixels;
use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

/// A major version. A minor release only adds interfaces, and shares its major's adapter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Version {
    V1,
    #[default]
    V2,
}

/// Each version, with its major number and its latest minor one.
const SUPPORTED: [(Version, u32, u32); 2] = [(Version::V1, 1, 0), (Version::V2, 2, 0)];

/// The `backend` export of one instance. `wit/2.0.0/backend.wit` documents each function.
pub(crate) trait Exports: Send {
    fn probe(&self, store: &mut Store<State>, environment: &Environment) -> Answer<Readiness>;
    fn diagnose(&self, store: &mut Store<State>, environment: &Environment) -> Answer<Diagnosis>;
    fn connect(&self, store: &mut Store<State>, environment: &Environment) -> Answer<Readiness>;
    fn survey(&self, store: &mut Store<State>) -> Answer<Desktop>;
    fn capture(&self, store: &mut Store<State>, subject: Subject) -> Answer<(Pixels, Rect)>;
    fn read_tree(
        &self,
        store: &mut Store<State>,
        window: Window,
        find: Option<&str>,
    ) -> Answer<Tree>;
    fn read_text(&self, store: &mut Store<State>, request: TextRequest) -> Answer<Excerpt>;
    fn await_quiet(
        &self,
        store: &mut Store<State>,
        subject: Subject,
        settle: Settle,
        pixels: bool,
    ) -> Answer<()>;
    /// `with` is an option of `open`, and its value.
    fn launch(
        &self,
        store: &mut Store<State>,
        name: &str,
        with: Option<(&str, &str)>,
    ) -> Answer<App>;
    fn act(&self, store: &mut Store<State>, request: ActRequest) -> Answer<Acted>;
    fn own_tools(&self, store: &mut Store<State>) -> Answer<Vec<OwnTool>>;
    fn classify(&self, store: &mut Store<State>, name: &str, arguments: &str) -> Answer<Class>;
    fn use_own_tool(
        &self,
        store: &mut Store<State>,
        name: &str,
        arguments: &str,
    ) -> Answer<OwnResult>;
}

impl Version {
    /// The one that serves a component built for `text`, such as `2.0.0`.
    pub(crate) fn serving(text: &str) -> Option<Self> {
        let mut numbers = text.split('.').map(str::parse::<u32>);
        let (major, minor) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
        SUPPORTED.iter().find(|own| own.1 == major && own.2 >= minor).map(|own| own.0)
    }

    /// In words, for an error.
    pub(crate) fn supported() -> String {
        SUPPORTED.map(|(_, major, minor)| format!("{major}.{minor}")).join(" and ")
    }

    /// Whether a component has this version's export. None of its code runs.
    pub(crate) fn check(self, prepared: InstancePre<State>) -> wasmtime::Result<()> {
        match self {
            Self::V1 => crate::bindings::PluginPre::new(prepared).map(drop),
            Self::V2 => v2::bindings::ExporterPre::new(prepared).map(drop),
        }
    }

    pub(crate) fn bind(
        self,
        store: &mut Store<State>,
        instance: &Instance,
    ) -> wasmtime::Result<Box<dyn Exports>> {
        Ok(match self {
            Self::V1 => Box::new(
                crate::bindings::Plugin::new(store, instance)?.agent_backend_backend().clone(),
            ),
            Self::V2 => Box::new(
                v2::bindings::Exporter::new(store, instance)?.agent_backend2_0_0_backend().clone(),
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;
    use std::path::Path;

    const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

    #[test]
    fn each_supported_version_is_the_package_in_its_folder() {
        for (version, major, minor) in SUPPORTED {
            let text = format!("{major}.{minor}.0");
            let world = fs::read_to_string(format!("{ROOT}/wit/{text}/world.wit")).unwrap();
            assert!(world.starts_with(&format!("package agent:backend@{text};")));
            assert_eq!(Version::serving(&text), Some(version));
        }
    }

    #[test]
    fn the_first_version_is_still_as_it_was_released() {
        let files = |folder: &str| {
            let entries = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().flatten();
            let read = entries.map(|it| (it.file_name(), fs::read_to_string(it.path()).unwrap()));
            std::collections::BTreeMap::from_iter(read)
        };
        assert_eq!(files("wit/1.0.0"), files("tests/fixtures/plugins/first-wit/wit"));
    }
}
