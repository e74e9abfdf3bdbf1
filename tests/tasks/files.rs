//! The folder of a task's files, and what has changed in it.

use crate::task::Verdict;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Parts of the names of the files that an app keeps beside one that it has open.
const KEPT_BY_APPS: [&str; 2] = [".~lock.", ".kate-swp"];

/// Each file's bytes by its relative path. A folder has none.
#[derive(Default)]
pub struct Snapshot(BTreeMap<PathBuf, Option<Vec<u8>>>);

impl Snapshot {
    pub fn of(root: &Path) -> Self {
        let (mut found, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()) {
                if !KEPT_BY_APPS.iter().any(|part| path.to_string_lossy().contains(part)) {
                    found.insert(path.strip_prefix(root).unwrap().into(), fs::read(&path).ok());
                    folders.extend(path.is_dir().then_some(path));
                }
            }
        }
        Self(found)
    }

    pub fn differs_only_in(&self, later: &Self, allowed: &[&str]) -> Verdict {
        let paths = self.0.keys().chain(later.0.keys());
        let mut others = paths.filter(|path| !allowed.iter().any(|it| Path::new(it) == *path));
        match others.find(|path| self.0.get(*path) != later.0.get(*path)) {
            Some(path) => Err(format!("{} was made, changed or removed", path.display())),
            None => Ok(()),
        }
    }
}
