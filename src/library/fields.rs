//! A request of the HTTP API, built up field by field.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::diagnostics::{ErrorCode, Refusal};

/// As JSON, or the first fault that `set` met.
pub struct Fields(Result<Map<String, Value>, Refusal>);

pub fn invalid(detail: impl Into<String>) -> Refusal {
    Refusal::new(ErrorCode::InvalidParameter, detail)
}

impl Fields {
    pub fn new() -> Self {
        Self(Ok(Map::new()))
    }

    /// A dot in `field` reaches into an object.
    pub fn set(self, field: &str, value: impl Serialize) -> Self {
        Self(self.0.and_then(|mut request| {
            let value = serde_json::to_value(value).map_err(|error| invalid(format!("{field}: {error}.")))?;
            let (object, name) = match field.split_once('.') {
                Some((outer, inner)) => {
                    (request.entry(outer).or_insert_with(|| Map::new().into()).as_object_mut(), inner)
                }
                None => (Some(&mut request), field),
            };
            let object = object.ok_or_else(|| invalid(format!("{field}: what comes before the dot is no object.")))?;
            object.insert(name.to_owned(), value);
            Ok(request)
        }))
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<T, Refusal> {
        serde_path_to_error::deserialize(Value::from(self.0?)).map_err(|error| invalid(format!("{error}.")))
    }
}
