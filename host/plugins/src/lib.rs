//! Runs backends as components and checks every import.
