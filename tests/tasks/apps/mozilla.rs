//! Firefox and Thunderbird, with fresh profiles that reach nothing but this machine.
