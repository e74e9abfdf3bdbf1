//! The host's side of `wit/1.0.0`, whose imports serve components of every version. Each interface
//! is a module here: `types`, `images`, `x11` and so on.

wasmtime::component::bindgen!({
    path: "../../wit/1.0.0",
    world: "plugin",
    with: { "agent:backend/images.image": agent_image::Pixels },
});

pub use agent::backend::*;
