//! Views of the record: the timeline, the export and the local page.
//!
//! A [`History`] is read from the store and folded into a [`Timeline`], which holds only redacted
//! text. The terminal and the pages draw that.

pub mod json;
pub mod terminal;
pub mod web;
pub mod words;

mod allowed;
mod history;
mod page;
pub mod timeline;

pub use allowed::Allowed;
pub use history::{History, Listed, latest, list};
pub use json::json_line;
pub use page::export;
pub use timeline::Timeline;
