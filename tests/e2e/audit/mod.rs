//! The record, as replay, the export and the local page show it.
