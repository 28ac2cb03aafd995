//! Some lines' values in every row, and one pass over them: the loss, its gradient and its curvature.

use std::ops::Range;

use multiversion::multiversion;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::lanes::{add_scaled, dot};
use super::likelihood::{Block, Family, Likelihood};

/// So many rows of all lines stay in the processor's cache.
const BLOCK: usize = 256;
/// Rows are summed in parts of a fixed size, so that no result depends on the number of threads.
const PART: usize = 16 * BLOCK;

/// A line's value in each row: its count divided by `full`.
pub struct Values {
    pub counts: Vec<u8>,
    pub full: usize,
}

/// Its coefficients have a row for each output, and a column for the intercept and then for each line.
#[derive(Clone)]
pub struct Design<'a> {
    pub likelihood: &'a Likelihood,
    pub lines: Vec<&'a Values>,
}

pub struct Pass {
    pub loss: f64,
    /// The greatest loss of a row, and the greatest that one repeat of a row adds to `loss`.
    pub worst_row: f64,
    pub worst_repeat: f64,
    pub gradient: DMatrix<f64>,
}

/// The loss's second derivatives. For one output they are `gram`, and for several about `gram` times each one's share.
pub struct Curvature {
    pub gram: DMatrix<f64>,
    pub shares: Vec<f64>,
}

/// A block with its lines' values: ones for the intercept, and then line after line.
#[derive(Default)]
pub struct Rated {
    pub block: Block,
    pub values: Vec<f64>,
}

impl Design<'_> {
    pub fn width(&self) -> usize {
        self.lines.len() + 1
    }

    /// The products that one pass takes.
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
        let parts = self.by_parts(|rows| pass_over(self, coefficients, rows));
        let joined = |sum: Pass, part: Pass| Pass {
            loss: sum.loss + part.loss,
            worst_row: sum.worst_row.max(part.worst_row),
            worst_repeat: sum.worst_repeat.max(part.worst_repeat),
            gradient: sum.gradient + part.gradient,
        };
        parts.into_iter().reduce(joined).expect("there is a part")
    }

    pub fn curvature(&self, coefficients: &DMatrix<f64>) -> Curvature {
        let mut gram = DMatrix::zeros(self.width(), self.width());
        let mut shares = vec![f64::MIN_POSITIVE; self.likelihood.outputs];
        for part in self.by_parts(|rows| curvature_over(self, coefficients, rows)) {
            gram += part.gram;
            add_scaled(&mut shares, 1.0, &part.shares);
        }
        gram.fill_upper_triangle_with_lower_triangle();
        // One class gains only what the others lose, which steepens the loss.
        let classes = shares.len() as f64;
        let all = if self.likelihood.family == Family::Softmax { classes / (classes - 1.0) } else { 1.0 };
        let sum: f64 = shares.iter().sum();
        Curvature { gram, shares: shares.iter().map(|share| all * (share / sum).max(1e-6)).collect() }
    }

    /// Rates a block of rows.
    #[inline(always)]
    pub fn rate(&self, coefficients: &DMatrix<f64>, rows: Range<usize>, rated: &mut Rated) {
        let count = rows.len();
        rated.values.resize(self.width() * count, 0.0);
        rated.values[..count].fill(1.0);
        for (line, values) in self.lines.iter().zip(rated.values[count..].chunks_exact_mut(count)) {
            let unit = 1.0 / line.full as f64;
            for (value, &count) in values.iter_mut().zip(&line.counts[rows.clone()]) {
                *value = f64::from(count) * unit;
            }
        }
        rated.block.scores.resize(self.likelihood.outputs * count, 0.0);
        for (output, scores) in rated.block.scores.chunks_exact_mut(count).enumerate() {
            scores.fill(0.0);
            for (line, values) in rated.values.chunks_exact(count).enumerate() {
                add_scaled(scores, coefficients[(output, line)], values);
            }
        }
        self.likelihood.rate(rows, &mut rated.block);
    }

    /// One row's weighted loss if a line's value there were 1, less that if it were 0.
    pub fn cost_of_holding(&self, coefficients: &DMatrix<f64>, line: usize, row: usize, block: &mut Block) -> f64 {
        let [without, with] = [0.0, 1.0].map(|own| {
            block.scores.clear();
            block.scores.extend(coefficients.column(0).iter());
            for (index, values) in self.lines.iter().enumerate() {
                let value = if index == line { own } else { f64::from(values.counts[row]) / values.full as f64 };
                add_scaled(&mut block.scores, value, coefficients.column(index + 1).as_slice());
            }
            self.likelihood.rate(row..row + 1, block);
            block.losses[0]
        });
        self.likelihood.weights[row] * (with - without)
    }
}

pub fn blocks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(BLOCK).map(move |start| start..rows.end.min(start + BLOCK))
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn pass_over(design: &Design, coefficients: &DMatrix<f64>, rows: Range<usize>) -> Pass {
    let gradient = DMatrix::zeros(design.likelihood.outputs, design.width());
    let mut pass = Pass { loss: 0.0, worst_row: 0.0, worst_repeat: 0.0, gradient };
    let mut rated = Rated::default();
    for rows in blocks(rows) {
        design.rate(coefficients, rows.clone(), &mut rated);
        let weights = &design.likelihood.weights[rows.clone()];
        pass.loss += dot(&rated.block.losses, weights);
        for (&loss, &weight) in rated.block.losses.iter().zip(weights) {
            if loss > pass.worst_repeat {
                pass.worst_row = pass.worst_row.max(loss);
                pass.worst_repeat = pass.worst_repeat.max(loss * weight.min(1.0));
            }
        }
        for (output, slopes) in rated.block.scores.chunks_exact(rows.len()).enumerate() {
            for (line, values) in rated.values.chunks_exact(rows.len()).enumerate() {
                pass.gradient[(output, line)] += dot(slopes, values);
            }
        }
    }
    pass
}

/// Only the lower triangle, and the shares as sums.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn curvature_over(design: &Design, coefficients: &DMatrix<f64>, rows: Range<usize>) -> Curvature {
    let mut gram = DMatrix::zeros(design.width(), design.width());
    let mut shares = vec![0.0; design.likelihood.outputs];
    let mut rated = Rated::default();
    let mut weighted = Vec::new();
    for rows in blocks(rows) {
        design.rate(coefficients, rows.clone(), &mut rated);
        add_scaled(&mut shares, 1.0, &rated.block.output_curvatures);
        weighted.resize(rows.len(), 0.0);
        for (line, values) in rated.values.chunks_exact(rows.len()).enumerate() {
            for ((product, value), curvature) in weighted.iter_mut().zip(values).zip(&rated.block.curvatures) {
                *product = value * curvature;
            }
            for (other, values) in rated.values.chunks_exact(rows.len()).enumerate().take(line + 1) {
                gram[(line, other)] += dot(&weighted, values);
            }
        }
    }
    Curvature { gram, shares }
}
