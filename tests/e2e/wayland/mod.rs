//! The computer tool on Wayland compositors.

mod fallback;
mod gnome;
mod sway;
