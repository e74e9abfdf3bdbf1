//! The providers, headless runs and settings.
