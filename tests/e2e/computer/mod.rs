//! The computer tool on real apps.
