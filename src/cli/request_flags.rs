//! Parsers for the flags that give a request's fields.

use anyhow::Context;
use serde_json::Value;

pub fn json_or_text(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

pub fn assignment(text: &str) -> anyhow::Result<(String, Value)> {
    let (name, value) = text.split_once('=').context("write it as name=value")?;
    Ok((name.to_owned(), json_or_text(value)))
}

/// An object or a list, or the path of a file that holds one.
pub fn json_or_file(text: &str) -> Result<Value, String> {
    let json = match text.trim_start().starts_with(['{', '[']) {
        true => text.to_owned(),
        false => std::fs::read_to_string(text).map_err(|error| format!("the file cannot be read: {error}"))?,
    };
    serde_json::from_str(json.trim_start_matches('\u{FEFF}')).map_err(|error| format!("it is not valid JSON: {error}"))
}
