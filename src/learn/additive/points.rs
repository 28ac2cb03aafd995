//! Whole points for a draft's real effects, and what one point is worth.

use itertools::{Itertools, izip};

use super::draft::{Draft, DraftColumn};
use crate::learn::averages::rounded_together;
use crate::learn::request::Direction;
use crate::model::Scaling;

/// Each trial scales the widest column to this multiple of `max_points`. Above 1 its ends are clipped, which under a
/// tight limit leaves points for the other columns.
const TRIAL_SPANS: [f64; 9] = [1.0, 0.9, 0.8, 1.2, 1.5, 2.0, 2.7, 3.7, 5.0];
/// A later trial must lose so many nats less, so that the widest column usually spans `max_points`.
const CLEAR_GAIN: f64 = 0.3;
/// A point is worth at least so much in log-odds, since finer ones tell a reader nothing.
const LEAST_UNIT: f64 = 0.05;
/// The shifts of a column's effects that are tried before they are rounded.
const SHIFTS: usize = 11;
/// The most points of a scaled score that one point of the card may stand for.
const MOST_STEP: f64 = 10_000.0;

#[derive(Clone)]
pub struct WholePoints {
    /// For each column, output and attribute. They are 0 to `max_points`.
    pub columns: Vec<Vec<Vec<i64>>>,
    /// What one point is worth, in log-odds, log-rates or standard deviations of an amount.
    pub unit: f64,
    /// For each output, the score of a row without points.
    pub intercepts: Vec<f64>,
    /// About the loss that the rounding adds, with each column taken alone.
    pub loss: f64,
    /// The worth of a point at which that loss would be least, and the loss there.
    pub best_unit: (f64, f64),
}

/// The spread of a column's points and effects around their means, with each attribute counted by its curvature.
#[derive(Clone, Copy, Default)]
struct Moments {
    points: f64,
    mixed: f64,
    effects: f64,
    /// That of the effects less the points, which the other three would give only with much rounding error.
    errors: f64,
    /// The mean of the effects, less that of the points.
    shift: f64,
}

impl WholePoints {
    pub fn new(draft: &Draft, unit: f64, max_points: i64) -> Self {
        let mut intercepts = draft.intercepts.clone();
        let mut all = Moments::default();
        let mut columns = Vec::new();
        for column in &draft.columns {
            let scaled =
                column.effects.iter().map(|own| own.iter().map(|effect| effect / unit).collect_vec()).collect_vec();
            let mut points = izip!(&scaled, &column.curvatures)
                .map(|(own, curvatures)| rounded(own, curvatures, max_points))
                .collect_vec();
            give_a_point_if_required(column, &mut points);
            for (intercept, points, scaled, curvatures) in izip!(&mut intercepts, &points, &scaled, &column.curvatures)
            {
                let own = Moments::new(points, scaled, curvatures);
                *intercept += unit * own.shift;
                all.add(own);
            }
            columns.push(points);
        }
        let slope = if all.mixed > 0.0 { all.mixed / all.points } else { 1.0 };
        let loss = |squares: f64| 0.5 * unit * unit * squares;
        let at_slope = all.effects - 2.0 * slope * all.mixed + slope * slope * all.points;
        Self { columns, unit, loss: loss(all.errors), best_unit: (slope * unit, loss(at_slope)), intercepts }
    }

    /// One for each value of a point that is worth a try, with the widest column at `max_points` first.
    pub fn trials(draft: &Draft, max_points: usize, scaling: Option<Scaling>) -> impl Iterator<Item = Self> {
        let widest = draft.widest_span();
        let units = TRIAL_SPANS.into_iter().map(move |share| (widest / (share * max_points as f64)).max(LEAST_UNIT));
        // On a scale, a point of the card is a whole number of the score's.
        let on_scale =
            move |unit: f64| scaling.map_or(unit, |own| (unit / own.unit()).ceil().min(MOST_STEP) * own.unit());
        units.map(on_scale).unique_by(|unit| unit.to_bits()).map(move |unit| Self::new(draft, unit, max_points as i64))
    }

    /// For two classes, a rate or a time to an event. Without a scale, the curve has a slope of its own, which follows the points.
    pub fn for_a_risk(draft: &Draft, max_points: usize, scaling: Option<Scaling>) -> Self {
        let with_own_slope = |points: Self| match (scaling, points.best_unit) {
            (None, (unit, loss)) => Self { unit, loss, ..points },
            (Some(_), _) => points,
        };
        let better = |best: Self, next: Self| if next.loss < best.loss - CLEAR_GAIN { next } else { best };
        Self::trials(draft, max_points, scaling).map(with_own_slope).reduce(better).expect("there is a trial")
    }

    /// Gives each attribute without evidence its column's mean points, and starts each column at 0.
    /// Returns the points that this takes from every row, for each output.
    pub fn settle_averages(&mut self, draft: &Draft) -> Vec<i64> {
        let settle = |output: usize| {
            let averages = izip!(&draft.columns, self.toward(output)).map(|(column, points)| column.average(points));
            let averages = averages.collect_vec();
            for (column, by_output, mean, average) in
                izip!(&draft.columns, &mut self.columns, rounded_together(&averages), &averages)
            {
                for (points, &is_average) in izip!(&mut by_output[output], &column.is_average) {
                    *points = if is_average { mean } else { *points } - average.least;
                }
            }
            averages.iter().map(|average| average.least).sum()
        };
        (0..draft.intercepts.len()).map(settle).collect()
    }

    /// For each column, the points of its attributes toward one output.
    pub fn toward(&self, output: usize) -> impl Iterator<Item = &Vec<i64>> + Clone {
        self.columns.iter().map(move |by_output| &by_output[output])
    }
}

impl Moments {
    fn new(points: &[i64], effects: &[f64], curvatures: &[f64]) -> Self {
        let total = curvatures.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mean_points =
            izip!(points, curvatures).map(|(&own, curvature)| own as f64 * curvature).sum::<f64>() / total;
        let mean_effect = izip!(effects, curvatures).map(|(own, curvature)| own * curvature).sum::<f64>() / total;
        let mut moments = Self { shift: mean_effect - mean_points, ..Self::default() };
        for (&points, effect, curvature) in izip!(points, effects, curvatures) {
            let [points, effect] = [points as f64 - mean_points, effect - mean_effect];
            moments.points += curvature * points * points;
            moments.mixed += curvature * points * effect;
            moments.effects += curvature * effect * effect;
            moments.errors += curvature * (effect - points).powi(2);
        }
        moments
    }

    fn add(&mut self, other: Self) {
        self.points += other.points;
        self.mixed += other.mixed;
        self.effects += other.effects;
        self.errors += other.errors;
    }
}

/// The whole points from 0 to `most` that follow `effects` best, up to a shift. Their order is that of the effects,
/// so a direction that the effects keep is kept.
fn rounded(effects: &[f64], curvatures: &[f64], most: i64) -> Vec<i64> {
    let (&least, &greatest) = effects.iter().minmax().into_option().unwrap_or((&0.0, &0.0));
    // If the effects span too much, the shifts run from clipping only the top to clipping only the bottom.
    let ends = [least, least.max(greatest - most as f64)];
    let share = |step: usize| step as f64 / (SHIFTS - 1) as f64;
    let near_ends =
        ends.into_iter().dedup().flat_map(|end| (0..SHIFTS).map(move |step| end + 0.9 * (share(step) - 0.5)));
    let between = (1..SHIFTS - 1).map(|step| ends[0] + (ends[1] - ends[0]) * share(step)).filter(|_| ends[0] < ends[1]);
    let shifted = |zero: f64| {
        let points = effects.iter().map(|effect| ((effect - zero).round() as i64).clamp(0, most)).collect_vec();
        (Moments::new(&points, effects, curvatures).errors, points)
    };
    near_ends
        .chain(between)
        .map(shifted)
        .min_by(|(a, _), (b, _)| a.total_cmp(b))
        .map(|(_, points)| points)
        .unwrap_or_default()
}

/// A required column whose attributes would all have the same points gets one point, where it misleads least.
pub fn give_a_point_if_required(column: &DraftColumn, points: &mut [Vec<i64>]) {
    let own = || column.is_average.iter().positions(|is_average| !is_average);
    // With several classes, points that all of them get are no points.
    let lead = |output: usize, attribute: usize| {
        points[output][attribute] - if points.len() > 1 { points[0][attribute] } else { 0 }
    };
    if !column.layout.is_required
        || !(0..points.len()).all(|output| own().map(|attribute| lead(output, attribute)).all_equal())
    {
        return;
    }
    let effect = |&(output, attribute): &(usize, usize)| column.effects[output][attribute];
    let chosen = match column.layout.direction {
        Some(Direction::Increasing) => column.partition.ranges().last().map(|range| (0, range)),
        Some(Direction::Decreasing) => column.partition.ranges().next().map(|range| (0, range)),
        None => (0..points.len()).cartesian_product(own().collect_vec()).max_by(|a, b| effect(a).total_cmp(&effect(b))),
    };
    if let Some((output, attribute)) = chosen {
        points.iter_mut().for_each(|own| own.fill(0));
        points[output][attribute] = 1;
    }
}
