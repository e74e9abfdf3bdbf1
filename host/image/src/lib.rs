//! Raw frames: masking, scaling, encoding and decoding.

mod codec;
mod ink;
mod pixels;

pub use codec::{DecodeError, MAX_DECODED_PIXELS};
pub use pixels::Pixels;
