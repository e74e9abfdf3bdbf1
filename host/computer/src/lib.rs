//! Carries out calls of the computer tool on a backend.
