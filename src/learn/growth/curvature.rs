//! The loss's second derivatives, summed block by block.

use itertools::izip;
use nalgebra::DMatrix;

use super::likelihood::{Block, Family, Likelihood};
use crate::lanes::{add_scaled, dot};

/// A class's own curvature leaves out that the others lose what it gains. Between two classes that doubles it.
const RIVALRY: f64 = 1.5;

/// For each output they are about its gram matrix times its share.
pub struct Curvature {
    /// One for each output, or one that all share.
    pub grams: Vec<DMatrix<f64>>,
    pub shares: Vec<f64>,
}

/// The sums from which a [`Curvature`] is made, over a part of the rows.
pub struct CurvatureSums {
    /// Only their lower triangles.
    grams: Vec<DMatrix<f64>>,
    by_output: Vec<f64>,
    /// Room for one line's values times the curvatures.
    weighted: Vec<f64>,
}

impl Curvature {
    pub fn from_parts(likelihood: &Likelihood, parts: Vec<CurvatureSums>) -> Self {
        let joined = |mut sums: CurvatureSums, part: CurvatureSums| {
            izip!(&mut sums.grams, part.grams).for_each(|(sum, own)| *sum += own);
            add_scaled(&mut sums.by_output, 1.0, &part.by_output);
            sums
        };
        let CurvatureSums { mut grams, by_output, .. } = parts.into_iter().reduce(joined).expect("there is a part");
        grams.iter_mut().for_each(DMatrix::fill_upper_triangle_with_lower_triangle);
        let shares = if grams.len() > 1 { vec![RIVALRY; grams.len()] } else { shares(likelihood, &by_output) };
        Self { grams, shares }
    }
}

/// Each output's share of a row's curvature, from each one's sum over the rows.
pub fn shares(likelihood: &Likelihood, by_output: &[f64]) -> Vec<f64> {
    // One class gains only what the others lose, which steepens the loss.
    let classes = by_output.len() as f64;
    let all = if likelihood.family == Family::Softmax { classes / (classes - 1.0) } else { 1.0 };
    let sum: f64 = by_output.iter().sum();
    by_output.iter().map(|own| all * (own / sum).max(1e-6)).collect()
}

impl CurvatureSums {
    /// `grams` is 1, or the number of outputs.
    pub fn new(width: usize, outputs: usize, grams: usize) -> Self {
        Self {
            grams: vec![DMatrix::zeros(width, width); grams],
            by_output: vec![f64::MIN_POSITIVE; outputs],
            weighted: Vec::new(),
        }
    }

    /// With `is_rough`, lines count as if they were uncorrelated within the block. That takes a fraction of the time.
    #[inline(always)]
    pub fn add(&mut self, block: &Block, is_rough: bool) {
        let rows = block.curvatures.len();
        add_scaled(&mut self.by_output, 1.0, &block.output_curvatures);
        self.weighted.resize(rows, 0.0);
        let curvatures = if self.grams.len() > 1 { &block.class_curvatures } else { &block.curvatures };
        for (gram, curvatures) in self.grams.iter_mut().zip(curvatures.chunks_exact(rows)) {
            if is_rough {
                add_roughly(gram, &block.values, curvatures);
                continue;
            }
            for (line, values) in block.values.chunks_exact(rows).enumerate() {
                for (product, value, curvature) in izip!(&mut self.weighted, values, curvatures) {
                    *product = value * curvature;
                }
                for (other, values) in block.values.chunks_exact(rows).enumerate().take(line + 1) {
                    gram[(line, other)] += dot(&self.weighted, values);
                }
            }
        }
    }
}

/// `values` has the intercept's ones, and then line after line.
fn add_roughly(gram: &mut DMatrix<f64>, values: &[f64], curvatures: &[f64]) {
    let by_line = values.chunks_exact(curvatures.len());
    let sums: Vec<f64> = by_line.clone().map(|values| dot(values, curvatures)).collect();
    for (line, (values, mut column)) in by_line.zip(gram.column_iter_mut()).enumerate() {
        column[line] += izip!(values, curvatures).map(|(value, curvature)| value * value * curvature).sum::<f64>();
        let mean = sums[line] / sums[0].max(f64::MIN_POSITIVE);
        add_scaled(&mut column.as_mut_slice()[line + 1..], mean, &sums[line + 1..]);
    }
}
