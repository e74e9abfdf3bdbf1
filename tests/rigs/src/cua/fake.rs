//! A driver that fails on request. `fake_driver.py` lists the faults.

use super::{installed_path, write_program};
use crate::agent::Agent;
use crate::wait::wait_for;
use serde_json::Value;
use std::fs;
use std::path::PathBuf;

pub struct FakeDriver {
    folder: PathBuf,
}

impl FakeDriver {
    /// Puts it where Cua's installer would.
    pub fn install(agent: &Agent, faults: Value) -> Self {
        let fake = Self::stage(agent, faults);
        write_program(&installed_path(agent), include_str!("fake_driver.py"));
        fake
    }

    /// Leaves it at `~/fake/cua-driver`, for an installer to put in place.
    pub fn stage(agent: &Agent, faults: Value) -> Self {
        let fake = Self { folder: agent.user_home().join("fake") };
        fs::create_dir_all(&fake.folder).expect("the fake's folder");
        write_program(&fake.folder.join("cua-driver"), include_str!("fake_driver.py"));
        fake.set(faults);
        fake
    }

    /// Replaces the faults, also for a driver that is running.
    pub fn set(&self, faults: Value) {
        let next = self.folder.join("next.json");
        fs::write(&next, faults.to_string()).expect("writing the faults");
        fs::rename(next, self.folder.join("faults.json")).expect("replacing the faults");
    }

    /// Each start, with `pid`, `args` and `variables`.
    pub fn starts(&self) -> Vec<Value> {
        self.noted("args")
    }

    /// The arguments of each call to a tool.
    pub fn calls(&self, tool: &str) -> Vec<Value> {
        let calls = self.noted("tool").into_iter().filter(|call| call["tool"] == tool);
        calls.map(|mut call| call["arguments"].take()).collect()
    }

    /// Every process that it has been or has started.
    pub fn pids(&self) -> Vec<u32> {
        self.noted("pid").iter().map(|note| note["pid"].as_u64().unwrap() as u32).collect()
    }

    /// Waits until a call hangs, and gives the driver's process.
    pub fn wait_until_hung(&self) -> u32 {
        wait_for("the driver to hang", || Some(self.noted("hung").pop()?["hung"].as_u64()? as u32))
    }

    fn noted(&self, key: &str) -> Vec<Value> {
        let notes = fs::read_to_string(self.folder.join("notes.jsonl")).unwrap_or_default();
        let notes = notes.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        notes.filter(|note| note.get(key).is_some()).collect()
    }
}
