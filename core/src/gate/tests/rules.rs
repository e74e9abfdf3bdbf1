//! The consent rules as a table: settings, what happens, and the fate of each call.

use super::*;
use crate::TurnEnd;

fn settings(words: &str) -> Policy {
    let mut policy = policy();
    for word in words.split_whitespace() {
        match word {
            "enabled" => policy.may_ask = true,
            "disabled" => policy.bar = Some(Bar::Disabled),
            "no-tools" => policy.bar = Some(Bar::NoTools),
            "unattended" => policy.unattended = true,
            "unready" => policy.backend_ready = false,
            "private" => policy.place = Place::Private,
            "local" => policy.shell = Some(Place::Mine),
            "sandbox" => policy.shell = Some(Place::Sandbox("http://box".into())),
            _ => panic!("unknown setting {word}"),
        }
    }
    policy
}

fn class(word: &str) -> Class {
    match word {
        "look" => Class::Observe,
        "click" => Class::Input,
        "open" => Class::Launch,
        "shell" => Class::Command,
        "read" => Class::ReadFile,
        "write" => Class::WriteFile,
        _ => panic!("unknown step {word}"),
    }
}

/// Steps are separated by `;`. A call's prompt is confirmed unless the step says `no`.
#[track_caller]
fn check(config: &str, steps: &str, expected: &str) {
    let mut world = World::new(settings(config));
    let mut fates = Vec::new();
    for step in steps.split(';').map(str::trim) {
        let (verb, rest) = step.split_once(' ').unwrap_or((step, ""));
        let whole = Terms::whole(world.gate.policy.place.clone());
        let done = Finished::text("done");
        match (verb, rest) {
            ("on", "") => world.turn_on(whole),
            ("on", "private") => world.turn_on(Terms::whole(Place::Private)),
            ("on", "for 60") => {
                world.turn_on(Terms { expires: Some(Time(world.now.0 + 60)), ..whole })
            }
            ("off", _) => world.commit(Gate::turn_off()),
            ("kill", _) => world.kill_from_afar(),
            ("stop", _) => world.commit(Gate::end_desktop(Reason::ModelStop, String::new())),
            ("share", _) => world.commit(world.gate.share(&world.ledger, Source::Command)),
            ("plan", on) => world.commit(Gate::set_plan(&world.ledger, on != "off")),
            ("new", "plan") => world.create(Surface::Tui, true),
            ("new", "run") => world.create(Surface::Run, false),
            ("new", _) => world.create(Surface::Tui, false),
            ("resume", id) => world.resume(id.parse().unwrap()),
            ("wait", time) => world.now.0 += time.parse::<u64>().unwrap(),
            ("turn", _) => world.commit(vec![Event::TurnEnded { how: TurnEnd::Completed }.into()]),
            ("headless", _) => world.gate = Gate::headless(false),
            ("profile", words) => {
                let earlier =
                    std::mem::replace(&mut world.gate, Gate::interactive(settings(words)));
                world.commit(world.gate.after_profile_change(&earlier, &world.ledger));
            }
            ("crash", during) => {
                fates.push(world.start(Caller::Model, class(during), true).0);
                world.reopen(world.session.0);
            }
            ("outside", what) => {
                fates.push(world.call(Caller::Outside("x".into()), class(what), true, done));
            }
            (what, "lost") => fates.push(world.call(Caller::Model, class(what), true, lost())),
            (what, "fails") => {
                let error = CallError { sent: true, ..ErrorCode::Internal.because("answered") };
                fates.push(world.call(Caller::Model, class(what), true, error.into()));
            }
            (what, answer) => {
                fates.push(world.call(Caller::Model, class(what), answer != "no", done))
            }
        }
    }
    let fates: Vec<String> = fates.iter().map(|fate| format!("{fate:?}").to_lowercase()).collect();
    assert_eq!(fates.join(" "), expected, "[{config}] {steps}");
}

#[test]
fn everything_starts_off() {
    check("", "look; click; open; shell; read; write", "refused refused refused refused ran ran");
    check("unattended", "look", "refused");
    check("enabled unready", "look", "refused");
}

#[test]
fn a_bar_beats_everything() {
    check("disabled local", "on; look; shell; read", "refused refused ran");
    check("disabled sandbox", "shell; read", "refused refused");
    check("no-tools enabled unattended", "on; look; read", "refused refused");
    check("enabled unattended local", "on; headless; resume 0; look; shell", "refused refused");
}

#[test]
fn a_session_that_was_turned_off_stays_off_until_on() {
    check("enabled", "on; off; look; resume 0; look; on; click", "refused refused ran");
    check("enabled", "look; stop; look", "confirmed refused");
    check("enabled", "on; kill; click; resume 0; look", "refused refused");
    check("enabled", "on for 60; wait 59; click; wait 1; click; look", "ran refused refused");
    check("", "on for 60; new; look; wait 60; resume 0; look", "refused refused");
}

#[test]
fn plan_mode_allows_only_capture_that_is_asked_for() {
    check(
        "",
        "on; plan; look; on; look; plan off; look; resume 0; look",
        "refused refused refused ran",
    );
    check("enabled", "on; plan; look; click; open", "confirmed refused refused");
    check("enabled", "look; plan; look; plan off; look", "confirmed confirmed confirmed");
    check("local", "shell; plan; shell; write; read", "confirmed refused refused ran");
    check("", "on; new plan; look; resume 1; look", "refused ran");
}

#[test]
fn asking_gives_one_scope_for_one_process() {
    check("enabled", "look; look; click; click", "confirmed ran confirmed ran");
    check("enabled", "click; look; resume 0; look", "confirmed confirmed confirmed");
    check("enabled", "look no; look; click; turn; look", "declined refused refused confirmed");
    check("local", "write; shell; new; shell no; read", "confirmed ran declined refused");
}

#[test]
fn no_setting_answers_between_off_and_on() {
    check("enabled unattended local", "look; click; shell", "ran ran ran");
    check("enabled unattended", "off; new; look", "confirmed");
    check("enabled unattended", "kill; new; look; on for 60; new; look", "confirmed ran");
    check("sandbox", "shell; off; shell; on; new; shell", "ran confirmed ran");
    check("local unattended", "shell", "confirmed");
}

#[test]
fn sessions_keep_their_own_choice_and_new_ones_take_the_default() {
    check("", "on; new; look; off; resume 0; look; new; look", "ran ran refused");
    check("enabled", "off; new; look", "confirmed");
    check("", "on; new run; resume 1; look", "refused");
    check("", "on for 60; new; look", "refused");
}

#[test]
fn a_grant_for_one_place_covers_no_other() {
    check("", "on; profile private; look; resume 0; look; new; look", "refused refused refused");
    check("", "on private; profile private; look", "ran");
    check(
        "local",
        "shell; profile sandbox; shell; profile local; shell",
        "confirmed ran confirmed",
    );
}

#[test]
fn only_an_unanswered_desktop_change_ends_the_grant() {
    check("", "on; click fails; look lost; click lost; look; new; look", "ran ran ran refused ran");
    check("", "on; crash look; look; crash click; look", "ran ran ran refused");
    check("local", "on; shell lost; shell; look", "confirmed ran ran");
}

#[test]
fn outside_callers_need_sharing_and_raise_no_prompt() {
    check("", "on; outside look; share; outside click; outside read", "refused ran refused");
    check("", "on; share; off; on; outside look; share; resume 0; outside look", "refused refused");
    check("enabled", "look; share; outside click", "confirmed refused");
}

#[test]
fn asking_never_widens_a_saved_grant() {
    let mut world = World::new(settings("enabled"));
    world.turn_on(Terms { apps: vec!["editor".into()], ..Terms::whole(Place::Mine) });
    for plan in [true, false] {
        world.commit(Gate::set_plan(&world.ledger, plan));
        let (fate, permit) = world.start(Caller::Model, Class::Observe, true);
        assert_eq!((fate, permit.unwrap().apps()), (Fate::Confirmed, &["editor".to_owned()][..]));
    }
}

#[test]
fn the_notice_and_the_offer_follow_the_live_state() {
    let mut world = World::new(settings(""));
    assert!(!world.gate.offer(&world.ledger).computer);
    world.turn_on(Terms::whole(Place::Mine));
    assert!(world.gate.offer(&world.ledger).computer);
    assert!(
        world.gate.notice(&world.ledger, "/w").contains("control of the person's desktop are on")
    );
    world.commit(Gate::turn_off());
    assert!(!world.gate.offer(&world.ledger).computer);
    assert!(
        world.gate.notice(&world.ledger, "/w").contains("off because the person turned it off")
    );
    assert!(world.gate.notice(&world.ledger, "/w").contains("file tools and no commands, in /w"));
}

#[test]
fn a_choice_that_was_saved_unaware_of_a_heard_kill_switch_is_not_renewed() {
    let mut world = World::new(policy());
    world.turn_on(Terms::whole(Place::Mine));
    world.ledger.hear_kill();
    world.commit(Gate::kill());
    let mut aware = world.ledger.for_next_session();

    world.create(Surface::Tui, false);
    assert!(!world.gate.renew(&world.ledger).is_empty());
    aware.consent = world.ledger.consent.clone();
    assert!(world.gate.renew(&aware).is_empty());
}

#[test]
fn on_after_a_heard_kill_switch_revives_no_older_choice() {
    let mut world = World::new(policy());
    world.turn_on(Terms::whole(Place::Mine));
    let older = world.ledger.consent.clone();
    world.create(Surface::Tui, false);
    world.ledger.hear_kill();
    world.commit(Gate::kill());
    world.turn_on(Terms::whole(Place::Mine));
    assert!(!world.gate.renew(&world.ledger).is_empty());

    world.ledger.consent = older;
    assert!(world.gate.renew(&world.ledger).is_empty());
}
