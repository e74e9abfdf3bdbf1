//! Repeating a task by the flow that was saved from it, on a fresh profile at another size.

use crate::platform::Platform;
use crate::solver::unattended;
use crate::stage::Stage;
use crate::task::{Task, Verdict};
use agent_rigs::wait::poll_for;
use std::path::{Path, PathBuf};
use std::time::Duration;

const SCREEN: (u32, u32) = (1920, 1080);
const WINDOWS: (u32, u32) = (1340, 900);
const TIME_FOR_A_FLOW: Duration = Duration::from_secs(240);

pub fn file_of(task: &Task, folder: &Path) -> PathBuf {
    folder.join(format!("{}.json", task.name))
}

/// The flow, fit for any set-up of its task.
pub fn portable(flow: String, stage: &Stage) -> String {
    stage.particulars().iter().fold(flow, |flow, (name, own)| flow.replace(own, name))
}

/// A failure begins with what came of it: `stopped`, `damaged` or `false success`.
pub fn repeat(task: &'static Task, flow: &str, screen: &mut Option<Vec<u8>>) -> Verdict {
    let stage = Stage::on_a_screen(task, Platform::X11, SCREEN, false);
    stage.desktop.resize_windows(WINDOWS.0, WINDOWS.1);
    let flow =
        stage.particulars().iter().fold(flow.to_owned(), |it, (name, own)| it.replace(name, own));
    let (agent, _puppet) = unattended(false);
    let agent = agent.envs(stage.desktop.env());
    agent.write("flow.json", flow);
    let mut tui = agent.tui(&["--share"]);
    tui.wait_for_footer("computer on");
    tui.say("/flow run flow.json");
    let ends = [
        "The flow is done",
        "The flow stopped",
        "The flow failed",
        "Will you do a step",
        "Password for the flow",
    ];
    let end = poll_for(TIME_FOR_A_FLOW, || ends.into_iter().find(|end| tui.shows(end)));
    let verdict = stage.verdict();
    let Err(why) = verdict else { return verdict };
    *screen = Some(stage.desktop.screenshot().to_png());
    let shown = tui.screen();
    let told = &shown[end.and_then(|end| shown.find(end)).unwrap_or(0)..];
    let told = Vec::from_iter(told.split_whitespace().take(60)).join(" ");
    Err(match stage.is_undamaged() {
        _ if end == Some(ends[0]) => format!("false success: {why}"),
        Err(damage) => format!("damaged: {damage}; {told}"),
        Ok(()) if stage.is_untouched() => format!("stopped, with nothing saved or sent: {told}"),
        Ok(()) => format!("stopped partway ({why}): {told}"),
    })
}
