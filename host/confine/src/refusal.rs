//! Why nothing can be confined. Each error names the cause and the fix.

use agent_core::text::one_line;
use agent_core::{CallError, ErrorCode};
use std::path::PathBuf;
use std::{fs, io};

/// A kernel setting, the value with which it forbids user namespaces, and the fix.
const SWITCHES: [(&str, &str, &str); 3] = [
    ("user/max_user_namespaces", "0", "run `sudo sysctl user.max_user_namespaces=15000`"),
    (
        "kernel/unprivileged_userns_clone",
        "0",
        "run `sudo sysctl kernel.unprivileged_userns_clone=1`",
    ),
    (
        "kernel/apparmor_restrict_unprivileged_userns",
        "1",
        "let bwrap have them: install apparmor-profiles, link \
         /usr/share/apparmor/extra-profiles/bwrap-userns-restrict into /etc/apparmor.d, and reload \
         AppArmor",
    ),
];

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("confinement needs Linux; use a sandbox instead")]
    NotLinux,
    #[error("bwrap is not on PATH; install the package bubblewrap")]
    NoProgram,
    #[error("{0}")]
    NoWorkspace(String),
    #[error("the workspace {} {why}; start agent in a project's folder, or set shell.workspace", .path.display())]
    Workspace { path: PathBuf, why: String },
    #[error("{} in shell.read {why}; correct that setting", .path.display())]
    Readable { path: PathBuf, why: String },
    #[error("user namespaces are off or restricted here ({cause}); {fix}")]
    NoNamespaces { cause: String, fix: &'static str },
    #[error(
        "with the network on, only Landlock of Linux 6.12 or later keeps your display and buses \
         out of reach, and this kernel lacks it; set shell.network to false"
    )]
    NoLandlock,
    #[error(
        "git would use {}, which is a link and so cannot be kept read-only; put the real file \
         there, or name the real folder in core.hooksPath", .0.display()
    )]
    LinkInGit(PathBuf),
    #[error("git cannot read the settings of {}; mend what `git config --list` says there", .0.display())]
    UnreadableRepository(PathBuf),
    #[error("the workspace holds over {0} repositories; start agent in one of them")]
    TooManyRepositories(usize),
    #[error("{} cannot be kept read-only ({cause}); check its permissions", .path.display())]
    Unguarded { path: PathBuf, cause: io::Error },
    #[error("bubblewrap did not start ({0}); check its installation")]
    Failed(String),
}

impl Refusal {
    /// From what bubblewrap printed before it ended.
    pub fn explaining(printed: &str) -> Self {
        let printed = one_line(printed.trim(), 300);
        let signs = ["namespace", "uid map", "loopback", "Operation not permitted"];
        if !signs.iter().any(|sign| printed.contains(sign)) {
            return Self::Failed(printed);
        }
        let is_set = |name: &str, value: &str| {
            fs::read_to_string(format!("/proc/sys/{name}")).is_ok_and(|own| own.trim() == value)
        };
        match SWITCHES.into_iter().find(|(name, value, _)| is_set(name, value)) {
            Some((name, value, fix)) => {
                Self::NoNamespaces { cause: format!("{} is {value}", name.replace('/', ".")), fix }
            }
            None => Self::NoNamespaces {
                cause: printed,
                fix: "if this is a container, let it make namespaces and mounts",
            },
        }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<Refusal> for CallError {
    fn from(refusal: Refusal) -> Self {
        ErrorCode::HelperUnavailable.because(format!("nothing was run: {refusal}"))
    }
}
