//! Acting on the elements of real apps.

pub mod sitting;
pub mod tasks;

mod actions;
mod aiming;
mod bad_input;
mod browsing;
pub mod everyday;
mod freshness;
mod host;
mod launching;
mod moments;
pub mod page;
mod reuse;
mod scrolling;
mod text_entry;
mod toolkits;
mod traps;
mod trees;
mod unfinished;
mod witness;

use sitting::Sitting;

#[test]
fn galculator_multiplies() {
    Sitting::begin().passes(tasks::galculator);
}

#[test]
fn mousepad_saves_any_text_under_a_new_name() {
    Sitting::begin().passes(tasks::mousepad);
}

#[test]
fn zenity_gets_its_form_filled_in() {
    Sitting::begin().passes(tasks::zenity);
}

#[test]
fn widget_factory_gets_a_tick_a_slide_and_a_choice() {
    Sitting::begin().passes(tasks::widget_factory);
}

#[test]
fn one_of_two_equal_words_is_replaced() {
    Sitting::begin().passes(tasks::replace_word);
}

#[test]
fn chromium_sends_a_form() {
    Sitting::begin().passes(tasks::chromium);
}

#[test]
fn galculator_is_worked_while_the_person_keeps_focus_and_pointer() {
    let mut sitting = Sitting::begin();
    let desktop = sitting.desktop.clone();
    let mut person = None;
    tasks::galculator(&desktop, &mut |arguments| {
        if arguments["action"] == "observe" {
            let probe = desktop.probe(&["--title", "The person's"]);
            let window = desktop.wait_for_window("The person's");
            desktop.activate(window);
            desktop.run("xdotool", &["mousemove", "33", "44"]);
            person = Some((probe, window));
        }
        let answer = sitting.answer(arguments);
        if let Some((probe, window)) = &person {
            assert_eq!(desktop.active_window(), Some(*window));
            assert_eq!(desktop.pointer(), (33, 44));
            assert!(probe.events("focus").iter().all(|event| event["active"] == true));
        }
        answer
    });
    assert!(person.is_some());
}
