//! Other programs and flows under a shared grant.
