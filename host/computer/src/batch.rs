//! A batch: each step gated, recorded and settled on its own, then one observation.

use crate::call::DesktopCall;
use crate::observe::Seen;
use crate::wait::duration;
use crate::{failed, found};
use agent_core::backend::InputEffect;
use agent_core::computer::{Assessment, InputSequence, Selector, Show, Step, StepKind};
use agent_core::facts::{Facts, StepsDone};
use agent_core::{CallError, CallResult, ErrorCode, Finished};
use agent_ticket::{Steps, Ticket};
use std::time::Instant;

/// What the steps so far have come to.
#[derive(Default)]
struct Progress {
    done: usize,
    total: usize,
    sent: bool,
    /// The gate refused a step, so the batch may not look again either.
    refused: bool,
    secrets: Vec<String>,
    effects: Vec<InputEffect>,
    /// Each piece of advice, with the steps that it is for.
    notes: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Earlier,
    Last { then_capture: bool },
}

impl Progress {
    fn advise(&mut self, advice: String) {
        match self.notes.iter_mut().find(|(given, _)| *given == advice) {
            Some((_, steps)) => steps.push(self.done.to_string()),
            None => self.notes.push((advice, vec![self.done.to_string()])),
        }
    }
}

impl DesktopCall<'_> {
    pub fn batch(
        &mut self,
        ticket: &Ticket,
        gate: &mut dyn Steps,
        frame_id: Option<&str>,
        steps: &[Step],
        show: Option<Show>,
    ) -> Result<Finished, CallError> {
        let mut progress = Progress { total: steps.len(), ..Progress::default() };
        let mut sequence = match self.start(frame_id, steps) {
            Ok(sequence) => sequence,
            Err(error) => {
                let secrets = self.secrets_of_unrun(steps);
                return Ok(failed(error, CallResult { secrets, ..CallResult::default() }));
            }
        };
        let show = show.or(sequence.frame().map(|frame| frame.show));
        let untouched =
            sequence.frame().filter(|it| self.computer.untouched.as_ref() == Some(&it.id));
        let picture = untouched.and_then(|frame| frame.picture);
        let started = Instant::now();
        let outcome = steps.iter().try_for_each(|step| {
            let position = match progress.done + 1 == steps.len() {
                true => Position::Last { then_capture: show.is_some_and(Show::image) },
                false => Position::Earlier,
            };
            self.step(gate, &mut sequence, step, position, &mut progress)
        });
        let Progress { done, sent, refused, mut secrets, effects, notes, .. } = progress;
        let is_cut_short = outcome.as_ref().is_err_and(|error| {
            error.unanswered && (error.sent || error.code == ErrorCode::ControlStopped)
        });
        let error = outcome.err().map(|error| {
            secrets.extend(self.secrets_of_unrun(&steps[done..]));
            let (count, name) = (steps.len(), steps[done].kind.name());
            CallError {
                code: error.code,
                message: format!(
                    "step {} of {count} ({name}) failed, after {done} done: {}",
                    done + 1,
                    error.message
                ),
                sent,
                // A step that sent nothing leaves no doubt about those before it, even if stopped.
                unanswered: error.unanswered && error.sent,
            }
        });

        let ticket = &ticket.extended(started.elapsed());
        // A page's list may have opened, though its step failed.
        let is_untouched = done == 0
            && !(sent && sequence.view().window.as_ref().is_some_and(|it| it.is_a_page()));
        let mut seen = match &error {
            Some(_) if is_cut_short || refused || is_untouched => Seen::default(),
            _ => {
                self.forget_old_reads();
                let show = show.unwrap_or(self.usual_show(sequence.view()));
                self.look_after(ticket, &sequence, show)
            }
        };
        let error = error.or_else(|| self.silence().filter(|_| sent));
        let pictures = picture.zip(seen.picture).filter(|(then, now)| then.area == now.area);
        let effect = overall(&effects, pictures.map(|(then, now)| then != now));
        seen.facts.effect = effect.map(Into::into);
        seen.facts.steps = Some(StepsDone { done, total: steps.len() });
        for (advice, steps) in notes {
            seen.facts.note(&format!("step {}: {advice}", steps.join(", ")));
        }
        Ok(Finished { error, ..seen.finish(CallResult { secrets, ..CallResult::default() }) })
    }

    /// Nothing runs unless the backend has every step.
    fn start(&self, frame_id: Option<&str>, steps: &[Step]) -> Result<InputSequence, CallError> {
        for Step { kind, .. } in steps {
            self.require(kind.name())?;
            self.require_option(kind.option())?;
        }
        let frame = frame_id.map(|id| self.computer.memory.frame_for_input(id)).transpose()?;
        Ok(frame.map(InputSequence::from_frame).unwrap_or_default())
    }

    fn step(
        &mut self,
        gate: &mut dyn Steps,
        sequence: &mut InputSequence,
        Step { kind, arguments }: &Step,
        position: Position,
        progress: &mut Progress,
    ) -> Result<(), CallError> {
        let ticket = gate.begin(kind.name(), kind.class(), arguments.clone());
        let ticket = ticket.inspect_err(|_| progress.refused = true)?;
        let mut result = CallResult::default();
        let finished = match self.carry_out(&ticket, sequence, kind, position, &mut result) {
            Err(error) => failed(error, result),
            Ok(assessment) => {
                progress.done += 1;
                let mut facts = Facts { step: Some(progress.done), ..Facts::default() };
                if let Some(Assessment { effect, advice, .. }) = assessment {
                    facts.effect = Some(effect.into());
                    progress.effects.push(effect);
                    if let Some(advice) = advice {
                        facts.note(&advice);
                        progress.advise(advice);
                    }
                }
                found(facts, result)
            }
        };
        let finished = self.computer.conclude(finished, &ticket);
        progress.sent |= ticket.was_sent();
        progress.secrets.extend(finished.result.secrets.iter().cloned());
        let error = finished.error.clone();
        if progress.done < progress.total {
            gate.finish_with_next(ticket, finished);
        } else {
            gate.finish(ticket, finished);
        }
        error.map_or(Ok(()), Err)
    }

    /// The assessment is None for a step that is no input.
    fn carry_out(
        &mut self,
        ticket: &Ticket,
        sequence: &mut InputSequence,
        kind: &StepKind,
        position: Position,
        result: &mut CallResult,
    ) -> Result<Option<Assessment>, CallError> {
        match kind {
            StepKind::Input(input) => {
                let started = Instant::now();
                let then_capture = position == Position::Last { then_capture: true };
                let sent = self.send(ticket, sequence, input, then_capture, result)?;
                let assessment = self.assess(&ticket.extended(started.elapsed()), &sent, None);
                self.keep_check(
                    &ticket.extended(started.elapsed()),
                    &sent,
                    assessment.effect,
                    result,
                );
                return assessment.failure.clone().map_or(Ok(Some(assessment)), Err);
            }
            StepKind::Open(opening) => {
                self.left_busy = false;
                let opened = self.bring_up(ticket, opening)?;
                sequence.turn_to(opened.view);
                result.flow_step = Some(opened.flow_step);
                // Later steps could change some other file.
                if let Some(doubt) = opened.note.filter(|_| position == Position::Earlier) {
                    return Err(ErrorCode::StaleState.because(doubt));
                }
            }
            StepKind::Wait(wait) => {
                self.left_busy = false;
                if !sequence.is_under_way() {
                    sequence.begin_with_wait(&*self.survey(ticket)?);
                }
                let ticket = &ticket.extended(duration(wait));
                if self.pass_time(ticket, wait, sequence, &Selector::default())? == Some(false) {
                    let verb = if wait.gone { "go" } else { "show" };
                    let why = format!("its target did not {verb} within {} ms", wait.duration_ms);
                    return Err(ErrorCode::ElementUnavailable.because(why));
                }
                result.flow_step = self.wait_step(sequence.view(), wait);
            }
        }
        Ok(None)
    }

    fn secrets_of_unrun(&self, steps: &[Step]) -> Vec<String> {
        let secrets = |step: &Step| match &step.kind {
            StepKind::Input(input) => self.likely_secrets(&input.gesture),
            StepKind::Wait(_) | StepKind::Open(_) => Vec::new(),
        };
        steps.iter().flat_map(secrets).collect()
    }
}

fn overall(effects: &[InputEffect], pixels_differ: Option<bool>) -> Option<InputEffect> {
    let telling = [InputEffect::Changed, InputEffect::Unknown, InputEffect::Unchanged];
    Some(match (telling.into_iter().find(|effect| effects.contains(effect))?, pixels_differ) {
        (InputEffect::Unknown, Some(true)) => InputEffect::Changed,
        (InputEffect::Unknown, Some(false)) => InputEffect::Unchanged,
        (effect, _) => effect,
    })
}
