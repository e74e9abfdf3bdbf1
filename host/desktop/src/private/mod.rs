//! A desktop of the session's own: an X server, a window manager and buses that end with it.

mod confined;
mod freezing;
mod signpost;

use crate::apps::{Apps, Keeper};
use crate::bus;
use crate::quirks::ON_A_PRIVATE_DESKTOP;
use crate::x11::authority;
use crate::x11::console::X11Console;
use agent_confine::{Bounds, GitGuard};
use agent_core::live::Console;
use agent_core::{CallError, ErrorCode};
use agent_process::{Spec, Supervised, find_program};
use agent_ticket::Ticket;
use freezing::Frozen;
use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tempfile::TempDir;

const SERVER_ARGUMENTS: [&str; 8] =
    ["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"];
const PORTAL: &str = "org.freedesktop.portal.Desktop";
const START_POLL: Duration = Duration::from_millis(2);

/// Each program, and the Debian package that has it.
const PROGRAMS: [(&str, &str); 4] = [
    ("Xvfb", "xvfb"),
    ("openbox", "openbox"),
    ("dbus-daemon", "dbus"),
    ("at-spi-bus-launcher", "at-spi2-core"),
];

/// Where distributions keep programs that are not on PATH.
const HELPER_FOLDERS: [&str; 3] = ["/usr/libexec", "/usr/lib/at-spi2-core", "/usr/lib"];

/// Variables that would lead an app, or us, back to the person's desktop.
const CLEARED: [&str; 12] = [
    "AT_SPI_BUS_ADDRESS",
    "DESKTOP_STARTUP_ID",
    "GTK_IM_MODULE",
    "NO_AT_BRIDGE",
    "QT_IM_MODULE",
    "SESSION_MANAGER",
    "SWAYSOCK",
    "WAYLAND_DISPLAY",
    "WAYLAND_SOCKET",
    "WINDOWID",
    "XDG_CURRENT_DESKTOP",
    "XDG_SESSION_TYPE",
];

/// Dropping it ends the desktop and its apps.
pub struct PrivateDesktop {
    overrides: BTreeMap<String, Option<String>>,
    /// The X server is the first.
    helpers: Vec<Supervised>,
    keeper: Keeper,
    git: Option<GitGuard>,
    frozen: Option<Frozen>,
    /// The one that it was started with.
    ticket: Ticket,
    /// Set once it is being ended on purpose.
    ending: Arc<AtomicBool>,
    folder: TempDir,
}

/// The packages that must be installed before a private desktop can start.
pub fn missing() -> Vec<&'static str> {
    PROGRAMS.iter().filter(|(name, _)| find(name).is_none()).map(|(_, package)| *package).collect()
}

/// Neither its helpers nor apps that use [`PrivateDesktop::env`] get the `hidden` variables.
pub fn start(
    hidden: &[String],
    bounds: Option<Bounds>,
    ticket: &Ticket,
) -> Result<PrivateDesktop, CallError> {
    if let packages @ [_, ..] = &missing()[..] {
        return Err(ErrorCode::HelperUnavailable
            .because(format!("a private desktop needs the packages {}", packages.join(" "))));
    }
    let mut builder = tempfile::Builder::new();
    let builder = builder.prefix("agent-desktop-").permissions(fs::Permissions::from_mode(0o700));
    let folder = builder.tempdir().map_err(failed)?;
    let cleared = CLEARED.into_iter().chain(hidden.iter().map(String::as_str));
    let overrides = cleared.map(|name| (name.into(), None)).collect();
    let mut desktop = PrivateDesktop {
        overrides,
        helpers: Vec::new(),
        keeper: Keeper::default(),
        git: None,
        frozen: None,
        ticket: ticket.clone(),
        ending: Arc::default(),
        folder,
    };
    match bounds {
        Some(bounds) => desktop.start_confined(bounds, ticket)?,
        None => desktop.start_server(ticket).and_then(|()| desktop.start_session(ticket))?,
    }
    Ok(desktop)
}

impl PrivateDesktop {
    /// How the variables of a program on this desktop differ from ours. None removes one.
    pub fn env(&self) -> Vec<(String, Option<String>)> {
        self.overrides.clone().into_iter().collect()
    }

    /// What is started on this desktop goes to it, and so outlasts the connection that started it.
    pub fn keeper(&self) -> Keeper {
        self.keeper.clone()
    }

    /// Calls `tell` if the X server ends of its own accord.
    pub fn on_loss(&self, tell: impl FnOnce() + Send + 'static) -> Result<(), CallError> {
        let ending = Arc::clone(&self.ending);
        let watch = move || (!ending.load(Ordering::SeqCst)).then(tell).unwrap_or_default();
        self.helpers[0].on_exit(watch).map_err(failed)
    }

    pub fn console(&self) -> Box<dyn Console> {
        Box::new(X11Console { apps: self.apps(), ticket: self.ticket.clone() })
    }

    fn apps(&self) -> Apps {
        let inherited = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok())));
        let variables: BTreeMap<_, _> = inherited.chain(self.env()).collect();
        let set = variables.into_iter().filter_map(|(name, value)| Some((name, value?)));
        Apps::new(set.collect(), None)
    }

    fn write_cookies(&self) -> Result<PathBuf, CallError> {
        let (mut cookie, file) = ([0; 16], self.path("Xauthority"));
        getrandom::fill(&mut cookie).map_err(failed)?;
        fs::write(&file, authority::file_with(&cookie)).map_err(failed)?;
        Ok(file)
    }

    fn start_server(&mut self, ticket: &Ticket) -> Result<(), CallError> {
        let (cookies, number) = (self.write_cookies()?, self.path("display"));
        let server = self.spec("Xvfb")?.args(SERVER_ARGUMENTS).arg("-auth").arg(&cookies);
        self.spawn(server.stdout(File::create(&number).map_err(failed)?))?;
        let printed = || fs::read_to_string(&number).ok().filter(|line| line.ends_with('\n'));
        let number = self.wait_for(ticket, printed)?;
        self.set("DISPLAY", format!(":{}", number.trim()));
        self.set("XAUTHORITY", cookies.display());
        self.set("XDG_RUNTIME_DIR", self.path("").display());
        self.set("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", self.path("bus").display()));
        ON_A_PRIVATE_DESKTOP.into_iter().for_each(|(name, value)| self.set(name, value));
        Ok(())
    }

    fn start_session(&mut self, ticket: &Ticket) -> Result<(), CallError> {
        let (socket, managed) = (self.path("bus"), self.path("managed"));
        let address = format!("unix:path={}", socket.display());
        keep_portal_out(self.folder.path()).map_err(failed)?;
        let daemon =
            self.spec("dbus-daemon")?.args(["--session", "--nofork", "--address", &address]);
        self.spawn(daemon)?;
        // Openbox runs this once it is managing windows.
        let touch = shlex::try_join(["touch", &managed.to_string_lossy()]).map_err(failed)?;
        self.spawn(self.spec("openbox")?.args(["--sm-disable", "--startup", &touch]))?;
        self.await_owner(&address, "org.freedesktop.DBus", ticket)?;
        let launcher = self.spec("at-spi-bus-launcher")?.args(["--launch-immediately", "--a11y=1"]);
        // Otherwise it would turn accessibility on in the person's saved settings too.
        self.spawn(launcher.env("GSETTINGS_BACKEND", "memory"))?;
        self.await_owner(&address, "org.a11y.Bus", ticket)?;
        self.wait_for(ticket, || managed.exists().then_some(()))
    }

    /// Waits until the bus at `address` is up, and `name` is on it.
    fn await_owner(&mut self, address: &str, name: &str, ticket: &Ticket) -> Result<(), CallError> {
        let bus = self.wait_for(ticket, || ticket.block_on(bus::connect(address)).ok()?.ok())?;
        self.wait_for(ticket, || {
            let names = ticket.block_on(bus::names(&bus)).ok()?.ok()?;
            names.iter().any(|own| own == name).then_some(())
        })
    }

    fn log(&self) -> Result<File, CallError> {
        File::options().create(true).append(true).open(self.path("log")).map_err(failed)
    }

    fn spec(&self, program: &str) -> Result<Spec, CallError> {
        let spec = Spec::new(find(program).unwrap_or(program.into())).stderr(self.log()?);
        Ok(self.overrides.iter().fold(spec, |spec, (name, value)| match value {
            Some(value) => spec.env(name, value),
            None => spec.env_remove(name),
        }))
    }

    fn spawn(&mut self, spec: Spec) -> Result<(), CallError> {
        self.helpers.push(Supervised::spawn(spec).map_err(failed)?);
        Ok(())
    }

    fn wait_for<T>(
        &mut self,
        ticket: &Ticket,
        mut found: impl FnMut() -> Option<T>,
    ) -> Result<T, CallError> {
        loop {
            if let Some(value) = found() {
                return Ok(value);
            }
            if self.helpers.iter_mut().any(|helper| !matches!(helper.try_wait(), Ok(None))) {
                let log = fs::read_to_string(self.path("log")).unwrap_or_default();
                let mut last: Vec<_> = log.lines().rev().take(4).collect();
                last.reverse();
                return Err(failed(format!("one of its programs ended: {}", last.join(" "))));
            }
            ticket.sleep(START_POLL)?;
        }
    }

    fn set(&mut self, name: &str, value: impl ToString) {
        self.overrides.insert(name.into(), Some(value.to_string()));
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

impl Drop for PrivateDesktop {
    fn drop(&mut self) {
        self.ending.store(true, Ordering::SeqCst);
        let mut apps = std::mem::take(&mut *self.keeper.living());
        apps.iter_mut().for_each(|kept| kept.processes.begin_kill());
        self.helpers.iter_mut().rev().for_each(Supervised::begin_kill);
    }
}

/// The portal's dialogs are left to the person, who is not here. Without it apps show their own.
fn keep_portal_out(runtime_folder: &Path) -> io::Result<()> {
    let services = runtime_folder.join("dbus-1/services");
    fs::create_dir_all(&services)?;
    let service = format!("[D-BUS Service]\nName={PORTAL}\nExec=/bin/false\n");
    fs::write(services.join(format!("{PORTAL}.service")), service)
}

fn find(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    find_program(program, env::split_paths(&path).chain(HELPER_FOLDERS.map(PathBuf::from)))
}

fn failed(cause: impl std::fmt::Display) -> CallError {
    ErrorCode::HelperUnavailable.because(format!(
        "the private desktop did not start ({cause}); fix that and use `/computer on private` again"
    ))
}
