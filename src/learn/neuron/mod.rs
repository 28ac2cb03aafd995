//! The best condition of at most two features, for signed row weights.
//!
//! A condition's *gain* is the signed weight of the rows where it holds.

mod category;
mod number;
mod pair;

use itertools::Itertools;
use rayon::prelude::*;

pub use pair::PairGoal;

use super::request::Direction;
use super::rounding::Grid;
use super::sample::Sample;
use crate::decimal;
use crate::model::{Condition, Term};
use crate::separate::Weight;
use crate::separate::plane::Axis;
use crate::table::ColumnType;

/// The columns of a sample, prepared once for many searches.
pub struct Finder<'a> {
    pub sample: &'a Sample,
    /// For the columns that have an order.
    axes: Vec<Axis>,
    axis_features: Vec<usize>,
    /// These two have an entry for every column.
    places: Vec<Option<i32>>,
    directions: &'a [Option<Direction>],
}

/// A condition, and whether the positive class lies where it does not hold.
#[derive(Clone, Debug)]
pub struct Neuron {
    pub condition: Condition,
    pub is_negated: bool,
}

/// The best answer of a search. Without a neuron, it is to call all rows the same.
#[derive(Clone, Debug)]
pub struct Found {
    pub neuron: Option<Neuron>,
    pub errors: Weight,
}

impl<'a> Finder<'a> {
    /// `directions` may be empty. Told to stop, it leaves columns unprepared, and then finds nothing in them.
    pub fn new(
        sample: &'a Sample,
        directions: &'a [Option<Direction>],
        should_stop: &(dyn Fn() -> bool + Sync),
    ) -> Self {
        let numbers = sample.columns.par_iter().enumerate().filter(|(_, column)| column.field.has_order());
        let prepared = numbers
            .filter(|(feature, _)| sample.is_always_prepared(*feature) || !should_stop())
            .map(|(feature, column)| (Axis::new(&column.amounts()), feature));
        let (axes, axis_features) = prepared.unzip();
        let places = sample.columns.par_iter().map(|column| decimal::grid(&column.amounts())).collect();
        Self { sample, axes, axis_features, places, directions }
    }

    fn direction(&self, feature: usize) -> Option<Direction> {
        self.directions.get(feature).copied().flatten()
    }

    /// Dates and ordered categories stand alone, since a sum with one could not be printed in their terms.
    fn may_pair(&self, feature: usize) -> bool {
        self.sample.columns[feature].field.kind == ColumnType::Number
    }

    fn axis(&self, feature: usize) -> Option<&Axis> {
        self.axis_features.binary_search(&feature).ok().map(|index| &self.axes[index])
    }

    /// Whether every column was prepared. If not, a search's dual says nothing.
    pub fn is_complete(&self) -> bool {
        self.axes.len() == self.sample.columns.iter().filter(|column| column.field.has_order()).count()
    }

    /// The best condition on one column, exactly. Of equals, the one with the fewest terms.
    pub fn best_single(&self, weights: &[Weight], max_terms: usize) -> Found {
        let positive: Weight = weights.iter().filter(|weight| **weight > 0).sum();
        let total: Weight = weights.iter().sum();
        let features = (0..self.sample.columns.len()).into_par_iter();
        let candidates: Vec<_> =
            features.flat_map_iter(|feature| self.on_column(feature, weights, max_terms)).collect();
        match candidates.into_iter().min_by_key(|(gain, neuron)| (-gain, neuron.condition.terms())) {
            Some((gain, neuron)) if gain > total.max(0) => Found { neuron: Some(neuron), errors: positive - gain },
            _ => Found { neuron: None, errors: positive - total.max(0) },
        }
    }

    /// The best neuron of each kind on one column, with its gain.
    pub fn on_column(&self, feature: usize, weights: &[Weight], max_terms: usize) -> Vec<(Weight, Neuron)> {
        let column = &self.sample.columns[feature];
        let total: Weight = weights.iter().sum();
        let gain_at = |is_there: &dyn Fn(f64) -> bool| {
            column
                .values
                .iter()
                .zip(weights)
                .filter(|(cell, _)| is_there(**cell))
                .map(|(_, &weight)| weight)
                .sum1::<Weight>()
        };
        let specials = column
            .field
            .special_values
            .iter()
            .filter_map(|&value| Some((value, gain_at(&|cell| cell == value)?)))
            .collect_vec();
        let lone = gain_at(&f64::is_nan).map(|gain| (Condition::Missing { feature }, gain)).into_iter();
        let lone = lone.chain(specials.iter().map(|&(value, gain)| (Condition::Special { feature, value }, gain)));
        let lone = lone
            .map(|(condition, gain)| (gain.max(total - gain), Neuron { condition, is_negated: total - gain > gain }));
        let tested = match self.axis(feature) {
            Some(axis) => self.best_cut(feature, axis, weights, &specials),
            None if column.field.has_order() => None,
            None => category::best_set(column, feature, weights, max_terms),
        };
        lone.chain(tested).collect()
    }

    /// Each special value comes with its gain, and goes to the side that suits it.
    fn best_cut(
        &self,
        feature: usize,
        axis: &Axis,
        weights: &[Weight],
        specials: &[(f64, Weight)],
    ) -> Option<(Weight, Neuron)> {
        let column = &self.sample.columns[feature];
        let unless_special =
            |(cell, &weight): (&f64, &Weight)| if column.field.special_values.contains(cell) { 0 } else { weight };
        let weights = column.values.iter().zip(weights).map(unless_special).collect_vec();
        let (gain, cut) = number::best_cut(axis, &weights, self.direction(feature))?;
        let (or_special, gains): (Vec<f64>, Vec<Weight>) =
            specials.iter().copied().filter(|(_, gain)| *gain > 0).unzip();
        let condition = Condition::Threshold {
            terms: vec![Term { feature, coefficient: 1.0 }],
            comparison: cut.comparison,
            threshold: Grid::for_column(column.field.kind, self.places[feature])
                .threshold(axis.value(cut.rank - 1), axis.value(cut.rank)),
            or_missing: cut.or_missing,
            or_special,
        };
        Some((gain + gains.iter().sum::<Weight>(), Neuron { condition, is_negated: false }))
    }
}
