//! JSON without its values, which differ from run to run.

use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Each path that occurs in any of the values, with the types that it has there.
pub fn shape<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    let mut paths = BTreeMap::new();
    values.into_iter().for_each(|value| note(value, "$".into(), &mut paths));
    let line = |(path, types)| format!("{path}: {}\n", Vec::from_iter(types).join(" | "));
    paths.into_iter().map(line).collect()
}

fn note(value: &Value, path: String, paths: &mut BTreeMap<String, BTreeSet<&'static str>>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| note(item, format!("{path}[]"), paths));
            "array"
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| note(field, format!("{path}.{name}"), paths));
            "object"
        }
    };
    paths.entry(path).or_default().insert(kind);
}

/// Events, type by type.
pub fn shape_of_events(events: &[Value]) -> String {
    let types = BTreeSet::from_iter(events.iter().map(|event| event["type"].as_str().unwrap()));
    let of_type = |kind| shape(events.iter().filter(|it| it["type"] == kind)).replace('$', kind);
    types.into_iter().map(of_type).collect()
}
