//! The folders that a browser works in. They are in the home, where no file tool reaches.

use agent_home::{Held, Home};
use serde_json::{Value, json};
use std::fs;
use std::io;
use std::path::PathBuf;
use tempfile::TempDir;

const SCRATCH: &str = "scratch-";

pub(crate) struct Profile {
    pub folder: PathBuf,
    /// For downloads on their way, the browser's messages, and a fresh profile.
    pub scratch: TempDir,
    _locks: Vec<Held>,
}

impl Profile {
    pub fn open(home: &Home, name: Option<&str>) -> io::Result<Self> {
        let root = home.folder("browser")?;
        let lock = |name: &str| home.browser_lock(name);
        let mut locks = Vec::new();
        let kept = name.map(|name| format!("profile-{name}"));
        if let Some((kept, name)) = kept.as_ref().zip(name) {
            locks.push(lock(kept).take()?.ok_or_else(|| {
                io::Error::other(format!(
                    "its profile {name} is in use; end that use with `/computer close` in the \
                     session that has it, or change browser.profile"
                ))
            })?);
        }
        // A session that was killed leaves its folder behind, with its cookies.
        for entry in fs::read_dir(&root)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let pid = name.strip_prefix(SCRATCH).and_then(|rest| rest.split('-').next());
            if pid.is_some_and(|pid| !lock(pid).is_held()) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let pid = std::process::id().to_string();
        locks.push(lock(&pid).share()?);
        let scratch = TempDir::with_prefix_in(format!("{SCRATCH}{pid}-"), &root)?;
        let folder = kept.map_or(scratch.path().join("profile"), |kept| root.join(kept));
        let profile = Self { folder, scratch, _locks: locks };
        profile.set_preferences().map(|()| profile)
    }

    pub fn downloads(&self) -> PathBuf {
        self.scratch.path().join("downloads")
    }

    pub fn messages(&self) -> PathBuf {
        self.scratch.path().join("messages.txt")
    }

    fn set_preferences(&self) -> io::Result<()> {
        let path = self.folder.join("Default/Preferences");
        let saved = fs::read(&path).ok().and_then(|it| serde_json::from_slice(&it).ok());
        let mut preferences: Value = saved.unwrap_or_default();
        for (key, value) in [
            ("credentials_enable_service", json!(false)),
            ("autofill.profile_enabled", json!(false)),
            ("autofill.credit_card_enabled", json!(false)),
            ("profile.exit_type", json!("Normal")),
            ("plugins.always_open_pdf_externally", json!(true)),
            ("policy.url_blocklist", json!(["*"])),
            (
                "policy.url_allowlist",
                json!(["http://*", "https://*", "blob:*", "data:*", "about:*"]),
            ),
        ] {
            let slot = key.split('.').fold(&mut preferences, |slot, name| {
                if !slot.is_object() {
                    *slot = json!({});
                }
                &mut slot[name]
            });
            *slot = value;
        }
        fs::create_dir_all(self.folder.join("Default"))?;
        fs::write(path, preferences.to_string())
    }
}
