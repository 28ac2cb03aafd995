//! The OpenAPI schemas that several routes share.

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

/// A table in any format that the server reads.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "only describes a request's body")]
pub struct File(Vec<u8>);

#[derive(ToSchema)]
#[expect(dead_code, reason = "only describes a request's body")]
pub struct FileForm {
    #[schema(value_type = String, format = Binary)]
    file: Vec<u8>,
}

/// Cells by column name: numbers, strings, and null where a value is missing.
#[derive(Serialize, ToSchema)]
#[schema(value_type = HashMap<String, Value>)]
pub struct Row(pub Map<String, Value>);
