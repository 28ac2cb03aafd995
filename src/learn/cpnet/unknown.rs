//! The rows of a CPNet's card for its gaps and for the unknown.
//!
//! A neuron puts each blank and each special value on one of its sides, however few rows say so. On the card such a
//! gap starts from its column's mean points, and moves toward that side as far as its rows justify. The unknown always
//! gets the mean. Small points cannot show a mean, so all are first multiplied until they can.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use rayon::prelude::*;

use crate::learn::averages::{Average, rounded_together};
use crate::learn::growth::Prior;
use crate::learn::growth::tuning::FINE_POINTS;
use crate::learn::partition::{Partition, with_other_levels};
use crate::learn::risk::{self, Count, Curve};
use crate::learn::sample::Sample;
use crate::model::{Attribute, Characteristic, When};
use crate::separate::Weight;

/// Whole points may miss a column's mean by so much in log-odds, or by this share of the points that it spans.
const LOG_ODDS_MISSED: f64 = 0.08;
const SPAN_MISSED: f64 = 0.04;
/// A gap's points are sought in so many steps from the mean to its side.
const GAP_STEPS: i64 = 20;
/// It stays on its side if that loses fewer nats than this, since the bounds of the output layer then hold as they are.
const KEPT_WITHIN: f64 = 1.0;

/// An output layer, added up to a table.
pub struct Solution {
    /// The class that points count toward.
    pub class: usize,
    pub table: Vec<Characteristic>,
    pub cutoff: i64,
    pub terms: usize,
    /// The most points of one neuron, and their limit.
    pub largest: i64,
    pub max_points: Option<i64>,
    /// Whether a gap with enough rows keeps its side, because a proof of the whole card rests on that.
    pub keeps_common_gaps: bool,
}

pub struct Printed {
    pub characteristics: Vec<Characteristic>,
    /// The points of each one's attributes.
    pub points: Vec<Vec<i64>>,
    pub cutoff: i64,
    pub largest: i64,
    /// For each row.
    pub totals: Vec<i64>,
    /// The weight of the rows whose gaps have left their sides.
    pub moved: Weight,
}

/// One characteristic of a solution.
struct Solved {
    partition: Partition,
    points: Vec<i64>,
    mean: f64,
}

pub fn with_unknown(sample: &Sample, solution: &Solution) -> Printed {
    let columns: Vec<Solved> = solution.table.par_iter().map(|own| Solved::new(sample, own)).collect();
    let totals = totals_of(sample, &columns, columns.iter().map(|column| &column.points));
    let curve = Curve::for_conditions(&risk::by_total(sample, &totals, solution.class), solution.largest);
    let averages = |factor: i64| rounded_together(&columns.iter().map(|column| column.average(factor)).collect_vec());
    let missed = |factor: i64| {
        let of_column = |(column, average): (&Solved, i64)| column.mean_missed(average as f64 / factor as f64, curve);
        izip!(&columns, averages(factor)).map(of_column).fold(1.0, f64::max)
    };
    let most = solution.max_points.map_or(FINE_POINTS, |most| most.min(FINE_POINTS));
    let factor = (1..=most / solution.largest).min_by(|&a, &b| missed(a).total_cmp(&missed(b))).unwrap_or(1);

    let printed = |(column, average): (&Solved, i64)| {
        column.printed(
            &column.gap_rows(sample, solution.class, &totals),
            factor,
            average,
            curve,
            solution.keeps_common_gaps,
        )
    };
    let (characteristics, points): (Vec<_>, Vec<_>) = columns.par_iter().zip(averages(factor)).map(printed).unzip();
    // Any of these cut-offs gives the solved totals their labels. Those between follow the weighted odds.
    let mut cutoffs = factor * (solution.cutoff - 1) + 1..=factor * solution.cutoff;
    let weights = &sample.weights.by_class;
    let tilt = sample.task.target.positive().map_or(0.0, |class| (weights[class] / weights[1 - class]).ln());
    let cutoff = cutoffs.find(|&total| curve.log_odds(total as f64 / factor as f64) + tilt >= 0.0);
    let cutoff = cutoff.unwrap_or(factor * solution.cutoff);
    let printed_totals = totals_of(sample, &columns, points.iter());
    let rows = izip!(&printed_totals, totals, &sample.weights.whole);
    let moved = rows.filter(|&(&printed, solved, _)| printed != factor * solved).map(|(.., weight)| weight).sum();
    Printed { characteristics, points, cutoff, largest: factor * solution.largest, totals: printed_totals, moved }
}

impl Solved {
    fn new(sample: &Sample, characteristic: &Characteristic) -> Self {
        let partition = Partition::new(sample, &with_other_levels(sample, characteristic));
        let points = partition.characteristic.attributes.iter().map(|attribute| attribute.units[0]).collect_vec();
        Self { mean: partition.mean(|attribute| points[attribute] as f64), partition, points }
    }

    fn average(&self, factor: i64) -> Average {
        let seen = izip!(&self.points, &self.partition.sizes).filter(|(_, size)| size.rows > 0);
        Average { mean: factor as f64 * self.mean, least: factor * seen.map(|(&points, _)| points).min().unwrap_or(0) }
    }

    /// By how much these points miss the mean, as a multiple of what is allowed.
    fn mean_missed(&self, points: f64, curve: Curve) -> f64 {
        let span = self.points.iter().minmax().into_option().map_or(0, |(least, most)| most - least);
        let allowed = (LOG_ODDS_MISSED / curve.slope).max(SPAN_MISSED * span as f64);
        (points - self.mean).abs() / allowed
    }

    /// For each attribute that is a gap, its rows by the total of their other points.
    fn gap_rows(&self, sample: &Sample, class: usize, totals: &[i64]) -> Vec<BTreeMap<i64, Count>> {
        let is_gap = (0..self.points.len()).map(|own| !self.partition.is_range(own)).collect_vec();
        let mut by_gap = vec![BTreeMap::<i64, Count>::new(); is_gap.len()];
        for (row, own) in self.partition.attribute_of_row.iter().map(|&own| usize::from(own)).enumerate() {
            if is_gap[own] {
                by_gap[own].entry(totals[row] - self.points[own]).or_default().add_row(sample, row, class);
            }
        }
        by_gap
    }

    /// The printed characteristic, and the printed points of each attribute of the partition.
    fn printed(
        &self,
        gap_rows: &[BTreeMap<i64, Count>],
        factor: i64,
        average: i64,
        curve: Curve,
        keeps_common_gaps: bool,
    ) -> (Characteristic, Vec<i64>) {
        let partition = &self.partition;
        let own_points = |attribute: usize| {
            let solved = factor * self.points[attribute];
            if partition.is_range(attribute) || (keeps_common_gaps && partition.is_evident(attribute, 0.0)) {
                return Some(solved);
            }
            let cost = |points: i64| {
                let points = points as f64 / factor as f64;
                let losses =
                    gap_rows[attribute].iter().map(|(&others, &count)| curve.loss(others as f64 + points, count));
                losses.sum::<f64>() + Prior::FOR_LOG_ODDS.charge(&[curve.slope * (points - self.mean)])
            };
            let steps = (0..=GAP_STEPS).map(|step| average + (solved - average) * step / GAP_STEPS).dedup();
            let best = steps.min_by(|&a, &b| cost(a).total_cmp(&cost(b)))?;
            let own = if cost(solved) < cost(best) + KEPT_WITHIN { solved } else { best };
            partition.is_evident(attribute, cost(average) - cost(best)).then_some(own)
        };
        let points = (0..partition.attributes()).map(own_points).collect_vec();
        let listed = izip!(&partition.characteristic.attributes, &points)
            .filter_map(|(own, &points)| Some((own.when.clone(), points?)));
        let attributes =
            listed.chain([(When::Unknown, average)]).map(|(when, points)| Attribute::new(when, vec![points as f64]));
        let characteristic = partition.characteristic.with_attributes(attributes.collect());
        (characteristic, points.into_iter().map(|own| own.unwrap_or(average)).collect())
    }
}

fn totals_of<'a>(sample: &Sample, columns: &[Solved], points: impl Iterator<Item = &'a Vec<i64>>) -> Vec<i64> {
    let mut totals = vec![0; sample.rows()];
    for (column, points) in izip!(columns, points) {
        izip!(&mut totals, &column.partition.attribute_of_row)
            .for_each(|(total, &own)| *total += points[usize::from(own)]);
    }
    totals
}
