//! The built binary, driven as a person would drive it.

mod audit;
mod backends;
mod computer;
mod consent;
mod models;
mod sharing;
mod shell;
mod tui;
mod wayland;
