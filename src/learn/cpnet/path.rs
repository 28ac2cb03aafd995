//! The cards on the way, each with its output layer solved, and the best of them.

use std::sync::Arc;

use rayon::prelude::*;

use super::card::{self, Scorecard};
use super::hidden::{Hidden, Unit};
use super::output::{self, OutputLayer};
use super::points::OutputWeights;
use super::problem::Problem;
use crate::diagnostics::WarningCode;
use crate::learn::TrainError;
use crate::learn::growth::{Layer, LineSpec};
use crate::learn::request::{Growth, Objective};
use crate::learn::run::SearchResult;
use crate::learn::sample::Sample;
use crate::separate::Monitor;

pub struct Path<'a> {
    pub problem: &'a Problem<'a>,
    cards: Vec<Scorecard>,
    pub best: Solved,
    /// The units of the last grown layer. The next layer reuses most of them.
    units: Vec<Arc<Unit>>,
}

pub struct Solved {
    pub hidden: Hidden,
    pub output: OutputLayer,
    /// Its place among the cards.
    place: usize,
}

pub struct Finished {
    pub cards: Vec<Scorecard>,
    pub best: Scorecard,
    pub searched: SearchResult,
}

impl<'a> Path<'a> {
    /// Starts from the neurons that the card must have, which may be none. `grown_on` holds the layer's rows.
    pub fn start(problem: &'a Problem<'a>, base: &Layer, grown_on: &Sample) -> Result<Self, TrainError> {
        let hidden = hidden_of(problem, base, grown_on, &[]);
        let output = output::solve(problem, &hidden, 0, false)?;
        problem.stage.found_model(problem.sample.weights.scale.accuracy(output.card.errors));
        let cards = vec![card::build(problem, &hidden, &output.card)];
        Ok(Self { problem, cards, units: hidden.units.clone(), best: Solved { hidden, output, place: 0 } })
    }

    pub fn record_grown(&mut self, layer: &Layer, grown_on: &Sample, step: usize) -> Result<(), TrainError> {
        let hidden = hidden_of(self.problem, layer, grown_on, &self.units);
        self.units.clone_from(&hidden.units);
        self.record(hidden, step).map(drop)
    }

    /// Solves the output layer for these neurons.
    pub fn record(&mut self, hidden: Hidden, step: usize) -> Result<OutputWeights, TrainError> {
        let problem = self.problem;
        let output = output::solve(problem, &hidden, step, false)?;
        let new = output.card.clone();
        // Points against a neuron's effect on the risk save an error only by luck, and would mislead the reader.
        let misleads = |&unit: &usize| {
            !hidden.units[unit].is_required && new.points[unit] as f64 * hidden.fit.coefficients[unit] < 0.0
        };
        if problem.settings.growth == Growth::Refit
            && let Some(unit) = (0..hidden.units.len()).rfind(misleads).filter(|_| !problem.stage.should_stop())
        {
            return self.record(hidden.without(problem, unit), step);
        }
        let old = &self.best.output.card;
        let is_better = match (problem.settings.objective, problem.settings.growth) {
            (Objective::Errors, Growth::Paper) => new.errors < old.errors,
            _ => new.loss < old.loss || (new.errors == 0 && old.errors > 0),
        };
        self.cards.push(card::build(problem, &hidden, &new));
        if is_better {
            problem.stage.found_model(problem.sample.weights.scale.accuracy(new.errors));
            self.best = Solved { hidden, output, place: self.cards.len() - 1 };
        }
        Ok(new)
    }

    /// A search that was kept short on the way gets its full time now.
    pub fn finish(mut self) -> Result<Finished, TrainError> {
        let problem = self.problem;
        let Solved { hidden, mut output, place } = self.best;
        if output.was_kept_short {
            output = output::solve(problem, &hidden, output.searched.progress.step, true)
                .map(|again| if again.card.errors <= output.card.errors { again } else { output })?;
            self.cards[place] = card::build(problem, &hidden, &output.card);
        }
        let is_open = output.searched.progress.bounds.is_none_or(|bounds| bounds.gap > 0.0);
        if output.is_constrained && is_open && problem.stage.fold.is_none() {
            let message = "The output layer's dual leaves out `monotone`, `required` and `max_points`. \
                It is a true bound under them too, but the primal, which keeps them, may never meet it.";
            problem.stage.run.warn(WarningCode::DualIgnoresConstraints, message);
        }
        Ok(Finished::new(problem, self.cards[place].clone(), self.cards, output))
    }
}

impl Finished {
    /// `best` is the card of `output`. If its gaps have moved some rows, it gets bounds that cover it as printed.
    pub fn new(problem: &Problem, best: Scorecard, cards: Vec<Scorecard>, output: OutputLayer) -> Self {
        let searched = match best.moved {
            0 => output.searched,
            moved => problem.stage.recounted(
                output.searched.with_free_rows(moved),
                problem.sample.weights.scale,
                best.errors,
            ),
        };
        Self { cards, best, searched }
    }
}

/// A grown layer's lines as neurons on all rows. One with a direction is turned, so that its points are positive.
fn hidden_of(problem: &Problem, layer: &Layer, grown_on: &Sample, known: &[Arc<Unit>]) -> Hidden {
    let unit = |spec: &LineSpec| {
        let condition = spec.condition(grown_on);
        let condition = (spec.sign() < 0.0).then(|| problem.sample.opposite(&condition)).flatten().unwrap_or(condition);
        let known = known.iter().find(|unit| unit.condition == condition && unit.is_required == spec.is_required);
        known.cloned().unwrap_or_else(|| Unit::new(problem, condition, spec.is_required))
    };
    Hidden::new(problem, layer.lines.par_iter().map(|line| unit(&line.spec)).collect())
}
