//! A desktop of the test's own, with real apps.
