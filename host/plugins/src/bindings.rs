//! The host's side of `wit/1.0.0`, whose imports serve components of every version. Each interface
//! is a module here: `types`, `images`, `x11` and so on.

wasmtime::component::bindgen!({
    path: "../../wit/1.0.0",
    world: "plugin",
    with: { "agent:backend/images.image": agent_image::Pixels },
});

pub use agent::backend::*;

/// The imports that `wit/2.0.0` adds.
pub mod added {
    wasmtime::component::bindgen!({
        path: ["../../wit/1.0.0", "../../wit/2.0.0"],
        inline: "package agent:host; world importer {
            import agent:backend/apps-files@2.0.0;
            import agent:backend/atspi-hits@2.0.0;
            import agent:backend/atspi-reuse@2.0.0;
            import agent:backend/atspi-text@2.0.0;
            import agent:backend/devtools@2.0.0;
            import agent:backend/display-windows@2.0.0;
        }",
        world: "agent:host/importer",
        with: {
            "agent:backend/types@1.0.0": crate::bindings::types,
            "agent:backend/images@1.0.0": crate::bindings::images,
            "agent:backend/atspi@1.0.0": crate::bindings::atspi,
        },
    });

    pub use agent::backend2_0_0::*;
}
