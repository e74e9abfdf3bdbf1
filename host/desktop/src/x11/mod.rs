//! Windows, capture and input on an X server.
