//! A layer: the lines that have been chosen so far, with their fitted coefficients.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::design::{Design, Values};
use super::fit::Fit;
use super::likelihood::Likelihood;
use super::line::{Line, LineSpec, Shape};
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
        let fit = design.fit(start, &|| context.stage.should_stop());
        let mut layer = Self { lines, fit };
        let is_wrong = |&index: &usize| layer.lines[index].spec.sign() * layer.effects(index)[0] < 0.0;
        let Some(wrong) = (0..layer.lines.len()).find(is_wrong) else { return layer };
        let spec = layer.lines[wrong].spec.clone();
        if !spec.is_required {
            return layer.without(context, wrong);
        }
        layer.lines[wrong] =
            Arc::new(Line { spec, values: Values { counts: vec![0; context.sample.rows()], full: 1 } });
        layer.fit.coefficients.column_mut(wrong + 1).fill(0.0);
        Self::fitted(context, layer.lines, layer.fit.coefficients)
    }

    pub fn design<'a>(&'a self, likelihood: &'a Likelihood) -> Design<'a> {
        Design { likelihood, lines: self.lines.iter().map(|line| &line.values).collect() }
    }

    pub fn residuals(&self, likelihood: &Likelihood) -> Residuals {
        Residuals::new(&self.design(likelihood), &self.fit)
    }

    /// What a line adds to each output, from its value 0 to its value 1.
    pub fn effects(&self, line: usize) -> &[f64] {
        let outputs = self.fit.coefficients.nrows();
        &self.fit.coefficients.as_slice()[(line + 1) * outputs..][..outputs]
    }

    pub fn specs(&self) -> impl Iterator<Item = &LineSpec> {
        self.lines.iter().map(|line| &line.spec)
    }

    pub fn terms(&self) -> usize {
        self.specs().map(LineSpec::terms).sum()
    }

    pub fn with(&self, context: FitContext, specs: impl IntoIterator<Item = LineSpec>) -> Self {
        let mut lines = self.lines.clone();
        for mut spec in specs {
            for line in &mut lines {
                if let Some(shorter) = laid_end_to_end(&line.spec, &mut spec) {
                    *line = shorter.evaluated(context.sample);
                }
            }
            lines.push(spec.evaluated(context.sample));
        }
        let start = self.fit.coefficients.clone().resize_horizontally(lines.len() + 1, 0.0);
        Self::fitted(context, lines, start)
    }

    fn without(&self, context: FitContext, index: usize) -> Self {
        let mut lines = self.lines.clone();
        let Values { counts, full } = &lines.remove(index).values;
        let mean = counts.iter().map(|&count| usize::from(count)).sum::<usize>() as f64 / (counts.len() * full) as f64;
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
                self.lines[index] = settled.evaluated(context.sample);
            }
        }
        if has_moved { Self::fitted(context, self.lines, self.fit.coefficients) } else { self }
    }
}

/// Of two ramps on one column that share an end, the longer gives up the shorter's range. Returns `old` if it changes.
fn laid_end_to_end(old: &LineSpec, new: &mut LineSpec) -> Option<LineSpec> {
    let (&Shape::Ramp { low: from, high: to }, &Shape::Ramp { low, high }) = (&old.shape, &new.shape) else {
        return None;
    };
    if !Arc::ptr_eq(&old.binned, &new.binned) || (from == low) == (to == high) {
        return None;
    }
    let [first, second] = if from == low { [to, high] } else { [from, low] };
    let rest = Shape::Ramp { low: first.min(second), high: first.max(second) };
    if to - from > high - low {
        return Some(LineSpec { shape: rest, ..old.clone() });
    }
    new.shape = rest;
    None
}
