//! Desktop I/O, one module for each mechanism.

pub mod apps;
pub mod atspi;
pub mod x11;
