//! What programs rely on. A released line of these snapshots must not change or go: add only.

mod help;
mod outputs;
mod schemas;
mod shape;
