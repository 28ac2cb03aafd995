//! The effects of all a category's levels at once, each shrunk toward 0 as far as its rows are few.
//!
//! A level whose rows have the slope `G` and the curvature `H` gets the effect `-G / (H + k)`. The ridge `k` is the one
//! under which the slopes of all levels are likeliest, so a column whose levels differ little is shrunk hard.

use itertools::Itertools;

use super::likelihood::{Family, Likelihood};
use super::prior::USUAL_CURVATURE;
use super::tuning::LEVEL_RIDGES;

/// An amount may differ between levels by many times its noise, so its ridge can be as small as this many rows.
const LEAST_RIDGE_FOR_AN_AMOUNT: f64 = 1e-9;
/// The sums of slopes are too coarse to show a smaller share of the variance within the levels.
const LEAST_WITHIN: f64 = 1e-6;
/// The rounds of power iteration that find the main direction in which levels differ among several classes.
const POWER_ROUNDS: usize = 8;

/// The loss's derivatives over some rows, as if those rows alone moved. A Newton step gains `slopes² / 2 curvature` nats.
#[derive(Clone)]
pub struct Derivatives {
    /// One for each output, divided by the root of its share of the curvature and of the variance.
    pub slopes: Vec<f64>,
    pub curvature: f64,
}

impl Derivatives {
    /// From the plain sums of the rows' slopes and curvatures.
    pub fn new(slopes: &[f64], curvature: f64, shares: &[f64], variance: f64) -> Self {
        let scaled = slopes.iter().zip(shares).map(|(slope, share)| slope / (share * variance).sqrt());
        Self { slopes: scaled.collect(), curvature }
    }

    pub fn none(outputs: usize) -> Self {
        Self { slopes: vec![0.0; outputs], curvature: 0.0 }
    }

    pub fn add(&mut self, other: &Self) {
        self.slopes.iter_mut().zip(&other.slopes).for_each(|(sum, slope)| *sum += slope);
        self.curvature += other.curvature;
    }

    /// The nats that are lost if these rows and the others must move together.
    pub fn loss_by_joining(&self, other: &Self) -> f64 {
        let steps =
            self.slopes.iter().zip(&other.slopes).map(|(own, its)| own / self.curvature - its / other.curvature);
        0.5 * steps.map(|apart| apart * apart).sum::<f64>() / (self.curvature.recip() + other.curvature.recip())
    }

    pub fn squared_slope(&self) -> f64 {
        self.slopes.iter().map(|slope| slope * slope).sum()
    }

    /// The nats that one Newton step gains.
    pub fn gain(&self) -> f64 {
        0.5 * self.squared_slope() / self.curvature.max(f64::MIN_POSITIVE)
    }
}

/// For an amount: what the variance holds by which the levels' slopes were divided.
#[derive(Clone, Copy, PartialEq)]
pub enum Noise {
    /// The levels' own effects too, since the fit does not have them yet.
    WithLevels,
    WithinLevels,
}

pub struct ShrunkLevels {
    /// Each level's, without the slope that all share, and with `ridge` added to its curvature.
    pub levels: Vec<Derivatives>,
    ridge: f64,
    /// The prior's precision for one level's effect on one output.
    pub precision: f64,
}

impl ShrunkLevels {
    /// `shares` has each output's share of the curvature.
    pub fn new(mut levels: Vec<Derivatives>, likelihood: &Likelihood, shares: &[f64], noise: Noise) -> Self {
        let mut all = Derivatives::none(shares.len());
        levels.iter().for_each(|level| all.add(level));
        for level in &mut levels {
            let share = level.curvature / all.curvature.max(f64::MIN_POSITIVE);
            level.slopes.iter_mut().zip(&all.slopes).for_each(|(slope, shared)| *slope -= share * shared);
        }
        let [least, most] = match likelihood.family {
            Family::Logistic | Family::Softmax | Family::Poisson => LEVEL_RIDGES,
            Family::Squared => [LEAST_RIDGE_FOR_AN_AMOUNT, LEVEL_RIDGES[1] / USUAL_CURVATURE],
        };
        let share = shares.iter().sum::<f64>() / shares.len() as f64;
        // Only the differences between classes count.
        let freedom = (shares.len() - 1).max(1) as f64;
        let sizes = levels.iter().map(|level| (level.squared_slope(), level.curvature)).collect_vec();
        let marginal_likelihood = |ridge: f64| {
            let explained: f64 = sizes.iter().map(|(squared, curvature)| squared / (curvature + ridge)).sum();
            let occam_factor: f64 = sizes.iter().map(|(_, curvature)| freedom * (curvature / ridge).ln_1p()).sum();
            let rows = likelihood.total_weight;
            match (likelihood.family, noise) {
                // The variance is fitted along with the ridge.
                (Family::Squared, Noise::WithLevels) => {
                    -rows * (1.0 - explained / rows).max(LEAST_WITHIN).ln() - occam_factor
                }
                _ => explained - occam_factor,
            }
        };
        let tried = std::iter::successors(Some(most), |precision| Some(precision / 2.5));
        let tried = tried.take_while(|precision| *precision >= least);
        let rated = tried.map(|precision| (marginal_likelihood(precision / share), precision));
        let precision = rated.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(most, |(_, precision)| precision);
        let ridge = precision / share;
        levels.iter_mut().for_each(|level| level.curvature += ridge);
        Self { levels, ridge, precision }
    }

    /// The degrees of freedom that the shrunk effects have, beside an intercept.
    pub fn freedom(&self) -> f64 {
        let own: f64 = self.levels.iter().map(|level| 1.0 - self.ridge / level.curvature).sum();
        own * (1.0 - 1.0 / self.levels.len() as f64)
    }

    /// One number for each level, in proportion to its effect. With several classes it is the effect along the
    /// direction in which the levels differ most.
    pub fn scores(&self) -> Vec<f64> {
        let along = |direction: &[f64]| {
            let score = |level: &Derivatives| {
                level.slopes.iter().zip(direction).map(|(slope, part)| slope * part).sum::<f64>() / level.curvature
            };
            self.levels.iter().map(score).collect_vec()
        };
        let strongest = self.levels.iter().max_by(|a, b| a.gain().total_cmp(&b.gain()));
        let mut direction = strongest.map(|level| level.slopes.clone()).unwrap_or_default();
        for _ in 0..if direction.len() > 1 { POWER_ROUNDS } else { 0 } {
            let scores = along(&direction);
            for (output, part) in direction.iter_mut().enumerate() {
                *part = self.levels.iter().zip(&scores).map(|(level, score)| level.slopes[output] * score).sum();
            }
            let length = direction.iter().fold(f64::MIN_POSITIVE, |length, part| length.hypot(*part));
            direction.iter_mut().for_each(|part| *part /= length);
        }
        along(&direction)
    }
}
