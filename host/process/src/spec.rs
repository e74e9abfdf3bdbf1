//! What to start.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A helper's command line and surroundings, built as a `Command` is.
///
/// It inherits the environment and directory. It has no terminal: each stream is null unless set.
#[derive(Debug)]
pub struct Spec {
    pub(crate) program: OsString,
    pub(crate) spares_apps: bool,
    args: Vec<OsString>,
    inherits_variables: bool,
    variables: Vec<(OsString, Option<OsString>)>,
    directory: Option<PathBuf>,
    stdin: Stdio,
    stdout: Stdio,
    stderr: Stdio,
}

impl Spec {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            program: program.as_ref().into(),
            spares_apps: false,
            args: Vec::new(),
            inherits_variables: true,
            variables: Vec::new(),
            directory: None,
            stdin: Stdio::null(),
            stdout: Stdio::null(),
            stderr: Stdio::null(),
        }
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name.as_ref().into(), Some(value.as_ref().into())));
        self
    }

    pub fn envs(
        self,
        pairs: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        pairs.into_iter().fold(self, |spec, (name, value)| spec.env(name, value))
    }

    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.variables.push((name.as_ref().into(), None));
        self
    }

    pub fn env_clear(self) -> Self {
        Self { inherits_variables: false, variables: Vec::new(), ..self }
    }

    pub fn current_dir(self, directory: impl Into<PathBuf>) -> Self {
        Self { directory: Some(directory.into()), ..self }
    }

    pub fn stdin(self, stream: impl Into<Stdio>) -> Self {
        Self { stdin: stream.into(), ..self }
    }

    pub fn stdout(self, stream: impl Into<Stdio>) -> Self {
        Self { stdout: stream.into(), ..self }
    }

    pub fn stderr(self, stream: impl Into<Stdio>) -> Self {
        Self { stderr: stream.into(), ..self }
    }

    /// For a server on piped stdin and stdout that opens apps for the person: the server and any
    /// wrapper around it are ended, and the apps live on.
    pub fn spare_launched_apps(self) -> Self {
        Self { spares_apps: true, ..self }
    }

    /// Gives `command` everything but the program.
    pub(crate) fn apply(self, command: &mut Command) {
        if !self.inherits_variables {
            command.env_clear();
        }
        for (name, value) in self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if let Some(directory) = self.directory {
            command.current_dir(directory);
        }
        command.args(self.args).stdin(self.stdin).stdout(self.stdout).stderr(self.stderr);
    }
}
