//! The shell and file tools: their schemas, arguments and results.
