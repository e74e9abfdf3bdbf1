//! One file for each mechanism that a plugin can import.
//!
//! Each serves components of every version. `docs/plugins.md` says how to add one.

mod apps;
mod atspi;
mod ax;
mod cg;
mod devtools;
mod display;
mod http;
mod mcp;
mod wayland;
mod wlr;
mod x11;

mod mechanism;
mod site;

pub(crate) use mechanism::{Mechanism, Mechanisms};
pub(crate) use site::Site;

use crate::bindings::Plugin;
use crate::bindings::added::{
    apps_files, atspi_hits, atspi_reuse, atspi_text, devtools as devtools_import, display_windows,
};
use crate::state::State;
use mechanism::Listed;
use wasmtime::component::{HasSelf, Linker};

static ALL: &[Listed] = &[
    Listed::of::<apps::Apps>(),
    Listed::of::<atspi::Atspi>(),
    Listed::of::<ax::Ax>(),
    Listed::of::<cg::Cg>(),
    Listed::of::<devtools::Devtools>(),
    Listed::of::<display::Display>(),
    Listed::of::<http::Http>(),
    Listed::of::<mcp::Mcp>(),
    Listed::of::<wayland::Mutter>(),
    Listed::of::<wayland::Portal>(),
    Listed::of::<wayland::Uinput>(),
    Listed::of::<wlr::Wlr>(),
    Listed::of::<x11::X11>(),
];

pub(crate) fn named(import: &str) -> Option<&'static Listed> {
    ALL.iter().find(|listed| listed.import == import)
}

pub(crate) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    atspi_hits::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    atspi_reuse::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    atspi_text::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    apps_files::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    devtools_import::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    display_windows::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    Plugin::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
}
