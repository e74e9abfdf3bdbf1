//! The computer tool on Wayland compositors.

mod gnome;
mod sway;
