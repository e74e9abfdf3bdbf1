//! Desktops, terminals and strict fake servers for the tests.
