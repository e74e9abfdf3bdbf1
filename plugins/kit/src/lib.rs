//! Bindings and helpers that the backends share.
