//! Which way of seeing and driving this desktop is the best one that is ready.

use crate::elements::Space;
use agent_plugin_kit::types::{Environment, Features, Readiness};
use agent_plugin_kit::{Result, x11};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mechanism {
    X11,
}

impl Mechanism {
    /// Or what is missing.
    pub fn choose(environment: &Environment) -> Result<Self, String> {
        if environment.os != "linux" {
            return Err("it runs only on Linux".into());
        }
        if environment.holds("place:sandbox") {
            return Err("it cannot reach a sandbox's desktop".into());
        }
        if environment.holds("place:private") {
            let programs = ["program:Xvfb", "program:openbox", "program:dbus-daemon"];
            return programs.iter().all(|it| environment.holds(it)).then_some(Self::X11).ok_or(
                "a private desktop needs: sudo apt-get install xvfb openbox dbus at-spi2-core"
                    .into(),
            );
        }
        match environment.variable("DISPLAY") {
            Some(_) => Ok(Self::X11),
            None => Err("there is no display: DISPLAY is empty or unset. Start agent inside a \
                         desktop session, or use `/computer on private`"
                .into()),
        }
    }

    pub fn open(self) -> Result<()> {
        x11::open()
    }

    pub fn space(self) -> Space {
        Space::Screen
    }

    pub fn readiness(self, _: &Environment) -> Readiness {
        let features = Features::WINDOWS | Features::ELEMENTS | Features::LAUNCH | Features::PASTE;
        Readiness {
            mechanism: "x11".into(),
            features: features | Features::APP_GRANTS,
            advice: None,
        }
    }
}
