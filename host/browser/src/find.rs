//! Where each platform keeps a browser of the Chromium family.

use agent_core::text::one_line;
use agent_home::expand_tilde;
use agent_home::settings::{BrowserSettings, Settings};
use agent_process::Spec;
use agent_ticket::Ticket;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
const ON_PATH: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "brave-browser",
    "brave",
];
const MAC_APPS: &[&str] = &["Chromium", "Google Chrome", "Microsoft Edge", "Brave Browser"];
const WINDOWS_FOLDERS: &[(&str, &str)] = &[
    ("Chromium", "chrome"),
    ("Google/Chrome", "chrome"),
    ("Microsoft/Edge", "msedge"),
    ("BraveSoftware/Brave-Browser", "brave"),
];

/// It runs nothing. The error says how to get one.
pub fn find_program(settings: &BrowserSettings) -> Result<PathBuf, String> {
    match &settings.program {
        Some(chosen) => named(&expand_tilde(Path::new(chosen))).ok_or_else(|| {
            format!(
                "browser.program is {chosen}, which is no program; give a whole path or a name on \
                 PATH, or remove that setting"
            )
        }),
        None => installed().ok_or_else(|| {
            let how = match env::consts::OS {
                "linux" => "install one, as with `sudo apt install chromium`",
                "macos" => "install one, as with `brew install --cask google-chrome`",
                _ => "install one, as with `winget install Google.Chrome`",
            };
            format!("no Chromium, Chrome, Edge or Brave was found; {how}, or set browser.program")
        }),
    }
}

/// What the browser says of itself, with its path. The error ends with the next step.
pub fn version(settings: &Settings, ticket: &Ticket) -> Result<String, String> {
    let program = find_program(&settings.browser)?;
    let path = program.display();
    // There, asking for its version opens a window.
    if cfg!(windows) {
        return Ok(format!("found {path}"));
    }
    let hidden = settings.secret_variables();
    let spec = hidden.iter().fold(Spec::new(&program).arg("--version"), Spec::env_remove);
    let failed =
        |why: &str| format!("{path} does not run: {why}; install it again, or set browser.program");
    let output = spec
        .output(TIME_TO_ANSWER.min(ticket.remaining()), 4096, || false)
        .map_err(|error| failed(&error.to_string()))?;
    let said = |bytes: &[u8]| one_line(String::from_utf8_lossy(bytes).trim(), 200);
    match output.status {
        Some(status) if status.success() => {
            Ok(format!("ready to use {} at {path}", said(&output.stdout)))
        }
        Some(_) => Err(failed(&said(&output.stderr))),
        None => Err(failed("it did not answer in time")),
    }
}

fn named(program: &Path) -> Option<PathBuf> {
    let name = program.file_name()?.to_str()?.trim_end_matches(env::consts::EXE_SUFFIX);
    match program.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        Some(folder) => agent_process::find_program(name, [folder.into()].into_iter()),
        None => agent_process::find_program(name, env::split_paths(&env::var_os("PATH")?)),
    }
}

fn installed() -> Option<PathBuf> {
    match env::consts::OS {
        "macos" => MAC_APPS.iter().find_map(|app| {
            let roots = ["/Applications", "~/Applications"].map(|it| expand_tilde(Path::new(it)));
            let folders = roots.into_iter().map(|it| it.join(format!("{app}.app/Contents/MacOS")));
            agent_process::find_program(app, folders)
        }),
        "windows" => WINDOWS_FOLDERS.iter().find_map(|(folder, name)| {
            let roots = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].map(env::var_os);
            let roots = roots.into_iter().flatten().map(PathBuf::from);
            agent_process::find_program(name, roots.map(|it| it.join(folder).join("Application")))
        }),
        _ => ON_PATH.iter().find_map(|name| named(Path::new(name))),
    }
}
