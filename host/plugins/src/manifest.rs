//! What a component asks for, read from its bytes before any of it is compiled or run.

use crate::{ManifestError, Version, imports};
use agent_core::Class;
use serde::Deserialize;
use std::collections::BTreeMap;
use wasmparser::{Parser, Payload};

const SECTION: &str = "agent-manifest";
const MAX_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: String,
    /// The version of `wit/` that it was built against.
    pub wit: String,
    /// The adapter that serves `wit`.
    #[serde(skip)]
    pub version: Version,
    #[serde(default)]
    pub description: String,
    /// Interfaces of `wit/`. `types` and `images` need no mention.
    #[serde(default)]
    pub imports: Vec<String>,
    /// The class of each MCP tool that it may call.
    #[serde(default)]
    pub mcp: BTreeMap<String, Class>,
    /// The class of each DevTools method and each of the host's scripts that it may use.
    #[serde(default)]
    pub devtools: BTreeMap<String, Class>,
    #[serde(default)]
    pub http: Vec<Route>,
    /// Environment variables that it may read.
    #[serde(default)]
    pub variables: Vec<String>,
    /// Questions for the host, such as `program:cua-driver`.
    #[serde(default)]
    pub facts: Vec<String>,
}

/// A request that a component may make to the sandbox's endpoint.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    pub method: String,
    /// Matched whole, without the query. A segment `*` stands for any one plain segment.
    pub path: String,
    pub class: Class,
}

impl Manifest {
    pub(crate) fn read(component: &[u8]) -> Result<Self, ManifestError> {
        if !Parser::is_component(component) {
            return Err(ManifestError::NotAComponent);
        }
        let mut sections = Vec::new();
        for payload in Parser::new(0).parse_all(component) {
            match payload.map_err(|error| ManifestError::Damaged(error.to_string()))? {
                Payload::CustomSection(custom) if custom.name() == SECTION => {
                    sections.push(custom.data());
                }
                _ => {}
            }
        }
        let [json] = sections[..] else { return Err(ManifestError::Count(sections.len())) };
        Self::parse(json)
    }

    fn parse(json: &[u8]) -> Result<Self, ManifestError> {
        #[derive(Deserialize)]
        struct Versioned {
            wit: String,
        }

        if json.len() > MAX_BYTES {
            return Err(invalid(format!("it is over {MAX_BYTES} bytes")));
        }
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        // The version comes first, since another version's manifest may have other fields.
        let Versioned { wit } = serde_json::from_slice(json).map_err(invalid)?;
        let version = Version::serving(&wit).ok_or(ManifestError::Version(wit))?;
        let manifest = Self { version, ..serde_json::from_slice(json).map_err(invalid)? };
        manifest.validate()?;
        Ok(manifest)
    }

    fn validate(&self) -> Result<(), ManifestError> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        let name = &self.name;
        if name.len() > 32 || !name.starts_with(char::is_alphabetic) || !name.chars().all(plain) {
            return Err(invalid("the name must be 1 to 32 of a-z, 0-9 and -, a letter first"));
        }
        if let Some(unknown) = self.imports.iter().find(|name| imports::named(name).is_none()) {
            return Err(invalid(format!("this agent has no import called `{unknown}`")));
        }
        Ok(())
    }

    /// All that it asks for, a line each, for the person who decides whether to install it.
    pub fn requests(&self) -> Vec<String> {
        let imports = self.imports.iter().filter_map(|name| imports::named(name));
        let imports = imports.map(|listed| format!("import {}: {}", listed.import, listed.gives));
        let tools = self.mcp.iter().map(|(tool, class)| format!("MCP tool {tool} ({class:?})"));
        let methods =
            self.devtools.iter().map(|(name, class)| format!("DevTools {name} ({class:?})"));
        let routes = self.http.iter();
        let routes = routes.map(|it| format!("HTTP {} {} ({:?})", it.method, it.path, it.class));
        let variables = self.variables.iter().map(|name| format!("variable {name}"));
        let facts = self.facts.iter().map(|fact| format!("fact {fact}"));
        imports.chain(tools).chain(methods).chain(routes).chain(variables).chain(facts).collect()
    }

    pub fn declares(&self, import: &str) -> bool {
        self.imports.iter().any(|own| own == import)
    }

    /// The class of a request, if it is declared. `path` has no query.
    pub fn http_class(&self, method: &str, path: &str) -> Option<Class> {
        let found = self.http.iter().find(|route| route.method == method && route.matches(path));
        found.map(|route| route.class)
    }
}

impl Route {
    fn matches(&self, path: &str) -> bool {
        let is_plain = |segment: &str| {
            !segment.is_empty()
                && segment.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
        };
        let mut segments = path.split('/');
        self.path.split('/').all(|wanted| match segments.next() {
            Some(segment) if wanted == "*" => is_plain(segment),
            segment => segment == Some(wanted),
        }) && segments.next().is_none()
    }
}

fn invalid(cause: impl ToString) -> ManifestError {
    ManifestError::Invalid(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_manifest_names_its_fault() {
        for (json, fault) in [
            (r#"{"name":"a","wit":"3.0.0","future":1}"#, "WIT version 3.0.0"),
            (r#"{"name":"a","wit":"2.99.0"}"#, "has 1.0 and 2.0"),
            (r#"{"name":"a","wit":"1.99.0"}"#, "WIT version 1.99.0"),
            (r#"{"name":"../a","wit":"1.0.0"}"#, "the name must"),
            (r#"{"name":"","wit":"1.0.0"}"#, "the name must"),
            (r#"{"name":"a","wit":"1.0.0","imports":["disk"]}"#, "`disk`"),
            (r#"{"name":"a","wit":"1.0.0","import":[]}"#, "unknown field `import`"),
            (r#"{"name":"a","wit":"1.0.0","mcp":{"click":"safe"}}"#, "unknown variant `safe`"),
        ] {
            let error = Manifest::parse(json.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(fault), "{json}: {error}");
        }
        assert!(
            Manifest::parse("\u{feff}{\"name\":\"a\",\r\n\"wit\":\"1.0.7\"}".as_bytes()).is_ok()
        );
    }

    #[test]
    fn a_route_matches_whole_segments_only() {
        let route = Route { method: "GET".into(), path: "/v1/a/*".into(), class: Class::Observe };
        let manifest = Manifest { http: vec![route], ..Manifest::default() };
        assert_eq!(manifest.http_class("GET", "/v1/a/b-1"), Some(Class::Observe));
        assert_eq!(manifest.http_class("POST", "/v1/a/b"), None);
        for path in ["/v1/a", "/v1/a/", "/v1/a/..", "/v1/a/%2e%2e", "/v1/a/b/c", "/v1/a/b?c"] {
            assert_eq!(manifest.http_class("GET", path), None, "{path}");
        }
    }
}
