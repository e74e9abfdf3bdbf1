//! One open page. It is sent pictures no faster than it draws them.

use crate::Shared;
use crate::relays::{self, Shown};
use agent_core::live::{Handling, Patch};
use axum::extract::ws::{Message, WebSocket};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

const MOST_UNDRAWN: u32 = 2;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum FromThePage {
    Drawn,
    TakeOver,
    GiveBack,
    Input(Handling),
}

pub async fn serve(mut socket: WebSocket, shared: &Arc<Shared>) -> Option<()> {
    shared.latest.send_modify(|count| *count += 1);
    let (mut state, mut actions, mut latest) =
        (shared.state.clone(), shared.actions.clone(), shared.latest.subscribe());
    state.mark_changed();
    actions.mark_changed();
    let (mut shown, hands, mut undrawn) = (relays::show(shared), relays::drive(shared), 0);
    loop {
        let message = tokio::select! {
            _ = latest.changed() => return socket.send(text(json!({"replaced": true}))).await.ok(),
            changed = state.changed() => changed.ok().map(|()| text(json!({"state": *state.borrow()})))?,
            Ok(()) = actions.changed() => text(json!({"action": *actions.borrow()})),
            Some(shown) = shown.recv(), if undrawn < MOST_UNDRAWN => match shown {
                Shown::Patch(patch) => {
                    undrawn += 1;
                    binary(&patch)
                }
                Shown::Tabs(tabs) => text(json!({"tabs": tabs})),
                Shown::Nothing => text(json!({"nothing": true})),
            },
            heard = socket.recv() => {
                let Message::Text(heard) = heard?.ok()? else { continue };
                match serde_json::from_str(&heard).ok()? {
                    FromThePage::Drawn => undrawn = undrawn.saturating_sub(1),
                    FromThePage::TakeOver => shared.place.take_over(),
                    FromThePage::GiveBack => hands.send(None).await.ok()?,
                    FromThePage::Input(handling) => hands.send(Some(handling)).await.ok()?,
                }
                continue;
            }
        };
        socket.send(message).await.ok()?;
    }
}

fn text(value: Value) -> Message {
    Message::text(value.to_string())
}

/// Its left and top, and the screen's width and height, then the image.
fn binary(Patch { corner, screen, bytes }: &Patch) -> Message {
    let head = [corner.x as u16, corner.y as u16, screen.0 as u16, screen.1 as u16];
    Message::binary([head.map(u16::to_be_bytes).as_flattened(), bytes].concat())
}
