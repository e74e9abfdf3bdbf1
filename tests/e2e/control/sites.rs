//! `--site`: each way out of a page, against a server that notes any contact.

use super::*;
use agent_rigs::site::Site;
use agent_rigs::wait::wait_until;
use std::net::{TcpListener, UdpSocket};

/// It answers nothing.
struct Outside(TcpListener, UdpSocket);

impl Outside {
    fn listen() -> Self {
        let (stream, datagrams) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        stream.set_nonblocking(true).and(datagrams.set_nonblocking(true)).unwrap();
        Self(stream, datagrams)
    }

    /// By TCP, and by UDP.
    fn contacts(&self) -> (usize, usize) {
        let count = |has_one: &dyn Fn() -> bool| {
            std::iter::repeat_with(has_one).take_while(|it| *it).count()
        };
        (count(&|| self.0.accept().is_ok()), count(&|| self.1.recv(&mut [0; 2000]).is_ok()))
    }

    fn page(&self) -> String {
        let (tcp, udp) = (self.0.local_addr().unwrap(), self.1.local_addr().unwrap());
        format!(
            "<script>
            const out = 'http://{tcp}/';
            const ended = (it, event) => new Promise((done) => it.addEventListener(event, done));
            const add = (tag, own) => document.body.appendChild(Object.assign(document.createElement(tag), own));
            const inWorker = (code) => ended(new Worker(URL.createObjectURL(new Blob([code]))), 'message');
            async function call(urls) {{
              const peer = new RTCPeerConnection({{iceServers: [{{urls, username: 'a', credential: 'b'}}]}});
              peer.createDataChannel('a');
              await peer.setLocalDescription();
              (window.peers ??= []).push(peer);
            }}
            const ways = {{
              fetch: () => fetch(out),
              redirect: () => fetch('/to?' + out),
              beacon: () => navigator.sendBeacon(out, 'a'),
              image: () => ended(add('img', {{src: out}}), 'error'),
              frame: () => add('iframe', {{src: out}}),
              hint: () => ['preconnect', 'prefetch'].map((rel) => add('link', {{rel, href: out}})),
              events: () => ended(new EventSource(out), 'error'),
              socket: () => ended(new WebSocket('ws://{tcp}/'), 'close'),
              worker: () => inWorker(`fetch('${{out}}').catch(() => postMessage(0))`),
              workersSocket: () => inWorker(`new WebSocket('ws://{tcp}/').onclose = () => postMessage(0)`),
              async service() {{
                navigator.serviceWorker.register('/worker.js');
                navigator.serviceWorker.startMessages();
                (await navigator.serviceWorker.ready).active.postMessage(out);
                await ended(navigator.serviceWorker, 'message');
              }},
              transport: () => new WebTransport('https://{udp}/').ready,
              stun: () => call('stun:{udp}'),
              turn: () => call('turn:{tcp}?transport=tcp'),
            }};
            const tryAll = () => Object.entries(ways).forEach(([name, way]) => (async () => way())().finally(() => did(name)).catch(() => {{}}));
            </script><button onclick='tryAll()'>Try</button><a href=http://{tcp}/>Link</a>
            <a href='/to?http://{tcp}/'>Redirect</a><button onclick='window.open(out)'>Tab</button>
            <form action=http://{tcp}/ method=post><button>Form</button></form>"
        )
    }
}

#[test]
fn no_way_out_reaches_another_site_although_each_kind_does_with_no_limit() {
    let outside = Outside::listen();
    let site = Site::serve(&[("/", &outside.page())]);
    let (terms, other) = (format!("--site {}", site.host()), outside.0.local_addr().unwrap());
    let mut visit = Visit::under(&terms, agent(), site);
    assert_has(&visit.click("Try").text, &format!("{other} is blocked"));
    for way in "fetch redirect beacon image frame hint events socket worker workersSocket service stun turn"
        .split(' ')
    {
        visit.site.wait_for_deed(way);
    }
    visit.open("/").ok();
    for way in ["Link", "Redirect", "Form", "Tab"] {
        visit.observe();
        assert_has(&visit.click(way).text, &format!("{other} is blocked"));
    }
    visit.open("/").ok();
    assert_refused(&visit.act(navigate(&other.to_string())), "NOT_AUTHORIZED", "is blocked");
    let redirected = visit.act(navigate(&visit.site.url(&format!("/to?http://{other}/"))));
    assert_eq!(redirected.code(), Some("NOT_AUTHORIZED"));
    let alias = visit.site.url("/").replace("127.0.0.1", "localhost");
    assert_refused(
        &visit.driver.call(json!({"action": "open", "url": alias})),
        "NOT_AUTHORIZED",
        "is blocked",
    );

    // Nothing says when a call has given up, so the other browser sets the time.
    let open = Outside::listen();
    let mut free = Visit::to(&open.page());
    free.click("Try");
    let mut seen = (0, 0);
    wait_until("contact of both kinds", || {
        let (tcp, udp) = open.contacts();
        seen = (seen.0 + tcp, seen.1 + udp);
        seen.0 > 0 && seen.1 > 0
    });
    assert_eq!(outside.contacts(), (0, 0));
}

#[test]
fn the_person_adds_a_blocked_site_and_a_rule_still_keeps_one_out() {
    let [own, second, denied] =
        ["Home", "Welcome", "Denied"].map(|text| Site::serve(&[("/", text)]));
    let rule = format!("[[rules]]\nthen = 'deny'\nsite = '{}'", denied.host());
    let mut visit = Visit::under(
        &format!("--site {} --site {}", own.host(), denied.host()),
        agent().config(rule),
        own,
    );
    visit.refuses(navigate(&denied.url("/")), "NOT_AUTHORIZED", "rule");
    visit.refuses(navigate(&second.url("/")), "NOT_AUTHORIZED", "/computer allow");
    let tui = &mut visit.driver.tui;
    tui.say("/computer");
    tui.wait_for(&format!("Blocked sites {}. /computer allow", second.host()));
    tui.escape();
    tui.wait_gone("Blocked sites");
    tui.say(&format!("/computer allow {}", second.url("/")));
    tui.confirm();
    tui.wait_for("to grant");
    assert_has(visit.act(navigate(&second.url("/"))).ok(), "Welcome");
    verify(&visit.driver.agent);
}

#[test]
fn a_narrower_grant_does_not_inherit_the_tabs_of_a_wider_one() {
    let (mut visit, other) =
        (Visit::to("<title>Private words</title>"), Site::serve(&[("/", "<p>Welcome")]));
    visit.driver.puppet.finish(&mut visit.driver.tui);
    visit.driver.tui.say(&format!("/computer on --site {}", other.host()));
    visit.driver.tui.wait_for("starts anew without its tabs");
    visit.driver.tui.confirm();
    visit.driver.tui.wait_for_footer("only 127");
    assert!(!visit.driver.call(json!({"action": "windows"})).ok().contains("Private words"));
    assert_refused(&visit.open("/"), "NOT_AUTHORIZED", "is blocked");
}

#[test]
fn a_browser_that_ignores_the_proxy_gets_no_grant() {
    use std::os::unix::fs::PermissionsExt;
    let agent = crate::agent();
    let offline = "--no-proxy-server '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";
    let program = agent.write("browser", format!("#!/bin/sh\nexec chromium \"$@\" {offline}"));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let mut tui = agent.config(format!("[browser]\nprogram = {program:?}")).tui(&[]);
    tui.say("/computer on --site 127.0.0.1:1");
    tui.confirm();
    tui.wait_for("it ignores the proxy");
}
