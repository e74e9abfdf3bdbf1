//! The desktops that tasks run on, and the tasks that cannot run on each.

use crate::task::Task;
use agent_rigs::desktop::Desktop;
use clap::ValueEnum;

/// These cannot draw on Wayland, and the desktops have no Xwayland. A task's name has its apps.
const APPS_THAT_NEED_X11: [&str; 2] = ["gimp", "vlc"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Platform {
    X11,
    Gnome,
    Sway,
}

impl Platform {
    pub fn start(self) -> Desktop {
        let start = match self {
            Self::X11 => Desktop::x11,
            Self::Gnome => Desktop::gnome,
            Self::Sway => Desktop::sway,
        };
        start(1600, 1000)
    }

    /// Why the task cannot run here, if it cannot.
    pub fn obstacle(self, task: &Task) -> Option<String> {
        let app = task.name.split('-').find(|word| APPS_THAT_NEED_X11.contains(word))?;
        (self != Self::X11).then(|| format!("{app} needs X11"))
    }
}
