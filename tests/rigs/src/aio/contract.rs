//! The makers' OpenAPI file, as the judge of requests and replies.

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

const FILE: &str = "shared/reference/aio-openapi.json";
const DOCUMENT: &str = "file:///aio-openapi.json";

/// The method and path of each route that the stand-in has, as the file spells them.
const ROUTES: [(&str, &str); 12] = [
    ("get", "/v1/sandbox"),
    ("get", "/v1/file/download"),
    ("post", "/v1/file/list"),
    ("post", "/v1/file/glob"),
    ("post", "/v1/file/write"),
    ("post", "/v1/file/str_replace_editor"),
    ("post", "/v1/shell/sessions/create"),
    ("delete", "/v1/shell/sessions/{session_id}"),
    ("post", "/v1/shell/exec"),
    ("get", "/v1/browser/info"),
    ("get", "/v1/browser/screenshot"),
    ("post", "/v1/browser/actions"),
];

static CONTRACT: LazyLock<Option<Contract>> = LazyLock::new(Contract::load);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Request,
    Reply,
}

struct Contract {
    schemas: Schemas,
    bodies: Vec<(&'static str, Side, SchemaIndex)>,
}

/// Checks the JSON body of a request, or of its reply under status 200.
pub fn check(route: &str, side: Side, body: &Value) -> Result<(), String> {
    let Some(Contract { schemas, bodies }) = &*CONTRACT else { return Ok(()) };
    match bodies.iter().find(|(path, own, _)| (*path, *own) == (route, side)) {
        Some((.., schema)) => schemas.validate(body, *schema).map_err(|error| format!("{error:#}")),
        None if body.is_null() => Ok(()),
        None => Err("it takes no body".into()),
    }
}

impl Contract {
    fn load() -> Option<Self> {
        let mut above = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
        let Some(text) = above.find_map(|it| std::fs::read_to_string(it.join(FILE)).ok()) else {
            assert!(std::env::var_os("CI").is_none(), "{FILE} is missing");
            // Written directly, since the test harness hides what `eprintln` prints.
            let _ = writeln!(std::io::stderr(), "skipped the check against {FILE}: it is missing");
            return None;
        };
        let mut document: Value = serde_json::from_str(&text).unwrap();
        // The server ignores a field that it does not know, which would hide a misspelt one.
        for schema in document["components"]["schemas"].as_object_mut().unwrap().values_mut() {
            if schema.get("properties").is_some() {
                schema["additionalProperties"] = false.into();
            }
        }
        let (mut compiler, mut schemas, mut bodies) = (Compiler::new(), Schemas::new(), Vec::new());
        compiler.add_resource(DOCUMENT, document.clone()).unwrap();
        for (method, path) in ROUTES {
            let operation = format!("/paths/{}/{method}", path.replace('/', "~1"));
            assert!(document.pointer(&operation).is_some(), "the server has no {method} {path}");
            for (side, part) in [(Side::Request, "requestBody"), (Side::Reply, "responses/200")] {
                let pointer = format!("{operation}/{part}/content/application~1json/schema");
                if document.pointer(&pointer).is_some() {
                    let fragment = pointer.replace('{', "%7B").replace('}', "%7D");
                    let schema = compiler.compile(&format!("{DOCUMENT}#{fragment}"), &mut schemas);
                    bodies.push((path, side, schema.unwrap()));
                }
            }
        }
        Some(Self { schemas, bodies })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_missing_misspelt_or_mistyped_field_is_caught() {
        let fits = |body| check("/v1/shell/exec", Side::Request, &body).is_ok();
        assert!(fits(json!({"command": "true", "hard_timeout": 5})));
        for bad in [json!({}), json!({"command": "a", "session": "b"}), json!({"command": 1})] {
            assert_eq!(fits(bad), CONTRACT.is_none());
        }
    }
}
