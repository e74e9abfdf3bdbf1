//! Who may start a call, and when.
