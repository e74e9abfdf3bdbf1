//! What a running call carries: its permit, deadline and stop flag.
