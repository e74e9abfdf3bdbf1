//! Bindings and helpers that the backends share.

wit_bindgen::generate!({
    path: "../../wit",
    world: "plugin",
    pub_export_macro: true,
    default_bindings_module: "agent_plugin_kit",
});
