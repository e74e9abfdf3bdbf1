//! A file's MIME type, by the desktop's shared database.

use std::path::Path;

/// Types that are run or installed when they are opened.
const LAUNCHED: [&str; 17] = [
    "application/java-archive",
    "application/vnd.appimage",
    "application/vnd.debian.binary-package",
    "application/vnd.flatpak",
    "application/vnd.flatpak.ref",
    "application/vnd.microsoft.portable-executable",
    "application/x-desktop",
    "application/x-executable",
    "application/x-iso9660-appimage",
    "application/x-java-archive",
    "application/x-java-jnlp-file",
    "application/x-ms-dos-executable",
    "application/x-ms-shortcut",
    "application/x-msi",
    "application/x-pie-executable",
    "application/x-rpm",
    "application/x-sharedlib",
];

/// With the permission to be run, these are programs. Some disks give that to every file.
const RUNNABLE: [&str; 2] = ["application/octet-stream", "text/plain"];

pub struct FileType {
    pub name: String,
    may_be_run: bool,
    /// Whether it is this type, or a kind of it.
    pub is_a: Box<dyn Fn(&str) -> bool>,
}

impl FileType {
    #[cfg(target_os = "linux")]
    pub fn of(file: &Path) -> Self {
        use std::os::unix::fs::PermissionsExt;
        let (database, facts) = (xdg_mime::SharedMimeInfo::new(), file.metadata().ok());
        let facts = facts.filter(|facts| facts.is_file());
        let mut guess = database.guess_mime_type();
        // The library has one type for every empty file, whatever its name.
        let guess = match facts.as_ref().is_some_and(|facts| facts.len() == 0) {
            true => {
                guess.file_name(&file.file_name().unwrap_or_default().to_string_lossy()).guess()
            }
            false => guess.path(file).guess(),
        };
        let own = guess.mime_type().clone();
        Self {
            name: own.to_string(),
            may_be_run: facts.is_some_and(|facts| facts.permissions().mode() & 0o111 != 0),
            is_a: Box::new(move |kind| {
                kind.parse().is_ok_and(|it| database.mime_type_subclass(&own, &it))
            }),
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn of(_: &Path) -> Self {
        Self { name: RUNNABLE[0].into(), may_be_run: true, is_a: Box::new(|_| false) }
    }

    pub fn is_a_program(&self) -> bool {
        let is_runnable =
            RUNNABLE.contains(&&*self.name) || (self.is_a)("application/x-executable");
        LAUNCHED.contains(&&*self.name) || self.may_be_run && is_runnable
    }
}
