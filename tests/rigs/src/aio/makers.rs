//! The makers' own Python client, `agent-sandbox`, as a second way into a sandbox.

use std::process::Command;

pub(super) const PYTHON: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/venv/bin/python");

pub struct MakersClient {
    pub endpoint: String,
    pub token: Option<String>,
}

impl MakersClient {
    /// Runs a bash script in the sandbox, and gives what it printed. It must succeed.
    #[track_caller]
    pub fn bash(&self, script: &str) -> String {
        self.run(&["bash", script])
    }

    /// Uses each route that `agent` does, in `folder`, and checks the typed replies.
    #[track_caller]
    pub fn tour(&self, folder: &str) -> String {
        self.run(&["tour", folder])
    }

    #[track_caller]
    fn run(&self, args: &[&str]) -> String {
        let mut python = Command::new(PYTHON);
        python.args(["-c", include_str!("makers.py"), &self.endpoint]).args(args).env_clear();
        python.envs(self.token.iter().map(|token| ("TOKEN", token)));
        let ran = python.output().expect("`make test` sets up target/venv");
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        String::from_utf8_lossy(&ran.stdout).into_owned()
    }
}
