//! Some lines with their fit, and the ways to change them by one.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::design::{Design, Values};
use super::fit::Fit;
use super::likelihood::Likelihood;
use super::line::{Line, Shape, Sketch};
use super::residuals::Residuals;
use super::threshold;
use crate::learn::run::Stage;
use crate::learn::sample::Sample;
use crate::separate::Monitor;

/// The rows that a card grows on, and the clock.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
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
    pub fn empty(ground: Ground) -> Self {
        Self::fitted(ground, Vec::new(), DMatrix::zeros(ground.likelihood.outputs, 1))
    }

    /// A line that pulls against its column's direction goes. If it is required, it stays without an effect.
    fn fitted(ground: Ground, lines: Vec<Arc<Line>>, start: DMatrix<f64>) -> Self {
        let design = Design { likelihood: ground.likelihood, lines: lines.iter().map(|line| &line.values).collect() };
        let fit = design.fit(start, &|| ground.stage.should_stop());
        let mut layer = Self { lines, fit };
        let is_wrong = |&index: &usize| layer.lines[index].sketch.sign() * layer.effects(index)[0] < 0.0;
        let Some(wrong) = (0..layer.lines.len()).find(is_wrong) else { return layer };
        let sketch = layer.lines[wrong].sketch.clone();
        if !sketch.is_required {
            return layer.without(ground, wrong);
        }
        layer.lines[wrong] =
            Arc::new(Line { sketch, values: Values { counts: vec![0; ground.sample.rows()], full: 1 } });
        layer.fit.coefficients.column_mut(wrong + 1).fill(0.0);
        Self::fitted(ground, layer.lines, layer.fit.coefficients)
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

    pub fn sketches(&self) -> impl Iterator<Item = &Sketch> {
        self.lines.iter().map(|line| &line.sketch)
    }

    pub fn terms(&self) -> usize {
        self.sketches().map(Sketch::terms).sum()
    }

    pub fn with(&self, ground: Ground, sketches: impl IntoIterator<Item = Sketch>) -> Self {
        let mut lines = self.lines.clone();
        for mut sketch in sketches {
            for line in &mut lines {
                if let Some(shorter) = laid_end_to_end(&line.sketch, &mut sketch) {
                    *line = shorter.drawn(ground.sample);
                }
            }
            lines.push(sketch.drawn(ground.sample));
        }
        let start = self.fit.coefficients.clone().resize_horizontally(lines.len() + 1, 0.0);
        Self::fitted(ground, lines, start)
    }

    pub fn without(&self, ground: Ground, index: usize) -> Self {
        let mut lines = self.lines.clone();
        let Values { counts, full } = &lines.remove(index).values;
        let mean = counts.iter().map(|&count| usize::from(count)).sum::<usize>() as f64 / (counts.len() * full) as f64;
        let mut start = self.fit.coefficients.clone().remove_column(index + 1);
        start.column_mut(0).axpy(mean, &self.fit.coefficients.column(index + 1), 1.0);
        Self::fitted(ground, lines, start)
    }

    /// With the thresholds of the lines from `first` on settled among the rows.
    pub fn settled(mut self, ground: Ground, first: usize) -> Self {
        let mut has_moved = false;
        for index in first..self.lines.len() {
            let sketch = &self.lines[index].sketch;
            let design = self.design(ground.likelihood);
            if let Some(settled) = threshold::settled(ground.sample, &design, &self.fit, index, sketch) {
                has_moved |= settled.shape != sketch.shape;
                self.lines[index] = settled.drawn(ground.sample);
            }
        }
        if has_moved { Self::fitted(ground, self.lines, self.fit.coefficients) } else { self }
    }
}

/// Of two ramps on one column that share an end, the longer gives up the shorter's range. Returns `old` if it changes.
fn laid_end_to_end(old: &Sketch, new: &mut Sketch) -> Option<Sketch> {
    let (&Shape::Ramp { low: from, high: to }, &Shape::Ramp { low, high }) = (&old.shape, &new.shape) else {
        return None;
    };
    if !Arc::ptr_eq(&old.binned, &new.binned) || (from == low) == (to == high) {
        return None;
    }
    let [first, second] = if from == low { [to, high] } else { [from, low] };
    let rest = Shape::Ramp { low: first.min(second), high: first.max(second) };
    if to - from > high - low {
        return Some(Sketch { shape: rest, ..old.clone() });
    }
    new.shape = rest;
    None
}
