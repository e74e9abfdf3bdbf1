//! Finding, installing and running Cua Driver.
