//! Plugins and Cua Driver.
