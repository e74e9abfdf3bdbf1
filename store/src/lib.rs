//! The log, its projections and each session's content.
