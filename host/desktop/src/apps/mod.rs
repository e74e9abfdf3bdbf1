//! Which app a process is, and starting one.
