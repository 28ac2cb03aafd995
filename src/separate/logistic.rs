//! Ridge logistic regression by Newton's method: the usual first guess at a separator.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::examples::{CHUNK, dot};

/// The Hessian only sets the step's direction, so it is estimated from about this many examples.
const HESSIAN_SAMPLE: usize = 1 << 15;

pub struct Regression<'a> {
    /// Row-major. The last coordinate of each example is 1, for the intercept.
    pub examples: &'a [f64],
    /// The weight of the negative and of the positive class at each example.
    pub classes: &'a [[f64; 2]],
    /// The penalty is `ridge / 2` times the sum of the squared coefficients, without the intercept.
    pub ridge: f64,
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub coefficients: Vec<f64>,
    /// The negative log-likelihood plus the ridge penalty.
    pub loss: f64,
}

pub fn probability(score: f64) -> f64 {
    1.0 / (1.0 + (-score).exp())
}

impl Regression<'_> {
    /// Improves on `start` until a step gains less than `precision`, or until told to stop.
    pub fn fit(&self, start: Vec<f64>, precision: f64, should_stop: &dyn Fn() -> bool) -> Fit {
        let mut coefficients = start;
        let (mut loss, mut gradient) = self.loss_and_gradient(&coefficients);
        for _ in 0..50 {
            let Some(factors) = self.hessian(&coefficients).cholesky() else { break };
            let step = factors.solve(&gradient);
            if step.dot(&gradient) < precision {
                break;
            }
            let better = (0..20).take_while(|&halvings| halvings == 0 || !should_stop()).find_map(|halvings| {
                let moved: Vec<f64> =
                    coefficients.iter().zip(&step).map(|(at, by)| at - by * 0.5_f64.powi(halvings)).collect();
                let (new_loss, new_gradient) = self.loss_and_gradient(&moved);
                (new_loss < loss).then_some((moved, new_loss, new_gradient))
            });
            let Some(better) = better else { break };
            (coefficients, loss, gradient) = better;
            if should_stop() {
                break;
            }
        }
        Fit { coefficients, loss }
    }

    fn loss_and_gradient(&self, coefficients: &[f64]) -> (f64, DVector<f64>) {
        let width = coefficients.len();
        let part = |(examples, classes): (&[f64], &[[f64; 2]])| {
            let mut loss = 0.0;
            let mut gradient = DVector::zeros(width);
            for (example, &[negative, positive]) in examples.chunks_exact(width).zip(classes) {
                let score = dot(example, coefficients);
                let odds = (-score.abs()).exp();
                loss +=
                    (negative + positive) * odds.ln_1p() + score.abs() * if score > 0.0 { negative } else { positive };
                let risk = if score > 0.0 { 1.0 } else { odds } / (1.0 + odds);
                let slope = (negative + positive) * risk - positive;
                gradient
                    .as_mut_slice()
                    .iter_mut()
                    .zip(example)
                    .for_each(|(sum, coordinate)| *sum += slope * coordinate);
            }
            (loss, gradient)
        };
        let parts: Vec<_> = match self.classes.len() {
            ..=CHUNK => vec![part((self.examples, self.classes))],
            _ => self.examples.par_chunks(CHUNK * width).zip(self.classes.par_chunks(CHUNK)).map(part).collect(),
        };
        let slopes = &coefficients[..width - 1];
        let penalty = DVector::from_iterator(width, slopes.iter().map(|slope| self.ridge * slope).chain([0.0]));
        let start = (0.5 * self.ridge * dot(slopes, slopes), penalty);
        parts
            .into_iter()
            .fold(start, |(loss, gradient), (more_loss, more_gradient)| (loss + more_loss, gradient + more_gradient))
    }

    fn hessian(&self, coefficients: &[f64]) -> DMatrix<f64> {
        let width = coefficients.len();
        let wanted = HESSIAN_SAMPLE.min((1 << 30) / (width * width)).max(2 * width);
        let stride = self.classes.len() / wanted + 1;
        let sample = self.examples.chunks_exact(width).zip(self.classes).step_by(stride);
        let mut scaled = Vec::with_capacity(sample.len() * width);
        for (example, [negative, positive]) in sample {
            let risk = probability(dot(example, coefficients));
            let root = (stride as f64 * (negative + positive) * risk * (1.0 - risk)).sqrt();
            scaled.extend(example.iter().map(|coordinate| coordinate * root));
        }
        let scaled = DMatrix::from_vec(width, scaled.len() / width, scaled);
        let mut hessian = &scaled * scaled.transpose();
        for index in 0..width {
            // The floor keeps the matrix invertible when columns repeat or a class is absent.
            hessian[(index, index)] *= 1.0 + 1e-10;
            hessian[(index, index)] += 1e-9 + if index + 1 < width { self.ridge } else { 0.0 };
        }
        hessian
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_indicator_fits_the_rate_of_each_group() {
        let regression = Regression { examples: &[0.0, 1.0, 1.0, 1.0], classes: &[[9.0, 1.0], [1.0, 3.0]], ridge: 0.0 };
        let fit = regression.fit(vec![0.0; 2], 1e-12, &|| false);
        assert!((probability(fit.coefficients[1]) - 0.1).abs() < 1e-5);
        assert!((probability(fit.coefficients[0] + fit.coefficients[1]) - 0.75).abs() < 1e-5);
    }
}
