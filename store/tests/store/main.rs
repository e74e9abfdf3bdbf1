//! The store on real files, with faults injected below it.

mod appending;
mod disk;
mod format;
mod log;
mod power;
#[cfg(unix)]
mod processes;
mod tampering;
