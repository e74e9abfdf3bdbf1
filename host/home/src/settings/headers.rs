//! `model.headers`.

use super::error::Expected;
use super::keys::{Checked, text, variable};
use toml_edit::Value;

const MAX_HEADERS: usize = 32;
/// A request would break with another value for one of these.
const RESERVED: [&str; 5] =
    ["connection", "content-length", "content-type", "host", "transfer-encoding"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// In lower case.
    pub name: String,
    /// `${NAME}` in it stands for that variable.
    pub value: String,
}

impl Header {
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.value.split("${").skip(1).map(|rest| rest.split_once('}').map_or("", |(name, _)| name))
    }
}

/// One whose value is empty is left out.
pub(super) fn read(value: &Value) -> Checked<Vec<Header>> {
    let table = value.as_inline_table().filter(|table| table.len() <= MAX_HEADERS);
    let mut headers = Vec::new();
    for (name, value) in table.ok_or(Expected::Headers)? {
        let Some(value) = text(value).map_err(|_| Expected::Headers)? else { continue };
        let header = Header { name: name.to_ascii_lowercase(), value };
        let is_a_name = !name.is_empty()
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
            && !RESERVED.contains(&&*header.name);
        let is_a_variable = |name: &str| matches!(variable(&name.into()), Ok(Some(_)));
        if !(is_a_name && header.value.is_ascii() && header.variables().all(is_a_variable)) {
            return Err(Expected::Headers);
        }
        headers.push(header);
    }
    Ok(headers)
}
