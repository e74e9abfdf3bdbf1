//! Files that go to a page or come from one, under the file tools' rules.

use crate::Browser;
use crate::news::{Download, News};
use agent_core::computer::quoted;
use agent_core::workspace::Fault;
use agent_core::{CallError, Class, ErrorCode};
use agent_home::Home;
use agent_home::files::{Guard, Reach, workspace};
use agent_home::settings::{Settings, ShellMode};
use agent_ticket::Ticket;
use serde_json::json;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const FOLDER: &str = "downloads";
const MAX_NAME_BYTES: usize = 200;
const MAX_NAMESAKES: u32 = 1000;

fn guard(home: &Home, settings: &Settings) -> Result<Guard, CallError> {
    if settings.shell.mode == ShellMode::Sandbox {
        return Err(ErrorCode::NotAuthorized
            .because("shell.mode is sandbox, so no file of this machine is read or written"));
    }
    Ok(Guard::new(home, workspace(&settings.shell)?, Reach::Workspace))
}

impl Browser {
    /// The real paths of files that may be uploaded.
    pub fn admit_uploads(
        &self,
        paths: &[String],
        settings: &Settings,
    ) -> Result<Vec<PathBuf>, CallError> {
        let guard = guard(&self.home, settings)?;
        let admit = |path: &String| match guard.admit(path, Class::ReadFile)? {
            real if real.is_dir() => Err(Fault::IsDirectory),
            real if !real.is_file() => Err(Fault::NotFound),
            real => File::open(&real).map(|_| real).map_err(|_| Fault::Denied),
        };
        paths.iter().map(|path| admit(path).map_err(|fault| fault.at(path))).collect()
    }

    /// Answers the file chooser that the tab's page has asked for. False if there is none.
    pub fn give_files(
        &self,
        ticket: &Ticket,
        tab: u64,
        files: &[PathBuf],
    ) -> Result<bool, CallError> {
        let mut state = self.link.state();
        let Some((session, chooser)) = state.tab(tab)?.chooser.take() else { return Ok(false) };
        state.news.wants_files = false;
        if files.len() > 1 && chooser["mode"] != "selectMultiple" {
            return Err(ErrorCode::InvalidArgument.because("that field takes one file; give one"));
        }
        let files = Vec::from_iter(files.iter().map(|file| file.to_string_lossy()));
        let parameters = json!({"files": files, "backendNodeId": chooser["backendNodeId"]});
        ticket.about_to_send(Class::Input)?;
        let id = state.ask(&session, "DOM.setFileInputFiles", parameters);
        drop(state);
        self.await_input(ticket, tab, &[id], "DOM.setFileInputFiles").map(|_| true)
    }

    /// What happened while the person drove is no caller's to hear of, or to have.
    pub fn discard_news(&self) {
        let News { downloads, .. } = std::mem::take(&mut self.link.state().news);
        downloads.iter().for_each(|it| _ = fs::remove_file(self.profile.downloads().join(&it.id)));
    }

    /// The notes for a result. Downloads that are complete are put into the workspace if `may_save`.
    pub fn take_news(&self, settings: &Settings, may_save: bool) -> Vec<String> {
        let mut state = self.link.state();
        let mut notes = state.news.take();
        let downloads = &mut state.news.downloads;
        let complete = Vec::from_iter(downloads.extract_if(.., |it| it.is_complete && may_save));
        notes.extend(downloads.iter().map(|Download { name, .. }| {
            format!("{} is still downloading; a later result says where it is", quoted(name, 100))
        }));
        drop(state);
        for Download { id, name, .. } in complete {
            let staged = self.profile.downloads().join(id);
            let saved = guard(&self.home, settings).and_then(|it| deliver(&staged, &name, &it));
            let _ = fs::remove_file(staged);
            notes.push(match saved {
                Ok((path, bytes)) => format!("downloaded {} ({bytes} bytes)", quoted(&path, 250)),
                Err(why) => {
                    format!("the download {} was not saved: {}", quoted(&name, 100), why.message)
                }
            });
        }
        notes
    }
}

/// Gives its path within the workspace, and its size.
fn deliver(staged: &Path, name: &str, guard: &Guard) -> Result<(String, u64), CallError> {
    let failed = |error: io::Error| Fault::System(error.to_string()).at(FOLDER);
    let admit = |path: &str| guard.admit(path, Class::WriteFile).map_err(|fault| fault.at(path));
    fs::create_dir_all(admit(FOLDER)?).map_err(failed)?;
    for number in 1..=MAX_NAMESAKES {
        let path = format!("{FOLDER}/{}", file_name(name, number));
        // A link of that name counts as taken, wherever it leads.
        if admit(FOLDER)?.join(file_name(name, number)).symlink_metadata().is_ok() {
            continue;
        }
        let real = admit(&path)?;
        let mut file = File::create_new(&real).map_err(failed)?;
        let copied = File::open(staged).and_then(|mut staged| io::copy(&mut staged, &mut file));
        let bytes = copied.inspect_err(|_| drop(fs::remove_file(&real))).map_err(failed)?;
        return Ok((path, bytes));
    }
    Err(Fault::Exists.at(name))
}

/// The name is the server's choice. It leads to no other folder, and hides nothing.
fn file_name(suggested: &str, number: u32) -> String {
    let plain = suggested.replace(|it: char| it.is_control() || "/\\:".contains(it), "_");
    let plain =
        Some(plain.trim_matches(['.', ' '])).filter(|it| !it.is_empty()).unwrap_or("download");
    let (stem, ending) = plain.split_at(plain.rfind('.').unwrap_or(plain.len()));
    let [stem, ending] = [(stem, MAX_NAME_BYTES), (ending, 20)]
        .map(|(part, most)| &part[..part.floor_char_boundary(most)]);
    if number == 1 { format!("{stem}{ending}") } else { format!("{stem} ({number}){ending}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_name_for_a_file_stays_one_plain_name() {
        let long = format!("{}.pdf", "é".repeat(300));
        for (suggested, number, expected) in [
            ("report.csv", 2, "report (2).csv"),
            ("../../.bashrc", 1, "_.._.bashrc"),
            (".git", 1, "git"),
            ("..", 1, "download"),
            ("a\nb\\c", 3, "a_b_c (3)"),
            (&long, 1, &format!("{}.pdf", "é".repeat(100))),
        ] {
            assert_eq!(file_name(suggested, number), expected);
        }
    }
}
