//! Desktops, terminals and strict fake servers for the tests.

pub mod permits;
pub mod wait;
