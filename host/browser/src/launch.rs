//! Starting the browser under a supervisor, with a pipe for DevTools and no port.

use crate::profile::Profile;
use crate::proxy::Proxy;
use agent_home::Home;
use agent_home::settings::Settings;
use agent_process::{Spec, Supervised};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, pipe};
use std::path::Path;
use std::sync::Arc;

/// A headless tab's size, in CSS pixels.
pub(crate) const VIEWPORT: (u32, u32) = (1280, 800);

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-component-extensions-with-background-pages",
    "--disable-breakpad",
    "--disable-features=Translate,MediaRouter,OptimizationHints,PaintHolding",
    // The keyring would ask the person for its password.
    "--password-store=basic",
    "--use-mock-keychain",
    // A tab that is covered or behind another must still answer, and at once.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-smooth-scrolling",
    "--disable-hang-monitor",
    // A page that came back from that cache would not be announced.
    "--disable-back-forward-cache",
];
const HEADLESS: &[&str] = &[
    "--headless",
    "--mute-audio",
    // With no mouse, pages would lay themselves out for a touch screen.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

#[derive(Clone, Debug)]
pub struct Launch {
    pub home: Home,
    pub settings: Arc<Settings>,
    pub profile: Option<String>,
    pub is_headless: bool,
    /// What differs from this process's variables. None removes one.
    pub variables: Vec<(String, Option<String>)>,
}

impl Launch {
    /// With the ends that take its commands and give its messages.
    pub(crate) fn spawn(
        &self,
        program: &Path,
        profile: &Profile,
        proxy: Option<&Proxy>,
    ) -> io::Result<(Supervised, PipeWriter, PipeReader)> {
        let ((its_input, commands), (messages, its_output)) = (pipe()?, pipe()?);
        let mut folder = OsString::from("--user-data-dir=");
        folder.push(&profile.folder);
        let mut spec = with_pipes(program, &its_input, &its_output)?.args(FLAGS).arg(folder);
        spec = spec.args(proxy.into_iter().flat_map(Proxy::flags));
        spec = match self.is_headless {
            true => spec.args(HEADLESS).arg(format!("--window-size={},{}", VIEWPORT.0, VIEWPORT.1)),
            false => spec.arg("--ozone-platform-hint=auto"),
        };
        #[cfg(unix)]
        if rustix::process::geteuid().is_root() {
            // Its sandbox refuses to start for root, and the second flag hides a bar that says so.
            spec = spec.args(["--no-sandbox", "--test-type"]);
        }
        let hidden = self.settings.secret_variables().into_iter().map(|name| (name, None));
        for (name, value) in self.variables.iter().cloned().chain(hidden) {
            spec = match value {
                Some(value) => spec.env(name, value),
                None => spec.env_remove(name),
            };
        }
        let process = Supervised::spawn(spec.stderr(File::create(profile.messages())?))?;
        Ok((process, commands, messages))
    }
}

/// The browser wants descriptors 3 and 4, and a supervisor passes on only the standard ones.
#[cfg(unix)]
fn with_pipes(program: &Path, input: &PipeReader, output: &PipeWriter) -> io::Result<Spec> {
    let shell = Spec::new("/bin/sh").args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#]);
    Ok(shell.arg(program).stdin(input.try_clone()?).stdout(output.try_clone()?))
}

#[cfg(windows)]
fn with_pipes(program: &Path, input: &PipeReader, output: &PipeWriter) -> io::Result<Spec> {
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    let handles = [input.as_raw_handle(), output.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle is open, since its pipe is borrowed.
        if unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let [input, output] = handles.map(|handle| handle as usize);
    Ok(Spec::new(program).arg(format!("--remote-debugging-io-pipes={input},{output}")))
}
