//! `agent web`, from a browser and from a program that lacks its address.

use super::story::{PASSWORD, recorded};
use agent_rigs::agent::Agent;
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
