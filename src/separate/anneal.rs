//! Local search for a better separator: simulated annealing with exact line searches.
//!
//! As the normal moves in one direction, the errors change only where an example changes sides. Sorting those crossings
//! gives the errors at every step length, and the next step is sampled from that distribution.

use fastrand::Rng;
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::examples::dot;
use super::{Examples, Separator, Weight};

/// The band is the examples nearest to the separator, up to this many. The rest rarely change sides and are ignored.
const BAND_SIZE: usize = 2048;

/// Anneals for about `effort` multiplications, changing only the features of `groups`. `None` unless it beats `from`.
pub fn improve(
    examples: &Examples,
    from: &Separator,
    groups: &[usize],
    effort: usize,
    seed: u64,
    should_stop: &dyn Fn() -> bool,
) -> Option<Separator> {
    let columns: Vec<usize> =
        examples.features_of(groups.iter().copied()).into_iter().chain([examples.width() - 1]).collect();
    let mut annealer = Annealer::new(examples, from, &columns, Rng::with_seed(seed))?;
    let moves = effort / (annealer.weights.len() * (columns.len() + 40) + columns.len().pow(2));
    let typical_weight =
        annealer.weights.iter().sorted().nth(annealer.weights.len() / 2).map_or(1.0, |&weight| weight as f64);
    let initial_temperature = typical_weight * (0.15 + 0.5 * annealer.rng.f64());
    for done in (0..moves).take_while(|done| done % 16 != 0 || !should_stop()) {
        annealer.step(initial_temperature * (1.0 - 0.75 * done as f64 / moves as f64));
    }
    let mut normal = vec![0.0; examples.width()];
    columns.iter().zip(annealer.best?).for_each(|(&column, weight)| normal[column] = weight);
    Some(examples.separator(normal)).filter(|found| found.errors < from.errors)
}

struct Annealer {
    /// Each example of the band times the sign of its class, so that a positive margin means a correct example.
    signed: Vec<f64>,
    weights: Vec<Weight>,
    /// Maps isotropic noise to directions that move the band's margins about equally.
    whitening: DMatrix<f64>,
    /// How far a margin may move before examples outside the band would matter.
    reach: f64,
    normal: DVector<f64>,
    margins: Vec<f64>,
    least_errors: Weight,
    best: Option<Vec<f64>>,
    rng: Rng,
}

impl Annealer {
    fn new(examples: &Examples, from: &Separator, columns: &[usize], rng: Rng) -> Option<Self> {
        let mut band: Vec<(f64, usize)> =
            (0..examples.len()).map(|example| (dot(examples.example(example), &from.normal).abs(), example)).collect();
        let mut reach = f64::INFINITY;
        if band.len() > BAND_SIZE {
            band.select_nth_unstable_by(BAND_SIZE, |a, b| a.0.total_cmp(&b.0));
            (reach, _) = band[BAND_SIZE];
            band.truncate(BAND_SIZE);
        }
        let signed_example = |example: usize| {
            columns.iter().map(move |&column| examples.sign(example) * examples.example(example)[column])
        };
        let signed: Vec<f64> = band.iter().flat_map(|&(_, example)| signed_example(example)).collect();
        let weights: Vec<Weight> = band.iter().map(|&(_, example)| examples.weights[example].abs()).collect();
        let matrix = DMatrix::from_column_slice(columns.len(), band.len(), &signed);
        let mut scatter = &matrix * matrix.transpose() / band.len().max(1) as f64;
        (0..columns.len()).for_each(|index| scatter[(index, index)] += 1e-3);
        let whitening = scatter.cholesky()?.l().transpose().try_inverse()?;
        let normal = DVector::from_iterator(columns.len(), columns.iter().map(|&column| from.normal[column]));
        let margins: Vec<f64> =
            signed.chunks_exact(columns.len()).map(|example| dot(example, normal.as_slice())).collect();
        let least_errors =
            margins.iter().zip(&weights).filter(|(margin, _)| **margin <= 0.0).map(|(_, weight)| weight).sum();
        Some(Self { signed, weights, whitening, reach, normal, margins, least_errors, best: None, rng })
    }

    fn step(&mut self, temperature: f64) {
        let width = self.normal.len();
        let noise = DVector::from_fn(width, |_, _| self.rng.f64() - 0.5).normalize();
        let direction = &self.whitening * noise;
        let slopes = self.signed.chunks_exact(width).map(|example| dot(example, direction.as_slice())).collect_vec();
        let spread = (dot(&self.margins, &self.margins) / self.margins.len() as f64).sqrt();
        // `spread` and `span` are in units of margin, since the whitened direction moves a typical margin by 1.
        let span = (0.5 * spread).min(self.reach / 4.0) * self.rng.f64().powi(2);

        let mut crossings = Vec::new();
        let mut errors = 0;
        for ((&margin, &slope), &weight) in self.margins.iter().zip(&slopes).zip(&self.weights) {
            let wrong_at_first = margin - span * slope <= 0.0;
            errors += Weight::from(wrong_at_first) * weight;
            if wrong_at_first != (margin + span * slope <= 0.0) {
                crossings.push((-margin / slope, if wrong_at_first { -weight } else { weight }));
            }
        }
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        crossings.push((span, 0));

        // Sample an interval between crossings with probability proportional to length * exp(-errors / temperature).
        // Each interval draws an exponential variate with that rate, and the smallest wins. `clock` is its logarithm.
        let mut from = -span;
        let mut earliest = f64::INFINITY;
        let mut stride = 0.0;
        for &(to, change) in &crossings {
            if to - from > 1e-9 * span {
                if errors < self.least_errors {
                    self.least_errors = errors;
                    self.best = Some((&self.normal + &direction * from.midpoint(to)).as_slice().to_vec());
                }
                let clock = (errors - self.least_errors) as f64 / temperature
                    + (-(1.0 - self.rng.f64()).ln() / (to - from)).ln();
                if clock < earliest {
                    earliest = clock;
                    stride = from + (to - from) * self.rng.f64();
                }
            }
            from = to;
            errors += change;
        }
        self.normal.axpy(stride, &direction, 1.0);
        self.margins.iter_mut().zip(&slopes).for_each(|(margin, slope)| *margin += stride * slope);
    }
}
