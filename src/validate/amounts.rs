//! The figures of a model whose target is an amount.

use serde::{Deserialize, Serialize};

use super::test_set::TestSet;
use crate::model::Definition;

/// How far a model's values lie from the true amounts. Rows count by their weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegressionFigures {
    /// The rows that have a target.
    pub rows: usize,
    /// The share of the amounts' variance that the model explains. None if they are all the same.
    pub r2: Option<f64>,
    /// The mean absolute error.
    pub mae: f64,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The share of the rows whose amount lies in its interval.
    pub coverage: f64,
}

/// What [`RegressionFigures`] follow from. Several models may add to them, each on its own rows.
#[derive(Clone, Default)]
pub struct Errors {
    rows: usize,
    weight: f64,
    /// This and the rest are weighted means, since sums of large amounts' squares could overflow.
    amount: f64,
    variance: f64,
    absolute: f64,
    squared: f64,
    covered: f64,
}

impl Errors {
    pub fn add(&mut self, model: &Definition, test: &TestSet) {
        let columns = test.columns_for(model);
        let mut cells = vec![0.0; columns.len()];
        for (row, &amount) in test.amounts.iter().enumerate() {
            let weight = test.weights.as_ref().map_or(1.0, |weights| weights.values[row] / weights.per_unit);
            cells.iter_mut().zip(&columns).for_each(|(cell, column)| *cell = column[row]);
            let Some(estimate) = model.predict(&cells, &mut []).estimate().filter(|_| weight > 0.0) else { continue };
            self.rows += test.repeats.as_ref().map_or(1, |repeats| repeats[row] as usize);
            self.weight += weight;
            let share = weight / self.weight;
            let take_in = |mean: &mut f64, value: f64| *mean += share * (value - *mean);
            take_in(&mut self.variance, (1.0 - share) * (amount - self.amount).powi(2));
            take_in(&mut self.amount, amount);
            take_in(&mut self.absolute, (estimate.value - amount).abs());
            take_in(&mut self.squared, (estimate.value - amount).powi(2));
            take_in(&mut self.covered, f64::from((estimate.interval[0]..=estimate.interval[1]).contains(&amount)));
        }
    }

    pub fn figures(&self) -> RegressionFigures {
        RegressionFigures {
            rows: self.rows,
            r2: Some(1.0 - self.squared / self.variance).filter(|r2| r2.is_finite()),
            mae: self.absolute,
            rmse: self.squared.sqrt(),
            coverage: self.covered,
        }
    }
}
