//! Cua's official installer, run under the supervisor.

use crate::variables::installer_variables;
use crate::{DRIVER, find_driver};
use agent_home::Home;
use agent_process::{Spec, Supervised, find_program};
use agent_ticket::POLL;
use std::env::{self, consts::OS};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tokio_util::sync::CancellationToken;

const FOLDER: &str = "logs";
const DOWNLOAD_TIME: Duration = Duration::from_secs(120);
const INSTALL_TIME: Duration = Duration::from_secs(30 * 60);
const OPT_OUT_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug)]
pub struct Installer {
    os: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InstallError {
    #[error("the install was cancelled; files that it had written stay")]
    Cancelled,
    /// The cause and the next step.
    #[error("{0}")]
    Failed(String),
}

/// One run of the installer.
struct Run<'a> {
    log: File,
    log_path: PathBuf,
    folder: &'a Path,
    stop: &'a CancellationToken,
}

impl Installer {
    pub fn for_this_platform() -> Self {
        Self { os: OS }
    }

    /// The script's address.
    pub fn source(&self) -> &'static str {
        match self.os {
            "windows" => "https://cua.ai/driver/install.ps1",
            _ => "https://cua.ai/driver/install.sh",
        }
    }

    /// What the person is told before confirming, as paragraphs.
    pub fn prompt(&self) -> Vec<String> {
        let (shell, places) = match self.os {
            "windows" => (
                "PowerShell and -NoAutoStart",
                r"~\.cua-driver and %LOCALAPPDATA%\Programs\Cua\cua-driver\bin",
            ),
            "macos" => {
                ("Bash", "~/.cua-driver, a link in ~/.local/bin and /Applications/CuaDriver.app")
            }
            _ => ("Bash", "~/.cua-driver and a link in ~/.local/bin"),
        };
        let mut paragraphs = vec![
            format!("This downloads Cua's installer, {}, and runs it with {shell}.", self.source()),
            format!("It writes {places}. It is asked not to edit PATH or your shell profile."),
            "It may replace Cua's files and stop its old daemons.".into(),
            "Cua's telemetry is then turned off. Installing gives no desktop access.".into(),
        ];
        if self.os == "windows" {
            paragraphs.push(
                "It may re-register a scheduled task, and elevated work can outlive a cancel."
                    .into(),
            );
        }
        paragraphs
    }

    pub fn log_path(&self, home: &Home) -> PathBuf {
        home.path().join(FOLDER).join("cua-install.log")
    }

    /// Blocks until the driver is installed with its telemetry off, and leaves no process behind.
    /// A driver that is already there is left as it is.
    pub fn run(&self, home: &Home, stop: &CancellationToken) -> Result<(), InstallError> {
        if find_driver().is_some() {
            return Ok(());
        }
        let log_path = self.log_path(home);
        let prepared = home
            .folder(FOLDER)
            .and_then(|logs| Ok((create_private(&log_path)?, tempfile::tempdir_in(logs)?)));
        let (log, folder) = prepared.map_err(|error| {
            let log = log_path.display();
            InstallError::Failed(format!("cannot write {log}: {error}; make that folder writable"))
        })?;
        let run = Run { log, log_path, folder: folder.path(), stop };

        // A script that is saved first cannot run half of itself when the download breaks off.
        let script = run.folder.join(self.source().rsplit('/').next().unwrap_or_default());
        let download = needed("curl")?
            .args(["-q", "-fsSL", "--proto", "=https", "--proto-redir", "=https", "-o"])
            .arg(&script)
            .arg(self.source());
        let again = "then run `/computer setup` again";
        run.step("the download", download, DOWNLOAD_TIME, again)?;
        run.step("Cua's installer", self.interpreter(&script)?, INSTALL_TIME, again)?;
        let driver = find_driver()
            .ok_or_else(|| run.failure(&format!("the installer left no {DRIVER}"), again))?;
        let opt_out = Spec::new(driver).args(["telemetry", "disable"]);
        let by_hand = format!("then run `{DRIVER} telemetry disable` yourself");
        run.step("turning Cua's telemetry off", opt_out, OPT_OUT_TIME, &by_hand)
    }

    fn interpreter(&self, script: &Path) -> Result<Spec, InstallError> {
        Ok(match self.os {
            "windows" => needed("powershell")?
                .args(["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"])
                .arg(script)
                .args(["-NoAutoStart", "-NoPathUpdate"]),
            _ => {
                needed("bash")?.args(["--noprofile", "--norc"]).arg(script).arg("--no-modify-path")
            }
        })
    }
}

impl Run<'_> {
    fn step(&self, what: &str, spec: Spec, time: Duration, next: &str) -> Result<(), InstallError> {
        let failed = |how: String| self.failure(&format!("{what} {how}"), next);
        let mut helper =
            self.spawn(what, spec).map_err(|error| failed(format!("could not start: {error}")))?;
        let start = Instant::now();
        while !self.stop.is_cancelled() {
            match helper.wait_timeout(POLL) {
                Ok(Some(status)) if status.success() => return Ok(()),
                Ok(Some(status)) => return Err(failed(format!("failed ({status})"))),
                Ok(None) if start.elapsed() < time => {}
                Ok(None) => return Err(failed(format!("took over {} s", time.as_secs()))),
                Err(error) => return Err(failed(format!("was lost: {error}"))),
            }
        }
        Err(InstallError::Cancelled)
    }

    fn spawn(&self, what: &str, spec: Spec) -> io::Result<Supervised> {
        writeln!(&self.log, "== {what}")?;
        // Newer installers would also register the driver with other agents and try the screen.
        let restraints =
            ["CUA_DRIVER_NO_MODIFY_PATH", "CUA_DRIVER_NO_CONNECT", "CUA_DRIVER_NO_TEST"];
        let spec =
            spec.env_clear().envs(installer_variables()).envs(restraints.map(|it| (it, "1")));
        let spec = spec.stdout(self.log.try_clone()?).stderr(self.log.try_clone()?);
        Supervised::spawn(spec.current_dir(self.folder))
    }

    fn failure(&self, cause: &str, next: &str) -> InstallError {
        InstallError::Failed(format!("{cause}; see {}, {next}", self.log_path.display()))
    }
}

fn needed(program: &str) -> Result<Spec, InstallError> {
    let path = env::var_os("PATH").unwrap_or_default();
    find_program(program, env::split_paths(&path)).map(Spec::new).ok_or_else(|| {
        InstallError::Failed(format!(
            "{program} is not on PATH; install it, then run `/computer setup` again"
        ))
    })
}

fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_s_prompt_names_its_script_and_what_it_touches() {
        for (os, wanted) in [
            ("linux", ["install.sh", "~/.local/bin", "old daemons"]),
            ("macos", ["install.sh", "/Applications/CuaDriver.app", "~/.cua-driver"]),
            ("windows", ["install.ps1", "scheduled task", "outlive a cancel"]),
        ] {
            let prompt = Installer { os }.prompt().join(" ");
            assert!(wanted.iter().all(|text| prompt.contains(text)), "{prompt}");
        }
    }
}
