//! A dense simplex tableau: every example written as a combination of a basis of examples.
//!
//! The current normal gives each basic example a margin of 1, so a row's sum is its example's margin. Below the
//! examples' rows come those of the unit vectors, which form the first basis; they hold the basis's inverse. Nothing
//! here is trusted: `certificate` checks each conflict.

use multiversion::multiversion;

use crate::separate::vector::{LANES, Vector, at};

/// An entry counts as zero below this fraction of the largest in its row.
pub const NEGLIGIBLE: f64 = 1e-9;

#[derive(Clone)]
pub struct Tableau {
    pub width: usize,
    examples: usize,
    /// Blocks of `LANES` rows, column after column.
    blocks: Vec<Vector>,
    /// The row that is basic in each column.
    pub basis: Vec<usize>,
    /// Whether each example's row is negated, since the example is to be wrong.
    pub flipped: Vec<bool>,
    /// The absolute determinant of the basis, in the units that make the coordinates integers.
    pub determinant: f64,
    pub pivots: usize,
    /// Each row's margin, and that margin divided by the sum of the row's absolute entries, which lies within -1 to 1.
    margins: Vec<Vector>,
    relative_margins: Vec<Vector>,
    factors: Vec<f64>,
}

impl Tableau {
    /// `coordinates` holds `width` numbers for each example. `determinant` is that of the unit vectors.
    pub fn new(coordinates: &[f64], width: usize, determinant: f64) -> Self {
        let examples = coordinates.len() / width;
        let block_count = (examples + width).div_ceil(LANES);
        let mut tableau = Self {
            width,
            examples,
            blocks: vec![Vector::default(); block_count * width],
            basis: (examples..examples + width).collect(),
            flipped: vec![false; examples],
            determinant,
            pivots: 0,
            margins: vec![Vector::default(); block_count],
            relative_margins: vec![Vector::default(); block_count],
            factors: vec![0.0; width],
        };
        for column in 0..width {
            (0..examples)
                .for_each(|example| *tableau.entry_mut(example, column) = coordinates[example * width + column]);
            *tableau.entry_mut(examples + column, column) = 1.0;
        }
        tableau
    }

    #[inline(always)]
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        self.blocks[row / LANES * self.width + column].0[row % LANES]
    }

    fn entry_mut(&mut self, row: usize, column: usize) -> &mut f64 {
        &mut self.blocks[row / LANES * self.width + column].0[row % LANES]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> + Clone {
        self.blocks[row / LANES * self.width..][..self.width].iter().map(move |lanes| lanes.0[row % LANES])
    }

    /// The row of the basis's inverse for one coordinate.
    pub fn inverse_row(&self, coordinate: usize) -> impl Iterator<Item = f64> + Clone {
        self.row(self.examples + coordinate)
    }

    pub fn normal(&self) -> impl Iterator<Item = f64> {
        (0..self.width).map(|coordinate| self.inverse_row(coordinate).sum())
    }

    /// The vector orthogonal to every basic example except this column's.
    pub fn null_vector(&self, column: usize) -> Vec<f64> {
        (0..self.width).map(|coordinate| self.entry(self.examples + coordinate, column)).collect()
    }

    /// As of the last pivot or `measure`.
    pub fn margins(&self) -> impl Iterator<Item = f64> {
        (0..self.examples).map(|example| at(&self.margins, example))
    }

    /// The first of the rows whose relative margin, times its priority, lies furthest below zero.
    pub fn most_violated(&self, priorities: &[f64]) -> Option<usize> {
        most_violated(&self.relative_margins, priorities.as_chunks().0)
    }

    /// Makes the example with the largest entry in this column basic there, if any has one.
    pub fn fill_column(&mut self, column: usize) -> bool {
        let sizes = (0..self.examples).map(|example| (self.entry(example, column).abs(), example));
        let largest = sizes.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(size, _)| *size > NEGLIGIBLE);
        largest.inspect(|&(_, example)| self.pivot(example, column)).is_some()
    }

    pub fn flip(&mut self, example: usize) {
        self.flipped[example] ^= true;
        (0..self.width).for_each(|column| *self.entry_mut(example, column) *= -1.0);
        if let Some(column) = self.basis.iter().position(|&basic| basic == example) {
            self.blocks
                .iter_mut()
                .skip(column)
                .step_by(self.width)
                .for_each(|lanes| *lanes = lanes.map(|entry| -entry));
        }
    }

    pub fn pivot(&mut self, row: usize, column: usize) {
        let pivot = self.entry(row, column);
        let reciprocal = pivot.recip();
        let block = &self.blocks[row / LANES * self.width..][..self.width];
        self.factors.iter_mut().zip(block).for_each(|(factor, lanes)| *factor = lanes.0[row % LANES] * reciprocal);
        self.factors[column] = -reciprocal;
        eliminate(&mut self.blocks, &self.factors, column, &mut self.margins, &mut self.relative_margins);
        self.basis[column] = row;
        self.determinant *= pivot.abs();
        self.pivots += 1;
    }

    /// Brings the margins up to date, by a pivot that changes nothing.
    pub fn measure(&mut self) {
        self.factors.fill(0.0);
        self.factors[0] = -1.0;
        eliminate(&mut self.blocks, &self.factors, 0, &mut self.margins, &mut self.relative_margins);
    }
}

/// Pivots and updates the margins in one pass. It uses no fused multiply-add, so every processor gets the same bits.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn eliminate(
    blocks: &mut [Vector],
    factors: &[f64],
    column: usize,
    margins: &mut [Vector],
    relative_margins: &mut [Vector],
) {
    for ((block, margins), relative_margins) in
        blocks.chunks_exact_mut(factors.len()).zip(margins).zip(relative_margins)
    {
        let leaving = std::mem::take(&mut block[column]);
        let (mut sums, mut sizes) = (Vector::default(), Vector::splat(f64::MIN_POSITIVE));
        for (entries, &factor) in block.iter_mut().zip(factors) {
            *entries -= leaving * factor;
            sums += *entries;
            sizes += entries.abs();
        }
        *margins = sums;
        *relative_margins = sums.zip(sizes, |sum, size| sum / size);
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn most_violated(relative_margins: &[Vector], priorities: &[[f64; LANES]]) -> Option<usize> {
    // Each lane keeps its least score, and the block in which that came first.
    let (mut least, mut blocks) = (Vector::default(), Vector::default());
    for (block, (&margins, &priorities)) in relative_margins.iter().zip(priorities).enumerate() {
        let scores = (margins - NEGLIGIBLE) * Vector(priorities);
        blocks = Vector::from_fn(|lane| if scores.0[lane] < least.0[lane] { block as f64 } else { blocks.0[lane] });
        least = scores.min(least);
    }
    let lowest = least.least();
    let rows =
        Vector::from_fn(
            |lane| if least.0[lane] == lowest { blocks.0[lane] * LANES as f64 + lane as f64 } else { f64::MAX },
        );
    (lowest < 0.0).then(|| rows.least() as usize)
}
