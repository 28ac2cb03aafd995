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
