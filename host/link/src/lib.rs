//! The socket between a live session and other programs.
