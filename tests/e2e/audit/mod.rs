//! The record: `agent replay`, `agent sessions`, the export and `agent web`.

mod formats;
mod keeping;
mod pages;
mod real_apps;
mod replay;
mod story;
pub mod web;
mod web_live;
mod web_settings;
