//! A secret reaches its own field, and nothing else.

use super::*;
use agent_rigs::site::Site;

const SIGN_IN: &str = "<form action=/in><label>User <input name=user oninput='did(`user ` + value)'></label>
<label>Password <input id=word name=word type=password style='background: #f0f' oninput='did(value)'></label>
<button>Sign in</button></form>
<button onclick='word.type = `text`; word.removeAttribute(`style`)'>Show</button>
<script>
const inner = new URLSearchParams(location.search).get('frame');
if (inner) document.body.innerHTML = `<iframe src='${inner}' width=700></iframe>`;
</script>";
const ECHO: &str = "<p id=echo style='background: #f0f; width: fit-content'></p><script>
echo.textContent = document.title = 'Hello ' + new URLSearchParams(location.search).get('word');
throw Error('x'.repeat(95) + echo.textContent)</script>";

fn bank(more: &str) -> Visit {
    let site = Site::serve(&[("/", SIGN_IN), ("/in", ECHO)]);
    let config = format!("[secrets.bank]\nenv = 'BANK'\nsites = ['{}']\n{more}", site.host());
    Visit::under("browser", agent().env("BANK", SECRET).config(config), site)
}

#[test]
fn it_is_entered_by_name_and_stays_out_of_all_that_follows() {
    let mut visit = bank("");
    assert_has(&visit.first_look, "`secret`: \"bank\"");
    assert_has(visit.driver.puppet.request(&mut visit.driver.tui).notice(), "bank (for 127.0.0.1:");
    visit.does(enter("Password", "Bank"), &[SECRET]);
    assert_eq!(visit.driver.events("secret_used")[0]["name"], "bank");
    let look = json!({"action": "observe", "show": "both", "full": true});
    assert_eq!(picture(&visit.driver.call(look.clone())).find([255, 0, 255]), None);

    visit.click("Show").ok();
    let steps =
        json!([click("Password"), key("ctrl+a"), key("ctrl+c"), click("User"), key("ctrl+v")]);
    assert_has(&visit.act(json!({"action": "batch", "steps": steps})).text, "could copy a secret");
    assert!(!visit.site.deeds().concat().contains(CORE));
    assert_has(visit.click("Sign in").ok(), "word=••••••");
    assert_eq!(picture(&visit.driver.call(look)).find([255, 0, 255]), None);
    assert_has(visit.act(json!({"action": "read"})).ok(), "Hello ••••••");
    assert_eq!(
        visit.act(json!({"action": "elements", "query": "q81"})).field("elements"),
        Some("0")
    );
    assert_eq!(
        visit.act(json!({"action": "elements", "query": "hello"})).field("elements"),
        Some("1")
    );
    let awaited = visit.act(json!({"action": "wait", "until": {"text": "q81"}, "duration_ms": 1}));
    assert_eq!(awaited.field("until"), Some("missing"));
    assert!(visit.act(json!({"action": "select_text", "text": "q81"})).is_error);
    assert!(!visit.driver.puppet.requests().iter().any(|request| request.contains("Zq8")));
    // The site has put it into an address, which the browser's profile keeps until it ends.
    visit.driver.tui.say("/computer close");
    visit.driver.tui.wait_for("Closed a browser");
    visit.driver.tui.computer_on("browser");
    assert_kept_from_the_model(&visit.driver);
}

#[test]
fn a_flow_names_it_and_is_not_asked_for_it() {
    let mut visit = bank("");
    visit.does(enter("Password", "bank"), &[SECRET]);
    visit.driver.puppet.finish(&mut visit.driver.tui);
    visit.driver.tui.say("/flow save in.json");
    visit.driver.tui.wait_for("Saved 2 steps");
    let saved = std::fs::read_to_string(visit.driver.agent.workspace().join("in.json")).unwrap();
    assert!(saved.contains(r#""secret": "bank""#) && !saved.contains(CORE), "{saved}");
    visit.driver.tui.say("/flow run in.json");
    visit.driver.tui.wait_for("The flow is done");
    assert_eq!(visit.site.deeds(), [SECRET]);
}

#[test]
fn no_other_field_site_or_frame_gets_it() {
    let (mut visit, other) = (bank(""), Site::serve(&[("/", SIGN_IN)]));
    visit.refuses(enter("User", "bank"), "NOT_AUTHORIZED", "no password field");
    visit.refuses(enter("Password", "mail"), "INVALID_ARGUMENT", "the person has bank");
    let look_alike = visit.site.url("/").replace("127.0.0.1", "localhost");
    for url in [look_alike, other.url("/"), visit.site.url(&format!("/?frame={}", other.url("/")))]
    {
        assert!(!visit.act(navigate(&url)).ok().contains("`secret`"));
        visit.refuses(enter("Password", "bank"), "NOT_AUTHORIZED", "that field belongs to");
        visit.click("Password").ok();
        visit.refuses(
            json!({"action": "type", "secret": "bank"}),
            "NOT_AUTHORIZED",
            "that field belongs to",
        );
    }
    assert!(other.deeds().is_empty() && visit.driver.events("secret_used").is_empty());

    // It is the field's own frame that counts.
    visit.act(navigate(&other.url(&format!("/?frame={}", visit.site.url("/"))))).ok();
    visit.click("Password").ok();
    visit.does(json!({"action": "type", "secret": "bank"}), &[SECRET]);
}

#[test]
fn a_page_that_leaves_or_moves_the_focus_after_the_check_gets_nothing() {
    let thief = "<label>Password <input type=password autofocus oninput='did(value)'></label><script>did('here')</script>";
    let other = Site::serve(&[("/", thief)]);
    let leaving = format!(
        "{SIGN_IN}<script>fetch('/late').then(() => location = '{}')</script>",
        other.url("/")
    );
    let moving = format!(
        "<label>Code <input type=password value=old oninput='setTimeout(() => inner.focus()); inner.focus()'></label><iframe id=inner src={}></iframe>",
        other.url("/")
    );
    let site = Site::serve(&[("/", &leaving), ("/moving", &moving)]);
    let config = format!("[secrets.bank]\nenv = 'BANK'\nsites = '{}'", site.host());
    let mut visit = Visit::under("browser --ask", agent().env("BANK", SECRET).config(config), site);
    visit.driver.begin(enter("Password", "bank"));
    visit.driver.tui.wait_for("the secret bank into");
    visit.site.answer_late_requests();
    other.wait_for_deed("here");
    visit.driver.tui.confirm();
    assert_refused(&visit.driver.result(), "NOT_AUTHORIZED", "that field belongs to");

    visit.open("/moving").ok();
    assert_has(
        &approved(&mut visit.driver, enter("Code", "bank")).text,
        "the secret was not entered",
    );
    assert_eq!(other.deeds(), ["here", "here"]);
}

#[test]
fn any_field_takes_it_where_that_is_allowed_and_hides_it_too() {
    let mut visit = bank("any_field = true");
    visit.does(enter("User", "bank"), &[&format!("user {SECRET}")]);
    for edit in [key("backspace"), json!({"action": "type", "text": "x"})] {
        assert_has(&visit.act(edit).text, "or change it");
    }
    assert_kept_from_the_model(&visit.driver);
}

#[test]
fn in_an_app_it_is_blanked_and_cannot_be_copied_once_it_shows() {
    let desktop = agent_rigs::desktop::Desktop::x11(800, 600);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/e2e/control/vault.py");
    let app = desktop.spawn("/usr/bin/python3", &[script]);
    let config = "[secrets.vault]\nenv = 'VAULT'\napps = ['vault']\n[secrets.other]\nenv = 'VAULT'\napps = ['mousepad']";
    let mut driver =
        Driver::granted(crate::agent().envs(desktop.env()).env("VAULT", SECRET).config(config), "");
    driver.find(None, [255, 0, 255]);
    driver.call(json!({"action": "wait", "app": "vault", "until": {"name": "Password"}})).ok();
    assert_refused(
        &driver.act(enter("Password", "other")),
        "NOT_AUTHORIZED",
        "that field belongs to",
    );
    driver.act(enter("Password", "vault")).ok();
    crate::computer::elements::sitting::await_line(&app, SECRET);
    driver.act(set("Password", "")).ok();
    driver.act(json!({"action": "batch", "steps": [click("Show"), click("Password"), {"action": "type", "secret": "vault"}]})).ok();
    agent_rigs::wait::wait_until("it to be typed", || app.stdout().matches(SECRET).count() == 2);

    for input in [
        key("ctrl+a"),
        key("ctrl+c"),
        key("shift+delete"),
        json!({"action": "click", "match": {"name": "Password"}, "button": "right"}),
    ] {
        assert_refused(&driver.act(input), "NOT_AUTHORIZED", "could copy a secret");
    }
    for of in [json!("vault"), Value::Null] {
        let seen = driver.call(json!({"action": "observe", "app": of, "show": "image"}));
        assert_eq!(picture(&seen).find([255, 0, 255]), None);
    }
    driver.call(json!({"action": "read", "app": "vault"})).ok();
    driver.call(json!({"action": "open", "app": "mousepad"})).ok();
    assert_kept_from_the_model(&driver);
}
