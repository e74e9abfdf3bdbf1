//! `agent web`, from a browser and from a program that lacks its address.

use super::browser::Browser;
use super::story::{PASSWORD, recorded};
use crate::consent::Stage;
use agent_rigs::agent::Agent;
use agent_rigs::provider::Puppet;
use serde_json::json;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

pub struct Web {
    process: Child,
    pub address: String,
}

impl Web {
    pub fn start(agent: &Agent) -> Self {
        let mut command = agent.command(&["web"]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let printed = BufReader::new(process.stdout.take().unwrap()).lines().next();
        Self { process, address: printed.unwrap().unwrap() }
    }

    /// The host with its port, and the token.
    fn parts(&self) -> (&str, &str) {
        self.address.trim_start_matches("http://").trim_end_matches('/').split_once('/').unwrap()
    }

    /// The status and the whole answer. `{host}` and `{token}` stand for this server's.
    fn ask(&self, request: &str, headers: &str, form: &str) -> (u16, String) {
        let (host, token) = self.parts();
        let head = format!("{request} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n");
        let head = head.replace("{host}", host).replace("{token}", token);
        let kind = "Content-Type: application/x-www-form-urlencoded";
        let mut stream = TcpStream::connect(host).unwrap();
        let request = format!("{head}{kind}\r\nContent-Length: {}\r\n\r\n{form}", form.len());
        let mut answer = Vec::new();
        // A server that refuses a request unread may reset the connection after its answer.
        let _ = stream.write_all(request.as_bytes());
        let _ = stream.read_to_end(&mut answer);
        let answer = String::from_utf8_lossy(&answer).into_owned();
        (answer[9..12].parse().unwrap(), answer)
    }

    pub fn get(&self, page: &str) -> (u16, String) {
        self.ask(&format!("GET /{{token}}/{page}"), "Host: {host}", "")
    }

    pub fn save(&self, form: &str) -> (u16, String) {
        self.ask("POST /{token}/settings", "Host: {host}\r\nOrigin: http://{host}", form)
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn a_request_with_no_token_a_wrong_host_or_a_foreign_origin_is_refused() {
    let agent = recorded();
    let (web, events) = (Web::start(&agent), agent.events());
    let (host, token) = web.parts();
    assert!(host.starts_with("127.0.0.1:") && token != Web::start(&agent).parts().1);
    let rebound = format!("Host: {}", host.replace("127.0.0.1", "other.test"));
    let refused = [
        ("", "Host: {host}"),
        ("/00000000000000000000000000000000", "Host: {host}"),
        ("/{token}0", "Host: {host}"),
        ("/{token}", &rebound),
        ("/{token}", "Host: 127.0.0.1:1"),
        ("/{token}", "Accept: */*"),
        ("/{token}", "Host: {host}\r\nOrigin: http://other.test"),
        ("/{token}", "Host: {host}\r\nOrigin: http://127.0.0.1:1"),
        ("/{token}", "Host: {host}\r\nOrigin: null"),
    ];
    for (start, headers) in refused {
        for (method, page) in
            [("GET", ""), ("GET", "image?seq=5"), ("POST", "stop"), ("POST", "settings")]
        {
            let (status, answer) =
                web.ask(&format!("{method} {start}/{page}"), headers, "mode=local");
            assert!(status == 403 && !answer.contains(token), "{start} {page} {headers}: {answer}");
        }
    }
    assert_eq!(web.get("stop").0, 405);
    assert_eq!(agent.events(), events);
    assert!(!agent.home().join("config.toml").exists());
    assert_eq!(
        ["", "image?seq=5", "image?seq=4", "?session=ff"].map(|page| web.get(page).0),
        [200, 200, 404, 404]
    );
}

#[test]
fn commands_are_searched_as_they_are_shown() {
    let agent = recorded();
    let web = Web::start(&agent);
    for (query, found) in [("", 1), ("LS+%27", 1), ("receipt", 1), ("Sign+in", 0), ("dummy-pw", 0)]
    {
        let (_, page) = web.get(&format!("commands?q={query}"));
        assert_eq!(page.matches("<li id=").count(), found, "{query}");
    }
    for page in ["", "sessions", "commands", "commands?q=%22%3E%3Cimg+src%3Dx"] {
        let (status, page) = web.get(page);
        assert!(
            status == 200 && !page.contains(PASSWORD) && !page.contains("<img src=x"),
            "{page}"
        );
    }
}

#[test]
fn the_settings_page_edits_the_shell_and_nothing_else() {
    let config =
        "# Mine\n[computer]\nenabled = false\n\n[profiles.dev.computer]\nbackend = 'aio'\n";
    let agent = crate::agent().config(config);
    let web = Web::start(&agent);
    let file = || fs::read_to_string(agent.home().join("config.toml")).unwrap();
    let before = file();
    for form in [
        "computer.enabled=true",
        "token_env=HOME",
        "mode=root",
        "endpoint=x&mode=sandbox",
        "profile=&mode=local",
    ] {
        assert_eq!((web.save(form).0, file()), (422, before.clone()), "{form}");
    }
    assert_eq!(web.save(&format!("workspace={}", "a".repeat(70_000))).0, 413);

    let get = |key: &str| agent.run(&["config", "get", key]).ok().trim().to_owned();
    assert_eq!(web.save("profile=dev&mode=local&workspace=").0, 200);
    assert_eq!(web.save("profile=a.computer%22.x&mode=none").0, 200);
    assert_eq!(get("profiles.dev.shell.mode"), "local");
    assert_eq!(web.save("profile=dev&reset=yes").0, 200);
    let keys = ["profiles.dev.shell.mode", "profiles.dev.computer.backend", "computer.enabled"];
    assert_eq!(keys.map(get), ["none", "aio", "false"]);
    assert!(file().starts_with("# Mine\n") && !file().contains("workspace"), "{}", file());
}

#[test]
fn a_setting_saved_in_the_browser_is_used_by_the_next_session() {
    let puppet = Puppet::start();
    let agent = puppet.attach(crate::agent());
    let workspace = agent.write("élan/marker.txt", "").parent().unwrap().to_owned();
    let web = Web::start(&agent);
    let mut page = Browser::open(&web.address);
    page.click("nav a[href=settings]");
    page.wait_for_text("h1", "Settings");
    page.set("#top [name=mode]", "local");
    page.set("#top [name=workspace]", workspace.to_str().unwrap());
    page.click("#top button");
    page.wait_for_text("main .note", "Saved");

    page.go(&format!("{}commands?q=marker", web.address));
    let mut tui = agent.tui(&[]);
    puppet.send(&mut tui, "shell", json!({"command": "ls"}));
    tui.confirm();
    assert!(puppet.result(&mut tui).text.contains("marker.txt"));
    puppet.finish(&mut tui);
    page.wait_for_text(".command .preview", "marker.txt");
    assert_eq!(page.errors, [json!(null); 0]);
}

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

    drop(web);
    page.wait_for("!document.querySelector('#offline').hidden");
}
