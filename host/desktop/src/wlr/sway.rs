//! Windows from sway's own socket, which knows their places and their processes.

use super::link::TIME_TO_ANSWER;
use crate::apps::Apps;
use crate::display::{Result, lost, shows_agent};
use agent_core::backend::{Rect, Window, WindowKind};
use serde::Deserialize;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;

const MAGIC: &[u8] = b"i3-ipc";
const RUN_COMMAND: u32 = 0;
const GET_TREE: u32 = 4;

pub struct Sway(UnixStream);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    id: u64,
    name: Option<String>,
    pid: Option<u32>,
    app_id: Option<String>,
    window_properties: XClass,
    rect: Area,
    /// The content, measured from `rect`.
    window_rect: Area,
    focused: bool,
    /// Only a window has this.
    visible: Option<bool>,
    fullscreen_mode: u8,
    /// The children's ids, the last focused first.
    focus: Vec<u64>,
    nodes: Vec<Node>,
    /// Back to front.
    floating_nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct XClass {
    instance: Option<String>,
    class: Option<String>,
}

#[derive(Default, Deserialize)]
struct Area {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

/// From the front.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Fullscreen,
    Floating,
    Tiled,
}

impl Sway {
    pub fn connect(path: &str) -> Result<Self> {
        let socket = UnixStream::connect(path).map_err(|_| {
            agent_core::ErrorCode::HelperUnavailable
                .because("nothing answers at SWAYSOCK; start agent again with it updated or unset")
        })?;
        socket.set_read_timeout(Some(TIME_TO_ANSWER)).map_err(lost)?;
        Ok(Self(socket))
    }

    /// Front to back.
    pub fn windows(&mut self, apps: &Apps) -> Result<Vec<Window>> {
        let root: Node =
            serde_json::from_slice(&self.ask(GET_TREE, "").map_err(lost)?).map_err(lost)?;
        let mut found = Vec::new();
        root.collect(Layer::Tiled, &mut found);
        found.sort_by_key(|(layer, node)| (node.visible != Some(true), *layer));
        let has_another = |node: &Node| {
            found.iter().any(|(_, other)| other.pid == node.pid && other.id != node.id)
        };
        let window = |(layer, node): &(Layer, &Node)| {
            let is_dialog = *layer == Layer::Floating && has_another(node);
            node.window(apps, if is_dialog { WindowKind::Dialog } else { WindowKind::Normal })
        };
        Ok(found.iter().map(window).collect())
    }

    pub fn command(&mut self, id: u64, command: &str) -> Result<()> {
        self.ask(RUN_COMMAND, &format!("[con_id={id}] {command}")).map(drop).map_err(lost)
    }

    fn ask(&mut self, kind: u32, payload: &str) -> io::Result<Vec<u8>> {
        let length = (payload.len() as u32).to_ne_bytes();
        self.0.write_all(&[MAGIC, &length, &kind.to_ne_bytes(), payload.as_bytes()].concat())?;
        let mut header = [0; 14];
        self.0.read_exact(&mut header)?;
        let [.., a, b, c, d, _, _, _, _] = header;
        let mut reply = Vec::new();
        (&self.0).take(u32::from_ne_bytes([a, b, c, d]).into()).read_to_end(&mut reply)?;
        Ok(reply)
    }
}

impl Node {
    fn collect<'a>(&'a self, layer: Layer, found: &mut Vec<(Layer, &'a Self)>) {
        if self.visible.is_some() {
            found.push((if self.fullscreen_mode > 0 { Layer::Fullscreen } else { layer }, self));
        }
        self.floating_nodes.iter().rev().for_each(|node| node.collect(Layer::Floating, found));
        let mut tiled: Vec<_> = self.nodes.iter().collect();
        tiled.sort_by_key(|node| self.focus.iter().position(|id| *id == node.id));
        tiled.into_iter().for_each(|node| node.collect(layer, found));
    }

    fn window(&self, apps: &Apps, kind: WindowKind) -> Window {
        let (pid, title) = (self.pid.unwrap_or(0), self.name.clone().unwrap_or_default());
        let XClass { instance, class } = &self.window_properties;
        let classes = [&self.app_id, instance, class].into_iter().flatten().map(String::as_str);
        let Area { x, y, width, height } = self.window_rect;
        Window {
            id: self.id,
            app: apps.identify(pid, &Vec::from_iter(classes)),
            bounds: Rect {
                x: self.rect.x + x,
                y: self.rect.y + y,
                width: width.max(0) as u32,
                height: height.max(0) as u32,
            },
            kind,
            active: self.focused,
            hidden: self.visible != Some(true),
            protected: shows_agent(&title) || apps.is_protected(pid),
            title,
            ..Window::default()
        }
    }
}
