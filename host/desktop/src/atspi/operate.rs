//! Changing an element.

use super::peer::Peer;
use super::runs;
use super::wire::{
    ACCESSIBLE, ACTION, Batch, COMPONENT, EDITABLE_TEXT, Fault, PROPERTIES, SELECTION, Slot, TABLE,
    TEXT, VALUE,
};
use agent_core::{CallError, Class, ErrorCode};
use agent_ticket::Ticket;
use std::time::Duration;
use zbus::Variant;

/// After this long without a reply, an app that still answers reads is taken to be in a dialog.
const DIALOG_DELAY: Duration = Duration::from_millis(250);
const ANYWHERE: u32 = 6;

/// `wit/1.0.0/atspi.wit` documents each.
#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    DoAction(u32),
    SetText(String),
    InsertText(String),
    SelectRange(u32, u32),
    SetNumber(f64),
    SelectChild(u32),
    Select,
    GrabFocus,
    /// Of `wit/2.0.0/hits.wit`.
    ScrollTo(i32, i32),
    ScrollIntoView,
}

impl Peer {
    pub async fn operate(
        &mut self,
        path: &str,
        operation: &Operation,
        ticket: &Ticket,
    ) -> Result<bool, CallError> {
        let line = self.line_to_operate().await;
        let mut batch = line.batch();
        let Some(decisive) = self.plan(&mut batch, path, operation).await? else {
            return Ok(false);
        };
        ticket.about_to_send(Class::Input)?;
        let in_a_dialog = async {
            tokio::time::sleep(DIALOG_DELAY).await;
            self.line.ping().await
        };
        let outcome = tokio::select! {
            biased;
            replies = batch.send() => replies.map(|replies| {
                let slot = Some(decisive);
                replies.message(slot).is_some() && replies.get(slot) != Some(false)
            }),
            Ok(()) = in_a_dialog => Ok(true),
        };
        match outcome {
            Ok(accepted) => Ok(accepted),
            // Closing the app is what some buttons are for.
            Err(Fault::Gone) => Ok(true),
            Err(Fault::Silent) => Err(ErrorCode::Timeout
                .because("the app stopped answering after the input was sent")
                .unanswered()),
        }
    }

    /// Adds the operation's calls, and gives the one whose reply says whether it worked.
    async fn plan(
        &self,
        batch: &mut Batch<'_>,
        path: &str,
        operation: &Operation,
    ) -> Result<Slot, Fault> {
        if let Some((holder, start)) = runs::holder_of(path) {
            let range = (start, start.saturating_add(1));
            return Ok(match *operation {
                Operation::ScrollIntoView => {
                    batch.call(holder, TEXT, "ScrollSubstringTo", &(range.0, range.1, ANYWHERE))
                }
                Operation::ScrollTo(x, y) => {
                    let body = (range.0, range.1, self.quirks.coordinates(), x, y);
                    batch.call(holder, TEXT, "ScrollSubstringToPoint", &body)
                }
                _ => None,
            });
        }
        Ok(match operation {
            Operation::DoAction(index) => batch.call(path, ACTION, "DoAction", &signed(*index)),
            Operation::SetText(text) => batch.call(path, EDITABLE_TEXT, "SetTextContents", text),
            Operation::InsertText(text) => {
                let (start, end) = self.selected_range(path).await?;
                let (start, end) = (signed(start), signed(end));
                if start < end {
                    batch.call(path, EDITABLE_TEXT, "DeleteText", &(start, end));
                }
                let (length, advance) = self.quirks.measure(text);
                let body = (start, text, signed(length));
                let inserted = batch.call(path, EDITABLE_TEXT, "InsertText", &body);
                batch.call(path, TEXT, "SetCaretOffset", &start.saturating_add(signed(advance)));
                inserted
            }
            Operation::SelectRange(start, end) => {
                let (from, to) = self.selected_range(path).await?;
                let (start, end) = (signed(*start), signed(*end));
                if start == end {
                    batch.call(path, TEXT, "SetCaretOffset", &start)
                } else if from == to {
                    batch.call(path, TEXT, "AddSelection", &(start, end))
                } else {
                    batch.call(path, TEXT, "SetSelection", &(0, start, end))
                }
            }
            Operation::SetNumber(number) => {
                let body = (VALUE, "CurrentValue", Variant::from(*number));
                batch.call(path, PROPERTIES, "Set", &body)
            }
            Operation::SelectChild(index) => {
                batch.call(path, SELECTION, "SelectChild", &signed(*index))
            }
            Operation::Select => self.plan_selection(batch, path).await?,
            Operation::GrabFocus => batch.call(path, COMPONENT, "GrabFocus", &()),
            Operation::ScrollIntoView => batch.call(path, COMPONENT, "ScrollTo", &ANYWHERE),
            Operation::ScrollTo(x, y) => {
                batch.call(path, COMPONENT, "ScrollToPoint", &(self.quirks.coordinates(), *x, *y))
            }
        })
    }

    async fn plan_selection(&self, batch: &mut Batch<'_>, path: &str) -> Result<Slot, Fault> {
        let Some((parent, index)) = self.place_in_parent(path).await? else { return Ok(None) };
        let parent = parent.as_str();
        let offered: Option<Vec<String>> =
            self.line.call(parent, ACCESSIBLE, "GetInterfaces", &()).await?;
        let offers = |interface| offered.iter().flatten().any(|name| name == interface);
        if !offers(TABLE) {
            return Ok(offers(SELECTION)
                .then(|| batch.call(parent, SELECTION, "SelectChild", &index))
                .flatten());
        }
        let row = self.line.call::<i32>(parent, TABLE, "GetRowAtIndex", &index).await?;
        Ok(row.and_then(|row| {
            batch.call(parent, SELECTION, "ClearSelection", &());
            batch.call(parent, TABLE, "AddRowSelection", &row)
        }))
    }

    pub async fn selected_range(&self, path: &str) -> Result<(u32, u32), Fault> {
        let mut batch = self.line.batch();
        let selection = batch.call(path, TEXT, "GetSelection", &0);
        let cursor = batch.property(path, TEXT, "CaretOffset");
        let replies = batch.send().await?;
        let cursor: i32 = replies.property(cursor).ok_or(Fault::Gone)?;
        let selection = replies.get::<(i32, i32)>(selection).filter(|(from, to)| from != to);
        let (from, to) = selection.unwrap_or((cursor, cursor));
        Ok((from.min(to).max(0) as u32, from.max(to).max(0) as u32))
    }

    pub async fn number_range(&self, path: &str) -> Result<(f64, f64), Fault> {
        let mut batch = self.line.batch();
        let slots = ["MinimumValue", "MaximumValue"].map(|name| batch.property(path, VALUE, name));
        let replies = batch.send().await?;
        let [least, greatest] = slots.map(|slot| replies.property(slot));
        least.zip(greatest).ok_or(Fault::Gone)
    }
}

fn signed(number: impl TryInto<i32>) -> i32 {
    number.try_into().unwrap_or(i32::MAX)
}
