//! The AIO Sandbox backend.
