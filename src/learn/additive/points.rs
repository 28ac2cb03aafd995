//! The whole points nearest in loss to a draft's real ones.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::draft::Draft;
use crate::learn::growth::{Design, Family, FitContext};

const MOST_SWEEPS: usize = 20;
/// How often each class may try to improve its points, and the multiplications that all tries may take.
const MOST_TURNS: usize = 6;
const MOST_MENDING_WORK: usize = 1 << 27;

pub struct WholePoints {
    /// For each output: its start, and each line's points for one count.
    pub by_output: Vec<Vec<i64>>,
    /// About the card's loss in nats.
    pub loss: f64,
}

/// Rounds a draft's coefficients. A *place* is a coefficient's index: 0 is the intercept, and the lines follow.
struct Rounding<'a> {
    draft: &'a Draft,
    design: Design<'a>,
    /// For each place, the coefficient that one point stands for.
    worths: DVector<f64>,
    most: usize,
    is_scaled: bool,
}

impl WholePoints {
    /// `unit` is a point's worth in log-odds, and no line may give more than `most` points.
    pub fn new(context: FitContext, draft: &Draft, unit: f64, most: usize) -> Self {
        let design = draft.design(context);
        let fulls = [1].into_iter().chain(draft.values.iter().map(|values| values.full));
        let worths = DVector::from_iterator(design.width(), fulls.map(|full| unit * full as f64));
        let rounding = Rounding { draft, design, worths, most, is_scaled: context.sample.task.scaling.is_some() };
        if context.likelihood.family == Family::Softmax { rounding.for_classes() } else { rounding.for_a_risk() }
    }
}

impl Rounding<'_> {
    /// A risk curve has a real intercept and slope of its own, which follow the points. A scale fixes the slope.
    fn for_a_risk(&self) -> WholePoints {
        let fit = &self.draft.fit;
        let mut gram = self.design.parabola(&fit.coefficients).gram;
        gram -= gram.column(0) * gram.row(0) / gram[(0, 0)].max(f64::MIN_POSITIVE);
        // The intercept follows freely, so it costs nothing. Rounding noise here would make zero points look perfect.
        gram.fill_row(0, 0.0);
        gram.fill_column(0, 0.0);
        let real = fit.coefficients.row(0).transpose();
        let points = self.rounded(&real, &gram);
        let whole = self.coefficients(&points);
        let product = |left: &DVector<f64>, right: &DVector<f64>| left.dot(&(&gram * right));
        let kept = if self.is_scaled {
            2.0 * product(&whole, &real) - product(&whole, &whole)
        } else {
            product(&whole, &real).max(0.0).powi(2) / product(&whole, &whole).max(f64::MIN_POSITIVE)
        };
        WholePoints { by_output: vec![points], loss: fit.cost + 0.5 * (product(&real, &real) - kept) }
    }

    /// Coarse points lie far from the fit, where its parabola no longer holds. So each class in turn takes a rounded
    /// Newton step from the whole points, which stands if the true loss falls.
    fn for_classes(&self) -> WholePoints {
        let mut real = self.draft.fit.coefficients.clone();
        let gram = self.design.parabola(&real).gram;
        // Only differences between classes count, so the lowest class of each line gets no points.
        real.column_iter_mut().for_each(|mut line| line.add_scalar_mut(-line.min()));
        let mut by_class = real.row_iter().map(|own| self.rounded(&own.transpose(), &gram)).collect_vec();

        let classes = by_class.len();
        let parabola_at = |by_class: &[Vec<i64>]| {
            let rows = by_class.iter().map(|points| self.coefficients(points).transpose()).collect_vec();
            let mut coefficients = DMatrix::from_rows(&rows);
            coefficients.column_iter_mut().for_each(|mut line| line.add_scalar_mut(-line.mean()));
            self.design.parabola(&coefficients)
        };
        let mut here = parabola_at(&by_class);
        let mut settled = 0;
        for class in (0..classes).cycle().take((MOST_MENDING_WORK / self.design.work()).min(MOST_TURNS * classes)) {
            let own = self.coefficients(&by_class[class]);
            let step = here.newton_step.row(class).transpose();
            let proposals = [1.0, 0.5].map(|length| self.rounded(&(&own + &step * length), &here.gram));
            let better = proposals.into_iter().dedup().filter(|points| *points != by_class[class]).find_map(|points| {
                let mut moved = by_class.clone();
                moved[class] = points;
                Some(parabola_at(&moved)).filter(|there| there.loss < here.loss).map(|there| (moved, there))
            });
            settled = if better.is_some() { 0 } else { settled + 1 };
            (by_class, here) = better.unwrap_or((by_class, here));
            if settled == classes {
                break;
            }
        }
        for (line, place) in self.draft.lines.iter().zip(1..) {
            let least = by_class.iter().map(|points| points[place]).min().unwrap_or(0);
            by_class.iter_mut().for_each(|points| points[place] -= least);
            if line.is_required && by_class.iter().all(|points| points[place] == 0) {
                by_class[real.column(place).imax()][place] = 1;
            }
        }
        WholePoints { by_output: by_class, loss: here.loss }
    }

    fn coefficients(&self, points: &[i64]) -> DVector<f64> {
        self.worths.map_with_location(|place, _, worth| worth * points[place] as f64)
    }

    /// Rounds, and then moves one place at a time while that lowers the parabola around `real`.
    fn rounded(&self, real: &DVector<f64>, gram: &DMatrix<f64>) -> Vec<i64> {
        let mut points = (0..real.len()).map(|place| self.nearest(place, real[place])).collect_vec();
        let mut errors = self.coefficients(&points) - real;
        for _ in 0..MOST_SWEEPS {
            let before = points.clone();
            for place in (0..real.len()).filter(|&place| gram[(place, place)] > 1e-9) {
                let wanted = real[place] + errors[place] - gram.column(place).dot(&errors) / gram[(place, place)];
                points[place] = self.nearest(place, wanted);
                errors[place] = points[place] as f64 * self.worths[place] - real[place];
            }
            if points == before {
                break;
            }
        }
        points
    }

    /// The points nearest to a coefficient that keep its line's limits.
    fn nearest(&self, place: usize, coefficient: f64) -> i64 {
        let wanted = coefficient / self.worths[place];
        let Some(line) = place.checked_sub(1).map(|index| &self.draft.lines[index]) else {
            return wanted.round() as i64;
        };
        let most = self.most / line.test.highest_count();
        if self.design.likelihood.family == Family::Softmax {
            return (wanted.round() as usize).min(most) as i64;
        }
        let sign = if line.sign == 0.0 { wanted.signum() } else { line.sign };
        sign as i64 * ((wanted * sign).round() as usize).min(most).max(line.is_required.into()) as i64
    }
}
