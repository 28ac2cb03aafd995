//! A layer: the lines that have been chosen so far, with their fitted coefficients.

use std::sync::Arc;

use itertools::Itertools;
use nalgebra::DMatrix;

use super::binning::Binned;
use super::design::{Design, Values};
use super::fit::{Effort, Fit};
use super::likelihood::Likelihood;
use super::line::{Line, LineSpec, Shape, Vocabulary};
use super::residuals::Residuals;
use super::threshold;
use crate::learn::run::Stage;
use crate::learn::sample::Sample;
use crate::separate::Monitor;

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
        let design = Design { likelihood: context.likelihood, lines: lines.iter().map(|line| &line.values).collect() };
        let fit = design.fit(start, Effort::ForGrowth, &|| context.stage.should_stop());
        let mut layer = Self { lines, fit };
        let is_wrong = |&index: &usize| layer.lines[index].spec.sign() * layer.fit.effects(index)[0] < 0.0;
        let Some(wrong) = (0..layer.lines.len()).find(is_wrong) else { return layer };
        let spec = layer.lines[wrong].spec.clone();
        if !spec.is_required {
            return layer.without(context, wrong);
        }
        let values = Values { counts: vec![0; context.sample.rows()], prior: spec.prior.clone() };
        layer.lines[wrong] = Arc::new(Line { spec, values, trend: 0.0 });
        layer.fit.coefficients.column_mut(wrong + 1).fill(0.0);
        Self::fitted(context, layer.lines, layer.fit.coefficients)
    }

    pub fn design<'a>(&'a self, likelihood: &'a Likelihood) -> Design<'a> {
        Design { likelihood, lines: self.lines.iter().map(|line| &line.values).collect() }
    }

    pub fn residuals(&self, likelihood: &Likelihood) -> Residuals {
        Residuals::new(&self.design(likelihood), &self.fit)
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

    pub fn with(&self, context: FitContext, specs: impl IntoIterator<Item = LineSpec>) -> Self {
        let added = specs.into_iter().map(|spec| spec.evaluated(context.sample, context.likelihood));
        let lines = self.lines.iter().cloned().chain(added).collect_vec();
        let start = self.fit.coefficients.clone().resize_horizontally(lines.len() + 1, 0.0);
        Self::fitted(context, lines, start)
    }

    fn without(&self, context: FitContext, index: usize) -> Self {
        let mut lines = self.lines.clone();
        let mean = lines.remove(index).values.mean(&context.likelihood.weights);
        let mut start = self.fit.coefficients.clone().remove_column(index + 1);
        start.column_mut(0).axpy(mean, &self.fit.coefficients.column(index + 1), 1.0);
        Self::fitted(context, lines, start)
    }

    /// Moves the cuts of the lines from `first` on to round thresholds, and fits again.
    pub fn settled(mut self, context: FitContext, first: usize) -> Self {
        let mut has_moved = false;
        for index in first..self.lines.len() {
            let spec = &self.lines[index].spec;
            let design = self.design(context.likelihood);
            if let Some(settled) = threshold::settled(context.sample, &design, &self.fit, index, spec) {
                has_moved |= settled.shape != spec.shape;
                self.lines[index] = settled.evaluated(context.sample, context.likelihood);
            }
        }
        if has_moved { Self::fitted(context, self.lines, self.fit.coefficients) } else { self }
    }
}
