//! The whole environment of the driver and of its installer. No key is on these lists.

use std::collections::BTreeMap;

pub type Variables = BTreeMap<String, String>;

const FORCED: [(&str, &str); 3] = [
    ("CUA_DRIVER_RS_TELEMETRY_ENABLED", "false"),
    ("CUA_TELEMETRY_ENABLED", "false"),
    ("CUA_DRIVER_RS_UPDATE_CHECK", "false"),
];

#[cfg(not(windows))]
const PATHS: &[&str] = &["PATH", "HOME", "TMPDIR"];
#[cfg(windows)]
const PATHS: &[&str] = &[
    "PATH",
    "PATHEXT",
    "SystemRoot",
    "SystemDrive",
    "windir",
    "ComSpec",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "PROCESSOR_ARCHITECTURE",
    "TEMP",
    "TMP",
];

/// Apps that the driver opens inherit its environment, and need these to find their settings.
const PERSON: &[&str] = &[
    "USER",
    "USERNAME",
    "LOGNAME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_DATA_DIRS",
];

const ENABLE_WAYLAND: &str = "CUA_DRIVER_RS_ENABLE_WAYLAND";

const DESKTOP: &[&str] = &[
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
    "XAUTHORITY",
    "DBUS_SESSION_BUS_ADDRESS",
    "HYPRLAND_INSTANCE_SIGNATURE",
    ENABLE_WAYLAND,
];

const NETWORK: &[&str] = &[
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
];

/// `get` reads the environment of the desktop that the driver is to use.
pub fn driver_variables(get: impl Fn(&str) -> Option<String>) -> Variables {
    let mut variables = pick(&[PATHS, PERSON, DESKTOP], get);
    if variables.get("WAYLAND_DISPLAY").is_some_and(|display| !display.is_empty()) {
        variables.entry(ENABLE_WAYLAND.into()).or_insert("1".into());
    }
    // We wait for the UI ourselves, so the driver need not watch for new windows after each input.
    variables.insert("CUA_DRIVER_WINDOW_CHANGE_TIMEOUT_MS".into(), "0".into());
    variables
}

pub(crate) fn installer_variables() -> Variables {
    pick(&[PATHS, NETWORK], |name| std::env::var(name).ok())
}

fn pick(lists: &[&[&str]], get: impl Fn(&str) -> Option<String>) -> Variables {
    let passed = lists.concat().into_iter().filter_map(|name| Some((name.into(), get(name)?)));
    passed.chain(FORCED.map(|(name, value)| (name.into(), value.into()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn given(pairs: &[(&str, &str)]) -> Variables {
        driver_variables(|name| Some(pairs.iter().find(|(own, _)| *own == name)?.1.into()))
    }

    #[test]
    fn wayland_is_enabled_on_a_wayland_display_unless_already_chosen() {
        let enabled = |pairs| given(pairs).remove(ENABLE_WAYLAND);
        assert_eq!(enabled(&[]), None);
        assert_eq!(enabled(&[("WAYLAND_DISPLAY", "")]), None);
        assert_eq!(enabled(&[("WAYLAND_DISPLAY", "w")]), Some("1".into()));
        assert_eq!(enabled(&[("WAYLAND_DISPLAY", "w"), (ENABLE_WAYLAND, "")]), Some("".into()));
        assert_eq!(enabled(&[("WAYLAND_DISPLAY", "w"), (ENABLE_WAYLAND, "0")]), Some("0".into()));
    }
}
