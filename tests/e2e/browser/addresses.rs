//! Only `http` and `https` addresses open, and never our own pages.

use super::{Visit, assert_has, navigate};
use crate::computer::driver::assert_refused;
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

#[test]
fn no_route_leads_to_a_file_or_to_a_page_of_the_browsers_own() {
    let mut visit = Visit::to(
        "<script>const to = new URLSearchParams(location.search).get('to')</script>
        <button onclick='location = to'>Go</button><button onclick='window.open(to)'>Open</button>
        <button onclick='location = `/to?${to}`'>Redirect</button>",
    );
    let file = format!("file://{}", visit.driver.agent.write("plain.txt", "kept words").display());
    for url in [
        &file,
        "chrome://version",
        "devtools://devtools/bundled/inspector.html",
        "javascript:did(1)",
    ] {
        visit.refuses(navigate(url), "NOT_AUTHORIZED", "only http and https");
        let opened = visit.driver.call(json!({"action": "open", "url": url}));
        assert_refused(&opened, "NOT_AUTHORIZED", "only http and https");
    }
    for (url, way) in [&file, "chrome://version"]
        .into_iter()
        .flat_map(|url| ["Go", "Open", "Redirect"].map(|way| (url, way)))
    {
        visit.open(&format!("/?to={url}")).ok();
        let text = visit.click(way).text + &visit.driver.call(json!({"action": "windows"})).text;
        assert!(!text.contains("kept words") && !text.contains(&format!("url=\"{url}")), "{text}");
    }
    assert_refused(
        &visit.driver.call(json!({"action": "open", "app": "xterm"})),
        "ACTION_UNAVAILABLE",
        "url",
    );
}

#[test]
fn the_record_cannot_be_opened_by_address_redirect_or_frame() {
    let mut visit = Visit::to(
        "<button onclick='location = `/to?${location.hash.slice(1)}`'>Redirect</button>
        <button onclick='inner.src = location.hash.slice(1)'>Frame</button><iframe id=inner></iframe>",
    );
    let mut server = visit.driver.agent.command(&["web"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
    let url = said.find_map(|line| Some(line[line.find("http://")?..].trim().to_owned())).unwrap();
    visit.refuses(navigate(&url), "NOT_AUTHORIZED", "this agent's own");
    for way in ["Frame", "Redirect"] {
        visit.open(&format!("/#{url}")).ok();
        assert_has(&visit.click(way).text, "a page of this agent's own was not opened");
    }
    server.kill().unwrap();
    server.wait().unwrap();
}
