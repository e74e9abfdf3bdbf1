//! Starting each app as it is after its first run, and waiting for its window.

mod mozilla;

use crate::platform::Platform;
use crate::site::Site;
use crate::stage::Stage;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

impl Stage {
    /// Calc, Writer or Impress, as the file's type says.
    pub fn office(&self, name: &str, content: &str) {
        let first_run = ["soffice", "--headless", "--terminate_after_init"];
        if self.copy_profile("libreoffice", &first_run) {
            self.configure(
                "libreoffice/4/user/registrymodifications.xcu",
                include_str!("../office.xcu"),
            );
        }
        let mut command = self.desktop.command("soffice");
        command.env("SAL_USE_VCLPLUGIN", "gtk3").args(["--nologo", "--norestore"]);
        self.desktop.start(command.arg(self.write(name, content)));
        self.desktop.wait_for_window(name);
    }

    pub fn kate(&self, name: &str, content: &str) {
        let mut command = self.desktop.command("kate");
        command.env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1").arg("--block");
        self.desktop.start(command.arg(self.write(name, content)));
        self.desktop.wait_for_window(name);
    }

    /// Shows the task's folder.
    pub fn thunar(&self) {
        self.desktop.spawn("thunar", &[self.files.to_str().unwrap()]);
        self.desktop.wait_for_window("files");
    }

    pub fn gimp(&self, name: &str, content: &[u8]) {
        self.configure("GIMP/2.10/gimprc", "(check-updates no)\n");
        self.copy_profile("GIMP", &["gimp", "--no-interface", "--batch", "(gimp-quit 0)"]);
        // GTK 2 publishes a tree only with these, which Debian's desktops name at login.
        let mut command = self.desktop.command("gimp");
        command.env("GTK_MODULES", "gail:atk-bridge").args([
            "--no-splash",
            "--no-data",
            "--no-fonts",
        ]);
        self.desktop.start(command.arg(self.write(name, content)));
        self.desktop.wait_for_window("1 layer");
    }

    pub fn evince(&self, name: &str, content: &str) {
        self.desktop.spawn("evince", &[&self.write(name, content)]);
        self.desktop.wait_for_window(name);
    }

    /// `scale` counts only on X11. On Wayland, forcing one puts Chromium at odds with the compositor.
    pub fn chromium(&mut self, page: &'static str, scale: f32) {
        let site = self.site.insert(Site::serve(page));
        let scale = format!("--force-device-scale-factor={scale}");
        let mut arguments = vec!["--force-renderer-accessibility"];
        arguments
            .extend(matches!(self.platform, Platform::X11 | Platform::Confined).then_some(&*scale));
        self.desktop.chromium(&site.url, &arguments);
        let title = page.split(['<', '>']).skip_while(|part| *part != "title").nth(1);
        self.desktop.wait_for_window(title.expect("the page has a title"));
    }

    /// The path of an app's settings.
    pub fn config(&self, name: &str) -> PathBuf {
        self.desktop.home().join("config").join(name)
    }

    pub fn configure(&self, name: &str, content: &str) {
        let path = self.config(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// A first run takes many seconds, so what it leaves is kept for as long as that build of the
    /// app is installed. False if this desktop has had its copy already.
    fn copy_profile(&self, folder: &str, first_run: &[&str]) -> bool {
        static MAKING: Mutex<()> = Mutex::new(());
        let (own, copied) = (self.config(folder), self.config(&format!("{folder}.copied")));
        if fs::File::create_new(copied).is_err() {
            return false;
        }
        let built = fs::metadata(Path::new("/usr/bin").join(first_run[0])).unwrap().mtime();
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{folder}-{built}"));
        let copy = |from: &Path, to: &Path| {
            self.desktop.run("cp", &["-aT", from.to_str().unwrap(), to.to_str().unwrap()]);
        };
        let _making = MAKING.lock();
        if kept.exists() {
            copy(&kept, &own);
        } else {
            self.desktop.run(first_run[0], &first_run[1..]);
            let draft = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            copy(&own, draft.path());
            // Another runner may have been quicker.
            _ = fs::rename(draft, kept);
        }
        true
    }
}
