//! Requests to the model.

use crate::runtime::Shared;
use agent_core::SessionId;
use agent_core::conversation::Request;
use agent_core::session::{Cause, Problem};
use agent_models::{Model, Progress, Response};
use tokio_util::task::AbortOnDropHandle;

#[derive(Default)]
pub struct Requests {
    /// A turn keeps the one that it began with.
    model: Option<Model>,
    current: Option<AbortOnDropHandle<()>>,
}

impl Requests {
    pub fn use_model(&mut self, model: Option<Model>) {
        self.model = model;
    }

    pub fn send(&mut self, request: u64, history: Request, session: SessionId, shared: &Shared) {
        let Some(model) = self.model.clone() else { return };
        let (handle, images) = (shared.handle.clone(), shared.log.images(session));
        self.current = Some(AbortOnDropHandle::new(shared.tasks.spawn(async move {
            let progress = |progress| {
                handle.tell(match progress {
                    Progress::Delta(text) => Cause::Streamed { request, text },
                    Progress::Retrying(why) => Cause::Retrying { request, why },
                });
            };
            handle.tell(match model.respond(history, images, progress).await {
                Ok(Response { reply, usage, warning }) => {
                    Cause::Replied { request, reply, usage, warning }
                }
                Err(error) => Cause::RequestFailed {
                    request,
                    overflow: error.overflow(),
                    problem: Problem::new(error),
                },
            });
        })));
    }

    pub fn abort(&mut self) {
        self.current = None;
    }
}
