//! The real Cua Driver, and a fake one for faults.
