//! The weights of a table's rows, and their sums. Class weights are kept apart from these.

use derive_more::{Add, AddAssign, Sum};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::decimal::EXACT_WHOLE;
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::Basis;
use crate::table::{Column, ColumnType};

/// What the weights are. `sampling`: each row is one observation, and stands for so much of the population, as after
/// undersampling or with amounts as weights. `counts`: each row is so many equal observations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WeightKind {
    Sampling,
    Counts,
}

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
#[derive(Clone, Copy, Debug, Default, Add, AddAssign, Sum)]
pub struct WeightSum {
    /// A row with a count is so many.
    pub rows: usize,
    pub weight: f64,
    /// The sum of the squared weights of those rows.
    pub squared: f64,
}

impl RowWeights {
    /// The weights of some rows of a column. The others get the weight 0. A refusal calls the column `place`.
    pub fn read(column: &Column, rows: &[usize], place: &str) -> Result<Vec<f64>, Refusal> {
        let refuse = |fault: &str| {
            let detail = format!("{place}: the weight {} {fault}", quoted(&column.field.name));
            Err(Refusal::new(ErrorCode::InvalidParameter, detail))
        };
        if column.field.kind != ColumnType::Number {
            return refuse("does not hold numbers.");
        }
        let mut weights = vec![0.0; column.values.len()];
        for &row in rows {
            weights[row] = column.values[row];
            if weights[row].is_nan() || weights[row] < 0.0 {
                let fault = format!("is missing or negative in row {}. Give every row a weight of 0 or more.", row + 1);
                return refuse(&fault);
            }
        }
        // The searches count in whole shares of the total, which cannot hold a lighter row.
        let lightest = (weights.iter().sum::<f64>() * 1e-12).max(1e-100);
        match weights.iter().position(|weight| *weight > 0.0 && *weight < lightest) {
            Some(row) => refuse(&format!(
                "is too small to count in row {}. Use 0, or at least 1e-12 of the total and 1e-100.",
                row + 1
            )),
            None => Ok(weights),
        }
    }

    /// Whether these weights can be counts: they are whole, and so few in all that their sums are exact.
    pub fn can_be_counts(values: &[f64]) -> bool {
        values.iter().all(|weight| weight.fract() == 0.0) && values.iter().sum::<f64>() < EXACT_WHOLE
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

    /// The weight of a row that is drawn by weight. The heavier it is, the less the same total weight tells.
    pub fn typical_weight(self) -> f64 {
        if self.weight > 0.0 { self.squared / self.weight } else { 0.0 }
    }

    /// Kish's effective sample size: the number of equally weighted rows that would tell as much.
    pub fn effective_rows(self) -> f64 {
        self.weight * self.weight / self.squared
    }
}
