//! What a fit leaves over, and how much of it a further line promises to explain.
//!
//! The promise is the gain of one Newton step in which the present lines are free to follow:
//! `(c'g)^2 / 2(c'Hc - c'HX (X'HX)^-1 X'Hc + ridge)` for a line `c`, present lines `X`, slopes `g` and curvatures `H`.

use std::ops::Range;

use multiversion::multiversion;
use nalgebra::DMatrix;

use super::binning::Binned;
use super::curvature::{Curvature, CurvatureSums};
use super::design::{Design, blocks};
use super::fit::Fit;
use super::levels::Derivatives;
use super::likelihood::Block;
use super::prior::Prior;
use crate::lanes::{add_scaled, dot};
use crate::learn::run::Stage;

/// One vector instruction adds so many of a row's figures to its bin.
const LANES: usize = 16;
type Lanes = [f32; LANES];

pub struct Residuals {
    /// In parts. For each row: its curvature times 1 and times each line's value, and then its slopes.
    parts: Vec<Vec<Lanes>>,
    lanes_per_row: usize,
    /// The intercept and the lines.
    width: usize,
    /// Takes products with the lines to products with an orthonormal basis of theirs.
    whitening: DMatrix<f64>,
    /// As in [`Curvature`].
    pub shares: Vec<f64>,
    /// The precision of the usual prior.
    pub usual_ridge: f64,
    variance: f64,
}

/// The sums over some rows, each counted by a line's value there.
#[derive(Clone)]
pub struct Sums {
    /// `c'Hc`.
    curvature: f64,
    /// The whitened `X'Hc`, and then `c'g`.
    products: Vec<f64>,
}

impl Sums {
    pub fn add(&mut self, value: f64, bin: &Self) {
        self.curvature += value * value * bin.curvature;
        add_scaled(&mut self.products, value, &bin.products);
    }

    /// The same sums, with the line's value in one bin moved.
    pub fn with_value_moved(&self, bin: &Self, from: f64, to: f64) -> Self {
        let mut sums = self.clone();
        sums.curvature += (to * to - from * from) * bin.curvature;
        add_scaled(&mut sums.products, to - from, &bin.products);
        sums
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.curvature = other.curvature;
        self.products.copy_from_slice(&other.products);
    }
}

impl Residuals {
    pub fn new(design: &Design, fit: &Fit, stage: Stage) -> Self {
        let width = design.width();
        let lanes_per_row = (width + design.likelihood.outputs).div_ceil(LANES);
        let (parts, sums) = design.at(&fit.coefficients, |design, _| {
            design.by_parts(|rows| figures_of(design, fit, rows, lanes_per_row, stage)).into_iter().unzip()
        });
        let curvature = Curvature::from_parts(design.likelihood, sums);
        let mut whitening = DMatrix::identity(width, width);
        design.factors(&curvature, &fit.coefficients, &design.priors())[0]
            .l()
            .solve_lower_triangular_mut(&mut whitening);
        Self {
            parts,
            lanes_per_row,
            width,
            whitening,
            shares: curvature.shares,
            usual_ridge: Prior::usual(design.likelihood).precision,
            variance: design.likelihood.variance(fit.loss),
        }
    }

    /// For each row, the loss's slope and curvature in nats, as its scores move by these effects.
    pub fn along(&self, effects: &[f64]) -> Vec<[f64; 2]> {
        let steepness: f64 = effects.iter().zip(&self.shares).map(|(effect, share)| effect * effect * share).sum();
        let per_variance = self.variance.recip();
        let of_row = |row: &[f32]| {
            let slope: f64 =
                row[self.width..].iter().zip(effects).map(|(&slope, effect)| f64::from(slope) * effect).sum();
            [slope * per_variance, f64::from(row[0]) * steepness * per_variance]
        };
        let mut by_row = Vec::with_capacity(self.parts.iter().map(Vec::len).sum::<usize>() / self.lanes_per_row);
        for part in &self.parts {
            by_row.extend(part.as_flattened().chunks_exact(self.lanes_per_row * LANES).map(of_row));
        }
        by_row
    }

    pub fn nothing(&self) -> Sums {
        Sums { curvature: 0.0, products: vec![0.0; self.width + self.shares.len()] }
    }

    pub fn by_bin(&self, binned: &Binned) -> Vec<Sums> {
        let mut histogram = vec![[0.0; LANES]; binned.bins() * self.lanes_per_row];
        let mut bins = &binned.bin_of_row[..];
        for part in &self.parts {
            let (own, later) = bins.split_at(part.len() / self.lanes_per_row);
            add_rows(&mut histogram, own, part, self.lanes_per_row);
            bins = later;
        }
        let whitened = |figures: &[f32]| {
            let mut sums = Sums { curvature: f64::from(figures[0]), ..self.nothing() };
            let (lines, slopes) = sums.products.split_at_mut(self.width);
            for (column, &product) in self.whitening.as_slice().chunks_exact(self.width).zip(figures) {
                add_scaled(lines, f64::from(product), column);
            }
            slopes.iter_mut().zip(&figures[self.width..]).for_each(|(slope, &figure)| *slope = f64::from(figure));
            sums
        };
        histogram.as_flattened().chunks_exact(self.lanes_per_row * LANES).map(whitened).collect()
    }

    pub fn derivatives(&self, bin: &Sums) -> Derivatives {
        Derivatives::new(&bin.products[self.width..], bin.curvature, &self.shares, self.variance)
    }

    /// In nats, under a prior of precision `ridge`. It is negative if the line's effect would go against `sign`, which
    /// is 1, -1, or 0 for either.
    pub fn promise(&self, sums: &Sums, ridge: f64, sign: f64) -> f64 {
        let (lines, slopes) = sums.products.split_at(self.width);
        // The floor covers what the histograms lose to rounding.
        let unexplained = (sums.curvature - dot(lines, lines)).max(0.0) + 1e-4 * sums.curvature + 1e-12;
        let gains = slopes.iter().zip(&self.shares).map(|(slope, share)| slope * slope / (share * unexplained + ridge));
        let gain = 0.5 * gains.sum::<f64>() / self.variance;
        if sign * slopes[0] > 0.0 { -gain } else { gain }
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn figures_of(
    design: &Design,
    fit: &Fit,
    all: Range<usize>,
    lanes_per_row: usize,
    stage: Stage,
) -> (Vec<Lanes>, CurvatureSums) {
    let stride = lanes_per_row * LANES;
    let mut figures = vec![[0.0; LANES]; all.len() * lanes_per_row];
    let mut sums = CurvatureSums::new(design.width(), design.likelihood.outputs, 1);
    let mut block = Block::default();
    for rows in blocks(all.clone()) {
        design.score(&fit.coefficients, rows.clone(), &mut block);
        design.likelihood.rate(rows.clone(), &mut block);
        sums.add(&block, design.must_hurry(stage));
        let own = &mut figures.as_flattened_mut()[(rows.start - all.start) * stride..];
        for (line, values) in block.values.chunks_exact(rows.len()).enumerate() {
            for ((row, value), curvature) in own.chunks_exact_mut(stride).zip(values).zip(&block.curvatures) {
                row[line] = (value * curvature) as f32;
            }
        }
        for (output, slopes) in block.scores.chunks_exact(rows.len()).enumerate() {
            for (row, &slope) in own.chunks_exact_mut(stride).zip(slopes) {
                row[design.width() + output] = slope as f32;
            }
        }
    }
    (figures, sums)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_rows(histogram: &mut [Lanes], bins: &[u8], rows: &[Lanes], lanes_per_row: usize) {
    let add = |sums: &mut Lanes, row: &Lanes| *sums = std::array::from_fn(|lane| sums[lane] + row[lane]);
    if lanes_per_row == 1 {
        return bins.iter().zip(rows).for_each(|(&bin, row)| add(&mut histogram[usize::from(bin)], row));
    }
    for (&bin, row) in bins.iter().zip(rows.chunks_exact(lanes_per_row)) {
        histogram[usize::from(bin) * lanes_per_row..].iter_mut().zip(row).for_each(|(sums, row)| add(sums, row));
    }
}
