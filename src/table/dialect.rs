//! What an upload reports of its file.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::source::Format;

/// How a file was read.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Dialect {
    pub format: Format,
    pub delimiter: Option<String>,
    pub header: bool,
    pub encoding: Option<String>,
    /// The lines above the table, as `skip_rows` would count them.
    #[serde(default)]
    pub skipped_rows: usize,
    pub sheet: Option<String>,
}

impl Dialect {
    pub(super) fn new(format: Format) -> Self {
        Self { format, delimiter: None, header: true, encoding: None, skipped_rows: 0, sheet: None }
    }
}
