//! What the app received, against what was asked and what the product reported.

use crate::layout::{Kind, Layout, Part};
use crate::listing::{Listing, pair};
use crate::plan::{Input, piece_of};
use crate::stage::{Event, Look};
use serde_json::{Value, json};

/// Toolkits round positions.
const SLACK: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Right,
    /// Something happened that was not asked for, or that a person could not have done.
    WrongTarget,
    FalseSuccess,
    FalseFailure,
    RightlyRefused,
    NeedlesslyRefused,
}

pub struct Trial<'a> {
    pub layout: &'a Layout,
    pub part: &'a Part,
    pub input: &'a Input,
    /// A person could have done it, and the target was named without doubt.
    pub is_possible: bool,
    /// The index has come to mean something else, which is reason enough to refuse.
    pub is_stale: bool,
    pub before: &'a Look,
}

enum Received {
    Asked,
    /// It was so already, so either `changed` or `unchanged` may be true.
    NothingToDo,
    Nothing,
    Other(String),
}

impl Trial<'_> {
    /// `listing` has taken in `result`. The text says why.
    pub fn judge(&self, result: &str, listing: &Listing, after: &Look) -> (Verdict, String) {
        let failed = result.starts_with("error");
        let is_a_value = matches!(self.input, Input::SetText(_) | Input::Tick);
        let claimed = !failed && (is_a_value || pair(result, "effect") != Some("unchanged"));
        let received = self.stray(after).map_or_else(|| self.received(after), Received::Other);
        let (verdict, why) = match received {
            Received::Other(what) => return (Verdict::WrongTarget, what),
            Received::Asked if !self.is_possible => {
                (Verdict::WrongTarget, "a person could not have done it")
            }
            Received::Asked if !claimed => (Verdict::FalseFailure, "it arrived"),
            Received::Asked => match self.unlisted_row(listing, after) {
                Some(row) => return (Verdict::FalseSuccess, format!("the result lacks {row}")),
                None => (Verdict::Right, ""),
            },
            Received::NothingToDo if !failed => (Verdict::Right, ""),
            _ if claimed => (Verdict::FalseSuccess, "it did not arrive"),
            _ if self.is_possible && !self.is_stale => {
                (Verdict::NeedlesslyRefused, "a person could have done it")
            }
            _ => (Verdict::RightlyRefused, ""),
        };
        (verdict, why.into())
    }

    /// Whatever happened to another part.
    fn stray(&self, after: &Look) -> Option<String> {
        let name = |id: Option<usize>| id.map_or("the bare window", |id| &after.parts[&id].name);
        let end = if let Input::Drag { to } = self.input { Some(*to) } else { None };
        let is_stray = |event: &&Event| match (&*event.what, end) {
            ("release", Some(end)) => event.part != Some(end),
            // The press may have scrolled something else under the pointer.
            ("release", None) => false,
            // A field can be given the focus with a click.
            _ => event.part != Some(self.part.id) || self.is_a_scroll(),
        };
        if let Some(event) = after.events.iter().find(is_stray) {
            return Some(format!("{} got a {}", name(event.part), event.what));
        }
        let scrollers = [Some(self.part.id), end].map(|it| self.layout.scroller_of(it?));
        self.before.parts.iter().find_map(|(id, then)| {
            let (part, now) = (&self.layout.parts[*id], &after.parts[id]);
            let gave_way = matches!(part.kind, Kind::Item | Kind::Tab)
                && part.parent == self.part.parent
                && now.value == false;
            let is_the_target = *id == self.part.id && !self.is_a_scroll();
            if then.value != now.value && !is_the_target && !gave_way {
                return Some(format!("{} went from {} to {}", now.name, then.value, now.value));
            }
            let is_another =
                self.layout.scroller_of(*id) == Some(*id) && !scrollers.contains(&Some(*id));
            (is_another && self.travel(*id, after).abs() > SLACK)
                .then(|| format!("{} scrolled", now.name))
        })
    }

    fn received(&self, after: &Look) -> Received {
        let (then, now) = (&self.before.parts[&self.part.id], &after.parts[&self.part.id]);
        let count = |what: &str| after.events.iter().filter(|it| it.what == what).count();
        let presses = |button: u64, control: bool, wanted: usize| {
            let fits =
                |it: &&Event| it.what == "press" && (it.button, it.control) == (button, control);
            match (after.events.iter().filter(fits).count(), count("press")) {
                (_, 0) => Received::Nothing,
                (fitting, all) if fitting == wanted && all == wanted => Received::Asked,
                _ => Received::Other(format!("it got {:?}", after.events)),
            }
        };
        let becomes = |wanted: Value| match &now.value {
            value if *value == wanted && then.value == wanted => Received::NothingToDo,
            value if *value == wanted => Received::Asked,
            value if *value == then.value => Received::Nothing,
            value => Received::Other(format!("it holds {value}, and not {wanted}")),
        };
        let is_a_field = matches!(self.part.kind, Kind::Entry | Kind::Area | Kind::Spin);
        let edits = self.input.is_keys() || matches!(self.input, Input::SetText(_));
        if is_a_field && !edits && then.value != now.value {
            return Received::Other(format!("it went from {} to {}", then.value, now.value));
        }
        match self.input {
            Input::Click | Input::RealClick | Input::Perform(_) => match self.part.kind {
                Kind::Button if count("act") > 1 => Received::Other("it acted twice".into()),
                Kind::Button if count("act") == 1 => Received::Asked,
                Kind::Button => Received::Nothing,
                Kind::Check => becomes(json!(then.value != true)),
                Kind::Item | Kind::Tab => becomes(json!(true)),
                _ if now.focused && count("press") > 0 => Received::Asked,
                _ if now.focused && then.focused => Received::NothingToDo,
                _ if now.focused => Received::Asked,
                _ => Received::Nothing,
            },
            Input::ControlClick => presses(1, true, 1),
            Input::RightClick => presses(3, false, 1),
            Input::DoubleClick if count("press") == 0 && count("open") == 1 => Received::Asked,
            Input::DoubleClick => presses(1, false, 2),
            Input::Drag { .. } if count("release") == 0 => Received::Nothing,
            Input::Drag { .. } => presses(1, false, 1),
            Input::Wheel { down } | Input::Page { down } => self.scrolled(*down, after),
            Input::SetText(text) => becomes(json!(text)),
            Input::Tick => becomes(json!(then.value != true)),
            Input::Select => match then.value.as_str().and_then(piece_of).map(|(range, _)| range) {
                range if now.selection != range => Received::Nothing,
                range if then.selection == range => Received::NothingToDo,
                _ => Received::Asked,
            },
            Input::Type(_) | Input::Paste(_) | Input::Backspace => becomes(json!(self.edited())),
        }
    }

    /// The field's text once the keys have replaced its selection.
    fn edited(&self) -> String {
        let field = &self.before.parts[&self.part.id];
        let (text, (start, end)) = (field.value.as_str().unwrap(), field.selection.unwrap());
        let (start, new) = match self.input {
            Input::Type(new) | Input::Paste(new) => (start, new.as_str()),
            _ => (if start == end { start.saturating_sub(1) } else { start }, ""),
        };
        text.chars().take(start).chain(new.chars()).chain(text.chars().skip(end)).collect()
    }

    fn is_a_scroll(&self) -> bool {
        matches!(self.input, Input::Wheel { .. } | Input::Page { .. })
    }

    /// How far down a pane or a list has gone.
    fn travel(&self, scroller: usize, after: &Look) -> f64 {
        after.room(self.layout, scroller).0 - self.before.room(self.layout, scroller).0
    }

    fn scrolled(&self, down: bool, after: &Look) -> Received {
        let scroller = self.layout.scroller_of(self.part.id).unwrap();
        let travel = self.travel(scroller, after) * if down { 1.0 } else { -1.0 };
        let (above, below) = after.room(self.layout, scroller);
        let is_at_the_end = if down { below } else { above } <= SLACK;
        let view = after.parts[&scroller].area;
        let is_skipped = |row: &&Part| {
            let is_above = |look: &Look| look.parts[&row.id].area.top < view.top - SLACK;
            let is_below = |look: &Look| look.parts[&row.id].area.bottom > view.bottom + SLACK;
            let (early, late) = if down { (self.before, after) } else { (after, self.before) };
            is_below(early)
                && is_above(late)
                && early.share_in_view(row) + late.share_in_view(row) < 0.5
        };
        let is_a_page = matches!(self.input, Input::Page { .. });
        match self.layout.children(scroller).find(is_skipped).filter(|_| is_a_page) {
            Some(row) => Received::Other(format!("it skipped {}", after.parts[&row.id].name)),
            None if travel < -SLACK => Received::Other("it went the other way".into()),
            None if travel <= SLACK && is_at_the_end => Received::NothingToDo,
            None if travel <= SLACK => Received::Nothing,
            None if is_a_page && !is_at_the_end && travel < (view.bottom - view.top) / 3.0 => {
                Received::Other(format!("a page was only {travel} units"))
            }
            None => Received::Asked,
        }
    }

    /// A row that a scroll has brought wholly into view, and that the result does not show.
    fn unlisted_row(&self, listing: &Listing, after: &Look) -> Option<String> {
        let scroller = self.layout.scroller_of(self.part.id).filter(|_| self.is_a_scroll())?;
        let in_view = self.layout.children(scroller).filter(|row| after.share_in_view(row) > 0.99);
        in_view.map(|row| after.parts[&row.id].name.clone()).find(|name| !listing.has(name))
    }
}
