//! Acting on the elements of real apps.
