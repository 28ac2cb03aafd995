//! The search over pairs of numbers, by either engine, and its answer as a printable condition.

use itertools::Itertools;

use super::{Finder, Found, Neuron};
use crate::learn::request::Direction;
use crate::learn::rounding::Split;
use crate::learn::run::{Stage, Translated};
use crate::model::{Comparison, Condition, Input, Term};
use crate::separate::milp::CbcError;
use crate::separate::plane::{self, Pair, QUADRANTS};
use crate::separate::{Bounds, Examples, Hyperplane, Monitor, Termination, Weight};

#[derive(Clone, Copy)]
pub struct PairGoal<'a> {
    pub weights: &'a [Weight],
    /// The best answer on one column.
    pub single: &'a Found,
    /// Pairs that save no more than this on `single` are not looked for.
    pub least_saving: Weight,
    pub tolerance: Weight,
    /// The search ends after so many pairs, with the gap that is left.
    pub max_pairs: usize,
    /// If it leaves out any pair, the dual says nothing.
    pub only: Option<&'a (dyn Fn([usize; 2]) -> bool + Sync)>,
}

impl Finder<'_> {
    /// The pair that beats the goal's single, if there is one. The bounds cover both kinds.
    pub fn best_pair(&self, goal: PairGoal, monitor: &dyn Monitor) -> (Option<Found>, Termination) {
        let allowed = |axes: [usize; 2]| {
            let features = axes.map(|axis| self.axis_features[axis]);
            let keeps = |feature, sign: f64| {
                self.direction(feature).is_none_or(|direction| (direction == Direction::Increasing) == (sign > 0.0))
            };
            let is_open =
                features.iter().all(|&feature| self.may_pair(feature)) && goal.only.is_none_or(|only| only(features));
            QUADRANTS.map(|signs| is_open && keeps(features[0], signs[0]) && keeps(features[1], signs[1]))
        };
        let to_beat = (goal.single.errors - goal.least_saving).max(0);
        let is_complete = self.is_complete() && goal.only.is_none();
        let real = |bounds: Bounds| Bounds {
            primal: if bounds.primal < to_beat { bounds.primal } else { goal.single.errors },
            dual: if is_complete { bounds.dual } else { 0 },
        };
        let outcome = plane::best_pair(
            &self.axes,
            &allowed,
            goal.weights,
            to_beat,
            plane::Effort { tolerance: goal.tolerance, max_pairs: goal.max_pairs },
            &Translated { monitor, translate: real },
        );
        monitor.report(real(outcome.bounds));
        (outcome.best.and_then(|pair| self.printable(&pair, goal)), outcome.ending)
    }

    /// As `best_pair`, by the paper's primal with two non-zero weights.
    pub fn best_pair_by_milp(
        &self,
        goal: PairGoal,
        stage: Stage,
        monitor: &dyn Monitor,
    ) -> Result<(Option<Found>, Termination), CbcError> {
        let inputs = self
            .axis_features
            .iter()
            .filter(|&&feature| self.may_pair(feature))
            .flat_map(|&feature| self.sample.inputs(feature, 0));
        let inputs = inputs.filter(|input| matches!(input.input, Input::Number { .. })).collect_vec();
        if inputs.len() < 2 {
            return Ok((None, Termination::Converged));
        }
        // The models know no missing values. They then only propose a pair, and their bounds do not hold.
        let has_gaps = |&feature: &usize| self.sample.columns[feature].amounts().iter().any(|amount| amount.is_nan());
        let are_true = self.is_complete() && !self.axis_features.iter().any(has_gaps);
        let real = |bounds: Bounds| match are_true {
            true => Bounds { primal: bounds.primal.min(goal.single.errors), dual: bounds.dual.min(goal.single.errors) },
            false => Bounds { primal: goal.single.errors, dual: 0 },
        };
        let examples = Examples::new(inputs.iter().map(|input| &input.values[..]).collect(), goal.weights);
        let outcome =
            stage.run_milp(&examples, 2, goal.tolerance, false, None, &Translated { monitor, translate: real })?;
        let plane = examples.hyperplane(&outcome.best);
        let used = inputs.iter().zip(plane.coefficients).filter(|(_, coefficient)| *coefficient != 0.0);
        let Some([(x, a), (y, b)]) =
            used.map(|(input, coefficient)| (input.input.feature(), coefficient)).collect_array()
        else {
            return Ok((None, outcome.ending));
        };
        let amounts = [x, y].map(|feature| self.sample.columns[feature].amounts());
        let lacks = |row: &usize| amounts.iter().any(|amounts| amounts[*row].is_nan());
        let missing_fires = (0..self.sample.rows()).filter(lacks).map(|row| goal.weights[row]).sum::<Weight>() > 0;
        let axes = [x, y].map(|feature| self.axis_features.partition_point(|&other| other < feature));
        Ok((
            self.printable(&Pair { axes, coefficients: [a, b], threshold: plane.threshold, missing_fires }, goal),
            outcome.ending,
        ))
    }

    /// The simplest condition with the same split, recounted. `None` if it does not beat the single.
    fn printable(&self, pair: &Pair, goal: PairGoal) -> Option<Found> {
        let features = pair.axes.map(|axis| self.axis_features[axis]);
        let amounts = features.map(|feature| self.sample.columns[feature].amounts());
        let columns = [&amounts[0][..], &amounts[1][..]];
        // The first coefficient prints positive, so the comparison may turn.
        let turn = if pair.coefficients[0].is_sign_negative() { -1.0 } else { 1.0 };
        let side = |(x, y): (&f64, &f64)| {
            Some(pair.coefficients[0] * x + pair.coefficients[1] * y)
                .filter(|sum| !sum.is_nan())
                .map(|sum| (sum >= pair.threshold) == (turn > 0.0))
        };
        let sides = columns[0].iter().zip(columns[1]).map(side).collect_vec();
        let places = features.map(|feature| self.places[feature]).to_vec();
        let Hyperplane { coefficients, threshold } = Split::new(&columns, places, &sides)
            .simplest_pair(pair.coefficients.map(|coefficient| coefficient * turn))?;
        let condition = Condition::Threshold {
            terms: features
                .into_iter()
                .zip(coefficients)
                .map(|(feature, coefficient)| Term { feature, coefficient })
                .collect(),
            comparison: if turn > 0.0 { Comparison::AtLeast } else { Comparison::Below },
            threshold,
            or_missing: pair.missing_fires,
            or_special: Vec::new(),
        };
        let wrong = self
            .sample
            .where_holds(&condition)
            .into_iter()
            .zip(goal.weights)
            .filter(|&(holds, &weight)| holds != (weight > 0));
        let errors = wrong.map(|(_, weight)| weight.abs()).sum();
        (errors < goal.single.errors).then_some(Found { neuron: Some(Neuron { condition, is_negated: false }), errors })
    }
}
