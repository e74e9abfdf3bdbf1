//! One module for each command.

pub mod accessibility;
pub mod completions;
pub mod config;
mod confirm;
pub mod doctor;
pub mod flow;
pub mod mcp;
pub mod plugin;
pub mod replay;
pub mod run;
pub mod secret;
pub mod sessions;
pub mod setup;
pub mod status;
pub mod stop;
pub mod tool;
pub mod web;
