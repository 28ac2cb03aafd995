//! Cuts each grown curve into a few ranges with round boundaries, and each category into a few groups of levels.
//!
//! A column is judged with its own lines held at their means. The ranges are then those whose own scores would win
//! back most of what that loses. They are rated mostly on the curve's risks, which hold less luck than the labels.
//! A row's curvature is its mean between the two fits, since at either end it can be far off if the effect is large.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use itertools::{Itertools, izip};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::boundaries::{Boundary, round_boundaries};
use super::layout::{Layout, Origin, characteristic_of};
use crate::learn::growth::tuning::*;
use crate::learn::growth::{
    Amounts, Binned, Derivatives, Design, Family, FitContext, Layer, Likelihood, Noise, Scale, ShrunkLevels, Slopes,
    Values, thin_price,
};
use crate::learn::request::settings::{AdditiveSettings, GivenRanges};
use crate::learn::segments::{Segment, SegmentCount, best_groups, best_runs};
use crate::separate::Monitor;

/// Once time is up, a layer whose pass takes more multiplications has its remaining numbers cut only at their medians.
const QUICK_CUTTING: usize = 1 << 24;

/// Finds the ranges of the layers on one growth's way.
pub struct RangeFinder<'a> {
    /// The rows that the layers grew on.
    context: FitContext<'a>,
    settings: &'a AdditiveSettings,
    /// For each column, once it is needed.
    boundaries: Vec<OnceLock<Vec<Boundary>>>,
}

/// One column of a layer.
struct Curve<'a> {
    context: FitContext<'a>,
    layer: &'a Layer,
    binned: &'a Binned,
    /// The layer's lines that are on this column.
    lines: Vec<usize>,
    /// The slopes of the whole fit.
    fitted: &'a Slopes,
    /// What each row's slopes gain when these lines are held at their means, and the mean curvature on the way there.
    held: Slopes,
    count: SegmentCount,
}

impl<'a> RangeFinder<'a> {
    pub fn new(context: FitContext<'a>, settings: &'a AdditiveSettings) -> Self {
        Self { context, settings, boundaries: vec![OnceLock::new(); context.sample.columns.len()] }
    }

    /// One for each of the layer's columns. `sample` holds the rows that will give them their points, within `stage`.
    pub fn layouts(&self, layer: &Layer, FitContext { sample, stage, .. }: FitContext) -> Vec<Layout> {
        let Self { context, settings, .. } = *self;
        let design = layer.design(context.likelihood);
        let (with, scores) = (design.slopes(&layer.fit.coefficients), design.scores(&layer.fit.coefficients));
        // While one column's lines are held, the baseline hazard of a time to an event stays that of the whole layer.
        let at_layer = context.likelihood.at(|| scores.clone());
        let by_row = at_layer.as_ref().map_or(context.likelihood, |(likelihood, _)| likelihood);
        let layout = |binned: &Arc<Binned>| {
            let feature = binned.feature();
            let field = &sample.columns[feature].field;
            if let Some(given) = &settings.bins[feature] {
                return Layout::given(sample, &characteristic_of(field, given), &settings.directions);
            }
            let is_required = settings.required.contains(&feature);
            let round = |amounts| round_boundaries(context.sample, binned, amounts, settings.max_ranges);
            if let Some(amounts) = binned.amounts().filter(|_| design.work() > QUICK_CUTTING && stage.should_stop()) {
                let middle = round(amounts).into_iter().min_by_key(|own| own.start.abs_diff(amounts.order.len() / 2));
                let halves = GivenRanges::Starts(middle.map(|own| own.threshold).into_iter().collect());
                return Layout {
                    is_required,
                    ..Layout::given(sample, &characteristic_of(field, &halves), &settings.directions)
                };
            }
            let count = SegmentCount { least: if is_required { 2 } else { 1 }, most: settings.max_ranges };
            let curve = Curve::new(context, layer, binned, (by_row, &with, &scores), count);
            let (ranges, origin) = match &binned.scale {
                Scale::Levels(levels) => curve.groups(levels),
                Scale::Amounts(amounts) => {
                    curve.ranges(amounts, self.boundaries[feature].get_or_init(|| round(amounts)))
                }
            };
            Layout {
                characteristic: characteristic_of(field, &ranges),
                origin,
                direction: binned.direction,
                is_required,
            }
        };
        layer.columns().collect_vec().into_par_iter().map(layout).collect()
    }
}

impl<'a> Curve<'a> {
    /// `by_row`, `with` and `scores` are the likelihood, the slopes and the scores at the whole layer.
    fn new(
        context: FitContext<'a>,
        layer: &'a Layer,
        binned: &'a Binned,
        (by_row, with, scores): (&Likelihood, &'a Slopes, &[f64]),
        count: SegmentCount,
    ) -> Self {
        let lines = layer.specs().positions(|spec| spec.binned.feature() == binned.feature()).collect_vec();
        let means = lines.iter().map(|&line| layer.lines[line].values.mean(&context.likelihood.weights)).collect_vec();
        let outputs = context.likelihood.outputs;
        let mut changes = DMatrix::zeros(outputs, lines.len() + 1);
        for (place, (&line, &mean)) in lines.iter().zip(&means).enumerate() {
            changes.column_mut(0).axpy(mean, &layer.fit.coefficients.column(line + 1), 1.0);
            changes.column_mut(place + 1).axpy(-1.0, &layer.fit.coefficients.column(line + 1), 1.0);
        }
        let own = Design::new(by_row, lines.iter().map(|&line| &layer.lines[line].values));
        let mut held = Design { offsets: scores, ..own }.slopes(&changes);
        let mut moves = vec![0.0; outputs];
        let rows =
            izip!(held.by_row.chunks_exact_mut(outputs), &mut held.curvatures, with.by_row.chunks_exact(outputs));
        for (row, (slopes, curvature, before)) in rows.enumerate() {
            moves.fill(0.0);
            for (&line, mean) in lines.iter().zip(&means) {
                let by = mean - Values::value(layer.lines[line].values.counts[row]);
                izip!(&mut moves, layer.fit.effects(line)).for_each(|(moved, effect)| *moved += by * effect);
            }
            izip!(&mut *slopes, before).for_each(|(slope, before)| *slope -= before);
            let rise: f64 = izip!(&*slopes, &moves).map(|(slope, moved)| slope * moved).sum();
            let run: f64 = izip!(&moves, &with.shares).map(|(moved, share)| share * moved * moved).sum();
            *curvature = if run > 1e-12 { (rise / run).max(0.0) } else { with.curvatures[row] };
        }
        Self { context, layer, binned, lines, fitted: with, held, count }
    }

    fn variance(&self) -> f64 {
        self.context.likelihood.variance(self.layer.fit.loss)
    }

    /// What a range must gain, in nats. On a large table, a reader would not notice the gain that a small one needs.
    fn range_price(&self) -> f64 {
        let is_amount = self.context.likelihood.family == Family::Squared;
        let least = if is_amount { RANGE_PRICE_FOR_AN_AMOUNT } else { RANGE_PRICE };
        least.max(RANGE_SHARE * self.context.likelihood.noticed(self.layer.fit.loss) / self.variance())
    }

    /// The same for a range with rows of this weight.
    fn price(&self) -> impl Fn(f64) -> f64 {
        let (price, total) = (self.range_price(), self.context.likelihood.total_weight);
        move |weight| price + THIN_RANGE_SHARE * thin_price(weight, total)
    }

    /// How far the labels count when ranges are chosen. Where many classes part cleanly their labels hold little luck,
    /// while a curve of few lines may blur one of their many boundaries.
    fn label_share(&self) -> f64 {
        let likelihood = self.context.likelihood;
        // The chance that a row's class differs from one drawn by the fit.
        let doubt = self.fitted.curvatures.iter().sum::<f64>() / likelihood.total_weight;
        if likelihood.family == Family::Softmax { LABEL_SHARE.max(1.0 - 2.0 * doubt) } else { LABEL_SHARE }
    }

    /// `label_share` says how far the rows count with their labels, and not with the whole fit's scores.
    fn segments(
        &self,
        segment_of: impl Iterator<Item = (usize, usize)>,
        count: usize,
        label_share: f64,
    ) -> Vec<Segment> {
        let likelihood = self.context.likelihood;
        let outputs = likelihood.outputs;
        let mut slopes = vec![0.0; count * outputs];
        let mut sizes = vec![[0.0; 2]; count];
        for (row, segment) in segment_of {
            for output in 0..outputs {
                let [fitted, held] = [self.fitted, &self.held].map(|slopes| slopes.by_row[row * outputs + output]);
                slopes[segment * outputs + output] += held + label_share * fitted;
            }
            sizes[segment][0] += self.held.curvatures[row];
            sizes[segment][1] += likelihood.weights[row];
        }
        let segment = |(slopes, [curvature, weight]): (&[f64], [f64; 2])| Segment {
            derivatives: Derivatives::new(slopes, curvature, &self.fitted.shares, self.variance()),
            weight,
        };
        slopes.chunks_exact(outputs).zip(sizes).map(segment).collect()
    }

    fn groups(&self, levels: &[usize]) -> (GivenRanges, Origin) {
        let bins = self.binned.bin_of_row.iter().map(|&bin| usize::from(bin)).enumerate();
        let segments = self.segments(bins.filter(|&(_, bin)| bin < levels.len()), levels.len(), 1.0);
        let derivatives = segments.iter().map(|segment| segment.derivatives.clone()).collect();
        let shrunk = ShrunkLevels::new(derivatives, self.context.likelihood, &self.fitted.shares, Noise::WithinLevels);
        let atoms = shrunk.levels.into_iter().zip(segments).map(|(derivatives, own)| Segment { derivatives, ..own });
        let groups = best_groups(atoms.collect(), self.count, self.price());
        let groups = groups.into_iter().map(|bins| bins.into_iter().map(|bin| levels[bin]).sorted().collect());
        (GivenRanges::Groups(groups.collect()), Origin::Levels { precision: shrunk.precision })
    }

    /// `round` are the column's own candidates for a boundary, to which the curve adds its cuts.
    fn ranges(&self, amounts: &Amounts, round: &[Boundary]) -> (GivenRanges, Origin) {
        let cuts =
            self.lines.iter().filter_map(|&line| Boundary::of_cut(self.context.sample, &self.layer.lines[line].spec));
        let cuts = cuts.collect_vec();
        let boundaries = Boundary::roundest_at_each_place(round.iter().chain(&cuts).copied());
        let rows_between = |boundaries: &[Boundary]| {
            let starts = [0].into_iter().chain(boundaries.iter().map(|own| own.start)).chain([amounts.order.len()]);
            starts.tuple_windows().map(|(start, end)| &amounts.order[start..end]).collect_vec()
        };
        let atoms = rows_between(&boundaries).into_iter().enumerate();
        let atom_of = atoms.flat_map(|(atom, rows)| rows.iter().map(move |&row| (row as usize, atom)));
        let atoms = self.segments(atom_of, boundaries.len() + 1, self.label_share());

        let fewest_digits = boundaries.iter().map(|own| own.digits).fold(f64::INFINITY, f64::min).max(1.0);
        let range_price = self.range_price();
        let by_weight = self.price();
        // For each end of an atom: whether it is the column's end, or a cut that paid for its digits and thinness in
        // growth. Charging those again would move a clean step to a rounder or a wider place.
        let is_cut = |own: &Boundary| cuts.iter().any(|cut| cut.start == own.start);
        let has_paid = [true].into_iter().chain(boundaries.iter().map(is_cut)).chain([true]).collect_vec();
        let price = |run: Range<usize>, weight: f64| match [has_paid[run.start], has_paid[run.end]] {
            [true, true] => range_price,
            [true, false] => by_weight(weight),
            [false, _] => by_weight(weight) + range_price * (boundaries[run.start - 1].digits - fewest_digits).max(0.0),
        };
        let chosen =
            best_runs(&atoms, self.count, price).into_iter().skip(1).map(|first| boundaries[first - 1]).collect_vec();
        let means = rows_between(&chosen).into_iter().map(|rows| self.mean_in(rows)).collect();
        (GivenRanges::Starts(chosen.iter().map(|own| own.threshold).collect()), Origin::Curve(means))
    }

    /// The curve's mean over some rows, for each output. A row counts by its curvature.
    fn mean_in(&self, rows: &[u32]) -> Vec<f64> {
        let curvature = |row: u32| self.held.curvatures[row as usize];
        let total = rows.iter().map(|&row| curvature(row)).sum::<f64>().max(f64::MIN_POSITIVE);
        let mut means = vec![0.0; self.context.likelihood.outputs];
        for &line in &self.lines {
            let counts = &self.layer.lines[line].values.counts;
            let value =
                rows.iter().map(|&row| curvature(row) * Values::value(counts[row as usize])).sum::<f64>() / total;
            for (mean, effect) in means.iter_mut().zip(self.layer.fit.effects(line)) {
                *mean += value * effect * self.context.likelihood.spread;
            }
        }
        means
    }
}
