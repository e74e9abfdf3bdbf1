//! The built-in backends, compiled to components.

macro_rules! component {
    ($name:literal) => {
        ($name, include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".wasm")))
    };
}

/// Each built-in backend's name and component.
pub static COMPONENTS: [(&str, &[u8]); 5] = [
    component!("linux"),
    component!("macos"),
    component!("cua"),
    component!("aio"),
    component!("browser"),
];
