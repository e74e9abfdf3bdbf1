//! What `agent computer doctor` says of this backend.

use crate::mechanism::Mechanism;
use agent_plugin_kit::types::{Diagnosis, Environment, Health};
use agent_plugin_kit::x11;

/// Each X extension that can be done without, and what is lost.
const OPTIONAL: [(&str, &str); 3] = [
    ("Composite", "covered windows cannot be captured"),
    ("MIT-SHM", "capture is slow"),
    ("X-Resource", "windows cannot be tied to their apps' elements"),
];

pub fn diagnose(environment: &Environment) -> Diagnosis {
    let mechanism = match Mechanism::candidates(environment) {
        Ok(ready) => ready[0],
        Err(missing) => {
            return Health::Unknown.because("no desktop was found").with_fix(missing.message);
        }
    };
    let readiness = mechanism.readiness(environment);
    let name = readiness.mechanism;
    if environment.holds("place:private") {
        return Health::Healthy.because("the programs for a private X11 desktop are installed");
    }
    if let Some(advice) = readiness.advice {
        return Health::Degraded.because(format!("only {name} can be used")).with_fix(advice);
    }
    match mechanism {
        Mechanism::X11 => check_x11(),
        // Opening these would start a capture, or put a dialog in front of the person.
        _ => Health::Healthy.because(format!("the session offers everything that {name} uses")),
    }
}

fn check_x11() -> Diagnosis {
    let extensions = match x11::open().and_then(|()| x11::extensions()) {
        Ok(extensions) => extensions,
        Err(error) => return Health::Unknown.because("x11 cannot be used").with_fix(error.message),
    };
    match OPTIONAL.iter().find(|(name, _)| !extensions.iter().any(|own| own == name)) {
        Some((name, loss)) => Health::Degraded
            .because(format!("the X server lacks {name}, so {loss}"))
            .with_fix(format!("start the X server with +extension {name}")),
        None => Health::Healthy.because("the X server answers, and has every extension x11 uses"),
    }
}
