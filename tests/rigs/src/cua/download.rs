//! A `curl` that answers Cua's address with a local script, and reaches no network.

use super::{SYSTEM_PATH, write_program};
use crate::agent::Agent;
use std::fs;
use std::path::PathBuf;

const CURL: &str = r#"#!/bin/sh
folder=$(dirname "$0")
echo "$*" >> "$folder/requests"
while [ "$1" != -o ]; do shift; done
[ "$3" = https://cua.ai/driver/install.sh ] && cp "$folder/install.sh" "$2"
"#;

pub struct Download {
    folder: PathBuf,
}

impl Download {
    /// The end of a script that installs what [`super::FakeDriver::stage`] left.
    pub const INSTALL_FAKE: &str = "mkdir -p ~/.local/bin; ln -s ~/fake/cua-driver ~/.local/bin/";

    /// Gives the agent a PATH on which `curl` delivers this Bash script.
    pub fn of(agent: Agent, script: &str) -> (Agent, Self) {
        let folder = agent.root().join("download");
        fs::create_dir(&folder).expect("the download's folder");
        write_program(&folder.join("curl"), CURL);
        fs::write(folder.join("install.sh"), script).expect("writing the installer");
        (agent.env("PATH", format!("{}:{SYSTEM_PATH}", folder.display())), Self { folder })
    }

    /// Makes every later download fail.
    pub fn take_offline(&self) {
        fs::remove_file(self.folder.join("install.sh")).expect("removing the installer");
    }

    pub fn count(&self) -> usize {
        fs::read_to_string(self.folder.join("requests")).unwrap_or_default().lines().count()
    }
}
