//! Hosts, and patterns for them such as `*.example.org:8443`.

use std::fmt;
use std::str::FromStr;
use url::{Host, Url};

/// Its host is spelt as a browser would send it, with no dot at its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub host: String,
    pub port: u16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SitePattern {
    host: String,
    /// None is any port.
    port: Option<u16>,
    /// It stands for the hosts below its own, and not for that one.
    is_for_subdomains: bool,
}

/// The sites that a browser may reach.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sites {
    /// None is every site.
    pub allowed: Option<Vec<SitePattern>>,
    pub denied: Vec<SitePattern>,
}

impl Site {
    /// An IPv6 address may come with or without its brackets.
    pub fn new(host: &str, port: u16) -> Option<Self> {
        let parsed = Host::parse(host).or_else(|_| Host::parse(&format!("[{host}]"))).ok()?;
        Some(Self { host: parsed.to_string().trim_end_matches('.').into(), port })
    }

    pub fn of(address: &str) -> Option<Self> {
        let url = Url::parse(address.strip_prefix("blob:").unwrap_or(address)).ok()?;
        Self::new(url.host_str()?, url.port_or_known_default()?)
    }
}

impl SitePattern {
    pub fn covers(&self, site: &Site) -> bool {
        let is_below =
            || site.host.strip_suffix(&self.host).is_some_and(|rest| rest.ends_with('.'));
        self.port.is_none_or(|port| port == site.port)
            && if self.is_for_subdomains { is_below() } else { site.host == self.host }
    }
}

impl Sites {
    pub fn are_limited(&self) -> bool {
        self.allowed.is_some() || !self.denied.is_empty()
    }

    pub fn allow(&self, site: &Site) -> bool {
        self.allowed.as_ref().is_none_or(|all| all.iter().any(|it| it.covers(site)))
            && !self.deny(site)
    }

    /// Whether these allow all that `earlier` did.
    pub fn include(&self, earlier: &Self) -> bool {
        let has_all = |own: &Vec<_>| {
            earlier.allowed.as_ref().is_some_and(|it| it.iter().all(|it| own.contains(it)))
        };
        self.allowed.as_ref().is_none_or(has_all)
            && self.denied.iter().all(|it| earlier.denied.contains(it))
    }

    /// Whether a rule keeps it out, so that adding it to the grant would not help.
    pub fn deny(&self, site: &Site) -> bool {
        self.denied.iter().any(|it| it.covers(site))
    }
}

impl FromStr for SitePattern {
    /// What to write instead.
    type Err = &'static str;

    /// People paste addresses, so a scheme and a last slash are passed over.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str =
            "a host such as example.org, *.example.org or localhost:3000, with no path";
        let text = text.trim().to_lowercase();
        let bare =
            ["https://", "http://"].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(&text);
        let bare = bare.strip_suffix('/').unwrap_or(bare);
        let own = bare.strip_prefix("*.");
        let (host, port) =
            match own.unwrap_or(bare).rsplit_once(':').filter(|it| !it.1.ends_with(']')) {
                Some((host, port)) => (host, Some(port.parse().or(Err(FORM))?)),
                None => (own.unwrap_or(bare), None),
            };
        let is_plain = |site: &Site| {
            !site.host.is_empty()
                && site.host.chars().all(|it| it.is_ascii_alphanumeric() || "-._[]:".contains(it))
        };
        let site = Host::parse(host).ok().and(Site::new(host, 0)).filter(is_plain).ok_or(FORM)?;
        Ok(Self { host: site.host, port, is_for_subdomains: own.is_some() })
    }
}

impl fmt::Display for SitePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_for_subdomains { "*." } else { "" }, self.host)?;
        self.port.iter().try_for_each(|port| write!(f, ":{port}"))
    }
}

/// The usual ports go without saying.
impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            80 | 443 => f.write_str(&self.host),
            port => write!(f, "{}:{port}", self.host),
        }
    }
}
