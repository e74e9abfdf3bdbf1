//! The home folder: its paths, settings and locks.
