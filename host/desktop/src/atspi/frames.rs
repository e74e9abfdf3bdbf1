//! Top-level windows as their apps describe them.

use super::Atspi;
use super::item::{Item, Toolkit, role, state};
use super::peer::Peer;
use super::wire::{ACCESSIBLE, Fault, ROOT, Reference};
use agent_core::backend::{App, Rect, WindowKind};
use agent_core::{CallError, Class};
use agent_ticket::Ticket;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, Debug, PartialEq)]
pub struct Application {
    pub toolkit: Toolkit,
    pub frames: Vec<Item>,
}

/// A window, for a desktop that has no other way to list them.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The same for as long as the window lives.
    pub id: u64,
    pub app: App,
    pub title: String,
    pub kind: WindowKind,
    pub active: bool,
    /// On Wayland only the size means anything, and it includes the shadow.
    pub extents: Rect,
    pub protected: bool,
}

impl Atspi {
    /// The showing windows of every app that answers. The caller withholds those outside the grant.
    pub fn frames(&mut self, ticket: &Ticket) -> Result<Vec<Frame>, CallError> {
        ticket.require(Class::Observe)?;
        let mut frames = Vec::new();
        for (name, pid) in ticket.block_on(self.listed())?? {
            let Ok(application) = self.ask(&name, ticket, Peer::application) else {
                ticket.check()?;
                continue;
            };
            let (app, protected) = (self.apps.identify(pid, &[]), self.apps.is_protected(pid));
            frames.extend(application.frames.into_iter().map(|item| {
                let mut id = DefaultHasher::new();
                item.object.hash(&mut id);
                Frame {
                    // Short enough for any JSON reader to keep exact.
                    id: id.finish() >> 32,
                    app: app.clone(),
                    kind: match item.role {
                        role::FRAME => WindowKind::Normal,
                        role::WINDOW => WindowKind::Popup,
                        _ => WindowKind::Dialog,
                    },
                    active: item.is(state::ACTIVE),
                    extents: item.extents.unwrap_or_default(),
                    title: item.name,
                    protected,
                }
            }));
        }
        Ok(frames)
    }
}

impl Peer {
    pub async fn application(&mut self) -> Result<Application, Fault> {
        let children: Option<Vec<Reference>> =
            self.line.call(ROOT, ACCESSIBLE, "GetChildren", &()).await?;
        let paths: Vec<_> = children.iter().flatten().map(|(_, path)| path.as_str()).collect();
        let described = self.describe(&paths).await?.into_iter().flatten();
        let mut frames: Vec<_> = described.filter(|frame| frame.is(state::SHOWING)).collect();
        self.add_details(&mut frames).await?;
        Ok(Application { toolkit: self.toolkit, frames })
    }
}
