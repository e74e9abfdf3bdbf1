//! A tab's tree: the rows of its document, with those of its frames in their places.

use crate::roles;
use crate::script::{self, Element};
use crate::tab::Tab;
use agent_plugin_kit::types::{Error, ErrorCode, Node, Property, Rect, States, Tree, Value};
use agent_plugin_kit::{Result, devtools};
use serde::Deserialize;
use serde_json::json;

const MOST_FRAMES: usize = 20;
/// How often a look starts again because the page was replaced under it.
const RESTARTS: u32 = 2;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Page {
    rows: Vec<Row>,
    origin: Option<String>,
    size: (u32, u32),
    more_above: bool,
    more_below: bool,
    below: Outline,
    is_cut: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    id: u32,
    parent: Option<usize>,
    role: String,
    name: String,
    value: Option<String>,
    states: Vec<String>,
    aliases: Vec<String>,
    /// Left, top, width and height.
    place: [f64; 4],
    covered_by: Option<String>,
    submits: Option<String>,
    same_line: bool,
    joined: bool,
    spaced: bool,
    more_above: bool,
    more_below: bool,
    below: Outline,
    inner: Option<Placement>,
}

/// What a pane has further down.
#[derive(Default, Deserialize)]
struct Outline {
    names: Vec<String>,
    checked: Vec<String>,
}

/// Where a document's viewport lies in another, or on the screen.
#[derive(Clone, Copy, Deserialize)]
struct Placement {
    x: f64,
    y: f64,
    scale: f64,
}

struct Builder<'a> {
    /// None for what is in view.
    sought: Option<&'a str>,
    nodes: Vec<Node>,
    frames: usize,
    notes: Vec<&'static str>,
}

pub fn look(tab: Tab) -> Result<Tree> {
    let mut restarts = 0;
    loop {
        let built = build(tab, None);
        let activity = devtools::activity(tab.id)?;
        match built {
            Ok(tree) => return Ok(tree.busy(activity.fetching || activity.parsing)),
            Err(_) if activity.fetching && !activity.dialog => {
                let note = "the page is waiting for its server, and cannot be read meanwhile";
                let document = root(Element { document: 0, id: 0 });
                return Ok(Tree::new(vec![document], Some(note.into())).busy(true));
            }
            Err(Error { code: ErrorCode::StaleState, .. }) if restarts < RESTARTS => restarts += 1,
            Err(error) => return Err(error),
        }
    }
}

pub fn find(tab: Tab, name: &str) -> Result<Tree> {
    build(tab, Some(name))
}

fn build(tab: Tab, sought: Option<&str>) -> Result<Tree> {
    let document = tab.document()?;
    let nodes = vec![root(Element { document, id: 0 })];
    let mut builder = Builder { sought, nodes, frames: 0, notes: Vec::new() };
    let placement = Placement { x: tab.origin.x.into(), y: tab.origin.y.into(), scale: 1.0 };
    let (width, height) = builder.add(document, 0, placement, None)?;
    builder.nodes[0].bounds = Some(Rect { x: tab.origin.x, y: tab.origin.y, width, height });
    builder.notes.dedup();
    Ok(Tree::new(builder.nodes, Some(builder.notes.join("; ")).filter(|it| !it.is_empty())))
}

pub fn node(element: Element, parent: Option<u32>, role: &str, name: &str) -> Node {
    Node {
        identity: element.identity(),
        handle: String::new(),
        parent,
        role: role.into(),
        name: name.into(),
        value: None,
        states: States::empty(),
        bounds: None,
        actions: Vec::new(),
        attributes: Vec::new(),
    }
}

fn root(element: Element) -> Node {
    let mut document = node(element, None, "document", "");
    document.flag_if(true, "finds_text");
    document
}

impl Builder<'_> {
    /// Puts a document's rows under the node at `holder`, and gives the size of its viewport.
    fn add(
        &mut self,
        document: u64,
        holder: usize,
        placement: Placement,
        clip: Option<[f64; 4]>,
    ) -> Result<(u32, u32)> {
        let page: Page = match self.sought {
            Some(name) => script::run(document, "page.find", json!({"name": name}))?,
            None => script::run(document, "page.look", json!({"clip": clip}))?,
        };
        self.nodes[holder].flag_if(page.more_above, "more_above");
        self.nodes[holder].flag_if(page.more_below, "more_below");
        self.nodes[holder].attributes.extend(text("origin", page.origin));
        self.nodes[holder].attributes.extend(page.below.into_attributes());
        self.notes.extend(page.is_cut.then_some("too much is in view to list it all; use `read`"));
        let may_have_focus = holder == 0 || self.nodes[holder].states.contains(States::FOCUSED);
        let mut positions = Vec::with_capacity(page.rows.len());
        for row in page.rows {
            let parent = row.parent.and_then(|at| positions.get(at).copied()).unwrap_or(holder);
            let (at, element) = (self.nodes.len(), Element { document, id: row.id });
            let inner = row.inner.filter(|_| row.covered_by.is_none()).map(|it| (it, row.place));
            let mut node = row.into_node(element, parent, placement);
            node.states
                .set(States::FOCUSED, may_have_focus && node.states.contains(States::FOCUSED));
            self.nodes.push(node);
            positions.push(at);
            if let Some((inner, place)) = inner {
                self.add_frame(element, at, placement, inner, place)?;
                self.nodes[at].states.remove(States::FOCUSED);
            }
        }
        Ok(page.size)
    }

    fn add_frame(
        &mut self,
        frame: Element,
        at: usize,
        outer: Placement,
        inner: Placement,
        [x, y, width, height]: [f64; 4],
    ) -> Result<()> {
        self.frames += 1;
        if self.frames > MOST_FRAMES {
            self.notes.push("there are too many frames in view to list them all");
            return Ok(());
        }
        let (left, top) = ((x - inner.x) / inner.scale, (y - inner.y) / inner.scale);
        let clip = [left, top, left + width / inner.scale, top + height / inner.scale];
        let placement = Placement {
            x: outer.x + inner.x * outer.scale,
            y: outer.y + inner.y * outer.scale,
            scale: outer.scale * inner.scale,
        };
        let document = devtools::inner_document(frame.document, frame.id)?;
        match document.map(|document| self.add(document, at, placement, Some(clip))) {
            Some(Ok(_)) => {}
            Some(Err(error)) if error.code == ErrorCode::ControlStopped => return Err(error),
            _ => self.notes.push("a frame cannot be read now; wait, or look at an image"),
        }
        Ok(())
    }
}

impl Row {
    fn into_node(self, element: Element, parent: usize, placement: Placement) -> Node {
        let (role, is_a_control) = roles::role(&self.role);
        let mut node = node(element, Some(parent as u32), role, &self.name);
        let [x, y, width, height] = self.place.map(|length| length * placement.scale);
        let (x, y) = ((placement.x + x) as i32, (placement.y + y) as i32);
        node.bounds = Some(Rect { x, y, width: width as u32, height: height as u32 });
        (node.value, node.states) = (self.value, roles::states(&self.states));
        node.actions.extend(is_a_control.then(|| "click".into()));
        for (holds, name) in [
            (self.same_line, "same_line"),
            (self.joined, "joined"),
            (self.spaced, "spaced"),
            (self.more_above, "more_above"),
            (self.more_below, "more_below"),
            (true, "finds_text"),
        ] {
            node.flag_if(holds, name);
        }
        let (cover, submits) = (text("covered_by", self.covered_by), text("submits", self.submits));
        node.attributes
            .extend([texts("aliases", self.aliases), cover, submits].into_iter().flatten());
        node.attributes.extend(self.below.into_attributes());
        node
    }
}

impl Outline {
    fn into_attributes(self) -> impl Iterator<Item = Property> {
        [texts("below", self.names), texts("checked_below", self.checked)].into_iter().flatten()
    }
}

fn text(name: &str, value: Option<String>) -> Option<Property> {
    value.map(|value| Property { name: name.into(), value: Value::Text(value) })
}

fn texts(name: &str, all: Vec<String>) -> Option<Property> {
    (!all.is_empty()).then(|| Property { name: name.into(), value: Value::Texts(all) })
}
