//! Bindings and helpers that the backends share.
//!
//! Implement [`Backend`] and name the type and its manifest in [`backend!`]. Each interface of
//! `wit/` is a module here: `types`, `images`, `x11` and so on.

mod backend;
mod helpers;
pub mod pointer;

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "plugin",
        pub_export_macro: true,
        generate_unused_types: true,
        default_bindings_module: "agent_plugin_kit::bindings",
    });
}

pub use backend::Backend;
pub use bindings::agent::backend::*;
pub use bindings::exports::agent::backend::backend::OwnResult;
pub use helpers::Result;

/// Exports a [`Backend`], and puts its JSON manifest where the host reads it.
///
/// `backend!(Mine, include_str!("../manifest.json"));`
#[macro_export]
macro_rules! backend {
    ($backend:ident, $manifest:expr) => {
        $crate::bindings::export!($backend);

        #[cfg(target_family = "wasm")]
        #[used]
        #[unsafe(link_section = "agent-manifest")]
        static MANIFEST: [u8; $manifest.len()] = *$manifest.as_bytes().first_chunk().unwrap();
    };
}
