//! Commands and files in each mode.
