//! Bindings and helpers that the backends share.
//!
//! Implement [`Backend`] and name the type and its manifest in [`backend!`]. Each interface of
//! the world in `wit/2.0.0` is a module here: `types`, `images`, `x11` and so on.

mod backend;
mod helpers;
mod options;
pub mod pointer;

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: ["../../wit/1.0.0", "../../wit/2.0.0"],
        world: "agent:backend/plugin@2.0.0",
        generate_all,
        pub_export_macro: true,
        generate_unused_types: true,
        default_bindings_module: "agent_plugin_kit::bindings",
    });
}

pub use backend::Backend;
pub use bindings::agent::backend1_0_0::{
    apps, atspi, ax, cg, display, http, images, mcp, mutter, portal, uinput, wlr, x11,
};
pub use bindings::agent::backend2_0_0::{
    apps_files, atspi_hits, atspi_reuse, atspi_text, devtools, display_windows,
};
pub use bindings::exports::agent::backend2_0_0::backend::OwnResult;
pub use helpers::{Result, hash};
pub use options::Properties;

pub mod types {
    // Version 2 has these only as aliases, whose variants cannot be imported.
    pub use crate::bindings::agent::backend1_0_0::types::{
        Button, Class, Delivery, Effect, ErrorCode, Health, Key, ScrollUnit, Strategy, TextFormat,
        WindowKind,
    };
    pub use crate::bindings::agent::backend2_0_0::types::*;
}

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
