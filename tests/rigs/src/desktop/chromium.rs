//! Chromium with a fresh profile, which reaches nothing but this machine.

use super::{App, Desktop, chromium_as_root};

impl Desktop {
    pub fn chromium(&self, url: &str, more: &[&str]) -> App {
        let mut command = self.command("chromium");
        self.start(
            command.env("ACCESSIBILITY_ENABLED", "1").args(more).args(self.chromium_arguments(url)),
        )
    }

    pub fn chromium_arguments(&self, url: &str) -> Vec<String> {
        let profile = tempfile::tempdir_in(self.home()).unwrap().keep();
        let own = [
            "--test-type",
            "--no-first-run",
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--password-store=basic",
            if self.is_wayland() { "--ozone-platform=wayland" } else { "--ozone-platform=x11" },
            &format!("--user-data-dir={}", profile.display()),
            url,
        ];
        own.into_iter().chain(chromium_as_root()).map(str::to_owned).collect()
    }
}
