//! The built binary, driven as a person would drive it.
