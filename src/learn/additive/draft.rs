//! A card's printed tests with real-valued points, and the whole points nearest to those in loss.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use crate::decimal::roundest_between;
use crate::learn::growth::{Design, Family, Fit, Ground, Sketch, Values, precision_at};
use crate::model::{OneCell, Test};
use crate::separate::Monitor;

/// Rounding may move an amount's line by this share of the errors' spread, which costs a thousandth of their variance.
const AMOUNT_SLACK: f64 = 0.03;
const MOST_SWEEPS: usize = 20;

#[derive(Clone)]
pub struct DraftLine {
    pub test: Test,
    /// As [`Sketch::sign`], for this test.
    pub sign: f64,
    pub is_required: bool,
}

pub struct Draft {
    pub lines: Vec<DraftLine>,
    pub values: Vec<Values>,
    pub fit: Fit,
}

/// For each output: its start, and each line's points for one count.
pub struct WholePoints {
    pub by_output: Vec<Vec<i64>>,
    /// About the card's loss in nats.
    pub loss: f64,
}

impl DraftLine {
    /// `is_turned` says whether the test counts where the sketch is 0.
    pub fn new(test: Test, sketch: &Sketch, is_turned: bool) -> Self {
        Self { test, sign: if is_turned { -sketch.sign() } else { sketch.sign() }, is_required: sketch.is_required }
    }
}

impl Draft {
    pub fn fitted(ground: Ground, lines: Vec<DraftLine>, start: DMatrix<f64>) -> Self {
        let values_of = |DraftLine { test, .. }: &DraftLine| {
            let column = &ground.sample.columns[test.features()[0]];
            let counts = column.values.iter().map(|&cell| test.count(OneCell::of(&column.field, cell)) as u8);
            Values { counts: counts.collect(), full: test.highest_count() }
        };
        let values: Vec<Values> = lines.par_iter().map(values_of).collect();
        let design = Design { likelihood: ground.likelihood, lines: values.iter().collect() };
        let fit = design.fit(start, &|| ground.stage.should_stop());
        Self { lines, values, fit }
    }

    pub fn design<'a>(&'a self, ground: Ground<'a>) -> Design<'a> {
        Design { likelihood: ground.likelihood, lines: self.values.iter().collect() }
    }

    /// `unit` is a point's worth in log-odds, and no line may give more than `most` points.
    ///
    /// Each output's points are rounded, and then moved one at a time while that lowers the fit's parabola.
    pub fn whole_points(&self, ground: Ground, unit: f64, most: usize) -> WholePoints {
        let design = self.design(ground);
        let curvature = design.curvature(&self.fit.coefficients);
        let mut gram = curvature.gram;
        for line in 1..design.width() {
            gram[(line, line)] +=
                ground.likelihood.outputs as f64 * precision_at(self.fit.coefficients.column(line).amax());
        }
        let worths = [1]
            .into_iter()
            .chain(self.values.iter().map(|values| values.full))
            .map(|full| unit * full as f64)
            .collect_vec();
        let mut real = self.fit.coefficients.clone();
        if ground.likelihood.family == Family::Softmax {
            // Only differences between classes count, so the lowest class of each line gets no points.
            real.column_iter_mut().for_each(|mut line| line.add_scalar_mut(-line.min()));
        } else {
            // A risk curve has a real intercept of its own, which follows the points.
            gram -= gram.column(0) * gram.row(0) / gram[(0, 0)].max(f64::MIN_POSITIVE);
        }
        let mut whole = WholePoints { by_output: Vec::new(), loss: self.fit.cost };
        for (real, share) in real.row_iter().zip(&curvature.shares) {
            let nearest = |line: usize, wanted: f64| self.allowed(line, wanted / worths[line], most);
            let mut points = (0..worths.len()).map(|line| nearest(line, real[line])).collect_vec();
            let mut errors = DVector::from_fn(worths.len(), |line, _| points[line] as f64 * worths[line] - real[line]);
            for _ in 0..MOST_SWEEPS {
                let before = points.clone();
                for line in (0..worths.len()).filter(|&line| gram[(line, line)] > 1e-9) {
                    let wanted = real[line] + errors[line] - gram.column(line).dot(&errors) / gram[(line, line)];
                    points[line] = nearest(line, wanted);
                    errors[line] = points[line] as f64 * worths[line] - real[line];
                }
                if points == before {
                    break;
                }
            }
            whole.loss += 0.5 * share * errors.dot(&(&gram * &errors));
            whole.by_output.push(points);
        }
        whole
    }

    /// Each line's amount for one count, as round as the errors allow.
    pub fn round_amounts(&self, ground: Ground) -> Vec<f64> {
        let likelihood = ground.likelihood;
        let gram = self.design(ground).curvature(&self.fit.coefficients).gram / likelihood.total_weight;
        let noise = likelihood.variance(self.fit.loss).sqrt();
        let amount = |(index, line): (usize, &DraftLine)| {
            let per_count = likelihood.spread / self.values[index].full as f64;
            let spread = (gram[(index + 1, index + 1)] - gram[(0, index + 1)].powi(2)).max(1e-12).sqrt();
            let effect = self.fit.coefficients[(0, index + 1)];
            let is_idle = effect * line.sign < 0.0 || effect.abs() < 1e-6 * noise;
            let effect = match (is_idle, line.is_required) {
                (false, _) => effect,
                (true, true) => AMOUNT_SLACK * noise * line.sign.signum(),
                (true, false) => return 0.0,
            };
            let slack = (AMOUNT_SLACK * noise / spread).min(effect.abs() / 5.0);
            roundest_between((effect - slack) * per_count, (effect + slack) * per_count)
        };
        self.lines.iter().enumerate().map(amount).collect()
    }

    /// The nearest whole points that keep a line's limits. Place 0 is the intercept.
    fn allowed(&self, place: usize, wanted: f64, most: usize) -> i64 {
        let Some(line) = place.checked_sub(1).map(|index| &self.lines[index]) else { return wanted.round() as i64 };
        let sign = if line.sign == 0.0 { wanted.signum() } else { line.sign };
        let size =
            ((wanted * sign).round() as usize).min(most / line.test.highest_count()).max(line.is_required.into());
        sign as i64 * size as i64
    }
}
