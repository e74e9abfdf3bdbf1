//! The Cua Driver backend.
