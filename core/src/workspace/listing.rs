//! Results that are lists, kept within a size.

use std::fmt::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Directory,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirectoryEntry {
    pub name: String,
    pub kind: Kind,
    pub size: Option<u64>,
    /// These two are shown as the place gives them.
    pub modified: Option<String>,
    pub permissions: Option<String>,
}

/// Files under a directory, by their paths from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub paths: Vec<String>,
    pub complete: bool,
}

/// Lines that are all counted, and kept for as long as they fit.
#[derive(Debug)]
pub struct Lines {
    text: String,
    limit: usize,
    count: usize,
    left_out: usize,
}

impl Lines {
    pub fn new(limit: usize) -> Self {
        Self { text: String::new(), limit, count: 0, left_out: 0 }
    }

    pub fn push(&mut self, line: impl Display) {
        self.count += 1;
        // A file's name may hold a newline, which must not pass for another entry.
        let line =
            (self.left_out == 0).then(|| format!("\n{}", line.to_string().replace('\n', "␊")));
        match line {
            Some(line) if self.text.len() + line.len() <= self.limit => self.text += &line,
            _ => self.left_out += 1,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// `advice` says how to see what was left out.
    pub fn under(self, heading: &str, advice: &str) -> String {
        match self.left_out {
            0 => format!("{heading}{}", self.text),
            more => format!("{heading}{}\n[{more} more are left out; {advice}]", self.text),
        }
    }
}

pub fn listing(mut entries: Vec<DirectoryEntry>, limit: usize) -> String {
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    let mut lines = Lines::new(limit);
    for DirectoryEntry { name, kind, size, modified, permissions } in &entries {
        let (kind, size) = match kind {
            Kind::File => ("file", size.map(|size| size.to_string())),
            Kind::Directory => ("dir ", None),
        };
        let [permissions, size, modified] =
            [permissions, &size, modified].map(|known| known.as_deref().unwrap_or("-"));
        lines.push(format_args!("{kind} {permissions} {size:>9} {modified} {name}"));
    }
    let total = entries.len();
    let directories = entries.iter().filter(|entry| entry.kind == Kind::Directory).count();
    let heading = format!("total={total} directories={directories} files={}", total - directories);
    lines.under(&heading, "use find_files with a pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_cover_entries_that_do_not_fit() {
        let entry = |name: &str, kind| DirectoryEntry {
            name: name.into(),
            kind,
            size: Some(5),
            modified: None,
            permissions: Some("644".into()),
        };
        let entries =
            vec![entry("c", Kind::File), entry("b", Kind::Directory), entry("a\nz", Kind::File)];
        assert_eq!(
            listing(entries, 60),
            "total=3 directories=1 files=2\nfile 644         5 - a␊z\ndir  644         - - b\n\
             [1 more are left out; use find_files with a pattern]"
        );
    }
}
