//! Masks what was typed into password fields, for every view and export.
