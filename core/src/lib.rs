//! Every decision, with no I/O, clock or async.
