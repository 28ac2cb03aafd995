//! A ramp as the ladder of round numbers that loses least.

use itertools::Itertools;

use super::ladder::{Ladder, LadderPlan, SpecialCount};
use crate::decimal::{self, Decimal, compose, roundest_between};
use crate::learn::growth::tuning::DIGIT_PRICE;
use crate::learn::growth::{Gap, LineSpec, Shape, precision_at};
use crate::learn::rounding::Grid;
use crate::learn::rounding::calendar::Calendar;
use crate::learn::sample::Sample;
use crate::table::ColumnType;

/// The steps that a ladder may have, in tenths of a power of ten.
const ROUND_STEPS: [i64; 9] = [10, 15, 20, 25, 30, 40, 50, 60, 80];
const ROUND_DAYS: [f64; 15] = [1., 2., 3., 5., 7., 14., 30., 60., 90., 180., 365., 730., 1825., 3650., 9125.];
const ROUND_SECONDS: [f64; 16] =
    [1., 2., 5., 10., 15., 30., 60., 120., 300., 600., 900., 1800., 3600., 7200., 21600., 43200.];

/// What a rung may add, as a share of the ramp's height.
#[derive(Clone, Copy)]
pub enum Rise {
    /// A whole number of points of this height, and at most so many points in all.
    Points { height: f64, most: usize },
    /// Any amount. The ladder has about `rungs` rungs, and at most `most`.
    Free { rungs: usize, most: usize },
}

/// Over some rows, the loss is about `slope * v + curvature * v^2 / 2` if the line has the value `v` there.
#[derive(Clone, Copy, Default)]
struct Parabola {
    slope: f64,
    curvature: f64,
}

/// How the loss follows a ramp's values, with the other lines fixed. A falling ramp is mirrored, so that it rises.
pub struct RampLoss<'a> {
    spec: &'a LineSpec,
    kind: ColumnType,
    /// 1 or -1, by which amounts are multiplied.
    sign: f64,
    low: f64,
    high: f64,
    grid: Grid,
    amounts: Vec<f64>,
    /// Running sums: the loss of the rows below each of `amounts`, and last that of all rows.
    before: Vec<Parabola>,
    gaps: Vec<Parabola>,
}

impl<'a> RampLoss<'a> {
    /// `by_row` gives the residuals along the line's `effects`. It is `None` for anything but a ramp.
    pub fn new(
        sample: &Sample,
        spec: &'a LineSpec,
        effects: &[f64],
        by_row: &dyn Fn() -> Vec<[f64; 2]>,
    ) -> Option<Self> {
        let Shape::Ramp { low, high } = spec.shape else { return None };
        let by_row = by_row();
        let binned = &spec.binned;
        let scale = binned.amounts()?;
        let amount_of_row = sample.columns[binned.feature()].amounts();
        let steepness = (high - low).recip();
        // Adding is easier than subtracting, so a ladder climbs toward the greater total.
        let falls = matches!(effects, [effect] if *effect < 0.0);
        let sign = if falls { -1.0 } else { 1.0 };
        let mirrored = |value: f64| if falls { 1.0 - value } else { value };
        let add = |sum: &mut Parabola, row: usize, value: f64| {
            let [slope, curvature] = by_row[row];
            sum.slope += sign * slope - curvature * mirrored(value);
            sum.curvature += curvature;
        };
        let mut amounts = Vec::new();
        let mut before = Vec::new();
        let mut sum = Parabola::default();
        for place in 0..scale.order.len() {
            let row = scale.order[if falls { scale.order.len() - 1 - place } else { place }] as usize;
            let amount = amount_of_row[row];
            if amounts.last() != Some(&(sign * amount)) {
                amounts.push(sign * amount);
                before.push(sum);
            }
            add(&mut sum, row, ((amount - low) * steepness).clamp(0.0, 1.0));
        }
        before.push(sum);
        // The prior keeps a gap of few rows where growth put it.
        let prior = precision_at(0.0) * effects.iter().map(|effect| effect * effect).sum::<f64>();
        let mut gaps = spec
            .in_gaps
            .iter()
            .map(|&value| Parabola { slope: -prior * mirrored(value), curvature: prior })
            .collect_vec();
        for (row, &bin) in binned.bin_of_row.iter().enumerate() {
            if let Some(gap) = usize::from(bin).checked_sub(binned.scale_bins()) {
                add(&mut gaps[gap], row, spec.in_gaps[gap]);
            }
        }
        let [low, high] = if falls { [-high, -low] } else { [low, high] };
        let kind = sample.columns[binned.feature()].field.kind;
        Some(Self { spec, kind, sign, low, high, grid: scale.grid, amounts, before, gaps })
    }

    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    /// `None` if no ladder of two or more rungs fits. It keeps clear of the `placed` ladders.
    pub fn ladder<'p>(&self, rise: Rise, placed: impl Iterator<Item = &'p Ladder>) -> Option<Ladder> {
        let width = self.width();
        let [floor, ceiling] = self.room(placed);
        let mut best: Option<(f64, LadderPlan)> = None;
        let wanted_step = match rise {
            Rise::Points { height, .. } => height * width,
            Rise::Free { rungs, .. } => width / rungs as f64,
        };
        for step in self.round_steps_near(wanted_step.max(self.grid.grain())) {
            let (height, most_rungs) = match rise {
                Rise::Points { height, most } => {
                    let points = (step / wanted_step).round().max(1.0);
                    (points * height, most / points as usize)
                }
                Rise::Free { most, .. } => (step / width, most),
            };
            let wanted_rungs = (height.recip().round() as usize).min(most_rungs);
            let counts = wanted_rungs.saturating_sub(1).max(2)..=(wanted_rungs + 1).min(most_rungs);
            for (from, rungs) in
                self.round_starts(step, floor).into_iter().cartesian_product(counts.filter(|_| wanted_rungs > 1))
            {
                let Some((loss, plan)) = self.rated(from, step, rungs, height) else { continue };
                let in_step = if self.kind.is_time() { 0 } else { Decimal::from_f64(step).significant_digits() };
                let cost = loss + DIGIT_PRICE * f64::from(self.grid.digits(plan.from).max(1) + in_step);
                let fits = plan.rung(rungs).is_some_and(|top| self.sign * top <= ceiling);
                if fits && best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    best = Some((cost, plan));
                }
            }
        }
        best.map(|(_, plan)| plan.into())
    }

    /// The lowest start and the highest rung that a ladder may have. A count's ladder starts at no negative number.
    fn room<'p>(&self, placed: impl Iterator<Item = &'p Ladder>) -> [f64; 2] {
        let mut floor = if self.sign > 0.0 && self.amounts[0] >= 0.0 { 0.0 } else { f64::MIN };
        let mut ceiling = f64::MAX;
        for other in placed.filter(|other| other.feature == self.spec.binned.feature()) {
            let [first, last] = [other.from, other.thresholds()[other.rungs - 1]].map(|end| self.sign * end);
            if first.midpoint(last) < self.low.midpoint(self.high) {
                floor = floor.max(first.max(last));
            } else {
                ceiling = ceiling.min(first.min(last));
            }
        }
        [floor, ceiling]
    }

    /// The two round steps on either side of `wanted`, among those that suit the column's decimals.
    fn round_steps_near(&self, wanted: f64) -> Vec<f64> {
        let power = wanted.log10().clamp(-300.0, 300.0).floor() as i32;
        let steps = match self.kind {
            ColumnType::Date => ROUND_DAYS.to_vec(),
            ColumnType::Datetime => ROUND_SECONDS.into_iter().chain(ROUND_DAYS.map(|days| days * 86400.0)).collect(),
            _ => (power - 2..=power)
                .cartesian_product(ROUND_STEPS)
                .map(|(power, tenths)| compose(tenths, power))
                .collect(),
        };
        let steps = steps.into_iter().filter(|&step| self.is_on_the_grid(step)).collect_vec();
        let above = steps.partition_point(|&step| step < wanted);
        steps[above.saturating_sub(2)..steps.len().min(above + 2)].to_vec()
    }

    fn is_on_the_grid(&self, value: f64) -> bool {
        let grain = self.grid.grain();
        value == 0.0 || grain == 0.0 || Decimal::from_f64(value).exponent >= Decimal::from_f64(grain).exponent
    }

    /// A ladder follows a ramp best if it starts half a step before it.
    fn round_starts(&self, step: f64, floor: f64) -> Vec<f64> {
        let wanted = self.low - (step - self.grid.grain()) / 2.0;
        let multiple = |count: f64| decimal::stepped(0.0, step.copysign(count), count.abs().min(1e15) as usize);
        let multiples = [(wanted / step).floor(), (wanted / step).ceil()].into_iter().filter_map(multiple);
        let roundest = |shift: f64| {
            let [low, high] = [-0.25, 0.25].map(|side| wanted + (shift + side) * step);
            let Some(calendar) = Calendar::new(self.kind) else { return Some(roundest_between(low, high)) };
            let [earliest, latest] = if self.sign > 0.0 { [low, high] } else { [-high, -low] };
            calendar.roundest_between(earliest, latest).map(|moment| self.sign * moment)
        };
        let starts = multiples.chain([-0.5, 0.0, 0.5].into_iter().filter_map(roundest)).map(|from| from.max(floor));
        starts.filter(|&from| self.is_on_the_grid(from)).unique_by(|from| from.to_bits()).collect()
    }

    /// The loss of a ladder whose rungs each add `height`, with the intercept free to follow.
    fn rated(&self, from: f64, step: f64, rungs: usize, height: f64) -> Option<(f64, LadderPlan)> {
        let mut plan = LadderPlan {
            feature: self.spec.binned.feature(),
            from: self.sign * from + 0.0,
            step: self.sign * step,
            rungs,
            if_missing: 0,
            if_special: Vec::new(),
        };
        let places: Vec<usize> = (1..=rungs)
            .map(|rung| plan.rung(rung).map(|at| self.amounts.partition_point(|&amount| amount < self.sign * at)))
            .collect::<Option<_>>()?;
        if places[0] == 0 || places[rungs - 1] == self.amounts.len() {
            return None;
        }
        let ends = [0].into_iter().chain(places).chain([self.amounts.len()]).map(|place| self.before[place]);
        let between = |(first, last): (Parabola, Parabola)| Parabola {
            slope: last.slope - first.slope,
            curvature: last.curvature - first.curvature,
        };
        let mut parts = ends.tuple_windows().map(between).zip(0..).collect_vec();
        let pull = |parts: &[(Parabola, usize)]| {
            let slope: f64 =
                parts.iter().map(|(part, count)| part.slope + part.curvature * height * *count as f64).sum();
            (slope, parts.iter().map(|(part, _)| part.curvature).sum::<f64>() + f64::MIN_POSITIVE)
        };
        let (slope, curvature) = pull(&parts);
        for (gap, &part) in self.spec.binned.gaps.iter().zip(&self.gaps) {
            let count = (((slope / curvature - part.slope / part.curvature) / height).round() as usize).min(rungs);
            parts.push((part, count));
            match *gap {
                Gap::Missing => plan.if_missing = count,
                Gap::Special(value) => plan.if_special.extend((count > 0).then_some(SpecialCount { value, count })),
            }
        }
        let (slope, curvature) = pull(&parts);
        let loss = |(part, count): &(Parabola, usize)| {
            let value = height * *count as f64;
            value * (part.slope + 0.5 * part.curvature * value)
        };
        Some((parts.iter().map(loss).sum::<f64>() - 0.5 * slope * slope / curvature, plan))
    }
}
