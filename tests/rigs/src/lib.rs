//! Desktops, terminals and strict fake servers for the tests.

#![cfg(target_os = "linux")]

pub mod agent;
pub mod aio;
pub mod cua;
pub mod desktop;
pub mod documents;
pub mod permits;
pub mod provider;
pub mod rows;
pub mod site;
pub mod wait;
pub mod watcher;
pub mod web_browser;
