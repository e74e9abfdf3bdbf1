//! What a table's cells show, asked for by column and row. `wit/2.0.0/text.wit` documents them.

use super::peer::Peer;
use super::sheet::WIDE;
use super::wire::{ACCESSIBLE, Batch, Fault, Reference, Slot, TABLE, TEXT};
use super::{Atspi, require_at_most};
use agent_core::CallError;
use agent_ticket::Ticket;

const MAX_CELLS: usize = 10_000;
const MAX_COLUMNS: usize = 1000;

impl Atspi {
    pub fn cell_texts(
        &mut self,
        table: &str,
        cells: &[(u32, u32)],
        ticket: &Ticket,
    ) -> Result<Vec<String>, CallError> {
        require_at_most(cells.len(), MAX_CELLS)?;
        let (name, table) = self.admit(table, ticket)?;
        self.ask(name, ticket, async |peer| {
            let mut batch = peer.line.batch();
            let columns = batch.property(table, TABLE, "NColumns");
            let columns: i32 = batch.send().await?.property(columns).ok_or(Fault::Gone)?;
            let cells = peer.fetch(cells, |batch, (column, row)| {
                batch.call(
                    table,
                    TABLE,
                    "GetAccessibleAt",
                    &(row.cast_signed(), column.cast_signed()),
                )
            });
            let cells = cells.await?;
            // A sheet names its cells by their places.
            if columns >= WIDE { peer.texts(&cells).await } else { peer.names(&cells).await }
        })
    }

    pub fn column_names(
        &mut self,
        table: &str,
        count: u32,
        ticket: &Ticket,
    ) -> Result<Vec<String>, CallError> {
        require_at_most(count as usize, MAX_COLUMNS)?;
        let (name, table) = self.admit(table, ticket)?;
        self.ask(name, ticket, async |peer| {
            let columns = Vec::from_iter(0..count.cast_signed());
            let headers = peer.fetch(&columns, |batch, column| {
                batch.call(table, TABLE, "GetColumnHeader", column)
            });
            peer.names(&headers.await?).await
        })
    }
}

impl Peer {
    /// The path of the object that each question gives, if it gives one.
    pub async fn fetch<T>(
        &self,
        keys: &[T],
        ask: impl Fn(&mut Batch, &T) -> Slot,
    ) -> Result<Vec<Option<String>>, Fault> {
        let mut batch = self.line.batch();
        let slots = Vec::from_iter(keys.iter().map(|key| ask(&mut batch, key)));
        let replies = batch.send().await?;
        Ok(slots.into_iter().map(|slot| self.objects(&replies, [slot]).pop()).collect())
    }

    async fn texts(&self, cells: &[Option<String>]) -> Result<Vec<String>, Fault> {
        let mut batch = self.line.batch();
        let ask = |cell: &Option<String>| batch.call(cell.as_ref()?, TEXT, "GetText", &(0, -1));
        let slots = Vec::from_iter(cells.iter().map(ask));
        let replies = batch.send().await?;
        Ok(slots.into_iter().map(|slot| replies.get(slot).unwrap_or_default()).collect())
    }

    /// A cell that is drawn in several parts has no name but theirs.
    async fn names(&self, cells: &[Option<String>]) -> Result<Vec<String>, Fault> {
        let mut names = self.own_names(cells.iter().map(Option::as_deref)).await?;
        let mut batch = self.line.batch();
        let ask = |(cell, name): (&Option<String>, &String)| {
            batch.call(cell.as_ref().filter(|_| name.is_empty())?, ACCESSIBLE, "GetChildren", &())
        };
        let slots = Vec::from_iter(cells.iter().zip(&names).map(ask));
        let replies = batch.send().await?;
        let children = |slot| self.own(replies.get::<Vec<Reference>>(slot).unwrap_or_default());
        let families = Vec::from_iter(slots.into_iter().map(children));
        let parts = families.iter().flatten().map(|part| Some(part.as_str()));
        let mut parts = self.own_names(parts).await?.into_iter();
        for (name, family) in names.iter_mut().zip(&families).filter(|(_, it)| !it.is_empty()) {
            let mut said =
                Vec::from_iter(parts.by_ref().take(family.len()).filter(|it| !it.is_empty()));
            said.dedup();
            *name = said.join(" ");
        }
        Ok(names)
    }

    async fn own_names(
        &self,
        paths: impl Iterator<Item = Option<&str>>,
    ) -> Result<Vec<String>, Fault> {
        let mut batch = self.line.batch();
        let slots = Vec::from_iter(paths.map(|path| batch.property(path?, ACCESSIBLE, "Name")));
        let replies = batch.send().await?;
        Ok(slots.into_iter().map(|slot| replies.property(slot).unwrap_or_default()).collect())
    }
}
