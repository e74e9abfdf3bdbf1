//! The built-in backends, compiled to components.
