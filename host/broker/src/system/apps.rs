//! Finding and starting installed apps.

use crate::Reply;
use agent_core::backend::App;
use agent_core::{CallError, ErrorCode};
use objc2_app_kit::NSWorkspace;
use objc2_foundation::{NSBundle, NSString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const FOLDERS: [&str; 4] = [
    "/Applications",
    "/Applications/Utilities",
    "/System/Applications",
    "/System/Applications/Utilities",
];

const FINDER: &str = "com.apple.finder";

/// By its bundle identifier or its file's name. A path is neither, so it starts nothing.
pub fn find(name: &str) -> Result<Reply, CallError> {
    // The Finder is in none of the folders.
    let id = if name.eq_ignore_ascii_case("finder") { FINDER } else { name };
    let by_id = NSWorkspace::sharedWorkspace()
        .URLForApplicationWithBundleIdentifier(&NSString::from_str(id));
    let by_id = by_id.and_then(|url| url.path()).map(|path| PathBuf::from(path.to_string()));
    let file = format!("{name}.app").to_lowercase();
    let folders = FOLDERS
        .map(PathBuf::from)
        .into_iter()
        .chain(env::home_dir().map(|home| home.join("Applications")));
    let mut installed = folders.flat_map(fs::read_dir).flatten().flatten();
    let mut by_name =
        || installed.find(|entry| entry.file_name().to_string_lossy().to_lowercase() == file);
    let found = by_id.or_else(|| Some(by_name()?.path())).and_then(|path| {
        let id =
            NSBundle::bundleWithPath(&NSString::from_str(path.to_str()?))?.bundleIdentifier()?;
        let name = path.file_stem()?.to_str()?.into();
        Some(Reply::App(App { id: id.to_string(), name, ..App::default() }, path))
    });
    found.ok_or_else(|| {
        ErrorCode::AppNotFound.because(
            "no installed app has that name; give its name in Applications or its bundle id",
        )
    })
}

/// In the background, so that the person keeps the focus.
pub fn launch(path: &Path) -> Result<(), CallError> {
    let cause = match Command::new("/usr/bin/open").args(["-g", "-a"]).arg(path).output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().into(),
        Err(error) => error.to_string(),
    };
    Err(ErrorCode::LaunchFailed
        .because(format!("the app did not start ({cause}); ask the person to open it")))
}
