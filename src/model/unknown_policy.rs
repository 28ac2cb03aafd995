//! The choices for a value on which training gave no evidence.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// For a blank, an unseen level or an unseen special value, where training gives no evidence. `average` scores it as
/// its column does on average, `riskiest` as its column's riskiest value, and `refuse` makes its row an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum UnknownPolicy {
    #[default]
    Average,
    Riskiest,
    Refuse,
}
