//! What the cache leaves out: positions, text, numbers, actions and labels.

use super::item::{Item, rect, role, state};
use super::peer::Peer;
use super::wire::{ACCESSIBLE, ACTION, Batch, COMPONENT, Fault, Reference, Slot, TEXT, VALUE};
use std::collections::HashSet;
use std::time::{Duration, Instant};

const MAX_TEXT: usize = 100_000;
const MAX_ACTIONS: i32 = 12;
const MAX_REMEMBERED: usize = 50_000;
/// What a page has said of its elements is not remembered until it has had this long.
const WARMING_UP: Duration = Duration::from_secs(3);

const LABELLED_BY: u32 = 2;
const LINE: u32 = 3;

/// What toolkits draw in place of a password's characters.
const MASKS: [char; 5] = ['●', '•', '✱', '✺', '*'];

/// The facts about an element that are asked again only when its role or states change.
pub struct Lasting {
    role_and_states: (u32, u64),
    actions: Vec<String>,
    labelled_by: Vec<String>,
}

impl Peer {
    /// Those whose paths are `done` have theirs.
    pub async fn add_details(
        &mut self,
        items: &mut [Item],
        done: &HashSet<String>,
    ) -> Result<(), Fault> {
        self.learn(items).await?;
        let mut batch = self.line.batch();
        let mut children = vec![0; items.len()];
        items.iter().filter_map(|item| item.parent).for_each(|at| children[at as usize] += 1);
        let mut slots = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate().filter(|(_, it)| !done.contains(it.path())) {
            let path = item.path();
            let is_leaf = children[index] == 0;
            // The dearest question, since GTK 3 asks the X server each time.
            let needs_a_place = item.extents.is_none() && !only_wraps(item, items, &children);
            let extents = needs_a_place
                .then(|| batch.call(path, COMPONENT, "GetExtents", &self.quirks.coordinates()))
                .flatten();
            let number = item.interfaces.value.then(|| batch.property(path, VALUE, "CurrentValue"));
            let text = self.ask_for_text(&mut batch, item, is_leaf);
            slots.push((index, extents, number.flatten(), text));
        }
        let replies = batch.send().await?;
        for (index, extents, number, text) in slots {
            let item = &mut items[index];
            item.extents =
                item.extents.or(replies.get(extents).and_then(|(extents,)| rect(extents)));
            item.number = replies.property(number).filter(|_| item.role != role::PASSWORD_TEXT);
            if self.may_hide_a_password(item) {
                item.text = replies.get::<(String, i32, i32)>(text).map(|(drawn, ..)| drawn);
                if item.text.take_if(|drawn| is_masked(drawn)).is_some() {
                    item.role = role::PASSWORD_TEXT;
                }
            } else {
                item.text = replies.get(text);
            }
            item.text = item.text.take().map(|text| self.quirks.unpadded(text));
            item.interfaces.editable_text &= !self.quirks.ignores_edits;
            if let Some(text) = &mut item.text {
                text.truncate(text.floor_char_boundary(MAX_TEXT));
            }
            if let Some(lasting) = self.lasting.get(item.path()) {
                item.actions.clone_from(&lasting.actions);
                item.labelled_by.clone_from(&lasting.labelled_by);
            }
        }
        Ok(())
    }

    pub fn may_hide_a_password(&self, item: &Item) -> bool {
        self.quirks.disguises_passwords && !item.is(state::MULTI_LINE)
    }

    fn ask_for_text(&self, batch: &mut Batch, item: &Item, is_leaf: bool) -> Slot {
        let is_field = item.is(state::EDITABLE)
            || matches!(item.role, role::TEXT | role::ENTRY | role::TERMINAL | role::SPIN_BUTTON);
        let wanted = is_field || item.name.is_empty() && is_leaf;
        if !item.interfaces.text || !wanted || item.role == role::PASSWORD_TEXT {
            None
        } else if self.may_hide_a_password(item) {
            // A line comes from the layout, so it is what is drawn.
            batch.call(item.path(), TEXT, "GetStringAtOffset", &(0, LINE))
        } else {
            batch.call(item.path(), TEXT, "GetText", &(0, -1))
        }
    }

    fn is_warming_up(&mut self, items: &[Item]) -> bool {
        if self.quirks.fetches_on_demand && items.iter().any(|it| it.role == role::DOCUMENT_WEB) {
            self.first_page_at.get_or_insert_with(Instant::now);
        }
        self.first_page_at.is_some_and(|then| then.elapsed() < WARMING_UP)
    }

    async fn learn(&mut self, items: &[Item]) -> Result<(), Fault> {
        if self.lasting.len() > MAX_REMEMBERED {
            self.lasting.clear();
            self.meters.clear();
            self.scroll_bars.clear();
        }
        if self.is_warming_up(items) {
            self.lasting.clear();
        }
        let is_new = |item: &&Item| {
            let known = self.lasting.get(item.path());
            known.is_none_or(|known| known.role_and_states != (item.role, item.states))
        };
        let may_act = |item: &&Item| {
            !is_inert(item)
                || self.quirks.scrolls_any_box && matches!(item.role, role::PANEL | role::DIALOG)
        };
        let new: Vec<_> = items.iter().filter(may_act).filter(is_new).collect();

        let mut batch = self.line.batch();
        let mut ask = |item: &Item| {
            let count =
                item.interfaces.action.then(|| batch.property(item.path(), ACTION, "NActions"));
            // Writer would make the neighbours that are out of view, and they can then stay blank.
            let flows = matches!(item.role, role::PARAGRAPH | role::HEADING);
            let relations =
                (!flows).then(|| batch.call(item.path(), ACCESSIBLE, "GetRelationSet", &()));
            (count.flatten(), relations.flatten())
        };
        let slots: Vec<_> = new.iter().map(|item| ask(item)).collect();
        let replies = batch.send().await?;

        // `GetActions` would give them all at once, but translated.
        let mut batch = self.line.batch();
        let mut ask = |item: &Item, count| -> Vec<Slot> {
            let indices = 0..replies.property::<i32>(count).unwrap_or(0).min(MAX_ACTIONS);
            indices.map(|index| batch.call(item.path(), ACTION, "GetName", &index)).collect()
        };
        let names: Vec<_> = new.iter().zip(&slots).map(|(item, (n, _))| ask(item, *n)).collect();
        let answers = batch.send().await?;

        for ((item, (_, relations)), names) in new.into_iter().zip(slots).zip(names) {
            let relations: Vec<(u32, Vec<Reference>)> = replies.get(relations).unwrap_or_default();
            let labels = relations.into_iter().filter(|(kind, _)| *kind == LABELLED_BY);
            let labels = labels.flat_map(|(_, targets)| targets);
            let lasting = Lasting {
                role_and_states: (item.role, item.states),
                actions: names.into_iter().map(|n| answers.get(n).unwrap_or_default()).collect(),
                labelled_by: labels.map(|(bus, path)| bus + path.as_str()).collect(),
            };
            self.lasting.insert(item.path().into(), lasting);
            match item.role {
                role::PROGRESS_BAR | role::LEVEL_BAR => _ = self.meters.insert(item.path().into()),
                role::SCROLL_BAR => _ = self.scroll_bars.insert(item.path().into()),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Text, layout and a sheet's cells, which have neither labels nor actions of their own.
fn is_inert(item: &Item) -> bool {
    use role::*;
    matches!(item.role, FILLER | PANEL | LABEL | STATIC | SEPARATOR | FRAME | DIALOG | WINDOW)
        || item.role == TABLE_CELL && item.is(state::TRANSIENT) && !item.interfaces.action
}

/// Layout with no siblings to be ordered among. A frame's children show where its shadow ends.
fn only_wraps(item: &Item, items: &[Item], children: &[u32]) -> bool {
    let is_alone = |parent: usize| children[parent] == 1 && items[parent].parent.is_some();
    matches!(item.role, role::FILLER | role::PANEL)
        && item.name.is_empty()
        && item.description.is_empty()
        && !(item.interfaces.action || item.interfaces.text)
        && item.parent.is_some_and(|parent| is_alone(parent as usize))
}

fn is_masked(drawn: &str) -> bool {
    MASKS.iter().any(|mask| drawn.starts_with(*mask) && drawn.chars().all(|c| c == *mask))
}
