//! Views of the record: the timeline, the export and the local page.
