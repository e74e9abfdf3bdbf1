//! Which addresses the browser may show.

use agent_core::computer::quoted;
use agent_core::{CallError, ErrorCode};
use agent_home::Home;
use url::{Host, Url};

pub const BLANK: &str = "about:blank";

/// The whole form of an address that a caller gave, if it may be opened.
pub fn admit(given: &str, home: &Home) -> Result<String, CallError> {
    let shown = quoted(given, 100);
    let url = complete(given.trim()).ok_or_else(|| {
        ErrorCode::InvalidArgument
            .because(format!("{shown} is no address; give one such as https://example.org/"))
    })?;
    let refusal = match url.scheme() {
        "http" | "https" if is_our_own(&url, home) => "that is a page of this agent's own",
        "http" | "https" => return Ok(url.into()),
        _ => "only http and https addresses open",
    };
    Err(ErrorCode::NotAuthorized.because(format!("{shown} was not opened: {refusal}")))
}

/// Whether a tab that has got there by any route may stay. A page may fill a blank tab by itself.
pub(crate) fn may_show(address: &str) -> bool {
    let starts = ["http://", "https://", "blob:http", BLANK];
    address.is_empty() || starts.iter().any(|start| address.starts_with(start))
}

/// Our servers answer only under these two names.
pub(crate) fn is_our_own(url: &Url, home: &Home) -> bool {
    matches!(url.host_str(), Some("127.0.0.1" | "localhost"))
        && url.port_or_known_default().is_some_and(|port| home.page_lock(port).is_held())
}

/// People leave the scheme out, and `host:8080` then looks as if it had one.
pub fn complete(given: &str) -> Option<Url> {
    let has_a_port = |url: &Url| {
        url.cannot_be_a_base()
            && url.path().split('/').next().is_some_and(|it| it.parse::<u16>().is_ok())
    };
    if let Some(url) = Url::parse(given).ok().filter(|url| !has_a_port(url)) {
        return Some(url);
    }
    let plain = Url::parse(&format!("http://{given}")).ok().filter(|_| !given.starts_with('/'))?;
    match plain.host()? {
        Host::Domain(name) if name.contains('.') => Url::parse(&format!("https://{given}")).ok(),
        Host::Domain(name) if name != "localhost" && plain.port().is_none() => None,
        _ => Some(plain),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_completed_or_refused_however_it_is_spelt() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let _serving = home.page_lock(4711).share().unwrap();
        let (forbidden, invalid) = (Err(ErrorCode::NotAuthorized), Err(ErrorCode::InvalidArgument));
        for (given, expected) in [
            (" example.org/a b ", Ok("https://example.org/a%20b")),
            ("example.org:8443/a", Ok("https://example.org:8443/a")),
            ("localhost:3000", Ok("http://localhost:3000/")),
            ("127.0.0.1:4712/a", Ok("http://127.0.0.1:4712/a")),
            ("HTTP://Example.ORG", Ok("http://example.org/")),
            ("http://127.0.0.1:4711/token/", forbidden),
            ("http://me@LOCALHOST:04711/", forbidden),
            ("http://2130706433:4711/", forbidden),
            ("file:///etc/passwd", forbidden),
            ("java\tscript:alert(1)", forbidden),
            ("view-source:http://example.org", forbidden),
            ("chrome://settings", forbidden),
            ("data:text/html,hello", forbidden),
            ("/etc/passwd", invalid),
            ("cheap flights", invalid),
            ("bak", invalid),
        ] {
            let admitted = admit(given, &home).map_err(|error| error.code);
            assert_eq!(admitted, expected.map(String::from), "{given}");
        }
    }
}
