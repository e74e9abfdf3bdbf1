//! The `shell` tool and the seven file tools: their arguments, and the text of their results.
//!
//! Every mode goes through this code, which is what makes a tool behave the same in each.

mod arguments;
mod command;
mod edit;
mod fault;
mod likeness;
mod listing;
mod page;
mod specs;

pub use arguments::parse;
pub use command::{Clipped, Ending, Ran};
pub use edit::{Edited, edit};
pub use fault::{Fault, Unfit};
pub use likeness::{likeness, misspelling, spelt_out};
pub use listing::{DirectoryEntry, Found, Kind, Lines, listing};
pub use page::{page, text_of};
pub use specs::specs;

use crate::Class;
use std::time::Duration;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
pub const MAX_TIMEOUT: Duration = Duration::from_secs(6 * 3600);
/// The largest file that is written, edited or searched. One of any size can be read in pages.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// A call whose arguments are sound. Paths are as they were given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tool {
    Shell { command: String, timeout: Duration },
    ReadFile { path: String, offset: u64 },
    WriteFile { path: String, content: String },
    CreateFile { path: String, content: String },
    EditFile { path: String, old_text: String, new_text: String },
    ListDirectory { path: String },
    FindFiles { pattern: String, path: String },
    SearchInFile { path: String, pattern: String },
}

/// What a tool does, which is known also when its arguments are faulty.
pub fn class_of(name: &str) -> Class {
    match name {
        "shell" => Class::Command,
        "write_file" | "create_file" | "edit_file" => Class::WriteFile,
        _ => Class::ReadFile,
    }
}

impl Tool {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Shell { .. } => "shell",
            Self::ReadFile { .. } => "read_file",
            Self::WriteFile { .. } => "write_file",
            Self::CreateFile { .. } => "create_file",
            Self::EditFile { .. } => "edit_file",
            Self::ListDirectory { .. } => "list_directory",
            Self::FindFiles { .. } => "find_files",
            Self::SearchInFile { .. } => "search_in_file",
        }
    }

    pub fn class(&self) -> Class {
        match self {
            Self::Shell { .. } => Class::Command,
            Self::WriteFile { .. } | Self::CreateFile { .. } | Self::EditFile { .. } => {
                Class::WriteFile
            }
            Self::ReadFile { .. }
            | Self::ListDirectory { .. }
            | Self::FindFiles { .. }
            | Self::SearchInFile { .. } => Class::ReadFile,
        }
    }
}
