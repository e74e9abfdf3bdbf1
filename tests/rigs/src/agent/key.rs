//! What a terminal sends for the keys that have no character.

pub const ENTER: &str = "\r";
pub const ALT_ENTER: &str = "\x1b\r";
pub const TAB: &str = "\t";
/// The form that cannot run together with the next key.
pub const ESC: &str = "\x1b[27u";
pub const BACKSPACE: &str = "\x7f";
pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const HOME: &str = "\x1b[H";
pub const END: &str = "\x1b[F";
pub const CTRL_HOME: &str = "\x1b[1;5H";
pub const CTRL_END: &str = "\x1b[1;5F";
pub const PAGE_UP: &str = "\x1b[5~";
pub const PAGE_DOWN: &str = "\x1b[6~";
pub const WHEEL_UP: &str = "\x1b[<64;10;5M";
pub const WHEEL_DOWN: &str = "\x1b[<65;10;5M";
pub const CTRL_C: &str = "\x03";
pub const CTRL_D: &str = "\x04";
pub const CTRL_O: &str = "\x0f";
pub const CTRL_U: &str = "\x15";
