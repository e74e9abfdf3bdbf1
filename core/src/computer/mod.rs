//! The `computer` tool: its arguments, frames, trees and results.
//!
//! A call is parsed into an [`Action`]. Its targets are grounded by a [`InputSequence`], against the
//! [`Frame`] that it names and the desktop as it is now. The host only fetches facts and sends.

mod action;
mod effect;
mod fields;
mod frame;
mod image;
mod keys;
mod masking;
mod memory;
mod parse;
mod password;
mod quote;
mod read_back;
mod reading;
pub mod recognised;
mod report;
mod secret_fields;
mod sent_frames;
mod sequence;
mod sieve;
mod spec;
mod target;
mod touch;
mod tree;

pub mod settle;
pub mod windows;

pub use action::{
    ACTIONS, Action, Aim, Arrangement, Gesture, Input, JUDGED_ACTIONS, Match, Opening, Pixel,
    Reading, Selection, Selector, Show, Sign, Step, StepKind, Wait,
};
pub use effect::{
    Assessment, Evidence, has_a_new_address, is_a_press, may_begin_work, only_focus_moved,
    only_the_address_changed,
};
pub use frame::{Frame, Picture, View};
pub use image::ImageLimits;
pub use keys::chord;
pub use masking::{Exposed, Withheld};
pub use memory::Memory;
pub use parse::parse;
pub use password::{Piece, pieces, secret_piece, secrets, unread_pieces};
pub(crate) use quote::Quoted;
pub use quote::{line, quoted};
pub use reading::Page;
pub use secret_fields::{SecretFields, field_for_secret, origin_of};
pub use sent_frames::{Coordinates, SentFrames};
pub use sequence::{Grounded, InputSequence, Placed};
pub use spec::{describe, offers, spec};
pub use target::{is_a_save, refuse_unchecked_paste};
pub use touch::Touch;
pub use tree::{Elements, Listing};

pub(crate) use parse::{
    BUTTONS, DELIVERIES, DIRECTIONS, FORMATS, SELECTIONS, STRATEGIES, step as parse_step,
    step_named,
};

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

pub const TOOL: &str = "computer";
/// The session's own browser, as an app.
pub const BROWSER: &str = "Browser";

fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

#[cfg(test)]
pub(crate) mod fixtures;
