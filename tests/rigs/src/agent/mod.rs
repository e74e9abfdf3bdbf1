//! The built binary, with a home of its own and nothing of the person who runs the tests.
#![cfg(unix)]

pub mod key;
mod tui;

pub use rustix::process::Signal;
pub use tui::Tui;

use crate::wait::poll;
use serde_json::Value;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File};
use std::io::{Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use tempfile::TempDir;

/// A clone shares the folders and has variables of its own.
#[derive(Clone)]
pub struct Agent {
    binary: PathBuf,
    folders: Arc<Folders>,
    variables: BTreeMap<OsString, OsString>,
}

struct Folders {
    root: TempDir,
    home: PathBuf,
    user_home: PathBuf,
    workspace: PathBuf,
}

/// A command that has ended.
#[derive(Clone, Debug)]
pub struct Ran {
    /// As a shell gives it: 128 and the number for a signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Agent {
    /// The binary that `AGENT_BIN` names, or else the one that was built with the test.
    pub fn chosen_or(built: &str) -> Self {
        Self::new(std::env::var_os("AGENT_BIN").unwrap_or(built.into()))
    }

    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let binary = binary.into();
        let root = TempDir::with_prefix("agent-").expect("a temporary folder");
        let [home, user_home, workspace, temporary] = ["home", "user", "work", "tmp"].map(|name| {
            let path = root.path().join(name);
            DirBuilder::new().mode(0o700).create(&path).expect("a folder for the test");
            path
        });
        // Compiling a plugin takes seconds in a debug build, so all homes share the result.
        let cache = binary.with_file_name("test-cache");
        DirBuilder::new().mode(0o700).recursive(true).create(&cache).expect("the shared cache");
        symlink(cache, home.join("cache")).expect("a link to the shared cache");

        let paths = [("AGENT_HOME", &home), ("HOME", &user_home), ("TMPDIR", &temporary)];
        let variables = paths.map(|(name, path)| (name.into(), path.into())).into();
        let folders = Arc::new(Folders { root, home, user_home, workspace });
        Self { binary, folders, variables }.envs([
            ("PATH", "/usr/local/bin:/usr/bin:/bin"),
            ("SHELL", "/bin/bash"),
            ("LANG", "C.UTF-8"),
            ("TZ", "UTC"),
            ("TERM", "xterm-256color"),
            ("COLORTERM", "truecolor"),
        ])
    }

    /// Adds to the end of `config.toml`.
    #[must_use]
    pub fn config(self, toml: impl AsRef<str>) -> Self {
        let file = File::options().create(true).append(true).open(self.home().join("config.toml"));
        file.and_then(|mut file| writeln!(file, "{}", toml.as_ref())).expect("writing the config");
        self
    }

    #[must_use]
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(name.as_ref().into(), value.as_ref().into());
        self
    }

    #[must_use]
    pub fn envs(
        self,
        pairs: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        pairs.into_iter().fold(self, |agent, (name, value)| agent.env(name, value))
    }

    #[must_use]
    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.variables.remove(name.as_ref());
        self
    }

    /// Where the tests run as root, the binary then runs as another user, who gets all its folders.
    #[must_use]
    pub fn unprivileged(self) -> Self {
        if !rustix::process::geteuid().is_root() {
            return self;
        }
        install(&self.binary, &self.root().join("agent"));
        fs::remove_file(self.home().join("cache")).expect("the link to the shared cache");
        let root = self.root().display().to_string();
        self.behind(&format!(
            "chown -R 65534:65534 {root}
             exec setpriv --reuid=65534 --regid=65534 --clear-groups {root}/agent \"$@\""
        ))
    }

    /// Starts this shell script in the binary's place.
    #[must_use]
    pub fn behind(self, script: &str) -> Self {
        Self { binary: self.program("wrapper", script), ..self }
    }

    /// Makes a program of a shell script, in the root's folder `bin`.
    pub fn program(&self, name: &str, script: &str) -> PathBuf {
        let (draft, program) = (self.root().join("draft"), self.root().join("bin").join(name));
        fs::write(&draft, format!("#!/bin/sh\n{script}\n")).expect("the script");
        install(&draft, &program);
        program
    }

    /// `$AGENT_HOME`.
    pub fn home(&self) -> &Path {
        &self.folders.home
    }

    /// `$HOME`.
    pub fn user_home(&self) -> &Path {
        &self.folders.user_home
    }

    /// The directory that the binary starts in.
    pub fn workspace(&self) -> &Path {
        &self.folders.workspace
    }

    /// The folder around the others, for a test's own files.
    pub fn root(&self) -> &Path {
        self.folders.root.path()
    }

    /// Writes a file of the workspace, and the folders that lead to it.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.workspace().join(name);
        fs::create_dir_all(path.parent().expect("a file's path")).expect("the file's folder");
        fs::write(&path, content).expect("writing the file");
        path
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(args).env_clear().envs(&self.variables);
        command.current_dir(self.workspace()).stdin(Stdio::null());
        command
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with_stdin(args, "")
    }

    #[track_caller]
    pub fn run_with_stdin(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        // Files, since a pipe fills up, and stays open while any descendant lives.
        let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().expect("a file"));
        stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).expect("writing the input");
        let share = |file: &File| file.try_clone().expect("a second handle");
        let mut command = self.command(args);
        command.stdin(stdin).stdout(share(&stdout)).stderr(share(&stderr));
        let mut child = command.spawn().expect("starting the binary");
        let status = poll(|| child.try_wait().expect("the child's status"));
        let _ = child.kill();
        let _ = child.wait();

        let [stdout, stderr] = [stdout, stderr].map(|mut file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).expect("reading the output");
            String::from_utf8_lossy(&bytes).into_owned()
        });
        let Some(status) = status else { panic!("{args:?} did not end\n{stdout}\n{stderr}") };
        let status = status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0));
        Ran { status, stdout, stderr }
    }

    /// The latest session's events, from `replay --json`.
    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        self.run(&["replay", "--json"]).json_lines()
    }

    #[track_caller]
    pub fn events_of(&self, session: &str) -> Vec<Value> {
        self.run(&["replay", session, "--json"]).json_lines()
    }

    /// Starts the TUI, 100 columns by 40 rows, and waits until its session is open.
    #[track_caller]
    pub fn tui(&self, args: &[&str]) -> Tui {
        let tui = self.in_terminal(args, 100, 40);
        tui.session();
        tui
    }

    /// Starts any command in a pseudo-terminal, and waits for nothing.
    pub fn in_terminal(&self, args: &[&str], columns: u16, rows: u16) -> Tui {
        Tui::start(self, args, columns, rows)
    }
}

impl Ran {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert_eq!(self.status, 0, "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        &self.stdout
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        let lines = self.ok().lines().map(serde_json::from_str).collect::<Result<_, _>>();
        lines.unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// A file that this process writes may be open in another test's child, and then cannot be run.
fn install(from: &Path, to: &Path) {
    assert!(Command::new("install").arg("-D").args([from, to]).status().unwrap().success());
}
