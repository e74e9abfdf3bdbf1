//! The session's own browser: its process, its DevTools pipe, and the scripts that read its pages.
//!
//! It decides nothing about consent. Those who call it have checked the call's permit.

pub mod address;
mod browser;
mod commands;
mod discovery;
mod documents;
mod events;
mod files;
mod find;
mod launch;
mod link;
mod news;
mod profile;
mod scripts;
mod slot;
mod state;

pub use browser::{Activity, Browser, TabInfo};
pub use commands::Command;
pub use find::{find_program, version};
pub use launch::Launch;
pub use slot::{Access, Slot};
pub use state::Dialog;
