//! The built binary, with a home of its own.
