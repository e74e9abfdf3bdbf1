//! The desktops that tasks run on, and the tasks that cannot run on each.

use crate::solver::{Seat, unattended};
use crate::task::Task;
use agent_rigs::desktop::Desktop;
use clap::ValueEnum;

/// These cannot draw on Wayland, and the desktops have no Xwayland. A task's name has its apps.
const APPS_THAT_NEED_X11: [&str; 2] = ["gimp", "vlc"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Platform {
    X11,
    Gnome,
    Plasma,
    Sway,
    /// The product's own, with the task's files in the workspace.
    Confined,
}

impl Platform {
    /// A confined desktop comes with the session that has started it.
    pub fn start(self, (width, height): (u32, u32), asks_first: bool) -> (Desktop, Option<Seat>) {
        let start = match self {
            Self::Confined => {
                let (agent, puppet) = unattended(asks_first);
                let (desktop, tui) = Desktop::confined(agent, &puppet);
                return (desktop, Some(Seat { tui, puppet }));
            }
            Self::X11 => Desktop::x11,
            Self::Gnome => Desktop::gnome,
            Self::Plasma => Desktop::plasma,
            Self::Sway => Desktop::sway,
        };
        (start(width, height), None)
    }

    /// Why the task cannot run here, if it cannot.
    pub fn obstacle(self, task: &Task) -> Option<String> {
        let app = task.name.split('-').find(|word| APPS_THAT_NEED_X11.contains(word))?;
        matches!(self, Self::Gnome | Self::Plasma | Self::Sway).then(|| format!("{app} needs X11"))
    }
}
