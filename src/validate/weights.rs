//! The weights of a table's rows, and their sums. Class weights are kept apart from these.

use derive_more::{Add, AddAssign};

use crate::decimal::EXACT_WHOLE;
use crate::model::Basis;

#[derive(Clone, Debug, Default)]
pub enum RowWeights {
    /// Every row counts once.
    #[default]
    Equal,
    /// Each row stands for so many equal rows.
    Counts(Vec<f64>),
    /// Each row is one observation, of this importance.
    Sampling(Vec<f64>),
}

/// The size of a set of rows.
#[derive(Clone, Copy, Debug, Default, Add, AddAssign)]
pub struct WeightSum {
    /// A row with a count is so many.
    pub rows: usize,
    pub weight: f64,
    /// The sum of the squared weights of those rows.
    pub squared: f64,
}

impl RowWeights {
    /// Whole weights are counts, if they are so few in all that their sums are exact. Only the rows that `is_used`
    /// have a say.
    pub fn infer(values: Vec<f64>, is_used: impl Fn(usize) -> bool) -> Self {
        let mut used = (0..values.len()).filter(|&row| is_used(row)).map(|row| values[row]);
        let total = used.try_fold(0.0, |total, weight| (weight.fract() == 0.0).then_some(total + weight));
        if total.is_some_and(|total| total < EXACT_WHOLE) { Self::Counts(values) } else { Self::Sampling(values) }
    }

    /// What the chances and counts of a model rest on, if it is trained with these weights.
    pub fn basis(&self) -> Basis {
        match self {
            Self::Equal => Basis::Rows,
            Self::Counts(_) => Basis::Repeats,
            Self::Sampling(_) => Basis::WeightedRows,
        }
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        match self {
            Self::Equal => 1.0,
            Self::Counts(values) | Self::Sampling(values) => values[row],
        }
    }

    /// How many rows this one stands for.
    #[inline]
    pub fn repeats(&self, row: usize) -> usize {
        match self {
            Self::Counts(counts) => counts[row] as usize,
            Self::Equal | Self::Sampling(_) => 1,
        }
    }

    #[inline]
    pub fn sum(&self, row: usize) -> WeightSum {
        WeightSum::new(self.repeats(row), self.weight(row))
    }

    /// The weights of some rows.
    pub fn part(&self, rows: &[usize]) -> Self {
        let picked = || rows.iter().map(|&row| self.weight(row)).collect();
        match self {
            Self::Equal => Self::Equal,
            Self::Counts(_) => Self::Counts(picked()),
            Self::Sampling(_) => Self::Sampling(picked()),
        }
    }
}

impl WeightSum {
    /// So many equal rows, which have this weight together.
    #[inline]
    pub fn new(rows: usize, weight: f64) -> Self {
        Self { rows, weight, squared: weight * weight / rows.max(1) as f64 }
    }

    /// So many rows of weight 1.
    #[inline]
    pub fn unweighted(rows: usize) -> Self {
        Self::new(rows, rows as f64)
    }

    /// Kish's effective sample size: the number of equally weighted rows that would tell as much.
    pub fn effective_rows(self) -> f64 {
        self.weight * self.weight / self.squared
    }
}
