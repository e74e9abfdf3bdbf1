//! Which ways of seeing and driving this desktop are ready, best first.

use crate::act::ACTIONS;
use crate::elements::Space;
use agent_plugin_kit::types::{Environment, Error, ErrorCode, Features, Readiness};
use agent_plugin_kit::{Result, mutter, portal, uinput, wlr, x11};

const FOR_WAYLAND: &str = "Wayland needs GNOME, a wlroots compositor, or xdg-desktop-portal with \
    your desktop's backend for it; on older GNOME, gnome-screenshot and setup-uinput.sh also work";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mechanism {
    Mutter,
    Wlr,
    Portal,
    Uinput,
    X11,
}

impl Mechanism {
    /// At least one, or else what is missing.
    pub fn candidates(environment: &Environment) -> Result<Vec<Self>> {
        if environment.os != "linux" {
            return Err(Error::not_ready("it runs only on Linux"));
        }
        if environment.holds("place:sandbox") {
            return Err(Error::not_ready("it cannot reach a sandbox's desktop"));
        }
        if environment.holds("place:private") {
            let missing = "a private desktop needs the packages xvfb openbox dbus at-spi2-core";
            let installed = environment.holds("x11:private");
            return if installed { Ok(vec![Self::X11]) } else { Err(Error::not_ready(missing)) };
        }
        let all = [Self::Mutter, Self::Wlr, Self::Portal, Self::Uinput, Self::X11];
        let ready = Vec::from_iter(all.into_iter().filter(|it| it.is_ready(environment)));
        if let Some(wanted) = environment.variable("AGENT_LINUX_MECHANISM") {
            let chosen = ready.iter().find(|it| it.name().eq_ignore_ascii_case(wanted.trim()));
            let names = Vec::from_iter(ready.iter().map(|it| it.name())).join(", ");
            return chosen.map(|it| vec![*it]).ok_or_else(|| {
                Error::not_ready(format!(
                    "AGENT_LINUX_MECHANISM is {wanted}, and only [{names}] are ready; unset it"
                ))
            });
        }
        let missing = match environment.variable("WAYLAND_DISPLAY") {
            _ if !ready.is_empty() => return Ok(ready),
            Some(_) if environment.holds("wayland:socket") => missing_for_wayland(environment),
            Some(name) => format!(
                "no compositor listens at WAYLAND_DISPLAY={name}; start agent inside the session"
            ),
            None => "there is no display: DISPLAY and WAYLAND_DISPLAY are empty or unset; start \
                     agent inside a desktop session, or use `/computer on private`"
                .into(),
        };
        Err(Error::not_ready(missing))
    }

    /// Opens the best that works. A refusal is final: asking another way would get round it.
    pub fn open_best(environment: &Environment) -> Result<Self> {
        let mut causes = Vec::new();
        for mechanism in Self::candidates(environment)? {
            match mechanism.open() {
                Err(error) if error.code == ErrorCode::HelperUnavailable => {
                    causes.push(error.message)
                }
                opened => return opened.map(|()| mechanism),
            }
        }
        Err(Error::not_ready(causes.join("; and ")))
    }

    pub fn space(self) -> Space {
        if self == Self::X11 { Space::Screen } else { Space::Window }
    }

    pub fn readiness(self, environment: &Environment) -> Readiness {
        let mut features = Features::WINDOWS | Features::ELEMENTS;
        features.set(Features::APP_GRANTS, self == Self::X11);
        let has_clipboard = self.has_clipboard(environment);
        let actions = ACTIONS.iter().copied().filter(|action| *action != "paste" || has_clipboard);
        let advice = self.advice(environment);
        Readiness { advice, ..Readiness::new(self.name(), features, actions) }
    }

    fn has_clipboard(self, environment: &Environment) -> bool {
        match self {
            Self::Portal => environment.holds("wayland:zwlr_data_control_manager_v1"),
            other => other != Self::Uinput,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mutter => "mutter",
            Self::Wlr => "wlroots",
            Self::Portal => "portal",
            Self::Uinput => "uinput",
            Self::X11 => "x11",
        }
    }

    fn is_ready(self, environment: &Environment) -> bool {
        let needs: &[&str] = match self {
            Self::Mutter => &["wayland:bus:org.gnome.Mutter.RemoteDesktop", "wayland:pipewire"],
            Self::Wlr => &[
                "wayland:zwlr_screencopy_manager_v1",
                "wayland:zwlr_virtual_pointer_manager_v1",
                "wayland:zwp_virtual_keyboard_manager_v1",
            ],
            Self::Portal => &["wayland:bus:org.freedesktop.portal.Desktop", "wayland:pipewire"],
            Self::Uinput => {
                &["wayland:bus:org.gnome.Shell", "program:gnome-screenshot", "wayland:uinput"]
            }
            Self::X11 => return environment.variable("DISPLAY").is_some(),
        };
        needs.iter().all(|fact| environment.holds(fact))
    }

    fn advice(self, environment: &Environment) -> Option<String> {
        let is_wayland = environment.variable("WAYLAND_DISPLAY").is_some()
            || environment.variable("XDG_SESSION_TYPE") == Some("wayland");
        match self {
            Self::X11 if is_wayland && !environment.holds("place:private") => {
                let missing = missing_for_wayland(environment);
                Some(format!("x11 sees only the X apps of a Wayland session. {missing}"))
            }
            Self::Wlr if environment.variable("SWAYSOCK").is_none() => {
                Some("with sway and its SWAYSOCK, windows have trees and can be clicked".into())
            }
            Self::Portal if !self.has_clipboard(environment) => {
                Some("on GNOME, Plasma or wlroots, any text can be typed and pasted".into())
            }
            Self::Portal if !environment.holds("wayland:bus:org.kde.KWin") => {
                Some("on GNOME, Plasma or sway, windows have places and can be clicked".into())
            }
            Self::Uinput => {
                Some("with PipeWire running, capture is faster and any text can be typed".into())
            }
            _ => None,
        }
    }

    fn open(self) -> Result<()> {
        match self {
            Self::X11 => x11::open(),
            Self::Wlr => wlr::open(),
            Self::Mutter => mutter::open(),
            Self::Portal => portal::open(),
            Self::Uinput => uinput::open(),
        }
    }
}

fn missing_for_wayland(environment: &Environment) -> String {
    if !environment.holds("wayland:bus:org.gnome.Shell") {
        return FOR_WAYLAND.into();
    }
    let needs = [
        ("program:gnome-screenshot", "gnome-screenshot"),
        ("wayland:uinput", "a writable /dev/uinput, which setup-uinput.sh gives"),
    ];
    let missing = needs.into_iter().filter(|(fact, _)| !environment.holds(fact));
    let missing = Vec::from_iter(missing.map(|(_, name)| name)).join(" and ");
    format!("GNOME needs pipewire and wireplumber running, or else {missing}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_wayland(facts: &[&str]) -> Result<Vec<Mechanism>> {
        Mechanism::candidates(&Environment {
            os: "linux".into(),
            variables: vec![("WAYLAND_DISPLAY".into(), "wayland-9".into())],
            facts: facts.iter().map(|fact| fact.to_string()).collect(),
        })
    }

    #[test]
    fn each_thing_that_is_missing_is_named() {
        let gnome = ["wayland:socket", "wayland:bus:org.gnome.Shell", "program:gnome-screenshot"];
        assert!(on_wayland(&[]).unwrap_err().message.contains("no compositor listens"));
        assert!(on_wayland(&gnome[..1]).unwrap_err().message.contains("xdg-desktop-portal"));
        let missing = on_wayland(&gnome).unwrap_err().message;
        assert!(missing.contains("pipewire") && missing.contains("or else a writable /dev/uinput"));
        assert_eq!(
            on_wayland(&[&gnome[..], &["wayland:uinput"]].concat()).unwrap(),
            [Mechanism::Uinput]
        );
    }
}
