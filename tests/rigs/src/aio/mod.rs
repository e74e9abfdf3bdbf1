//! A stand-in for the AIO Sandbox server.
