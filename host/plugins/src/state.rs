//! What the host holds for one instance, and the check that every import passes.

use crate::bindings::{images, types};
use crate::imports::{Mechanism, Mechanisms, Site};
use crate::wasi;
use agent_core::backend::Window;
use agent_core::{CallError, Class, ErrorCode, Place};
use agent_image::Pixels;
use agent_ticket::Ticket;
use std::sync::Arc;
use std::time::Duration;
use wasmtime::ResourceLimiter;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

const MAX_MEMORY: usize = 256 << 20;
const MAX_IMAGES: usize = 16;
const MAX_WASI_HANDLES: usize = 1024;
const MAX_STDERR: usize = 64 << 10;

/// The fields are private so that an import reaches nothing except through [`State::import`].
pub(crate) struct State {
    context: Context,
    wasi: WasiCtx,
    wasi_handles: ResourceTable,
    stderr: MemoryOutputPipe,
    memory: usize,
}

/// What an import has to work with once it has passed the check.
pub(crate) struct Context {
    pub ticket: Ticket,
    pub site: Arc<Site>,
    /// The connections of the other mechanisms.
    pub others: Mechanisms,
    /// The windows of the display's latest survey that one process shows for another.
    pub foreign_dialogs: Vec<Window>,
    images: ResourceTable,
    seen: Seen,
}

/// What the host saw during one call, whatever the plugin says of it.
#[derive(Default)]
pub(crate) struct Seen {
    /// Fails the call even if the plugin reports success.
    pub fatal: Option<CallError>,
    /// The latest import that failed was cancelled, timed out or lost its reply.
    pub unanswered: bool,
}

impl State {
    pub fn new(site: Arc<Site>, ticket: Ticket) -> Self {
        let table = |capacity| {
            let mut table = ResourceTable::new();
            table.set_max_capacity(capacity);
            table
        };
        let stderr = MemoryOutputPipe::new(MAX_STDERR);
        let (others, foreign_dialogs, seen) = Default::default();
        Self {
            context: Context {
                ticket,
                site,
                others,
                foreign_dialogs,
                images: table(MAX_IMAGES),
                seen,
            },
            wasi: wasi::context(stderr.clone()),
            wasi_handles: table(MAX_WASI_HANDLES),
            stderr,
            memory: 0,
        }
    }

    /// Runs the body of an import of `M`, if the manifest declares it and the grant can cover it.
    /// The body asks the ticket for its class: `require` to read, `about_to_send` to change.
    pub fn import<M: Mechanism, T>(
        &mut self,
        body: impl FnOnce(&mut M, &mut Context) -> Result<T, CallError>,
    ) -> Result<T, types::Error> {
        let context = &mut self.context;
        let result = context.admit::<M>().and_then(|()| {
            let mut mechanism = context.others.take::<M>();
            let result = body(&mut mechanism, context);
            context.others.put(mechanism);
            result
        });
        result.map_err(|error| context.note(error))
    }

    pub fn begin(&mut self, ticket: Ticket, mechanisms: Mechanisms) {
        self.context.ticket = ticket;
        self.context.others = mechanisms;
    }

    pub fn end(&mut self) -> (Mechanisms, Seen) {
        (std::mem::take(&mut self.context.others), std::mem::take(&mut self.context.seen))
    }

    pub fn check(&self) -> Result<(), CallError> {
        self.context.ticket.check()
    }

    pub fn sleep(&self, time: Duration) -> Result<(), CallError> {
        self.context.ticket.sleep(time)
    }

    pub fn take_image(&mut self, image: Resource<Pixels>) -> wasmtime::Result<Pixels> {
        Ok(self.context.images.delete(image)?)
    }

    pub fn take_foreign_dialogs(&mut self) -> Vec<Window> {
        std::mem::take(&mut self.context.foreign_dialogs)
    }

    /// What the instance has printed, which is where a panic's message goes.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.stderr.contents()).into_owned()
    }
}

impl Context {
    /// Gives the plugin a handle to pixels that stay here.
    pub fn image(&mut self, pixels: Pixels) -> Result<Resource<Pixels>, CallError> {
        self.ticket.require(Class::Observe)?;
        self.images.push(pixels).map_err(|_| {
            self.fatal(ErrorCode::Internal.because(format!(
                "the backend holds more than {MAX_IMAGES} images; report this to its author"
            )))
        })
    }

    /// Makes `error` the call's answer, whatever the plugin goes on to say. It is for a breach of
    /// the manifest, and for input whose reply was lost.
    pub fn fatal(&mut self, error: CallError) -> CallError {
        self.seen.fatal.get_or_insert(error).clone()
    }

    /// Input whose reply was lost fails the call, so that the plugin cannot try another route.
    pub fn fatal_if_uncertain(&mut self, error: CallError) -> CallError {
        if error.unanswered && self.ticket.was_sent() { self.fatal(error) } else { error }
    }

    /// The refusal of something that the manifest does not list.
    pub fn undeclared(&mut self, what: &str) -> CallError {
        let name = &self.site.manifest.name;
        self.fatal(ErrorCode::NotAuthorized.because(format!(
            "the backend {name} used {what}, which its manifest does not declare; \
             report this to its author"
        )))
    }

    fn admit<M: Mechanism>(&mut self) -> Result<(), CallError> {
        if let Some(error) = &self.seen.fatal {
            return Err(error.clone());
        }
        self.ticket.check()?;
        let import = M::IMPORT;
        if !self.site.manifest.declares(import) {
            return Err(self.undeclared(&format!("the import `{import}`")));
        }
        let permit = self.ticket.permit();
        let refusal = match &self.site.place {
            None => "cannot be used while a backend is only being probed".into(),
            Some(place) if permit.place().is_some_and(|granted| granted != place) => {
                format!("leads to {place}, which the grant does not cover")
            }
            Some(place)
                if matches!(place, Place::Sandbox(_)) != M::IN_SANDBOX
                    || place.is_a_browser() && !M::IN_BROWSER =>
            {
                format!("does not lead to {place}")
            }
            Some(_) if permit.leaves_apps_out() && !M::ENFORCES_APPS => {
                "cannot be held to a grant for some apps".into()
            }
            Some(_) => return Ok(()),
        };
        Err(ErrorCode::NotAuthorized.because(format!("the import `{import}` {refusal}")))
    }

    fn note(&mut self, error: CallError) -> types::Error {
        self.seen.unanswered = error.unanswered;
        // An observation of every app is refused only what would change something.
        let permit = self.ticket.permit();
        if error.code == ErrorCode::NotAuthorized
            && permit.class() == Class::Observe
            && !permit.leaves_apps_out()
        {
            self.fatal(error.clone());
        }
        error.into()
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.wasi_handles }
    }
}

impl State {
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.memory = self.memory.saturating_add(bytes);
        if self.memory > MAX_MEMORY {
            wasmtime::bail!("it asked for more than {} MiB of memory", MAX_MEMORY >> 20);
        }
        Ok(true)
    }
}

/// One budget for all of an instance's memories and tables.
impl ResourceLimiter for State {
    fn memory_growing(
        &mut self,
        from: usize,
        to: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(to.saturating_sub(from))
    }

    fn table_growing(
        &mut self,
        from: usize,
        to: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow(to.saturating_sub(from).saturating_mul(size_of::<usize>()))
    }

    fn memories(&self) -> usize {
        8
    }
}

impl types::Host for State {}

impl images::Host for State {}

impl images::HostImage for State {
    fn width(&mut self, image: Resource<Pixels>) -> u32 {
        self.context.images.get(&image).map_or(0, |pixels| pixels.width())
    }

    fn height(&mut self, image: Resource<Pixels>) -> u32 {
        self.context.images.get(&image).map_or(0, |pixels| pixels.height())
    }

    fn drop(&mut self, image: Resource<Pixels>) -> wasmtime::Result<()> {
        self.take_image(image).map(drop)
    }
}
