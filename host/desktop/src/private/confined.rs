//! A private desktop whose apps are confined.
//!
//! The X server and the accessibility bus each have an enclosure of their own. So no app can put
//! another socket in their place for us to dial, and both name their clients by our process ids.

use super::{PrivateDesktop, SERVER_ARGUMENTS, failed, find};
use crate::apps::Launcher;
use crate::bus;
use crate::quirks::{ACCESSIBILITY_ON, GTK_MODULES, ON_A_PRIVATE_DESKTOP};
use agent_confine::Bounds;
use agent_core::CallError;
use agent_ticket::Ticket;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

/// A client tries the abstract socket of this number first, so no other server may have it.
const DISPLAY: u16 = 4207;
const BUS_INSIDE: &str = "unix:path=/run/a11y/bus";
const X_SOCKETS: &str = "/tmp/.X11-unix";

/// It starts no service, since that would run outside the apps' enclosure.
const ACCESSIBILITY_BUS: &str = r#"<busconfig>
  <type>accessibility</type>
  <listen>unix:path=/run/a11y/bus</listen>
  <auth>EXTERNAL</auth>
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
  </policy>
  <limit name="max_replies_per_connection">50000</limit>
  <limit name="max_match_rules_per_connection">50000</limit>
</busconfig>"#;

/// Its arguments are the paths of the three programs, and the accessibility bus.
const SESSION: &str = r#"{
    "$1" --session --fork --nopidfile --address "$DBUS_SESSION_BUS_ADDRESS" || exit
    AT_SPI_BUS_ADDRESS=$4 "$2" &
    "$3" --sm-disable --startup "sh -c 'touch \"\$XDG_RUNTIME_DIR/managed\"'" &
} </dev/null >/dev/null
exec 2>/dev/null"#;

impl PrivateDesktop {
    pub(super) fn start_confined(
        &mut self,
        bounds: Bounds,
        ticket: &Ticket,
    ) -> Result<(), CallError> {
        let folders = ["x11", "a11y", "run"].map(|name| self.path(name));
        folders
            .iter()
            .try_for_each(|it| DirBuilder::new().mode(0o700).create(it))
            .map_err(failed)?;
        let [x11, a11y, runtime] = folders;
        let (cookies, number) = (self.write_cookies()?, self.path("display"));

        let mut enclosure = bounds.for_server();
        enclosure.lend(&x11, X_SOCKETS);
        enclosure.show(&cookies, "/run/Xauthority");
        let (log, printed) = (self.log()?, File::create(&number).map_err(failed)?);
        self.helpers.push(enclosure.run(program("Xvfb"), |spec| {
            let spec = spec.arg(format!(":{DISPLAY}")).args(SERVER_ARGUMENTS);
            spec.args(["-auth", "/run/Xauthority"]).stdout(printed).stderr(log)
        })?);

        let mut enclosure = bounds.for_server();
        fs::write(a11y.join("bus.conf"), ACCESSIBILITY_BUS).map_err(failed)?;
        enclosure.lend(&a11y, "/run/a11y");
        let log = self.log()?;
        self.helpers.push(enclosure.run(program("dbus-daemon"), |spec| {
            spec.args(["--nofork", "--config-file=/run/a11y/bus.conf"]).stderr(log)
        })?);
        let has_printed = || fs::read_to_string(&number).is_ok_and(|line| line.ends_with('\n'));
        self.wait_for(ticket, || (has_printed() && a11y.join("bus").exists()).then_some(()))?;

        let (mut enclosure, guard) = bounds.for_work()?;
        enclosure.show(&x11, X_SOCKETS);
        enclosure.show(&cookies, "/run/Xauthority");
        enclosure.show(&a11y, "/run/a11y");
        // Apps name their own sockets in it to us, so it has one path on both sides.
        enclosure.lend(&runtime, &runtime);
        super::keep_portal_out(&runtime).map_err(failed)?;
        enclosure.set("XDG_RUNTIME_DIR", &runtime);
        enclosure.set("DISPLAY", format!(":{DISPLAY}"));
        let session = format!("unix:path={}", runtime.join("bus").display());
        let fixed = [
            ("XAUTHORITY", "/run/Xauthority"),
            ("DBUS_SESSION_BUS_ADDRESS", &session),
            GTK_MODULES,
        ];
        let switches = ACCESSIBILITY_ON.map(|name| (name, "1"));
        for (name, value) in [&fixed[..], &switches, &ON_A_PRIVATE_DESKTOP].concat() {
            enclosure.set(name, value);
        }
        let (log, script) = (self.log()?, [SESSION, Launcher::SCRIPT].join("\n"));
        let mut apps = enclosure.run_script(&script, |spec| {
            let spec = spec.args(["dbus-daemon", "at-spi2-registryd", "openbox"].map(program));
            spec.arg(BUS_INSIDE).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log)
        })?;
        self.keeper.launcher = Some(Arc::new(Launcher::new(&mut apps, bounds)));
        self.helpers.push(apps);
        self.git = Some(guard);

        let address = format!("unix:path={}", a11y.join("bus").display());
        self.set("DISPLAY", x11.join(format!("X{DISPLAY}")).display());
        self.set("XAUTHORITY", cookies.display());
        self.set("AT_SPI_BUS_ADDRESS", &address);
        // Now, while no app has run that could put another socket there. Later we keep off it.
        let bus = self.wait_for(ticket, || ticket.block_on(bus::connect(&session)).ok()?.ok())?;
        ticket.block_on(super::signpost::put_up(bus, BUS_INSIDE))?.map_err(failed)?;
        for name in ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"] {
            self.overrides.insert(name.into(), None);
        }
        crate::x11::root::name_accessibility_bus(&self.apps(), BUS_INSIDE, ticket)?;
        self.await_owner(&address, "org.a11y.atspi.Registry", ticket)?;
        self.wait_for(ticket, || runtime.join("managed").exists().then_some(()))
    }

    /// None if its apps are not confined.
    pub fn bounds(&self) -> Option<&Bounds> {
        Some(&self.keeper.launcher.as_ref()?.bounds)
    }

    /// False once something outside has replaced a file that its apps must not write to.
    pub fn guards_git(&self) -> bool {
        self.git.as_ref().is_none_or(|guard| guard.still_holds())
    }
}

fn program(name: &str) -> PathBuf {
    find(name).unwrap_or(name.into())
}
