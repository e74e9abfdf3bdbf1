//! The text of a document, in view or not, as a backend is asked for it and gives it.

use super::{Node, Window};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextRequest {
    pub window: Window,
    pub element: Option<Node>,
    pub range: Option<CellRange>,
    pub offset: u64,
    pub bytes: u32,
}

/// Counted from 0, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRange {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    pub head: Option<String>,
    pub passages: Vec<Passage>,
    pub next: Option<u64>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Passage {
    pub offset: u64,
    pub place: String,
    pub text: String,
}
