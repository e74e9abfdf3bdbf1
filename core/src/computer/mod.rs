//! The `computer` tool: its arguments, frames, trees and results.

mod action;
mod fields;
mod image;
mod keys;
mod parse;
mod quote;
mod spec;

pub use action::{
    ACTIONS, Action, Aim, Gesture, Input, Match, Pixel, Selection, Selector, Show, Step, StepKind,
    Wait,
};
pub use image::ImageLimits;
pub use parse::parse;
pub(crate) use parse::{step as parse_step, step_named};
pub use quote::quoted;
pub use spec::{describe, offers, spec};

pub const TOOL: &str = "computer";
