//! The host's side of `wit/`. Each interface is a module here: `types`, `images`, `x11` and so on.

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "plugin",
    with: { "agent:backend/images.image": agent_image::Pixels },
});

pub use agent::backend::*;
