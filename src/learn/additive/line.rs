//! One line of a card while it is fitted: a condition or a ladder. The card prints them added up, as ranges.

use super::ladder::Ladder;
use crate::learn::sample::Sample;
use crate::model::Condition;

#[derive(Clone, Debug, PartialEq)]
pub enum LineTest {
    Condition(Condition),
    Ladder(Ladder),
}

impl LineTest {
    /// How many times each row gets the line's points.
    pub fn counts(&self, sample: &Sample) -> Vec<u8> {
        match self {
            Self::Condition(condition) => sample.where_holds(condition).into_iter().map(u8::from).collect(),
            Self::Ladder(ladder) => {
                let column = &sample.columns[ladder.feature];
                column.values.iter().map(|&cell| ladder.count(cell, column.field.amount(cell)) as u8).collect()
            }
        }
    }

    pub fn highest_count(&self) -> usize {
        match self {
            Self::Condition(_) => 1,
            Self::Ladder(ladder) => ladder.rungs,
        }
    }

    /// One for each time that a row can get the line's points.
    pub fn conditions(&self) -> Vec<Condition> {
        match self {
            Self::Condition(condition) => vec![condition.clone()],
            Self::Ladder(ladder) => ladder.conditions(),
        }
    }
}
