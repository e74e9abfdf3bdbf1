//! How Mutter has laid the monitors out.

use crate::bus::Object;
use agent_core::backend::{Monitor, Rect};
use std::collections::HashMap;
use zbus::{Connection, OwnedVariant};

/// The layout mode in which positions count scaled units and not pixels.
const LOGICAL: u32 = 1;

type Properties = HashMap<String, OwnedVariant>;
/// Connector, vendor, product and serial number.
type Name = (String, String, String, String);
type Mode = (String, i32, i32, f64, f64, Vec<f64>, Properties);
type Placed = (i32, i32, f64, u32, bool, Vec<Name>, Properties);
type State = (u32, Vec<(Name, Vec<Mode>, Properties)>, Vec<Placed>, Properties);

/// It signals each change.
pub fn config(bus: &Connection) -> Object {
    Object::called(bus, "org.gnome.Mutter.DisplayConfig")
}

/// Each monitor, by its connector.
pub async fn read(bus: &Connection) -> zbus::Result<Vec<(String, Monitor)>> {
    let (_, attached, placed, layout): State = config(bus).call("GetCurrentState", &()).await?;
    let is_logical = layout.get("layout-mode").is_none_or(|it| it.downcast_ref() == Ok(LOGICAL));
    let monitor = |(x, y, scale, transform, _, names, _): Placed| {
        let (name, modes, _) = attached.iter().find(|(name, ..)| names.first() == Some(name))?;
        let (_, width, height, ..) = modes.iter().find(|mode| mode.6.contains_key("is-current"))?;
        let (width, height) = if transform % 2 == 1 { (height, width) } else { (width, height) };
        let scale = if is_logical { scale } else { 1.0 };
        let [width, height] = [width, height].map(|it| (f64::from(*it) / scale).round() as u32);
        Some((
            name.0.clone(),
            Monitor { bounds: Rect { x, y, width, height }, scale: scale as f32 },
        ))
    };
    Ok(placed.into_iter().filter_map(monitor).collect())
}
