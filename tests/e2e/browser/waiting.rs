//! A result shows what its input led to: another page, an answer, a dialog or a tab.

use super::{Visit, agent, assert_has, click, navigate, set};
use serde_json::json;

#[test]
fn links_history_and_new_tabs_show_in_the_result() {
    let first =
        "<h1>First</h1><a href=/second>Here</a> <a href=/second target=_blank>Elsewhere</a>";
    let mut visit = Visit::of(agent(), &[("/", first), ("/second", "<h1>Second</h1>")]);
    let followed = visit.click("Here");
    assert_has(followed.ok(), &format!("url=\"{}\"", visit.site.url("/second")));
    for (to, heading) in [("back", "First"), ("forward", "Second"), ("back", "First")] {
        assert_has(visit.act(navigate(to)).ok(), &format!("heading \"{heading}\""));
    }
    visit.refuses(navigate("back"), "ACTION_UNAVAILABLE", "no page in that direction");
    let opened = visit.click("Elsewhere");
    assert_has(opened.ok(), "heading \"Second\"");
    assert_ne!(opened.field("window_id"), followed.field("window_id"));
    let closed = visit.act(json!({"action": "window", "name": "close"}));
    assert_eq!(closed.field("window_id"), followed.field("window_id"));
}

#[test]
fn an_input_waits_for_its_timers_and_requests_and_counts_what_failed() {
    let mut visit = Visit::to(
        "<p id=out></p><script>
          const show = (text) => () => (out.textContent = text);
          const search = () => setTimeout(() => fetch('/files/a').then(show('Three hits')), 300);
        </script>
        <input aria-label=Search oninput='search()'>
        <button onclick='let at = 0; const id = setInterval(() => (out.textContent = `Step ${++at}`, at > 8 && clearInterval(id)), 13)'>Slide</button>
        <button onclick='fetch(`/late`).then(show(`At last`))'>Slow</button>
        <button onclick='fetch(`/missing`); nothing()'>Broken</button>",
    );
    assert_has(visit.act(set("Search", "a")).ok(), "Three hits");
    assert_has(visit.click("Slide").ok(), "Step 9");
    assert_eq!(visit.click("Slow").field("busy"), Some("true"));
    visit.site.answer_late_requests();
    visit.act(json!({"action": "wait", "until": {"text": "At last"}})).ok();
    let broken = visit.click("Broken").ok().to_owned();
    assert_has(&broken, "1 failed request");
    assert_has(&broken, "1 script error");
}

#[test]
fn a_pages_own_dialogs_are_dialogs_with_buttons() {
    let mut visit = Visit::to(
        "<button onclick='did(confirm(`Really?`))'>Delete</button>
        <button onclick='did(prompt(`Name?`, `old`))'>Rename</button>
        <button onclick='onbeforeunload = () => true'>Edit</button>",
    );
    assert_has(&visit.does(click("Delete"), &[]), "Really?");
    visit.does(click("Cancel"), &["false"]);
    let name = json!({"action": "set_value", "match": {"role": "entry"}, "value": "new"});
    let steps =
        json!([click("Delete"), click("OK"), click("Rename"), name, click("OK"), click("Edit")]);
    visit.does(json!({"action": "batch", "steps": steps}), &["true", "new"]);
    assert_has(visit.act(navigate("reload")).ok(), "Leave this page?");
    visit.does(click("Cancel"), &[]);
    assert_has(visit.act(navigate(&visit.site.url("/?again"))).ok(), "Leave this page?");
    assert_has(visit.click("Leave").ok(), "?again");
}

#[test]
fn workers_of_every_kind_run() {
    let visit = Visit::to(
        "<script>const at = (code) => URL.createObjectURL(new Blob([code]));
        const inner = 'new Worker(URL.createObjectURL(new Blob([`postMessage(0)`]))).onmessage = () => postMessage(0)';
        new Worker(at('postMessage(0)')).onmessage = () => did('own');
        new Worker(at(inner)).onmessage = () => did('nested');
        new SharedWorker(at('onconnect = (it) => it.ports[0].postMessage(0)')).port.onmessage = () => did('shared');
        navigator.serviceWorker.register('/worker.js');
        navigator.serviceWorker.ready.then(() => did('service'))</script>",
    );
    ["own", "nested", "shared", "service"].iter().for_each(|kind| visit.site.wait_for_deed(kind));
}
