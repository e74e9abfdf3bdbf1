//! Streaming clients for the model providers.
