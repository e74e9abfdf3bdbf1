//! The AIO Sandbox backend: its files, a persistent shell, and its desktop.

mod client;
mod desktop;
mod files;
mod input;
mod shell;

mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/1.0.0",
        world: "sandbox",
        with: { "agent:backend/types@1.0.0": agent_plugin_kit::bindings::agent::backend1_0_0::types },
    });
}

use agent_plugin_kit::Result;
use bindings::exports::agent::backend::workspace::{
    self, Command, Entry, Fault, Found, Job, Progress,
};

struct Aio;

agent_plugin_kit::backend!(Aio, include_str!("../manifest.json"));
bindings::export!(Aio with_types_in bindings);

impl workspace::Guest for Aio {
    fn read(path: String, offset: u64, length: u32) -> Result<Result<Vec<u8>, Fault>> {
        files::answer(|| files::read(&path, offset, length))
    }

    fn write(path: String, content: String) -> Result<Result<(), Fault>> {
        files::answer(|| files::write(&path, &content))
    }

    fn create(path: String, content: String) -> Result<Result<(), Fault>> {
        files::answer(|| files::create(&path, &content))
    }

    fn entries(path: String) -> Result<Result<Vec<Entry>, Fault>> {
        files::answer(|| files::entries(&path))
    }

    fn find(path: String, glob: String, most: u32) -> Result<Result<Found, Fault>> {
        files::answer(|| files::find(&path, &glob, most))
    }

    fn start(job: Job, command: Command) -> Result<()> {
        shell::start(&job, &command)
    }

    fn look(job: Job) -> Result<Progress> {
        shell::look(&job)
    }

    fn stop(job: Job) -> Result<()> {
        shell::stop(&job)
    }

    fn close(job: Job) -> Result<()> {
        shell::close(&job)
    }
}
