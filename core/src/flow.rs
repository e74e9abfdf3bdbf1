//! Steps that can be run again with no model.
