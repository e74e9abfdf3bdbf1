//! Desktop I/O, one module for each mechanism.

pub mod accessibility;
pub mod apps;
pub mod atspi;
pub mod clipboard;
pub mod display;
pub mod macos;
#[cfg_attr(not(target_os = "linux"), path = "private_elsewhere.rs")]
pub mod private;
#[cfg(target_os = "linux")]
pub mod remote;
#[cfg(target_os = "linux")]
pub mod screens;
#[cfg(target_os = "linux")]
pub mod wayland;
#[cfg(target_os = "linux")]
pub mod wlr;
#[cfg(target_os = "linux")]
pub mod x11;

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod bus;
pub mod lock;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod pipewire;
mod quirks;
#[cfg(target_os = "linux")]
mod region;
