//! One line of a card: a condition or a ladder, with its points.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cells::Cells;
use super::condition::Condition;
use super::ladder::{Ladder, LadderPlan};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub test: Test,
    /// Where the condition holds, or for each rung reached. With more than two classes, one entry for each class.
    pub points: Vec<i64>,
    /// Training rows that get points from it.
    pub rows: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = LineTest)]
pub enum Test {
    Condition(Condition),
    #[schema(value_type = LadderPlan)]
    Ladder(Ladder),
}

impl Test {
    /// How many times the row gets the line's points.
    #[inline]
    pub fn count(&self, row: impl Cells) -> usize {
        match self {
            Self::Condition(condition) => usize::from(condition.holds(row)),
            Self::Ladder(ladder) => ladder.count(row),
        }
    }

    pub fn highest_count(&self) -> usize {
        match self {
            Self::Condition(_) => 1,
            Self::Ladder(ladder) => ladder.rungs,
        }
    }

    pub fn terms(&self) -> usize {
        match self {
            Self::Condition(condition) => condition.terms(),
            Self::Ladder(_) => 1,
        }
    }

    pub fn features(&self) -> Vec<usize> {
        match self {
            Self::Condition(condition) => condition.features(),
            Self::Ladder(ladder) => vec![ladder.feature],
        }
    }

    /// Its feature, unless it has two.
    pub fn lone_feature(&self) -> Option<usize> {
        match self {
            Self::Condition(Condition::Threshold { terms, .. }) => (terms.len() == 1).then(|| terms[0].feature),
            Self::Condition(
                Condition::OneOf { feature, .. } | Condition::Missing { feature } | Condition::Special { feature, .. },
            ) => Some(*feature),
            Self::Ladder(ladder) => Some(ladder.feature),
        }
    }

    pub fn for_each_feature(&mut self, visit: &mut dyn FnMut(&mut usize)) {
        match self {
            Self::Condition(condition) => condition.for_each_feature(visit),
            Self::Ladder(ladder) => visit(ladder.feature_mut()),
        }
    }
}

/// The least and the greatest that these lines can add to one output's total.
pub fn total_range(lines: &[Line], output: usize) -> [i64; 2] {
    let most = |line: &Line| line.points[output] * line.test.highest_count() as i64;
    [i64::min, i64::max].map(|side| lines.iter().map(|line| side(most(line), 0)).sum())
}
