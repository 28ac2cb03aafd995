//! Where a table says for how long each row was at risk: a patient's follow-up, or a policy's time in force.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The columns that give each row's time at risk. Only training and the figures read them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Exposure {
    /// A number or a duration. With `start_column`, it is the date on which the time ends.
    pub column: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_column: Option<String>,
    /// Whether it comes from durations or dates, which count in days. Plain numbers have no known unit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_in_days: bool,
}

impl Exposure {
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.start_column.iter().chain([&self.column])
    }
}
