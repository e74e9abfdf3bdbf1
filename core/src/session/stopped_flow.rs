//! A flow that has stopped at a step, which the model or the person may finish.

use super::context::{Outbox, Signal};
use super::{Errand, Problem};
use crate::Seq;
use crate::flow::{Flow, Plan, Repair, Stop};

/// It has no `Debug`, since it holds passwords.
pub struct StoppedFlow {
    pub plan: Plan,
    pub row: u64,
    /// None once access has ended, after which it does not go on.
    pub secrets: Option<Vec<(String, String)>>,
    /// The first step that is still to do, from 0.
    pub next: usize,
    started: Seq,
    /// The step and why it failed, as the person was told.
    cause: String,
    stop: Stop,
    mending: Mending,
}

#[derive(PartialEq)]
enum Mending {
    NotAsked,
    Asked,
    Offered(Repair),
    Saved,
}

impl StoppedFlow {
    pub fn new(
        plan: Plan,
        (started, row, stop): (Seq, u64, Stop),
        secrets: Vec<(String, String)>,
        cause: String,
    ) -> Self {
        let (secrets, next) = (Some(secrets), stop.step + 1);
        Self { plan, row, secrets, next, started, cause, stop, mending: Mending::NotAsked }
    }

    /// What to say to the model. None if the step has been mended already.
    pub fn ask_for_repair(&mut self) -> Option<String> {
        (self.mending != Mending::Saved).then(|| self.mending = Mending::Asked)?;
        let later = self.plan.flow.describe().into_iter().nth(self.next);
        Some(format!(
            "A saved flow stopped at {}\nLook at the app, and do only what that step was meant to \
             do. Aim at elements, not points, so that it can be repeated. Then stop, since the \
             flow does the rest.{}",
            self.cause,
            String::from_iter(later.map(|step| format!(" Its next step is {step}"))),
        ))
    }

    pub fn model_has_finished(&self, out: &mut Outbox) {
        if matches!(self.mending, Mending::Asked | Mending::Offered(_)) {
            out.signal(Signal::Errand(Errand::ReadRepair(self.started)));
        }
    }

    pub fn offer(&mut self, run: Seq, done: Result<Flow, Problem>, out: &mut Outbox) {
        if run != self.started || self.mending == Mending::Saved {
            return;
        }
        let repair = |done| self.plan.repair(self.row, self.stop, &done).map_err(Problem::new);
        let going_on = "If the step is done now, /flow continue does the rest.";
        match done.and_then(repair) {
            Ok(repair) => {
                let (file, diff) = (self.plan.file.display(), repair.diff.join("\n"));
                out.info(format!(
                    "A repair of {file}, which is not saved:\n{diff}\n/flow keep saves it. {going_on}"
                ));
                self.mending = Mending::Offered(repair);
            }
            Err(why) => {
                out.warn(format!("There is no repair to save: {why}.\n{going_on}"));
                self.mending = Mending::Asked;
            }
        }
    }

    pub fn keep(&self, out: &mut Outbox) {
        let Mending::Offered(Repair { flow, .. }) = &self.mending else {
            return out.warn("No repair is on offer. /flow repair asks the model for one.");
        };
        let (file, old, new) = (self.plan.file.clone(), self.plan.flow.clone(), flow.clone());
        out.signal(Signal::Errand(Errand::KeepRepair { file, old: old.into(), new: new.into() }));
    }

    /// Later rows use the repair only once it is in the file.
    pub fn kept(&mut self, saved: &Flow) {
        if let Mending::Offered(Repair { flow, next, .. }) = &self.mending
            && flow == saved
        {
            (self.plan.flow, self.next, self.mending) = (flow.clone(), *next, Mending::Saved);
        }
    }
}
