//! Where a detail is not stored field for field.

use super::{CallResult, ImageRef, Mark};
use crate::facts::Facts;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;

/// Rows are most of a result, so they are stored once: among the facts, and not in the text.
#[derive(Serialize, Deserialize)]
struct StoredResult<'a> {
    text: Cow<'a, str>,
    image: Option<ImageRef>,
    frame_id: Cow<'a, Option<String>>,
    marks: Cow<'a, [Mark]>,
    secrets: Cow<'a, [String]>,
    flow_step: Cow<'a, Option<String>>,
    /// False for a text that does not end with the rows, as when it was cut.
    rows_follow: bool,
    #[serde(with = "as_json")]
    facts: Cow<'a, Facts>,
}

impl Serialize for CallResult {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let head = self.text.strip_suffix(&self.facts.rows_text());
        let stored = StoredResult {
            text: head.unwrap_or(&self.text).into(),
            image: self.image,
            frame_id: Cow::Borrowed(&self.frame_id),
            marks: Cow::Borrowed(&self.marks),
            secrets: Cow::Borrowed(&self.secrets),
            flow_step: Cow::Borrowed(&self.flow_step),
            rows_follow: head.is_some(),
            facts: Cow::Borrowed(&self.facts),
        };
        stored.serialize(to)
    }
}

impl<'de> Deserialize<'de> for CallResult {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let stored = StoredResult::deserialize(from)?;
        let mut text = stored.text.into_owned();
        if stored.rows_follow {
            stored.facts.write_rows(&mut text);
        }
        Ok(Self {
            text,
            facts: Box::new(stored.facts.into_owned()),
            image: stored.image,
            frame_id: stored.frame_id.into_owned(),
            marks: stored.marks.into_owned(),
            secrets: stored.secrets.into_owned(),
            flow_step: stored.flow_step.into_owned(),
        })
    }
}

/// A value as JSON text, whose fields go by name and not by position.
pub(super) mod as_json {
    use serde::de::{self, DeserializeOwned};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

    pub fn serialize<S: Serializer>(value: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&serde_json::to_string(value).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: DeserializeOwned>(
        from: D,
    ) -> Result<T, D::Error> {
        serde_json::from_str(<&str>::deserialize(from)?).map_err(de::Error::custom)
    }
}
