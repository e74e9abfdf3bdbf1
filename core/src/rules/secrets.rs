//! Where each of the person's secrets may go. Their values never come here.

use super::{Site, SitePattern};
use crate::backend::App;
use std::fmt;
use url::{Host, Url};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SecretTerms {
    pub name: String,
    pub sites: Vec<SitePattern>,
    pub apps: Vec<String>,
    pub any_field: bool,
}

impl SecretTerms {
    pub fn is_for_app(&self, app: &App) -> bool {
        self.apps.iter().any(|name| app.is_called(name))
    }

    /// Plain HTTP will do only on this machine.
    pub fn is_for_origin(&self, origin: &str) -> bool {
        let is_safe = |url: Url| match url.host() {
            _ if url.scheme() == "https" => true,
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        Url::parse(origin).is_ok_and(is_safe)
            && Site::of(origin).is_some_and(|site| self.sites.iter().any(|it| it.covers(&site)))
    }
}

/// Such as `bank (for bank.example)`.
impl fmt::Display for SecretTerms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = self.sites.iter().map(SitePattern::to_string).chain(self.apps.clone());
        let fields = if self.any_field { ", in any field" } else { "" };
        write!(f, "{} (for {}{fields})", self.name, Vec::from_iter(places).join(", "))
    }
}
