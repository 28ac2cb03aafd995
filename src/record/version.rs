//! Reads a definition of any released format as the present one, from a file or from the database.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::format_1;
use crate::diagnostics::{ErrorCode, Refusal};
use crate::model::{Definition, FORMAT_VERSION};

/// Reads a definition that this server stored, and that therefore needs no check.
pub fn read_definition(stored: Value) -> Result<Definition, Refusal> {
    let mut definition = parse_definition(stored, false)?;
    definition.bind().map_err(invalid_definition)?;
    Ok(definition)
}

/// It checks the form alone. A definition from outside then needs [`Definition::check`].
pub(super) fn parse_definition(written: Value, is_from_outside: bool) -> Result<Definition, Refusal> {
    match written["format_version"].as_u64() {
        Some(1) => format_1::upgrade(parse(written)?, is_from_outside).map_err(invalid_definition),
        Some(version) if version != u64::from(FORMAT_VERSION) => {
            let detail = format!(
                "The model has format version {version}, and this release of hyperplain reads those up to version \
                 {FORMAT_VERSION}."
            );
            Err(Refusal::new(ErrorCode::UnsupportedFormatVersion, detail))
        }
        // The parser also says what is wrong with a definition that has no version.
        _ => parse(written),
    }
}

fn parse<T: DeserializeOwned>(written: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(written).map_err(|error| {
        let place = if error.path().iter().len() == 0 { "definition: " } else { "definition." };
        invalid_model(&format!("The model cannot be read: {place}{error}"))
    })
}

pub(super) fn invalid_definition(fault: String) -> Refusal {
    invalid_model(&format!("definition: {fault}"))
}

pub(super) fn invalid_model(cause: &str) -> Refusal {
    let cause: String = cause.chars().take(600).collect();
    Refusal::new(ErrorCode::InvalidModel, format!("{cause}. Correct that, or start again from `export?format=json`."))
}
