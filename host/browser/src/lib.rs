//! The session's own browser: its process, its DevTools pipe, and the scripts that read its pages.
//!
//! It decides nothing about consent. Those who call it have checked the call's permit.

pub mod address;
mod browser;
mod commands;
mod console;
mod discovery;
mod documents;
mod events;
mod fence;
mod files;
mod find;
mod launch;
mod link;
mod news;
mod profile;
mod proxy;
mod scripts;
mod secrets;
mod slot;
mod state;

pub use browser::{Activity, Browser, TabInfo};
pub use commands::Command;
pub use fence::Fence;
pub use find::{find_program, version};
pub use launch::Launch;
pub use slot::{Access, Slot};
pub use state::Dialog;
