//! WASI with no files, sockets or environment, and with sleeps that end with the call.

use crate::state::State;
use std::time::Duration;
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi::WasiCtx;
use wasmtime_wasi::clocks::WasiClocksView;
use wasmtime_wasi::p2::DynPollable;
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock::{self, Host};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;

pub(crate) fn context(stderr: MemoryOutputPipe) -> WasiCtx {
    let mut builder = WasiCtx::builder();
    builder.stderr(stderr).max_random_size(1 << 16);
    builder.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).build()
}

pub(crate) fn link(linker: &mut Linker<State>) -> Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    monotonic_clock::add_to_linker::<_, HasSelf<_>>(linker.allow_shadowing(true), |state| state)?;
    linker.allow_shadowing(false);
    Ok(())
}

/// The epoch cannot interrupt a component that waits in WASI's `poll`, so the wait happens here,
/// on the ticket, and every pollable is ready from the start.
impl Host for State {
    fn now(&mut self) -> Result<u64> {
        self.clocks().now()
    }

    fn resolution(&mut self) -> Result<u64> {
        self.clocks().resolution()
    }

    fn subscribe_instant(&mut self, when: u64) -> Result<Resource<DynPollable>> {
        let now = self.now()?;
        self.subscribe_duration(when.saturating_sub(now))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> Result<Resource<DynPollable>> {
        self.sleep(Duration::from_nanos(nanoseconds))?;
        self.clocks().subscribe_duration(0)
    }
}
