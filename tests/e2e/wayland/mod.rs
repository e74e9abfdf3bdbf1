//! The computer tool on Wayland compositors.

mod sway;
