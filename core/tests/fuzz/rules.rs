//! The person's rules, from their patterns to what they rule.

use crate::fuzz;
use agent_core::AskBefore;
use agent_core::rules::{Deed, Doubt, Glob, Rule, Rules, Ruling, Then};
use fastrand::Rng;

const PIECES: [&str; 12] =
    ["Pay", "pay", " ", "now", "*", "*", "…", "İ", "ß", "\u{202e}", "\n", "."];

fn text(random: &mut Rng) -> String {
    (0..random.u8(1..4)).map(|_| random.choice(PIECES).unwrap()).collect()
}

fn rule(random: &mut Rng) -> Rule {
    let then = random.choice([Then::Allow, Then::Ask, Then::Deny]).unwrap();
    let action = random.choice([None, Some("click"), Some("type"), Some("*")]).unwrap();
    Rule {
        then,
        action: action.map(Glob::new),
        name: Some(Glob::new(&text(random))),
        ..Rule::default()
    }
}

fn strictness(ruling: &Ruling) -> u8 {
    match ruling {
        Ruling::Free => 0,
        Ruling::Ask(_) | Ruling::TooLongToAsk => 1,
        Ruling::Deny(_) => 2,
    }
}

#[test]
fn fuzz_rules() {
    fuzz(|random| {
        let ask = random.choice([AskBefore::Never, AskBefore::Risky]).unwrap();
        let list = Vec::from_iter((0..random.u8(..4)).map(|_| rule(random)));
        let mut rules = Rules { ask, list, ..Rules::default() };
        let doubts = [Doubt::None, Doubt::None, Doubt::OneOf(vec![text(random)]), Doubt::Anything];
        let (name, doubt) = (text(random), random.choice(doubts).unwrap());
        let names = vec![name.clone()];
        let deed = Deed { action: "click".into(), names, doubt, presses: true, ..Deed::default() };
        let before = strictness(&rules.judge(&deed));

        random.shuffle(&mut rules.list);
        assert_eq!(strictness(&rules.judge(&deed)), before, "order counts: {rules:?} {deed:?}");
        let added = Rule { then: Then::Ask, ..rule(random) };
        rules.list.push(added);
        assert!(strictness(&rules.judge(&deed)) >= before, "it loosens: {rules:?} {deed:?}");
        rules.list.push(Rule { then: Then::Deny, name: Some(Glob::new(&name)), ..Rule::default() });
        rules.list.push(Rule { then: Then::Allow, name: Some(Glob::new("*")), ..Rule::default() });
        assert_eq!(strictness(&rules.judge(&deed)), 2, "its own name misses: {rules:?} {deed:?}");
        before > 0
    });
}
