//! The model's history, as a fold over the session's records.
