//! Desktop I/O, one module for each mechanism.
