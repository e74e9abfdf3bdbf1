//! Views of the record: the timeline, the export and the local page.

mod json;

pub use json::{json_line, timestamp};
