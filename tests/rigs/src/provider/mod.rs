//! Strict fake model providers.
