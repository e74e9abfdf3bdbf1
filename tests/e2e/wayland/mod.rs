//! The computer tool on Wayland compositors.
