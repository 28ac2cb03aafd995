//! The hidden layer: its neurons, the distinct patterns in which they fire, and a logistic fit of those.

use std::sync::Arc;

use itertools::Itertools;

use super::problem::Problem;
use crate::model::Condition;
use crate::separate::logistic::{Fit, Regression};
use crate::separate::{Monitor, Weight};

pub struct Unit {
    pub condition: Condition,
    pub fires: Vec<bool>,
    pub is_directed: bool,
    /// Whether it stands for a required column, and so must have points.
    pub is_required: bool,
}

impl Unit {
    pub fn new(problem: &Problem, condition: Condition, is_required: bool) -> Arc<Self> {
        Arc::new(Self {
            fires: problem.sample.where_holds(&condition),
            is_directed: problem.is_directed(&condition),
            condition,
            is_required,
        })
    }
}

#[derive(Clone)]
pub struct Hidden {
    pub units: Vec<Arc<Unit>>,
    pub pattern_of_row: Arc<[u32]>,
    /// For each pattern, a 0 or 1 for each unit and then a 1.
    pub patterns: Vec<f64>,
    /// For each pattern, the likelihood weight of the negative and of the positive rows.
    pub classes: Vec<[f64; 2]>,
    pub fit: Fit,
}

/// Keeps the fit finite where a neuron parts the classes cleanly.
pub const RIDGE: f64 = 0.1;
/// So few units are quick to fit, so their fit runs to its end even when time is up.
const ALWAYS_FITTED: usize = 16;

impl Hidden {
    pub fn new(problem: &Problem, units: Vec<Arc<Unit>>) -> Self {
        let mut pattern_of_row = vec![0_u32; problem.sample.rows()];
        // A row that shows each pattern.
        let mut examples = vec![0];
        for unit in &units {
            let mut shown = vec![None; 2 * examples.len()];
            for (row, (pattern, &fires)) in pattern_of_row.iter_mut().zip(&unit.fires).enumerate() {
                *pattern = 2 * *pattern + u32::from(fires);
                shown[*pattern as usize] = Some(row);
            }
            // Patterns keep the order of their bits, so that no tie between layers follows the order of the rows.
            let mut names = vec![0; shown.len()];
            shown.iter().positions(Option::is_some).zip(0..).for_each(|(pattern, name)| names[pattern] = name);
            pattern_of_row.iter_mut().for_each(|pattern| *pattern = names[*pattern as usize]);
            examples = shown.into_iter().flatten().collect();
        }
        let bits = |row: usize| units.iter().map(move |unit| f64::from(unit.fires[row])).chain([1.0]);
        let patterns = examples.into_iter().flat_map(bits).collect();
        Self::fitted(problem, units, pattern_of_row.into(), patterns)
    }

    pub fn with(&self, problem: &Problem, unit: Arc<Unit>) -> Self {
        Self::new(problem, self.units.iter().cloned().chain([unit]).collect())
    }

    pub fn without(&self, problem: &Problem, unit: usize) -> Self {
        let mut units = self.units.clone();
        units.remove(unit);
        Self::new(problem, units)
    }

    fn fitted(problem: &Problem, units: Vec<Arc<Unit>>, pattern_of_row: Arc<[u32]>, patterns: Vec<f64>) -> Self {
        let width = units.len() + 1;
        let mut classes = vec![[0.0; 2]; patterns.len() / width];
        for ((&pattern, weight), &sign) in
            pattern_of_row.iter().zip(problem.likelihood_weights).zip(problem.signed_weights)
        {
            classes[pattern as usize][usize::from(sign > 0)] += weight;
        }
        let must_stop = || units.len() > ALWAYS_FITTED && problem.stage.should_stop();
        let solve = |points: &[f64], start| {
            Regression { examples: points, classes: &classes, ridge: RIDGE }.fit(start, 1e-4, &must_stop)
        };
        let mut fit = solve(&patterns, vec![0.0; width]);
        // A directed unit that pulls the wrong way is held at zero.
        let mut held = std::borrow::Cow::from(&patterns);
        while let Some(wrong) = (0..units.len()).find(|&unit| units[unit].is_directed && fit.coefficients[unit] < 0.0) {
            fit.coefficients[wrong] = 0.0;
            if !must_stop() {
                held.to_mut().iter_mut().skip(wrong).step_by(width).for_each(|bit| *bit = 0.0);
                fit = solve(&held, fit.coefficients);
            }
        }
        Self { units, pattern_of_row, patterns, classes, fit }
    }

    /// For each pattern, the signed weight of its negative and of its positive rows.
    pub fn weights_by_pattern(&self, problem: &Problem) -> Vec<[Weight; 2]> {
        let mut weights = vec![[0; 2]; self.classes.len()];
        for (&pattern, &weight) in self.pattern_of_row.iter().zip(problem.signed_weights) {
            weights[pattern as usize][usize::from(weight > 0)] += weight;
        }
        weights
    }

    /// Which units fire in a pattern, as 0 or 1.
    pub fn pattern(&self, pattern: usize) -> &[f64] {
        &self.patterns[pattern * (self.units.len() + 1)..][..self.units.len()]
    }

    pub fn terms(&self) -> usize {
        self.units.iter().map(|unit| unit.condition.terms()).sum()
    }

    /// Whether the unit fires like an earlier one, like the opposite of one, or on all rows alike.
    pub fn repeats(&self, unit: &Unit) -> bool {
        unit.fires.iter().all_equal()
            || self.units.iter().any(|earlier| earlier.fires.iter().zip(&unit.fires).map(|(a, b)| a == b).all_equal())
    }
}
