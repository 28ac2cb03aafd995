//! The design matrix of the lines, and one pass over its rows for the loss, its gradient and its curvature.

use std::ops::Range;

use itertools::izip;
use multiversion::multiversion;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::curvature::{Curvature, CurvatureSums, shares};
use super::likelihood::{Block, Likelihood};
use super::prior::Prior;
use crate::lanes::{add_scaled, dot};
use crate::learn::run::Stage;
use crate::separate::Monitor;

/// So many rows of all lines stay in the processor's cache.
const BLOCK: usize = 256;
/// Rows are summed in parts of a fixed size, so that no result depends on the number of threads.
const PART: usize = 16 * BLOCK;
/// Up to so many coefficients, each class has a curvature of its own. That costs more, and saves many steps.
const MOST_COEFFICIENTS_BY_CLASS: usize = 1200;
/// Work of fewer multiplications is quick, and is done in full even when time is up.
const QUICK_PASS: usize = 1 << 20;
const QUICK_CURVATURE: usize = 1 << 26;

/// A line's value in each row, from 0 to 1, and the prior on its effect.
pub struct Values {
    /// Each is the value times [`Values::FULL`].
    pub counts: Vec<u8>,
    pub prior: Prior,
}

/// The derivatives of each row's weighted loss by its scores.
pub struct Slopes {
    /// Row after row, one for each output.
    pub by_row: Vec<f64>,
    /// For each row, summed over the outputs.
    pub curvatures: Vec<f64>,
    /// As in [`Curvature`].
    pub shares: Vec<f64>,
}

impl Slopes {
    /// One output's own curvature in a row.
    #[inline]
    pub fn curvature(&self, likelihood: &Likelihood, row: usize, output: usize) -> f64 {
        if likelihood.outputs == 1 {
            return self.curvatures[row];
        }
        // A slope is the weight times the chance, less the weight for the row's own class.
        let weight = likelihood.weights[row];
        let missed = (self.by_row[row * likelihood.outputs + output] / weight).abs();
        weight * missed * (1.0 - missed)
    }
}

impl Values {
    pub const FULL: u8 = 250;

    /// The count nearest to a value.
    #[inline]
    pub fn count(value: f64) -> u8 {
        ((value * f64::from(Self::FULL) + 0.5) as u8).min(Self::FULL)
    }

    #[inline]
    pub fn value(count: u8) -> f64 {
        f64::from(count) * (1.0 / f64::from(Self::FULL))
    }

    /// The mean value of rows with these weights.
    pub fn mean(&self, weights: &[f64]) -> f64 {
        let sum: f64 = self.counts.iter().zip(weights).map(|(&count, weight)| Self::value(count) * weight).sum();
        sum / weights.iter().sum::<f64>()
    }
}

/// Its coefficients have a row for each output, and a column for the intercept and then for each line.
#[derive(Clone)]
pub struct Design<'a> {
    pub likelihood: &'a Likelihood,
    pub lines: Vec<&'a Values>,
    /// Output after output, what each row's score has beside the lines. If it is empty, that is nothing.
    pub offsets: &'a [f64],
}

pub struct Pass {
    pub loss: f64,
    /// The greatest loss of a row, and the greatest that one repeat of a row adds to `loss`.
    pub worst_row: f64,
    pub worst_repeat: f64,
    pub gradient: DMatrix<f64>,
}

impl<'a> Design<'a> {
    pub fn new(likelihood: &'a Likelihood, lines: impl IntoIterator<Item = &'a Values>) -> Self {
        Self { likelihood, lines: lines.into_iter().collect(), offsets: &[] }
    }

    /// Whether time is up, and passes take too long to go on with them.
    pub fn must_stop(&self, stage: Stage) -> bool {
        self.work() > QUICK_PASS && stage.should_stop()
    }

    /// Whether time is up, and the exact curvature takes too long.
    pub fn must_hurry(&self, stage: Stage) -> bool {
        self.work() * self.width() > QUICK_CURVATURE && stage.should_stop()
    }

    pub fn width(&self) -> usize {
        self.lines.len() + 1
    }

    /// The number of multiplications in one pass.
    pub fn work(&self) -> usize {
        self.likelihood.rows() * self.width() * self.likelihood.outputs
    }

    /// What `work` makes of each part of the rows, in their order.
    pub fn by_parts<T: Send>(&self, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
        let rows = self.likelihood.rows();
        let part = |index: usize| work(index * PART..rows.min((index + 1) * PART));
        if rows <= PART { vec![part(0)] } else { (0..rows.div_ceil(PART)).into_par_iter().map(part).collect() }
    }

    pub fn pass(&self, coefficients: &DMatrix<f64>) -> Pass {
        self.at(coefficients, |design, loss| {
            Pass::from_parts(design.by_parts(|rows| pass_over(design, coefficients, rows, None)), loss)
        })
    }

    /// Runs `work` on a design in which each row can be rated by itself, near these coefficients. For a time to an
    /// event that has the exposures which go with them, and comes with the loss, which is no sum over the rows.
    pub fn at<T>(&self, coefficients: &DMatrix<f64>, work: impl FnOnce(&Design, Option<f64>) -> T) -> T {
        match self.likelihood.at(|| self.scores(coefficients)) {
            Some((likelihood, loss)) => work(&Design { likelihood: &likelihood, ..self.clone() }, Some(loss)),
            None => work(self, None),
        }
    }

    /// The two together take little longer than the curvature alone.
    pub fn pass_and_curvature(&self, coefficients: &DMatrix<f64>, stage: Stage) -> (Pass, Curvature) {
        let outputs = self.likelihood.outputs;
        let grams = if outputs * self.width() <= MOST_COEFFICIENTS_BY_CLASS { outputs } else { 1 };
        self.at(coefficients, |design, loss| {
            let part = |rows: Range<usize>| {
                let mut sums = CurvatureSums::new(self.width(), outputs, grams);
                (pass_over(design, coefficients, rows, Some((&mut sums, stage))), sums)
            };
            let (passes, sums) = self.by_parts(part).into_iter().unzip();
            (Pass::from_parts(passes, loss), Curvature::from_parts(self.likelihood, sums))
        })
    }

    /// Gives a block of rows its lines' values and its scores.
    #[inline(always)]
    pub fn score(&self, coefficients: &DMatrix<f64>, rows: Range<usize>, block: &mut Block) {
        let count = rows.len();
        block.values.resize(self.width() * count, 0.0);
        block.values[..count].fill(1.0);
        for (line, values) in self.lines.iter().zip(block.values[count..].chunks_exact_mut(count)) {
            for (value, &count) in values.iter_mut().zip(&line.counts[rows.clone()]) {
                *value = Values::value(count);
            }
        }
        block.scores.resize(self.likelihood.outputs * count, 0.0);
        for (output, scores) in block.scores.chunks_exact_mut(count).enumerate() {
            scores.fill(coefficients[(output, 0)]);
            if !self.offsets.is_empty() {
                add_scaled(scores, 1.0, &self.offsets[output * self.likelihood.rows()..][rows.clone()]);
            }
            for (line, values) in block.values.chunks_exact(count).enumerate().skip(1) {
                add_scaled(scores, coefficients[(output, line)], values);
            }
        }
    }

    /// Output after output, each row's score.
    pub fn scores(&self, coefficients: &DMatrix<f64>) -> Vec<f64> {
        let parts = self.by_parts(|rows| scores_of(self, coefficients, rows));
        let mut scores = Vec::with_capacity(self.likelihood.outputs * self.likelihood.rows());
        for output in 0..self.likelihood.outputs {
            parts.iter().for_each(|by_output| scores.extend_from_slice(&by_output[output]));
        }
        scores
    }

    pub fn slopes(&self, coefficients: &DMatrix<f64>) -> Slopes {
        let mut by_output = vec![f64::MIN_POSITIVE; self.likelihood.outputs];
        let mut slopes = Slopes { by_row: Vec::new(), curvatures: Vec::new(), shares: Vec::new() };
        for part in self.at(coefficients, |design, _| design.by_parts(|rows| slopes_of(design, coefficients, rows))) {
            slopes.by_row.extend(part.by_row);
            slopes.curvatures.extend(part.curvatures);
            add_scaled(&mut by_output, 1.0, &part.shares);
        }
        Slopes { shares: shares(self.likelihood, &by_output), ..slopes }
    }

    /// For each of these rows, its weighted loss if a line's value there were 1, less that if it were 0.
    pub fn costs_of_holding(&self, coefficients: &DMatrix<f64>, line: usize, rows: &[u32]) -> Vec<f64> {
        let likelihood = &self.at(coefficients, |design, _| design.likelihood.part(rows));
        let part = |values: &&Values| Values {
            counts: rows.iter().map(|&row| values.counts[row as usize]).collect(),
            prior: Prior::NONE,
        };
        let mut lines: Vec<Values> = self.lines.iter().map(part).collect();
        let [without, with] = [0, Values::FULL].map(|own| {
            lines[line] = Values { counts: vec![own; rows.len()], prior: Prior::NONE };
            losses_of(&Design::new(likelihood, &lines), coefficients)
        });
        izip!(&likelihood.weights, with, without).map(|(weight, with, without)| weight * (with - without)).collect()
    }
}

impl Pass {
    /// `loss` takes the place of the sum of theirs.
    fn from_parts(parts: Vec<Self>, loss: Option<f64>) -> Self {
        let joined = |sum: Self, part: Self| Self {
            loss: sum.loss + part.loss,
            worst_row: sum.worst_row.max(part.worst_row),
            worst_repeat: sum.worst_repeat.max(part.worst_repeat),
            gradient: sum.gradient + part.gradient,
        };
        let sum = parts.into_iter().reduce(joined).expect("there is a part");
        Self { loss: loss.unwrap_or(sum.loss), ..sum }
    }
}

pub fn blocks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(BLOCK).map(move |start| start..rows.end.min(start + BLOCK))
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn pass_over(
    design: &Design,
    coefficients: &DMatrix<f64>,
    rows: Range<usize>,
    mut curvature: Option<(&mut CurvatureSums, Stage)>,
) -> Pass {
    let gradient = DMatrix::zeros(design.likelihood.outputs, design.width());
    let mut pass = Pass { loss: 0.0, worst_row: 0.0, worst_repeat: 0.0, gradient };
    let mut block = Block::default();
    for rows in blocks(rows) {
        design.score(coefficients, rows.clone(), &mut block);
        design.likelihood.rate(rows.clone(), &mut block);
        let weights = &design.likelihood.weights[rows.clone()];
        pass.loss += dot(&block.losses, weights);
        // Counting vectorises, and few blocks hold a new worst row.
        if block.losses.iter().filter(|loss| **loss > pass.worst_repeat).count() > 0 {
            for (&loss, &weight) in block.losses.iter().zip(weights) {
                pass.worst_row = pass.worst_row.max(loss);
                pass.worst_repeat = pass.worst_repeat.max(loss * weight.min(1.0));
            }
        }
        for (output, slopes) in block.scores.chunks_exact(rows.len()).enumerate() {
            for (line, values) in block.values.chunks_exact(rows.len()).enumerate() {
                pass.gradient[(output, line)] += dot(slopes, values);
            }
        }
        if let Some((sums, stage)) = &mut curvature {
            sums.add(&block, design.must_hurry(*stage));
        }
    }
    pass
}

/// For each output.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn scores_of(design: &Design, coefficients: &DMatrix<f64>, all: Range<usize>) -> Vec<Vec<f64>> {
    let mut scores = vec![Vec::new(); design.likelihood.outputs];
    let mut block = Block::default();
    for rows in blocks(all) {
        design.score(coefficients, rows.clone(), &mut block);
        izip!(&mut scores, block.scores.chunks_exact(rows.len()))
            .for_each(|(scores, own)| scores.extend_from_slice(own));
    }
    scores
}

/// Its `shares` are still each output's sum of curvatures.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn slopes_of(design: &Design, coefficients: &DMatrix<f64>, all: Range<usize>) -> Slopes {
    let outputs = design.likelihood.outputs;
    let mut slopes =
        Slopes { by_row: vec![0.0; all.len() * outputs], curvatures: Vec::new(), shares: vec![0.0; outputs] };
    let mut block = Block::default();
    for rows in blocks(all.clone()) {
        design.score(coefficients, rows.clone(), &mut block);
        design.likelihood.rate(rows.clone(), &mut block);
        let own = &mut slopes.by_row[(rows.start - all.start) * outputs..];
        for (output, column) in block.scores.chunks_exact(rows.len()).enumerate() {
            own.chunks_exact_mut(outputs).zip(column).for_each(|(row, &slope)| row[output] = slope);
        }
        slopes.curvatures.extend(&block.curvatures);
        add_scaled(&mut slopes.shares, 1.0, &block.output_curvatures);
    }
    slopes
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn losses_of(design: &Design, coefficients: &DMatrix<f64>) -> Vec<f64> {
    let mut losses = Vec::new();
    let mut block = Block::default();
    for rows in blocks(0..design.likelihood.rows()) {
        design.score(coefficients, rows.clone(), &mut block);
        design.likelihood.rate(rows, &mut block);
        losses.extend(&block.losses);
    }
    losses
}
