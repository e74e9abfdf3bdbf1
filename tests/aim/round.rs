//! One layout in one app: its inputs are sent through the product, and each is judged.

use crate::judge::{Trial, Verdict};
use crate::layout::{Guard, Kind, Layout};
use crate::listing::{Listing, Row};
use crate::plan::{Input, Plan, Step, piece_of};
use crate::product::Product;
use crate::stage::{Look, Stage, TITLE};
use crate::tally::Tally;
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::{poll, wait_until};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// How long an input that was sent may take to show in the app, before it counts as lost.
const ARRIVING: Duration = Duration::from_millis(1500);
const LOOKS_AT_REST: u32 = 5;

pub struct Round<'a, 'b> {
    pub desktop: &'a Desktop,
    pub product: &'a mut Product,
    pub stage: &'a mut Stage<'b>,
    pub tally: &'a mut Tally,
    pub layout: &'a Layout,
    /// Print each call and its result.
    pub verbose: bool,
    pub listing: Listing,
    pub look: Look,
}

impl Round<'_, '_> {
    /// Sends about `most` inputs, or all of the layout's if it has fewer.
    pub fn play(&mut self, most: usize) {
        let Plan { steps, under_modal } = Plan::new(self.layout, self.tally.toolkit);
        let (layout, end) = (self.layout, self.tally.inputs() + most);
        let under_modal = &under_modal[..under_modal.len().min(most / 5)];
        self.stage.show(layout);
        let window = self.desktop.wait_for_window(TITLE);
        self.await_focus(window);
        let last = layout.parts[..layout.modal].iter().rfind(|it| it.kind != Kind::Glass).unwrap();
        self.observe_until(|rows| rows.is_of_layout(layout.seed) && rows.has(&last.name));
        for step in &steps {
            if self.tally.inputs() + under_modal.len() < end {
                self.take(step);
            }
        }

        let modal = &layout.parts[layout.modal..];
        self.stage.add(modal);
        if modal[0].kind == Kind::Dialog && self.tally.toolkit != "web" {
            self.await_focus(self.desktop.wait_for_window(&modal[0].name));
        }
        self.look = self.stage.look();
        for step in under_modal {
            if step.part >= layout.modal {
                self.observe_until(|rows| rows.has(&layout.parts[step.part].name));
            }
            self.take(step);
        }
        self.stage.remove(layout.modal);
    }

    fn await_focus(&self, window: u32) {
        wait_until("the focus", || self.desktop.active_window() == Some(window));
    }

    fn observe_until(&mut self, is_ready: impl Fn(&Listing) -> bool) {
        let mut result = String::new();
        let ready = poll(|| {
            self.listing = Listing::default();
            result =
                self.call(json!({"action": "observe", "pid": self.stage.app.pid(), "full": true}));
            is_ready(&self.listing).then_some(())
        });
        assert!(ready.is_some(), "layout {} was never listed:\n{result}", self.layout.seed);
        self.look = self.stage.look();
    }

    fn call(&mut self, arguments: Value) -> String {
        let began = Instant::now();
        let result = self.product.call(arguments.clone()).text();
        if self.verbose {
            self.tell(&format!("> {arguments} ({} ms)\n{result}", began.elapsed().as_millis()));
        }
        self.listing.update(&result);
        result
    }

    /// The toolkits run side by side, so each line says whose it is.
    fn tell(&self, text: &str) {
        let (toolkit, seed) = (self.tally.toolkit, self.layout.seed);
        text.lines().for_each(|line| println!("{toolkit} {seed}: {line}"));
    }

    fn row_of(&self, part: usize) -> Option<Row> {
        self.listing.row_of(self.layout, &self.layout.parts[part], &self.look.parts[&part].name)
    }

    /// Does nothing if the step's part is not listed just now.
    fn take(&mut self, step: &Step) {
        let layout = self.layout;
        let end = if let Input::Drag { to } = step.input { to } else { step.part };
        let (Some(row), Some(end_row)) = (self.row_of(step.part), self.row_of(end)) else { return };
        let text = self.look.parts[&step.part].value.as_str();
        if step.input == Input::Select && text.and_then(piece_of).is_none() {
            return;
        }
        let renamed = step.swap.and_then(|what| self.swap(step.part, what));
        let part = renamed.unwrap_or(step.part);

        let is_a_scroll = matches!(step.input, Input::Wheel { .. } | Input::Page { .. });
        let edits = matches!(step.input, Input::SetText(_));
        let ends = if end == step.part { vec![part] } else { vec![part, end] };
        let is_possible = ends.into_iter().all(|id| {
            let (own, scroller) =
                (&layout.parts[id], layout.scroller_of(id).filter(|_| is_a_scroll));
            let is_barred =
                own.guard == Guard::Disabled && !is_a_scroll || own.guard != Guard::None && edits;
            let is_ambiguous = step.by_match && layout.has_a_twin(own);
            !is_barred
                && !is_ambiguous
                && self.stage.is_within_reach(layout, &self.look, scroller.unwrap_or(id))
        });
        let target = |row: Row| match step.by_match {
            true => json!({"match": {"role": row.role, "name": row.name}}),
            false => json!({"element": row.index}),
        };
        let arguments =
            step.input.arguments(target(row), target(end_row), &self.look.parts[&part].value);
        let is_stale = renamed.is_some() && !step.by_match;
        let verdict = self.send(part, &step.input, arguments, is_possible, is_stale);

        if let Some(keys) = step.then.as_ref().filter(|_| verdict == Verdict::Right) {
            let arguments = keys.arguments(Value::Null, Value::Null, &Value::Null);
            self.send(part, keys, arguments, layout.parts[part].guard == Guard::None, false);
        }
        if let Some(scroller) = layout.scroller_of(part).filter(|_| layout.delay_ms > 0) {
            self.await_rest(scroller);
        }
        // A refusal lists nothing, and may have scrolled.
        if step.swap.is_some() || verdict != Verdict::Right && layout.scroller_of(part).is_some() {
            self.observe_until(|_| true);
        }
    }

    /// A slow layout has animations, and a list that glides on would be blamed on the next input.
    fn await_rest(&mut self, scroller: usize) {
        let mut alike = 0;
        wait_until("the pane to come to rest", || {
            let before = std::mem::replace(&mut self.look, self.stage.look());
            let is_alike =
                before.room(self.layout, scroller) == self.look.room(self.layout, scroller);
            alike = if is_alike { alike + 1 } else { 0 };
            alike == LOOKS_AT_REST
        });
    }

    /// Sorts a listed neighbour into a row's place. Gives it if it has the row's name now.
    fn swap(&mut self, part: usize, what: &str) -> Option<usize> {
        let rows = self.layout.children(self.layout.parts[part].parent?).map(|row| row.id);
        let listed = rows.filter(|row| *row != part && self.row_of(*row).is_some());
        let other = listed.min_by_key(|row| row.abs_diff(part))?;
        self.stage.swap([part, other], what);
        self.look = self.stage.look();
        (what == "name").then_some(other)
    }

    fn send(
        &mut self,
        part: usize,
        input: &Input,
        mut arguments: Value,
        is_possible: bool,
        is_stale: bool,
    ) -> Verdict {
        arguments["frame_id"] = self.listing.frame_id.clone().into();
        let result = self.call(arguments.clone());
        let (layout, before, answered) = (self.layout, self.look.clone(), Instant::now());
        let part = &layout.parts[part];
        let trial = Trial { layout, part, input, is_possible, is_stale, before: &before };
        let mut events = Vec::new();
        let (verdict, why) = poll(|| {
            self.look = self.stage.look();
            events.append(&mut self.look.events);
            self.look.events.clone_from(&events);
            let (verdict, why) = trial.judge(&result, &self.listing, &self.look);
            let is_final = matches!(verdict, Verdict::Right | Verdict::RightlyRefused)
                || result.contains("action_sent=false");
            (is_final || answered.elapsed() > ARRIVING).then_some((verdict, why))
        })
        .unwrap();
        let told = Vec::from_iter(
            result.lines().take_while(|line| !line.contains("] ") || line.starts_with("error")),
        );
        let what = format!("{input:?} on {:?} {:?}: {why}", part.kind, before.parts[&part.id].name);
        if self.verbose {
            self.tell(&format!("= {verdict:?}: {what}"));
        }
        self.tally.count(
            verdict,
            layout.seed,
            format!("{what}\n    {arguments}\n    {}", told.join("\n    ")),
        );
        verdict
    }
}
