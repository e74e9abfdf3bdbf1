//! Helper processes under a supervisor.
