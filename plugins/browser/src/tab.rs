//! One tab, and sending input to it.

use crate::script::{self, Element, Pulse};
use agent_plugin_kit::Result;
use agent_plugin_kit::devtools::{self, Command};
use agent_plugin_kit::types::{Point, Window};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Tab {
    pub id: u64,
    /// The screen point that stands for the corner of its viewport.
    pub origin: Point,
}

pub fn command(method: &str, parameters: Value) -> Command {
    Command { method: method.into(), parameters: parameters.to_string() }
}

impl Tab {
    pub fn of(window: &Window) -> Self {
        Self { id: window.id, origin: Point { x: window.bounds.x, y: window.bounds.y } }
    }

    /// For a tab that gets no points.
    pub fn with_id(id: u64) -> Self {
        Self { id, origin: Point { x: 0, y: 0 } }
    }

    pub fn document(self) -> Result<u64> {
        Ok(devtools::documents(self.id)?[0])
    }

    /// Of its viewport, in CSS pixels.
    pub fn size(self) -> Result<(u32, u32)> {
        Ok(script::run::<Pulse>(self.document()?, "page.pulse", json!({}))?.size)
    }

    /// What an input goes to is what the result shows.
    pub fn come_forward(self) -> Result<()> {
        if devtools::activity(self.id)?.front != self.id {
            devtools::send(self.id, &[command("Page.bringToFront", json!({}))])?;
        }
        Ok(())
    }

    /// Gives no results if it ended in a dialog, a crash or a closed tab.
    pub fn send(self, commands: &[Command]) -> Result<Vec<String>> {
        self.come_forward()?;
        devtools::send(self.id, commands)
    }

    /// Runs a script that changes something about an element.
    pub fn operate<T: DeserializeOwned + Default>(
        self,
        element: Element,
        name: &str,
        arguments: Value,
    ) -> Result<T> {
        self.come_forward()?;
        Ok(element.run::<Option<T>>(name, arguments)?.unwrap_or_default())
    }
}
