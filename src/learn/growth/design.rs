//! The design matrix of the lines, and one pass over its rows for the loss, its gradient and its curvature.

use std::ops::Range;

use itertools::izip;
use multiversion::multiversion;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::curvature::{Curvature, CurvatureSums};
use super::lanes::{add_scaled, dot};
use super::likelihood::{Block, Likelihood};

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

impl Design<'_> {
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
        Pass::from_parts(self.by_parts(|rows| pass_over(self, coefficients, rows, None)))
    }

    pub fn curvature(&self, coefficients: &DMatrix<f64>) -> Curvature {
        self.pass_and_curvature(coefficients).1
    }

    /// The two together take little longer than the curvature alone.
    pub fn pass_and_curvature(&self, coefficients: &DMatrix<f64>) -> (Pass, Curvature) {
        let part = |rows: Range<usize>| {
            let mut sums = CurvatureSums::new(self.width(), self.likelihood.outputs);
            (pass_over(self, coefficients, rows, Some(&mut sums)), sums)
        };
        let (passes, sums) = self.by_parts(part).into_iter().unzip();
        (Pass::from_parts(passes), Curvature::from_parts(self.likelihood, sums))
    }

    /// Gives a block of rows its lines' values and its scores.
    #[inline(always)]
    pub fn score(&self, coefficients: &DMatrix<f64>, rows: Range<usize>, block: &mut Block) {
        let count = rows.len();
        block.values.resize(self.width() * count, 0.0);
        block.values[..count].fill(1.0);
        for (line, values) in self.lines.iter().zip(block.values[count..].chunks_exact_mut(count)) {
            let unit = 1.0 / line.full as f64;
            for (value, &count) in values.iter_mut().zip(&line.counts[rows.clone()]) {
                *value = f64::from(count) * unit;
            }
        }
        block.scores.resize(self.likelihood.outputs * count, 0.0);
        for (output, scores) in block.scores.chunks_exact_mut(count).enumerate() {
            scores.fill(coefficients[(output, 0)]);
            for (line, values) in block.values.chunks_exact(count).enumerate().skip(1) {
                add_scaled(scores, coefficients[(output, line)], values);
            }
        }
    }

    /// Each row's score for the first output.
    pub fn scores(&self, coefficients: &DMatrix<f64>) -> Vec<f64> {
        let mut block = Block::default();
        let of_block = |rows: Range<usize>| {
            self.score(coefficients, rows.clone(), &mut block);
            block.scores[..rows.len()].to_vec()
        };
        blocks(0..self.likelihood.rows()).flat_map(of_block).collect()
    }

    /// For each of these rows, its weighted loss if a line's value there were 1, less that if it were 0.
    pub fn costs_of_holding(&self, coefficients: &DMatrix<f64>, line: usize, rows: &[u32]) -> Vec<f64> {
        let likelihood = &self.likelihood.part(rows);
        let part = |values: &&Values| Values {
            counts: rows.iter().map(|&row| values.counts[row as usize]).collect(),
            full: values.full,
        };
        let mut lines: Vec<Values> = self.lines.iter().map(part).collect();
        let [without, with] = [0, 1].map(|own| {
            lines[line] = Values { counts: vec![own; rows.len()], full: 1 };
            losses_of(&Design { likelihood, lines: lines.iter().collect() }, coefficients)
        });
        izip!(&likelihood.weights, with, without).map(|(weight, with, without)| weight * (with - without)).collect()
    }
}

impl Pass {
    fn from_parts(parts: Vec<Self>) -> Self {
        let joined = |sum: Self, part: Self| Self {
            loss: sum.loss + part.loss,
            worst_row: sum.worst_row.max(part.worst_row),
            worst_repeat: sum.worst_repeat.max(part.worst_repeat),
            gradient: sum.gradient + part.gradient,
        };
        parts.into_iter().reduce(joined).expect("there is a part")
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
    mut curvature: Option<&mut CurvatureSums>,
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
        if let Some(curvature) = &mut curvature {
            curvature.add(&block);
        }
    }
    pass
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
