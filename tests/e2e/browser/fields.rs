//! Values, keys and passwords.

use super::{Visit, assert_has, click, set};
use serde_json::json;

#[test]
fn every_kind_of_field_takes_its_value_once_or_says_what_it_takes() {
    let mut visit = Visit::to(
        "<form onchange='did(event.target.type === `checkbox` ? event.target.checked : event.target.value)'>
          <label>Name <input value=old></label> <label>Notes <textarea>old</textarea></label>
          <label>Day <input type=date></label> <label>Hour <input type=time></label>
          <label>Tint <input type=color></label> <label>Level <input type=range max=10></label>
          <label>Size <select><option>Small<option>Large</select></label>
          <label>Wrap <input type=checkbox></label> <label>Short <input maxlength=3></label>
          <label>Sum <input type=number value=7></label>
          <label>Town <select><option>Oslo<option value=uk>London<option value=ca>London</select></label>
          <label>Fixed <input readonly value=old></label></form>
        <div contenteditable aria-label=Letter oninput='did(this.innerText)'>old</div>",
    );
    for (name, value) in [
        ("Name", "Zoë 你好 <b>"),
        ("Name", ""),
        ("Notes", "one\ntwo"),
        ("Day", "2027-01-31"),
        ("Hour", "14:30"),
        ("Tint", "#1a73e8"),
        ("Level", "7"),
        ("Size", "Large"),
        ("Wrap", "true"),
        ("Letter", "Dear all"),
    ] {
        visit.does(set(name, value), &[value]);
    }
    for (name, value, cause) in [
        ("Day", "31/01/2027", "2027-01-31"),
        ("Level", "11", "0 to 10"),
        ("Size", "Huge", "\"Small\", \"Large\""),
        ("Fixed", "new", "read-only"),
        ("Sum", "1,5", "only a number"),
        ("Town", "London", "several choices"),
    ] {
        visit.refuses(set(name, value), "NOT_SETTABLE", cause);
    }
    assert_has(&visit.act(set("Short", "toolong")).text, "code=NOT_SETTABLE action_sent=true");
}

#[test]
fn keys_follow_the_last_field_that_was_touched() {
    let mut visit = Visit::to(
        "<form onsubmit='did(`${a.value}|${b.value}`); return false'><input id=a aria-label=First>
         <input id=b aria-label=Second value='red green'><button>Send</button></form>",
    );
    let steps = json!([
        set("First", "one"),
        {"action": "type", "text": " Two!"},
        {"action": "select_text", "match": {"name": "Second"}, "text": "green"},
        {"action": "paste", "text": "blue"},
        {"action": "key", "key": "enter"},
    ]);
    visit.does(json!({"action": "batch", "steps": steps}), &["one Two!|red blue"]);
}

#[test]
fn a_value_is_kept_out_of_a_field_that_steals_the_focus() {
    let mut visit = Visit::to(
        "<input aria-label=Email onkeydown='other.focus()'><input id=other oninput='did(this.value)'>",
    );
    assert_has(&visit.act(set("Email", "me@example.org")).text, "gives the focus away");
    assert_eq!(visit.site.deeds(), [""; 0]);
}

#[test]
fn a_password_never_leaves_the_page_even_when_the_page_shows_it() {
    let mut visit = Visit::to(
        "<label>Old <input id=old type=password></label><label>New <input id=next type=password></label>
        <button onclick='old.type = next.type = `text`; did(next.value)'>Show</button>
        <script>old.value = ['kept', 'dummy', 'pw'].join('-')</script>",
    );
    visit.act(set("New", "typed-dummy-pw")).ok();
    let shown = visit.does(click("Show"), &["typed-dummy-pw"]);
    let pictured = |visit: &mut Visit, password| {
        visit.act(set("New", password)).ok();
        visit.click("Show").ok();
        visit.driver.call(json!({"action": "observe", "show": "image"})).image.unwrap().png()
    };
    assert!(pictured(&mut visit, "first-dummy-pw") == pictured(&mut visit, "other-dummy-pw"));
    let read = visit.act(json!({"action": "read"})).ok().to_owned();
    let looked = visit.observe().ok().to_owned();
    let record = format!("{:?}", visit.driver.agent.events());
    for text in [visit.first_look, shown, read, looked, record] {
        assert!(!text.contains("dummy-pw"), "{text}");
    }
}
