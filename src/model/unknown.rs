//! What a model does with a value on which training gave no evidence.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// For a blank, an unseen level or an unseen special value, where training gives no evidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum UnknownPolicy {
    /// It gets its column's mean points over the training rows.
    #[default]
    Average,
    /// It gets its column's riskiest points.
    Riskiest,
    /// Its row is an error.
    Refuse,
}
