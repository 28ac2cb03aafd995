//! What a column holds, in brief.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Column, ColumnType};

const COMMONEST: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ColumnProfile)]
pub struct Profile {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// Rows without a value.
    pub missing: usize,
    /// Whether every row holds the same, so that nothing can be learned from the column.
    pub constant: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// Distinct values of a category or text column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub levels: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commonest: Vec<LevelCount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LevelCount {
    pub value: String,
    pub rows: usize,
}

impl Profile {
    /// How many numbers the column becomes: itself or one for each level, and one for "is missing".
    pub fn inputs(&self, most_levels: usize) -> usize {
        self.levels.map_or(1, |levels| levels.min(most_levels)) + usize::from(self.missing > 0)
    }
}

impl Column {
    pub fn present(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    pub fn has_missing(&self) -> bool {
        self.values.iter().any(|value| value.is_nan())
    }

    /// The least and the greatest value, unless all are missing.
    pub fn range(&self) -> Option<(f64, f64)> {
        self.present().minmax().into_option()
    }

    pub fn is_constant(&self) -> bool {
        self.values.iter().map(|value| (!value.is_nan()).then_some(value)).all_equal()
    }

    pub fn profile(&self) -> Profile {
        let range = self.range().filter(|_| self.field.is_number());
        let mut counts = vec![0; self.field.levels.len()];
        if !self.field.is_number() {
            self.present().for_each(|level| counts[level as usize] += 1);
        }
        let commonest = counts
            .iter()
            .zip(&self.field.levels)
            .k_smallest_by_key(COMMONEST, |&(rows, value)| (std::cmp::Reverse(rows), value));
        Profile {
            name: self.field.name.clone(),
            kind: self.field.kind,
            missing: self.values.len() - self.present().count(),
            constant: self.is_constant(),
            min: range.map(|(min, _)| min),
            max: range.map(|(_, max)| max),
            levels: (!self.field.is_number()).then_some(counts.len()),
            commonest: commonest.map(|(&rows, value)| LevelCount { value: value.clone(), rows }).collect(),
        }
    }
}
