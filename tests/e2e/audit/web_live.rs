//! The timeline of `agent web` while sessions write, in a real browser.

use super::story::{SESSION, Writer, recorded, text};
use super::web::Web;
use crate::consent::Stage;
use agent_core::{Class, Detail, Event, Outcome, Scope, SessionId, Source};
use agent_rigs::web_browser::Browser;
use rustix::process::Signal;
use serde_json::json;

const IS_AT_THE_END: &str = "scrollY > 0 && scrollY + innerHeight >= root.scrollHeight - 5";

#[test]
fn the_page_follows_a_live_session_and_its_stop_button_ends_the_grant() {
    let stage = Stage::new("");
    let web = Web::start(&stage.agent);
    let mut page = Browser::open(&web.address);
    let mut tui = stage.granted();
    page.wait_for_text(".grant", "still live");
    assert_eq!(stage.try_to_observe(&mut tui), "ok");
    page.wait_for("document.querySelector('.call.good img').naturalWidth == 800");
    page.click(".call summary");

    page.click("#stop");
    page.wait_for_text("#stopped", &format!("Stopped session {}", tui.session()));
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    page.wait_for_text(".grant", "the kill switch was used");
    page.wait_for_text(".call.problem", "refused");
    assert_eq!(page.eval("document.querySelectorAll('details[open]').length"), 1);
    assert_eq!(page.errors, [json!(null); 0]);
    assert!(page.requests.iter().all(|it| it.starts_with(&web.address) || it.starts_with("data:")));

    tui.computer_on("");
    page.wait_for("one('#stopped').hidden");
    drop(web);
    page.wait_for("!document.querySelector('#offline').hidden");
}

#[test]
fn it_stays_with_its_session_and_links_to_another() {
    let stage = Stage::new("");
    let mut first = stage.granted();
    let web = Web::start(&stage.agent);
    let mut page = Browser::open(&web.address);
    let mut second = stage.agent.tui(&[]);
    stage.try_to_observe(&mut first);
    page.wait_for_text(".call.good", "observe");
    stage.try_to_observe(&mut second);
    page.wait_for(
        "fetch('state').then((it) => it.text()).then((it) => it == one('main').dataset.state)",
    );
    page.wait_for_text("#summary", &first.session());
    page.click("#others a");
    page.wait_for_text("#summary", &second.session());
}

#[test]
fn flows_outside_callers_an_expiry_and_a_silent_session_show_as_they_are() {
    let stage = Stage::new("");
    let (agent, mut tui) = (&stage.agent, stage.granted());
    let web = Web::start(agent);
    let mut page = Browser::open(&web.address);
    let flow =
        agent.write("flow.json", r#"{"steps": [{"app": "probe", "action": "key", "key": "a"}]}"#);
    tui.say(&format!("/flow run {}", flow.display()));
    page.wait_for_text(".rows", "by a flow");
    tui.wait_for("The flow is done");
    tui.say("/computer share");
    tui.confirm();
    crate::sharing::wait_for_sharing(agent, &tui);
    page.wait_for_text(".rows", "by the program");
    tui.say("/computer on --for 1s");
    tui.confirm();
    page.wait_for_text(".grants", "its time ran out");

    tui.computer_on("");
    tui.signal(Signal::STOP);
    page.click("#stop");
    page.wait_for_text("#stopped.alert", &format!("Session {} did not answer", tui.session()));
    tui.signal(Signal::CONT);
    assert_eq!(page.errors, [json!(null); 0]);
}

#[test]
fn the_readers_place_is_kept() {
    let agent = crate::agent();
    let mut log = Writer::begin(&agent, SESSION);
    log.grant(&[Scope::Capture, Scope::Shell], Source::Prompt, None);
    let call = log.start(Class::Command, json!({"command": "echo the current one"}));
    let web = Web::start(&agent);
    let mut page = Browser::open(&web.address);
    page.click(".command summary");
    log.add(Event::CallFinished { call, outcome: Outcome::Done }.with(Detail::Result(text("so"))));
    page.wait_for("one('.command.good.current details').open");

    let shoot = |log: &mut Writer, page: &mut Browser, numbers: std::ops::Range<u32>| {
        for number in numbers.clone() {
            let frame = log.frame(number, json!({}));
            log.call(Class::Observe, json!({"action": "observe"}), Outcome::Done, frame);
        }
        page.wait_for(&format!("all('.shot').length == {}", numbers.end - 1));
    };
    shoot(&mut log, &mut page, 1..8);
    page.wait_for(&format!("scrollTo(0, 1e6), isFollowing && {IS_AT_THE_END}"));
    for first in [8, 14] {
        shoot(&mut log, &mut page, first..first + 6);
        page.wait_for(IS_AT_THE_END);
    }
    page.wait_for("scrollTo(0, 10), !isFollowing");
    shoot(&mut log, &mut page, 20..22);
    assert_eq!(page.eval("scrollY < 500 && one('.command details').open"), true);
}

#[test]
fn a_search_shows_its_match_and_a_failed_command_is_a_problem() {
    let agent = recorded();
    let mut log = Writer::begin(&agent, SessionId(SESSION.0 + 1));
    log.grant(&[Scope::Shell], Source::Prompt, None);
    let mut output = text("line\n".repeat(300) + "the Needle\nend");
    output.facts.exit_status = Some(1);
    log.call(Class::Command, json!({"command": "make"}), Outcome::Done, output);
    let web = Web::start(&agent);
    let mut page = Browser::open(&format!("{}commands?q=needle", web.address));
    page.wait_for_text(".problem .preview", "the Needle");
    assert_eq!(page.texts(".ending"), ["exit status 1"]);
    page.click(".when");
    page.wait_for_text("#summary", &log.id.to_string());
    page.wait_for_text(".current", "make");
}

#[test]
fn a_narrow_window_cuts_nothing_off_and_the_theme_holds_across_pages() {
    let agent = recorded();
    let web = Web::start(&agent);
    let mut page = Browser::open(&web.address);
    page.resize(360, 700);
    page.prefer("light");
    page.click("#theme");
    for tab in ["sessions", "commands", "settings", ""] {
        page.go(&format!("{}{tab}", web.address));
        assert_eq!(page.eval("root.dataset.theme"), "dark");
        page.eval("for (const row of rows()) row.style.contentVisibility = 'visible'");
        let cut = "all('nav a, button, img, input, select, td').filter((it) => it.getBoundingClientRect().right > 360)";
        assert_eq!(page.eval(&format!("{cut}.map((it) => it.outerHTML)")), json!([]), "{tab}");
    }
}
