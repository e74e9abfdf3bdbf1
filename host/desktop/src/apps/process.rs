//! What `/proc` says about a running process.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

/// Programs that run many apps. The app is the script that they are given.
const INTERPRETERS: [&str; 9] =
    ["python", "perl", "ruby", "node", "gjs", "java", "sh", "bash", "dash"];

/// Programs that start many apps, and whose name says nothing about which.
const LAUNCHERS: [&str; 4] = ["flatpak", "snap", "gapplication", "wine"];

/// Parts of the names of programs that ask for a password on the system's behalf.
const AUTHORISERS: [&str; 8] = [
    "polkit",
    "policykit",
    "pinentry",
    "askpass",
    "gcr-prompter",
    "kwalletd",
    "xdg-desktop-portal",
    "gnome-shell",
];

/// The name by which people know what this command line runs.
pub fn program_of(command: &[String]) -> Option<String> {
    let name = |word: &String| Some(Path::new(word).file_name()?.to_str()?.to_owned());
    let mut words = command.iter().filter(|word| !word.starts_with('-') && !word.contains('='));
    let program = words.by_ref().filter_map(name).find(|word| word != "env")?;
    if !is_interpreter(&program) {
        return (!LAUNCHERS.contains(&program.as_str())).then_some(program);
    }
    let inline = command.iter().any(|word| word == "-c" || word == "-e");
    words.next().filter(|_| !inline).and_then(name)
}

/// Whether a file that is added to this command line would be run, and not shown.
pub fn runs_its_file(command: &[String]) -> bool {
    let is_a_package =
        |word: &String| ["flatpak", "snap", "gapplication"].iter().any(|it| word.ends_with(it));
    program_of(command).is_none() && !command.iter().any(is_a_package)
}

fn is_interpreter(program: &str) -> bool {
    INTERPRETERS.contains(&program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

pub fn program(pid: u32) -> Option<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    let words: Vec<_> = String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect();
    // Some apps overwrite their command line, so it comes second. A set-id program hides its file.
    let Some(file) = executable(pid) else { return program_of(&words) };
    if is_interpreter(&file) { program_of(&words).or(Some(file)) } else { Some(file) }
}

fn executable(pid: u32) -> Option<String> {
    let path = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    Some(path.file_name()?.to_str()?.trim_end_matches(" (deleted)").to_owned())
}

/// Tells a process from an earlier one that had its pid.
pub fn start_time(pid: u32) -> Option<u64> {
    status_field(pid, 22)
}

/// The process, then its ancestors.
pub fn lineage(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |&pid| status_field(pid, 4))
}

/// Fields are numbered as in `proc_pid_stat(5)`.
pub fn status_field<T: std::str::FromStr>(pid: u32, number: usize) -> Option<T> {
    let status = fs::read(format!("/proc/{pid}/stat")).ok()?;
    String::from_utf8_lossy(&status).rsplit_once(") ")?.1.split(' ').nth(number - 3)?.parse().ok()
}

pub fn asks_for_authorisation(program: &str) -> bool {
    AUTHORISERS.iter().any(|part| program.contains(part))
}

/// The processes that may be showing this one: its ancestors and, inside a terminal multiplexer,
/// those of the multiplexer's clients.
pub fn terminals() -> HashSet<u32> {
    let is_multiplexer = |pid: &u32| {
        executable(*pid).is_some_and(|file| ["tmux", "screen", "zellij"].contains(&file.as_str()))
    };
    let mut found: HashSet<u32> = lineage(std::process::id()).collect();
    if found.iter().any(is_multiplexer) {
        let all = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = all.filter_map(|file| file.file_name().to_str()?.parse().ok());
        found.extend(pids.filter(is_multiplexer).flat_map(lineage));
    }
    found.remove(&0);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_named_past_its_wrappers() {
        for (line, expected) in [
            ("/usr/bin/mousepad --preferences", Some("mousepad")),
            ("env GDK_SCALE=2 galculator", Some("galculator")),
            ("/usr/bin/python3.11 -u /usr/bin/meld", Some("meld")),
            ("sh -c mousepad", None),
            ("flatpak run --branch=stable org.gimp.GIMP", None),
        ] {
            assert_eq!(program_of(&shlex::split(line).unwrap()).as_deref(), expected, "{line}");
        }
    }

    #[test]
    fn the_process_that_started_this_one_counts_as_its_terminal() {
        assert!(terminals().contains(&std::os::unix::process::parent_id()));
    }
}
