//! A layer: the lines that have been chosen so far, with their fitted coefficients.

use std::sync::Arc;

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::binning::Binned;
use super::design::{Design, Values};
use super::fit::{Effort, Fit};
use super::likelihood::Likelihood;
use super::line::{Line, LineSpec, Shape, Vocabulary};
use super::residuals::Residuals;
use super::threshold;
use crate::learn::run::Stage;
use crate::learn::sample::Sample;

/// The rows that a card grows on, and the clock.
#[derive(Clone, Copy)]
pub struct FitContext<'a> {
    pub sample: &'a Sample,
    pub likelihood: &'a Likelihood,
    pub stage: Stage<'a>,
}

#[derive(Clone)]
pub struct Layer {
    pub lines: Vec<Arc<Line>>,
    pub fit: Fit,
}

impl Layer {
    pub fn empty(context: FitContext) -> Self {
        Self::fitted(context, Vec::new(), DMatrix::zeros(context.likelihood.outputs, 1))
    }

    /// A line that pulls against its column's direction goes. If it is required, it stays without an effect.
    fn fitted(context: FitContext, lines: Vec<Arc<Line>>, start: DMatrix<f64>) -> Self {
        Self::fitted_with(context, lines, start, Effort::ForGrowth)
    }

    fn fitted_with(context: FitContext, lines: Vec<Arc<Line>>, start: DMatrix<f64>, effort: Effort) -> Self {
        let design = Design::new(context.likelihood, lines.iter().map(|line| &line.values));
        let fit = design.fit(start, effort, context.stage);
        let is_late = design.must_stop(context.stage);
        let mut layer = Self { lines, fit };
        let is_wrong = |&index: &usize| layer.lines[index].spec.sign() * layer.fit.effects(index)[0] < 0.0;
        // One at a time is better, since the others may turn round without it.
        let wrong = (0..layer.lines.len()).filter(is_wrong).take(if is_late { usize::MAX } else { 1 }).collect_vec();
        if wrong.is_empty() {
            return layer;
        }
        wrong.into_iter().rev().for_each(|index| layer.silence(context, index));
        let effort = if is_late { Effort::None } else { effort };
        Self::fitted_with(context, layer.lines, layer.fit.coefficients, effort)
    }

    /// Takes a line's effect away, and leaves a start for the next fit.
    fn silence(&mut self, context: FitContext, index: usize) {
        let line = self.lines.remove(index);
        let coefficients = &mut self.fit.coefficients;
        let effects = coefficients.column(index + 1).clone_owned();
        coefficients.column_mut(0).axpy(line.values.mean(&context.likelihood.weights), &effects, 1.0);
        if line.spec.is_required {
            let values = Values { counts: vec![0; context.sample.rows()], prior: line.spec.prior.clone() };
            self.lines.insert(index, Arc::new(Line { spec: line.spec.clone(), values, trend: 0.0 }));
            coefficients.column_mut(index + 1).fill(0.0);
        } else {
            *coefficients = coefficients.clone().remove_column(index + 1);
        }
    }

    pub fn design<'a>(&'a self, likelihood: &'a Likelihood) -> Design<'a> {
        Design::new(likelihood, self.lines.iter().map(|line| &line.values))
    }

    pub fn residuals(&self, context: FitContext) -> Residuals {
        Residuals::new(&self.design(context.likelihood), &self.fit, context.stage)
    }

    pub fn specs(&self) -> impl Iterator<Item = &LineSpec> {
        self.lines.iter().map(|line| &line.spec)
    }

    /// The columns that its lines are on, in the order of their first lines. A sum counts as its first column.
    pub fn columns(&self) -> impl Iterator<Item = &Arc<Binned>> {
        self.specs().map(|spec| &spec.binned).unique_by(|binned| binned.feature())
    }

    pub fn terms(&self, vocabulary: Vocabulary) -> usize {
        match vocabulary {
            Vocabulary::Neurons => self.specs().map(LineSpec::terms).sum(),
            Vocabulary::Curves => self.columns().count(),
        }
    }

    /// The number of columns whose lines, taken together, give more where the target alone is lower.
    pub fn reversed_columns(&self) -> usize {
        let plain = self.lines.iter().enumerate().filter(|(_, line)| line.spec.binned.terms.len() == 1);
        let trends = plain.map(|(index, line)| (line.spec.binned.feature(), line.trend * self.fit.effects(index)[0]));
        trends.into_grouping_map().sum().into_values().filter(|trend| *trend < 0.0).count()
    }

    /// What the priors charge for its effects. A whole category is left out, since its price counts on that charge.
    pub fn charge_for_choices(&self) -> f64 {
        let chosen = self.specs().enumerate().filter(|(_, spec)| !matches!(spec.shape, Shape::Levels(_)));
        chosen.map(|(index, spec)| spec.prior.charge(self.fit.effects(index))).sum()
    }

    pub fn with(&self, context: FitContext, specs: Vec<LineSpec>) -> Self {
        let added: Vec<_> =
            specs.into_par_iter().map(|spec| spec.evaluated(context.sample, context.likelihood)).collect();
        let lines = self.lines.iter().cloned().chain(added).collect_vec();
        let start = self.fit.coefficients.clone().resize_horizontally(lines.len() + 1, 0.0);
        Self::fitted(context, lines, start)
    }

    /// Moves the cuts of the lines from `first` on to round thresholds, and fits again.
    pub fn settled(mut self, context: FitContext, first: usize) -> Self {
        let mut has_moved = false;
        for index in first..self.lines.len() {
            let spec = &self.lines[index].spec;
            let design = self.design(context.likelihood);
            if design.must_hurry(context.stage) {
                break;
            }
            if let Some(settled) = threshold::settled(context.sample, &design, &self.fit, index, spec) {
                has_moved |= settled.shape != spec.shape;
                self.lines[index] = settled.evaluated(context.sample, context.likelihood);
            }
        }
        if has_moved { Self::fitted(context, self.lines, self.fit.coefficients) } else { self }
    }
}
