//! The fixed scripts. All but one run in a world of our own, which shares only the DOM with a page.

use serde_json::{Value, json};

pub(crate) const WORLD: &str = "agent";

/// One scope, so that they can use each other's functions. `page/api.js` lists what can be called.
const OURS: &str = concat!(
    "(() => { 'use strict';\n",
    include_str!("page/dom.js"),
    include_str!("page/watch.js"),
    include_str!("page/roles.js"),
    include_str!("page/names.js"),
    include_str!("page/walk.js"),
    include_str!("page/shape.js"),
    include_str!("page/identity.js"),
    include_str!("page/outline.js"),
    include_str!("page/tree.js"),
    include_str!("page/text.js"),
    include_str!("page/aim.js"),
    include_str!("page/fields.js"),
    include_str!("page/secrets.js"),
    include_str!("page/api.js"),
    "})();"
);

/// Timers can be seen only from the page's own world. It reads nothing, and a page that tampers
/// with it changes only how long we wait.
const TIMERS: &str = include_str!("page/timers.js");

pub(crate) fn installations() -> [(&'static str, Value); 2] {
    [json!({"source": OURS, "worldName": WORLD}), json!({"source": TIMERS})].map(|mut script| {
        script["runImmediately"] = true.into();
        ("Page.addScriptToEvaluateOnNewDocument", script)
    })
}
