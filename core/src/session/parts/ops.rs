//! Which part each of the person's commands and answers goes to.

use super::*;

impl Parts {
    /// What stops or answers something never waits behind other commands.
    pub(super) fn take(&mut self, op: Op, view: &SessionView, out: &mut Outbox) {
        match op {
            Op::Off | Op::Cancel | Op::Quit | Op::Answer { .. } | Op::TakeOver | Op::GiveBack => {
                self.obey(op, view, out)
            }
            Op::Plan(true) => {
                self.commands.drop_waiting(|op| matches!(op, Op::Plan(_)));
                self.obey(op, view, out);
            }
            op => self.commands.push(QueuedCommand::Op(op)),
        }
    }

    pub(super) fn obey(&mut self, op: Op, view: &SessionView, out: &mut Outbox) {
        match op {
            Op::Off => {
                self.stop(out);
                out.facts(Gate::turn_off());
            }
            Op::Cancel => {
                self.commands.drop_waiting(|op| {
                    matches!(op, Op::Say(_) | Op::RunFlow(_) | Op::RepairFlow | Op::ContinueFlow)
                });
                self.cancel(out);
            }
            Op::Quit => self.lifecycle.quit(view.now, out),
            Op::Answer { prompt, answer } => self.answered(prompt, answer, view, out),
            Op::Say(text) => self.turn.say(text),
            Op::On(request) => self.granting.offer(request, Motive::Itself, view, out),
            Op::Share => self.granting.offer_sharing(view, out),
            Op::Watch => self.watching.open(self.connections.watchable(view), view, out),
            Op::TakeOver => self.watching.take_over(),
            Op::GiveBack if self.pleas.handover().is_some() && view.ledger.consent.taken_over => {
                self.answer_plea(&Answer::Confirm, view, out)
            }
            Op::GiveBack => self.watching.give_back(false, view, out),
            Op::AllowSite(site) => SiteChanges::offer(site, view, out),
            Op::ListRules => out.info(self.pleas.answers.listing(view)),
            Op::ForgetAnswers => out.fact(Event::ApprovalsForgotten),
            Op::Setup => self.setup.begin(view, out),
            Op::Plan(on) if on == view.ledger.consent.plan => {}
            Op::Plan(on) => {
                self.abandon_granting(out);
                out.facts(Gate::set_plan(view.ledger, on));
            }
            Op::Close => self.lifecycle.request(ClosingCommand::Close, view, out),
            Op::New => self.lifecycle.request(ClosingCommand::Switch(None), view, out),
            Op::Resume(prefix) => {
                self.lifecycle.request(ClosingCommand::Switch(Some(prefix)), view, out)
            }
            Op::AskToQuit => self.lifecycle.request(ClosingCommand::Quit, view, out),
            Op::ListSessions => out.effect(Effect::ListSessions),
            Op::Refresh => {
                self.commands.send(Errand::Inspect(announce::place_of_interest(view)), out)
            }
            Op::ListModels => self.commands.send(Errand::ListModels, out),
            Op::Model(name) => self.commands.send(Errand::UseModel(name), out),
            Op::Profile(_) if view.is_busy() => {
                out.warn("Wait for the turn to end, or press Esc, then try again.")
            }
            Op::Profile(name) => self.commands.send(Errand::LoadProfile(name), out),
            Op::SaveFlow(path, turns) => self.commands.send(Errand::SaveFlow(path, turns), out),
            Op::RunFlow(request) => {
                self.callers.end_turn_between_calls(out);
                self.flow.expect(None);
                self.commands.send(Errand::LoadFlow(request, None), out);
            }
            Op::RepairFlow => match self.flow.stopped(view, out).map(|it| it.ask_for_repair()) {
                Some(Some(message)) => self.turn.say(message),
                Some(None) => out.warn("That step is mended. /flow continue does the rest."),
                None => {}
            },
            Op::KeepRepair => self.flow.stopped(view, out).into_iter().for_each(|it| it.keep(out)),
            Op::ContinueFlow => {
                self.callers.end_turn_between_calls(out);
                self.flow.resume(view, out)
            }
        }
    }

    fn answered(&mut self, prompt: u64, answer: Answer, view: &SessionView, out: &mut Outbox) {
        let Some(purpose) = self.prompts.answered(prompt, out) else { return };
        match (purpose, answer) {
            (Purpose::Call(grant), Answer::Confirm) => {
                self.granting.confirm(Confirmed::for_call(grant), view, out)
            }
            (Purpose::Call(grant), _) => {
                out.facts(grant.scopes.into_iter().map(|scope| Event::Declined { scope }.into()));
            }
            (Purpose::Grant(confirmed), Answer::Confirm) => {
                self.granting.confirm(confirmed, view, out)
            }
            (Purpose::Plea, answer) => self.answer_plea(&answer, view, out),
            (Purpose::Site(grant, site), Answer::Confirm) => self.sites.confirm(grant, site),
            (Purpose::Share, Answer::Confirm) => self.granting.share(Source::Command),
            (Purpose::Install(install), Answer::Confirm) => self.setup.confirm(install),
            (Purpose::End(ending), Answer::Confirm) => out.signal(Signal::End(ending)),
            (Purpose::FlowSecret, Answer::Secret(secret)) => self.flow.add_secret(secret),
            (Purpose::FlowSecret, _) => self.flow.cancel(out),
            _ => out.info("Cancelled."),
        }
    }

    fn answer_plea(&mut self, answer: &Answer, view: &SessionView, out: &mut Outbox) {
        if self.pleas.handover().is_some() {
            self.watching.give_back(true, view, out);
        }
        self.pleas.answered(answer, out);
    }
}
