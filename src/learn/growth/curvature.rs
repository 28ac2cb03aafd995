//! The loss's second derivatives, summed block by block.

use itertools::izip;
use nalgebra::DMatrix;

use super::lanes::{add_scaled, dot};
use super::likelihood::{Block, Family, Likelihood};

/// For one output they are `gram`, and for several about `gram` times each one's share.
pub struct Curvature {
    pub gram: DMatrix<f64>,
    pub shares: Vec<f64>,
}

/// The sums from which a [`Curvature`] is made, over a part of the rows.
pub struct CurvatureSums {
    /// Only the lower triangle.
    gram: DMatrix<f64>,
    by_output: Vec<f64>,
    /// Room for one line's values times the curvatures.
    weighted: Vec<f64>,
}

impl Curvature {
    pub fn from_parts(likelihood: &Likelihood, parts: Vec<CurvatureSums>) -> Self {
        let joined = |mut sums: CurvatureSums, part: CurvatureSums| {
            sums.gram += part.gram;
            add_scaled(&mut sums.by_output, 1.0, &part.by_output);
            sums
        };
        let CurvatureSums { mut gram, by_output, .. } = parts.into_iter().reduce(joined).expect("there is a part");
        gram.fill_upper_triangle_with_lower_triangle();
        // One class gains only what the others lose, which steepens the loss.
        let classes = by_output.len() as f64;
        let all = if likelihood.family == Family::Softmax { classes / (classes - 1.0) } else { 1.0 };
        let sum: f64 = by_output.iter().sum();
        Self { gram, shares: by_output.iter().map(|own| all * (own / sum).max(1e-6)).collect() }
    }
}

impl CurvatureSums {
    pub fn new(width: usize, outputs: usize) -> Self {
        Self { gram: DMatrix::zeros(width, width), by_output: vec![f64::MIN_POSITIVE; outputs], weighted: Vec::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, block: &Block) {
        let rows = block.curvatures.len();
        add_scaled(&mut self.by_output, 1.0, &block.output_curvatures);
        self.weighted.resize(rows, 0.0);
        for (line, values) in block.values.chunks_exact(rows).enumerate() {
            for (product, value, curvature) in izip!(&mut self.weighted, values, &block.curvatures) {
                *product = value * curvature;
            }
            for (other, values) in block.values.chunks_exact(rows).enumerate().take(line + 1) {
                self.gram[(line, other)] += dot(&self.weighted, values);
            }
        }
    }
}
