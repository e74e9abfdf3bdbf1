//! What each caller last saw at each index. An app may give an element's node to another.

use super::Elements;
use crate::computer::hash_of;
use crate::facts::ElementRow;
use crate::{CallError, Caller, ErrorCode};
use std::collections::{HashMap, VecDeque};

const CALLERS: usize = 8;
/// Past this many, the older half of a caller's indices is forgotten.
const INDICES: usize = 40_000;

/// For one window. The caller that was shown rows longest ago is first.
#[derive(Debug, Default)]
pub(in crate::computer) struct SeenRows(VecDeque<(Caller, HashMap<u32, u64>)>);

impl SeenRows {
    pub fn note(&mut self, caller: &Caller, rows: &[ElementRow]) {
        let at = self.0.iter().position(|(own, _)| own == caller);
        let (caller, mut titles) =
            at.and_then(|at| self.0.remove(at)).unwrap_or((caller.clone(), HashMap::new()));
        titles.extend(rows.iter().map(|row| (row.index, digest(row))));
        if titles.len() > INDICES {
            let highest = titles.keys().copied().max().unwrap_or_default();
            titles.retain(|index, _| highest - index < INDICES as u32 / 2);
        }
        self.0.push_back((caller, titles));
        self.0.drain(..self.0.len().saturating_sub(CALLERS));
    }

    /// The refusal shows the row as it is now, so the caller has then seen it.
    pub fn require_same(
        &mut self,
        caller: &Caller,
        now: &Elements,
        index: u32,
    ) -> Result<(), CallError> {
        let titles = self.0.iter_mut().find(|(own, _)| own == caller).map(|(_, titles)| titles);
        let at = now.indices.iter().position(|own| *own == index);
        let (Some(seen), Some(at)) = (titles.and_then(|it| it.get_mut(&index)), at) else {
            return Ok(());
        };
        let title = digest(&now.bare_row(at));
        if std::mem::replace(seen, title) == title {
            return Ok(());
        }
        Err(ErrorCode::StaleState.because(format!(
            "element {index} is not what you last saw, and now reads {}; observe again",
            now.row(at, 80)
        )))
    }
}

fn digest(row: &ElementRow) -> u64 {
    hash_of((&row.role, &row.name))
}
