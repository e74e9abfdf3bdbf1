//! Random histories against a small model of the rules that shares no code with the gate.

use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Copy, Debug)]
enum Step {
    On { for_ms: Option<u64> },
    Off,
    Kill,
    Plan(bool),
    New,
    Resume(usize),
    Wait(u64),
    Call { input: bool, confirm: bool, lost: bool },
}

#[derive(Clone, Copy, PartialEq)]
enum Saved {
    Nothing,
    On(Option<u64>),
    Off,
}

#[derive(Default)]
struct Reference {
    enabled: bool,
    unattended: bool,
    saved: Vec<Saved>,
    current: usize,
    default_on: bool,
    must_ask: bool,
    plan: bool,
    /// Capture, then control.
    live: [bool; 2],
    now: u64,
}

impl Reference {
    fn open(&mut self, session: usize) {
        (self.current, self.plan) = (session, false);
        self.live = [matches!(self.saved[session], Saved::On(_)); 2];
        self.expire();
    }

    fn turn_off(&mut self) {
        (self.saved[self.current], self.live) = (Saved::Off, [false; 2]);
    }

    fn expire(&mut self) {
        if matches!(self.saved[self.current], Saved::On(Some(end)) if self.now >= end) {
            self.turn_off();
        }
    }

    fn step(&mut self, step: Step) -> Option<Fate> {
        match step {
            Step::On { .. } if self.plan => {}
            Step::On { for_ms } => {
                self.saved[self.current] = Saved::On(for_ms.map(|time| self.now + time));
                self.default_on |= for_ms.is_none();
                (self.live, self.must_ask) = ([true; 2], false);
            }
            Step::Off | Step::Kill => {
                // A kill switch that reached no socket leaves a session with nothing live alone.
                if matches!(step, Step::Off) || self.live != [false; 2] {
                    self.turn_off();
                }
                (self.default_on, self.must_ask) = (false, true);
                let on = self.saved.iter_mut().filter(|saved| matches!(saved, Saved::On(_)));
                on.filter(|_| matches!(step, Step::Kill)).for_each(|saved| *saved = Saved::Off);
            }
            Step::Plan(on) if on == self.plan => {}
            Step::Plan(on) => (self.plan, self.live) = (on, [false; 2]),
            Step::New => {
                self.saved.push(if self.default_on { Saved::On(None) } else { Saved::Nothing });
                self.open(self.saved.len() - 1);
            }
            Step::Resume(session) => self.open(session % self.saved.len()),
            Step::Wait(time) => {
                self.now += time;
                self.expire();
            }
            Step::Call { input, confirm, lost } => {
                let fate = self.call(input, confirm);
                if input && lost && matches!(fate, Fate::Ran | Fate::Confirmed) {
                    self.turn_off();
                }
                return Some(fate);
            }
        }
        None
    }

    fn call(&mut self, input: bool, confirm: bool) -> Fate {
        let live = &mut self.live[usize::from(input)];
        if self.saved[self.current] == Saved::Off || (self.plan && input) {
            Fate::Refused
        } else if *live {
            Fate::Ran
        } else if !self.enabled {
            Fate::Refused
        } else if self.unattended && !self.must_ask {
            *live = true;
            Fate::Ran
        } else {
            *live = confirm;
            if confirm { Fate::Confirmed } else { Fate::Declined }
        }
    }
}

fn take(world: &mut World, step: Step) -> Option<Fate> {
    match step {
        Step::On { for_ms } => {
            let expires = for_ms.map(|time| Time(world.now.0 + time));
            world.turn_on(Terms { expires, ..Terms::whole(Place::Mine) });
        }
        Step::Off => world.commit(Gate::turn_off()),
        Step::Kill => world.kill_from_afar(),
        Step::Plan(on) => world.commit(Gate::set_plan(&world.ledger, on)),
        Step::New => world.create(Surface::Tui, false),
        Step::Resume(session) => world.resume(session as u64 % world.sessions),
        Step::Wait(time) => world.now.0 += time,
        Step::Call { input, confirm, lost: is_lost } => {
            world.commit(vec![Event::UserMessage.into()]);
            let class = if input { Class::Input } else { Class::Observe };
            let finished = if is_lost { lost() } else { Finished::text("done") };
            return Some(world.call(Caller::Model, class, confirm, finished));
        }
    }
    world.commit(Gate::lapsed(&world.ledger, world.now));
    None
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let call = (any::<bool>(), prop::bool::weighted(0.8), prop::bool::weighted(0.15));
    let step = prop_oneof![
        3 => prop::option::of(1..100u64).prop_map(|for_ms| Step::On { for_ms }),
        1 => Just(Step::Off),
        1 => Just(Step::Kill),
        2 => any::<bool>().prop_map(Step::Plan),
        2 => Just(Step::New),
        2 => (0..8usize).prop_map(Step::Resume),
        2 => (1..80u64).prop_map(Step::Wait),
        8 => call.prop_map(|(input, confirm, lost)| Step::Call { input, confirm, lost }),
    ];
    prop::collection::vec(step, 1..40)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn calls_start_only_when_the_model_allows_and_replay_gives_the_live_state(
        enabled: bool,
        unattended: bool,
        steps in steps(),
    ) {
        let mut world = World::new(Policy { may_ask: enabled, unattended, ..policy() });
        let saved = vec![Saved::Nothing];
        let mut reference = Reference { enabled, unattended, saved, now: 1, ..Reference::default() };
        for step in steps {
            prop_assert_eq!(take(&mut world, step), reference.step(step), "at {:?}", step);
            prop_assert_eq!(&world.replay(world.session), &world.ledger);
            prop_assert_eq!(world.ledger.machine.default.is_some(), reference.default_on);
        }
        for session in (0..world.sessions).map(SessionId) {
            let mut audit = Consent::default();
            for record in world.log.iter().filter(|record| record.session.is_none_or(|id| id == session)) {
                prop_assert_eq!(audit.violation(record), None);
                audit.apply(record);
            }
        }
    }
}
