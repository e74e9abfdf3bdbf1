//! The folders, variables and processes that every kind of desktop has.

use crate::wait::poll;
use rustix::process::{Pid, Signal, kill_process_group};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tempfile::TempDir;

const TIME_TO_EXIT: Duration = Duration::from_secs(2);

pub(super) struct Session {
    variables: BTreeMap<String, String>,
    home: PathBuf,
    apps: Mutex<Vec<App>>,
    started: AtomicU32,
    folder: TempDir,
    /// A named pipe whose lines a shell on the product's confined desktop runs.
    pub door: Option<PathBuf>,
}

/// A program on a desktop. Dropping this leaves it running.
#[derive(Clone)]
pub struct App {
    child: Arc<Mutex<Child>>,
    program: OsString,
    stdout: PathBuf,
}

impl Session {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("desktop").tempdir().unwrap();
        let home = folder.path().join("home");
        let mut session = Self {
            variables: BTreeMap::new(),
            home,
            apps: Mutex::default(),
            started: AtomicU32::new(0),
            folder,
            door: None,
        };
        for (name, path) in [
            ("XDG_RUNTIME_DIR", "run"),
            ("XDG_CONFIG_HOME", "home/config"),
            ("XDG_DATA_HOME", "home/data"),
            ("XDG_CACHE_HOME", "home/cache"),
            ("XDG_STATE_HOME", "home/state"),
        ] {
            let path = session.path(path);
            DirBuilder::new().recursive(true).mode(0o700).create(&path).unwrap();
            session.set(name, path.to_str().unwrap());
        }
        session.set("GSETTINGS_BACKEND", "memory");
        session.set("GIO_USE_VFS", "local");
        session.set("LANG", "C.UTF-8");
        // Nothing here may reach the machine's own system bus.
        session.set("DBUS_SYSTEM_BUS_ADDRESS", &session.bus_address("system"));
        session.set("DBUS_SESSION_BUS_ADDRESS", &session.bus_address("session"));
        session
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    pub fn env(&self) -> Vec<(String, String)> {
        self.variables.clone().into_iter().collect()
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).env("HOME", &self.home).current_dir(&self.home);
        command.env("PATH", std::env::var_os("PATH").unwrap()).stdin(Stdio::null());
        command
    }

    pub fn spawn(&self, program: &str, args: &[&str]) -> App {
        self.start(self.command(program).args(args))
    }

    pub fn start(&self, command: &mut Command) -> App {
        let mut relayed = self.door.as_ref().map(|door| super::confined::through(door, command));
        let command = relayed.as_mut().unwrap_or(command);
        let stdout = self.path(&format!("out-{}", self.started.fetch_add(1, Ordering::Relaxed)));
        let log = File::options().create(true).append(true).open(self.path("log")).unwrap();
        command.process_group(0).stdout(File::create(&stdout).unwrap()).stderr(log);
        let child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let app = App {
            child: Arc::new(Mutex::new(child)),
            program: command.get_program().into(),
            stdout,
        };
        self.apps.lock().unwrap().push(app.clone());
        app
    }

    pub fn kill(&self, program: &str) {
        self.apps.lock().unwrap().iter().filter(|app| app.program == program).for_each(App::kill);
    }

    pub fn try_run(&self, program: &str, args: &[&str]) -> Result<String, String> {
        let output = self.command(program).args(args).output().map_err(|e| e.to_string())?;
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    #[track_caller]
    pub fn run(&self, program: &str, args: &[&str]) -> String {
        self.try_run(program, args).unwrap_or_else(|error| panic!("{program} {args:?}: {error}"))
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.path("log")).unwrap_or_default()).into_owned()
    }

    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, found: impl FnMut() -> Option<T>) -> T {
        let Some(value) = poll(found) else { panic!("gave up on {what}:\n{}", self.log()) };
        value
    }

    pub fn wait_for_file(&self, name: &str) {
        self.wait_for(name, || self.path(name).exists().then_some(()));
    }

    /// A bus with no service folders, so that nothing is started unasked.
    pub fn start_bus(&self, name: &str) {
        let config = self.path(&format!("{name}.conf"));
        let policy = r#"<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>"#;
        let text = format!(
            "<busconfig><listen>{}</listen><auth>EXTERNAL</auth>\
             <policy context=\"default\">{policy}</policy></busconfig>",
            self.bus_address(name)
        );
        fs::write(&config, text).unwrap();
        self.start(self.command("dbus-daemon").args(["--nofork", "--config-file"]).arg(config));
        self.wait_for_file(&format!("run/{name}"));
    }

    /// `bus` is `--session` or `--system`.
    pub fn wait_for_name(&self, bus: &str, name: &str) {
        self.wait_for(name, || self.try_run("gdbus", &["wait", bus, "--timeout", "1", name]).ok());
    }

    pub fn start_accessibility(&self) {
        self.spawn("/usr/libexec/at-spi-bus-launcher", &["--launch-immediately", "--a11y=1"]);
        self.wait_for_name("--session", "org.a11y.Bus");
        self.spawn("/usr/libexec/at-spi2-registryd", &[]);
    }

    fn bus_address(&self, name: &str) -> String {
        format!("unix:path={}", self.path("run").join(name).display())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let apps = self.apps.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
        // Asked politely, a display server removes its socket and lock file.
        apps.iter().rev().for_each(|app| app.signal(Signal::TERM));
        let end = Instant::now() + TIME_TO_EXIT;
        while Instant::now() < end && apps.iter().any(App::is_running) {
            std::thread::sleep(Duration::from_millis(5));
        }
        apps.iter().for_each(App::kill);
    }
}

impl App {
    pub fn pid(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stdout).unwrap()).into_owned()
    }

    pub fn is_running(&self) -> bool {
        self.status().is_none()
    }

    /// Waits for it to end by itself.
    #[track_caller]
    pub fn wait(&self) -> ExitStatus {
        crate::wait::wait_for("an app to exit", || self.status())
    }

    /// Signals it and its children, unless it has ended.
    pub fn signal(&self, signal: Signal) {
        if self.is_running() {
            let _ = kill_process_group(Pid::from_child(&self.child.lock().unwrap()), signal);
        }
    }

    pub fn kill(&self) {
        self.signal(Signal::KILL);
        let _ = self.child.lock().unwrap().wait();
    }

    fn status(&self) -> Option<ExitStatus> {
        self.child.lock().unwrap().try_wait().unwrap()
    }
}
