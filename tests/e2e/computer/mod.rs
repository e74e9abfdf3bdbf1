//! The computer tool on real apps.

pub mod driver;
pub mod elements;
pub mod pixels;

mod cancelling;
mod clipboard;
mod documents;
mod flow_secrets;
mod flows;
mod freezing;
mod fuzz;
mod grounding;
mod images;
mod interference;
mod limits;
mod private;
mod stopping;
mod typing;
