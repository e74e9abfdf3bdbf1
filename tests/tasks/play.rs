//! Setting a task up for a model or a person, whose `agent` is started elsewhere.

use crate::platform::Platform;
use crate::stage::Stage;
use crate::task::Task;
use agent_rigs::wait::poll;
use std::fs;
use std::path::Path;

/// Says whether the task was done.
pub fn offer(task: &'static Task, platform: Platform) -> bool {
    let file = |kind| Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.{kind}", task.name));
    let (environment, done) = (file("env"), file("done"));
    _ = fs::remove_file(&done);

    let stage = Stage::set(task, platform, false);
    let home = ("HOME".to_owned(), stage.desktop.home().display().to_string());
    let export = |(name, value): (String, String)| {
        format!("export {name}={}\n", shlex::try_quote(&value).unwrap())
    };
    let exports = String::from_iter(stage.desktop.env().into_iter().chain([home]).map(export));
    // Otherwise `agent` would choose the person's own desktop, and keep its log with theirs.
    let exports =
        format!("unset DISPLAY WAYLAND_DISPLAY SWAYSOCK AT_SPI_BUS_ADDRESS AGENT_HOME\n{exports}");
    fs::write(&environment, &exports).unwrap();
    println!("Instruction: {}\n", stage.instruction());
    println!("Start agent with this, which is also in {}:\n\n{exports}", environment.display());
    println!("To have the work checked: touch {}", done.display());

    while poll(|| fs::remove_file(&done).ok()).is_none() {}
    let verdict = stage.verdict();
    _ = fs::remove_file(environment);
    match &verdict {
        Ok(()) => println!("{}: ok", task.name),
        Err(why) => println!("{}: FAILED: {why}", task.name),
    }
    verdict.is_ok()
}
