//! One run of bubblewrap, and its command line.

use crate::bounds::persons_home;
use crate::{Refusal, system};
use agent_process::{Spec, Supervised, find_program};
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

const ALONE: [&str; 7] = [
    "--unshare-user",
    "--unshare-ipc",
    "--unshare-uts",
    "--unshare-cgroup-try",
    "--new-session",
    "--cap-drop",
    "ALL",
];
/// With those that start with `LC_`, these are all the variables that go in.
const PASSED: [&str; 7] = ["HOME", "LANG", "LANGUAGE", "LOGNAME", "PATH", "TZ", "USER"];
/// bubblewrap passes on whatever `agent` itself was handed by the program that started it.
const CLOSE_INHERITED: &str =
    r#"for fd in /proc/self/fd/*; do fd=${fd##*/}; ((fd < 3)) || exec {fd}>&-; done"#;
const START_TIME: Duration = Duration::from_secs(10);

/// It starts with the system read-only, an empty home and nothing else.
pub struct Enclosure {
    bubblewrap: PathBuf,
    options: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    network: bool,
}

/// Whether this machine can confine anything, whatever the settings are.
pub fn try_out() -> Result<(), Refusal> {
    if !cfg!(target_os = "linux") {
        return Err(Refusal::NotLinux);
    }
    let found = find_program("bwrap", env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    Enclosure::new(&found.ok_or(Refusal::NoProgram)?, &[]).with_own_processes().try_out()
}

impl Enclosure {
    pub(crate) fn new(bubblewrap: &Path, agents_files: &[PathBuf]) -> Self {
        let is_passed = |name: &str| PASSED.contains(&name) || name.starts_with("LC_");
        let variables = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_passed));
        let mut this = Self {
            bubblewrap: bubblewrap.into(),
            options: Vec::new(),
            variables: variables.collect(),
            network: false,
        };
        for folder in system::FOLDERS.map(Path::new) {
            match folder.read_link() {
                Ok(target) if target.is_relative() => this.add("--symlink", &[&target, folder]),
                _ => this.add("--ro-bind-try", &[folder, folder]),
            }
        }
        for folder in system::REPLACED.map(Path::new) {
            this.add(if folder == "/dev" { "--dev" } else { "--tmpfs" }, &[folder]);
        }
        let in_system = |path: &&PathBuf| system::FOLDERS.iter().any(|it| path.starts_with(it));
        let homes = Vec::from_iter(persons_home().into_iter().chain(agents_files.iter().cloned()));
        let mut hidden = system::kept_from_others(Path::new("/etc"));
        hidden.extend(homes.iter().filter(in_system).filter(|path| path.exists()).cloned());
        hidden.sort_by(|one, other| other.cmp(one));
        for path in hidden {
            match path.is_dir() {
                true => this.add("--tmpfs", &[&path]),
                false => this.show("/dev/null", path),
            }
        }
        env::home_dir().iter().for_each(|home| this.add("--tmpfs", &[home]));
        this
    }

    pub(crate) fn with_own_processes(mut self) -> Self {
        self.add("--unshare-pid", &[]);
        self.add("--proc", &[Path::new("/proc")]);
        // Root needs no capability to write the kernel's settings, some of which name programs.
        if system::is_root() {
            self.add("--remount-ro", &[Path::new("/proc")]);
            // None could then be set up, and Firefox would crash in trying.
            self.add("--disable-userns", &[]);
        }
        self
    }

    pub(crate) fn with_network(mut self, network: bool) -> Self {
        // It is often a link into /run.
        let resolver = Path::new("/etc/resolv.conf").canonicalize().ok().filter(|_| network);
        resolver.iter().for_each(|file| self.show(file, file));
        Self { network, ..self }
    }

    /// Puts a file or a folder inside, read-only.
    pub fn show(&mut self, outside: impl AsRef<Path>, inside: impl AsRef<Path>) {
        self.add("--ro-bind", &[outside.as_ref(), inside.as_ref()]);
    }

    /// Puts a file or a folder inside, to be written to.
    pub fn lend(&mut self, outside: impl AsRef<Path>, inside: impl AsRef<Path>) {
        self.add("--bind", &[outside.as_ref(), inside.as_ref()]);
    }

    pub fn set(&mut self, variable: &str, value: impl AsRef<OsStr>) {
        self.variables.push((variable.into(), value.as_ref().into()));
    }

    pub(crate) fn start_in(&mut self, folder: &Path) {
        self.add("--chdir", &[folder]);
    }

    /// Starts a bash script, whose arguments and streams `complete` gives.
    pub fn run_script(
        self,
        script: &str,
        complete: impl FnOnce(Spec) -> Spec,
    ) -> Result<Supervised, Refusal> {
        let script = format!("{CLOSE_INHERITED}\n{script}");
        self.run("bash", |spec| complete(spec.args(["--norc", "-c", &script, "bash"])))
    }

    /// Starts a program, whose arguments and streams `complete` gives.
    pub fn run(
        self,
        program: impl AsRef<OsStr>,
        complete: impl FnOnce(Spec) -> Spec,
    ) -> Result<Supervised, Refusal> {
        let alone = ALONE.into_iter().chain((!self.network).then_some("--unshare-net"));
        // Its own environment can be read from inside, so `--clearenv` would not do.
        let spec = Spec::new(self.bubblewrap).env_clear().envs(self.variables).current_dir("/");
        let spec = spec.args(alone).args(self.options).args(["--remount-ro", "/", "--"]);
        let spec = complete(spec.arg(program));
        #[cfg(target_os = "linux")]
        return crate::isolation::spawn(spec, self.network);
        #[cfg(not(target_os = "linux"))]
        {
            drop(spec);
            Err(Refusal::NotLinux)
        }
    }

    pub(crate) fn try_out(self) -> Result<(), Refusal> {
        let mut run = self.run_script("true", |spec| spec.stderr(Stdio::piped()))?;
        match run.wait_timeout(START_TIME)? {
            Some(status) if status.success() => Ok(()),
            _ => Err(Self::why_it_ended(run)),
        }
    }

    /// For one that did not get as far as its program. Its stderr must be piped.
    pub fn why_it_ended(mut run: Supervised) -> Refusal {
        run.kill();
        let mut printed = String::new();
        _ = run.stderr.take().map(|mut stderr| stderr.read_to_string(&mut printed));
        Refusal::explaining(&printed)
    }

    fn add(&mut self, option: &str, paths: &[&Path]) {
        self.options.push(option.into());
        self.options.extend(paths.iter().map(OsString::from));
    }
}
