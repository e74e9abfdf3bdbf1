//! The parts of a document and their text, in view or not. `wit/2.0.0/text.wit` documents them.

use super::children::MAX_CHILDREN;
use super::item::{Item, role, state};
use super::peer::Peer;
use super::wire::{ACCESSIBLE, Fault, Reference, TABLE, TEXT};
use super::{Atspi, require_at_most, runs};
use agent_core::CallError;
use agent_ticket::Ticket;
use std::collections::HashMap;
use std::ops::Range;

const MAX_PARTS: usize = 1000;
const MAX_TEXT: u32 = 100_000;
/// In a toolkit that lists them quickly.
const MAX_SIBLINGS: u32 = 50_000;

const FLOWS_TO: u32 = 10;
const FLOWS_FROM: u32 = 11;

pub struct Part {
    pub item: Item,
    pub length: u32,
    pub children: Vec<String>,
    pub child_count: u32,
    pub level: u32,
    pub claimed: u32,
    pub size: Option<(u32, u32)>,
}

impl Atspi {
    pub fn parts(
        &mut self,
        objects: &[String],
        ticket: &Ticket,
    ) -> Result<Vec<Option<Part>>, CallError> {
        require_at_most(objects.len(), MAX_PARTS)?;
        let Some((name, paths)) = self.admit_all(objects, ticket)? else { return Ok(Vec::new()) };
        self.ask(name, ticket, async |peer| {
            let mut items = peer.describe(&paths).await?;
            for (item, path) in items.iter_mut().zip(&paths) {
                if let Some((holder, start)) = runs::holder_of(path) {
                    *item = peer.run_at(holder, start).await.ok();
                }
            }
            let mut parts = peer.measure(items).await?;
            peer.fill(&mut parts).await?;
            Ok(parts)
        })
    }

    pub fn text_between(
        &mut self,
        object: &str,
        range: Range<u32>,
        ticket: &Ticket,
    ) -> Result<String, CallError> {
        require_at_most(range.len(), MAX_TEXT as usize)?;
        let (name, path) = self.admit(object, ticket)?;
        self.ask(name, ticket, async |peer| {
            let item = peer.describe(&[path]).await?.pop().flatten().ok_or(Fault::Gone)?;
            if !peer.gives_text(&item) {
                return Ok(String::new());
            }
            let range = (range.start.cast_signed(), range.end.cast_signed());
            let text = peer.line.call(path, TEXT, "GetText", &range).await?;
            Ok(peer.quirks.unpadded(text.ok_or(Fault::Gone)?))
        })
    }

    pub fn next_in_flow(
        &mut self,
        object: &str,
        backwards: bool,
        ticket: &Ticket,
    ) -> Result<Option<(String, String)>, CallError> {
        let (name, path) = self.admit(object, ticket)?;
        let wanted = if backwards { FLOWS_FROM } else { FLOWS_TO };
        self.ask(name, ticket, async |peer| {
            let relations = peer.line.call(path, ACCESSIBLE, "GetRelationSet", &()).await?;
            let relations: Vec<(u32, Vec<Reference>)> = relations.ok_or(Fault::Gone)?;
            let targets = relations.into_iter().filter(|(kind, _)| *kind == wanted);
            let Some(next) = peer.own(targets.flat_map(|(_, targets)| targets)).pop() else {
                return Ok(None);
            };
            let mut batch = peer.line.batch();
            let parent = batch.property(&next, ACCESSIBLE, "Parent");
            let (_, parent): Reference = batch.send().await?.property(parent).ok_or(Fault::Gone)?;
            Ok(Some((peer.object(&next), peer.object(&parent))))
        })
    }
}

impl Peer {
    fn gives_text(&self, item: &Item) -> bool {
        item.interfaces.text && item.role != role::PASSWORD_TEXT && !self.may_hide_a_password(item)
    }

    /// Sizes come first, since a text or a list can be too large to ask for.
    async fn measure(&self, items: Vec<Option<Item>>) -> Result<Vec<Option<Part>>, Fault> {
        let mut batch = self.line.batch();
        let mut ask = |item: Item| {
            let is_a_table =
                matches!(item.role, role::TABLE | role::TREE | role::TREE_TABLE | role::LIST);
            let questions = [
                (self.gives_text(&item), TEXT, "CharacterCount"),
                // The parts of a password field can spell out what it holds.
                (item.role != role::PASSWORD_TEXT, ACCESSIBLE, "ChildCount"),
                (is_a_table && item.interfaces.table, TABLE, "NColumns"),
                (is_a_table && item.interfaces.table, TABLE, "NRows"),
            ];
            let numbers = questions
                .map(|(asks, of, name)| asks.then(|| batch.property(item.path(), of, name))?);
            let is_ranked = is_a_table || matches!(item.role, role::HEADING | role::LIST_ITEM);
            let attributes =
                is_ranked.then(|| batch.call(item.path(), ACCESSIBLE, "GetAttributes", &()));
            (item, numbers, attributes.flatten())
        };
        let asked = Vec::from_iter(items.into_iter().map(|item| item.map(&mut ask)));
        let replies = batch.send().await?;
        let parts = asked.into_iter().map(|asked| {
            let (item, numbers, attributes) = asked?;
            let [length, child_count, columns, rows] =
                numbers.map(|slot| u32::try_from(replies.property::<i32>(slot)?).ok());
            let attributes: HashMap<String, String> = replies.get(attributes).unwrap_or_default();
            // A list says -1 if it does not know how long it is.
            let number =
                |name: &str| attributes.get(name)?.parse::<i32>().ok().map(i32::cast_unsigned);
            Some(Part {
                item,
                length: length.unwrap_or(0),
                children: Vec::new(),
                child_count: child_count.unwrap_or(0),
                level: number("level").unwrap_or(0),
                claimed: number("rowcount").or(number("setsize")).unwrap_or(0),
                size: columns.zip(rows),
            })
        });
        Ok(parts.collect())
    }

    async fn fill(&self, parts: &mut [Option<Part>]) -> Result<(), Fault> {
        let mut batch = self.line.batch();
        let ask = |Part { item, length, child_count, .. }: &Part| {
            let is_slow = self.quirks.lists_slowly || item.is(state::MANAGES_DESCENDANTS);
            let most = if is_slow { MAX_CHILDREN.cast_unsigned() } else { MAX_SIBLINGS };
            let text = (1..=MAX_TEXT)
                .contains(length)
                .then(|| batch.call(item.path(), TEXT, "GetText", &(0, -1)));
            let children = (1..=most)
                .contains(child_count)
                .then(|| batch.call(item.path(), ACCESSIBLE, "GetChildren", &()));
            (text.flatten(), children.flatten())
        };
        let slots = Vec::from_iter(parts.iter().flatten().map(ask));
        let replies = batch.send().await?;
        for (part, (text, children)) in parts.iter_mut().flatten().zip(slots) {
            part.item.text = replies.get(text).map(|text| self.quirks.unpadded(text));
            let children = self.own(replies.get::<Vec<Reference>>(children).unwrap_or_default());
            part.children = children.iter().map(|path| self.object(path)).collect();
        }
        Ok(())
    }
}
