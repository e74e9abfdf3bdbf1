//! Carries out the shell and file tools.
