//! The programs that wait for the session's response.

use crate::runtime::Shared;
use agent_core::backend::OwnTool;
use agent_core::session::{self, AskerId, Cause};
use agent_link::{Asker, Response, ToolInfo};
use std::collections::HashMap;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

#[derive(Default)]
pub struct Askers {
    /// Each with the task that notices it hanging up.
    waiting: HashMap<AskerId, (oneshot::Sender<Response>, AbortOnDropHandle<()>)>,
    count: u64,
}

impl Askers {
    pub fn admit(
        &mut self,
        Asker { name, connection, gone, reply }: Asker,
        shared: &Shared,
    ) -> session::Outsider {
        self.count += 1;
        let (id, handle) = (AskerId(self.count), shared.handle.clone());
        let watch = shared.tasks.spawn(async move {
            gone.cancelled().await;
            handle.tell(Cause::AskerLeft(id));
        });
        self.waiting.insert(id, (reply, AbortOnDropHandle::new(watch)));
        session::Outsider { id, name, connection }
    }

    pub fn respond(&mut self, id: AskerId, response: session::OutsideResponse) {
        let Some((reply, _)) = self.waiting.remove(&id) else { return };
        let info = |own| {
            move |OwnTool { name, description, schema, denied }| ToolInfo {
                name,
                description,
                schema,
                own,
                denied,
            }
        };
        let _ = reply.send(match response {
            session::OutsideResponse::Spec(spec) => Response::Spec(spec),
            session::OutsideResponse::Tools { actions, own } => {
                let actions = actions.into_iter().map(info(false));
                Response::Tools(actions.chain(own.into_iter().map(info(true))).collect())
            }
            session::OutsideResponse::Answer(finished) => Response::Answer(finished.into()),
            session::OutsideResponse::Refused(why) => Response::Refused(why),
            session::OutsideResponse::Failed(why) => Response::Failed(why),
        });
    }
}
