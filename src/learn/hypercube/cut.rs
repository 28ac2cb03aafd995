//! The best cut of one box, within the article's limits on length and aspect ratio.

use itertools::Itertools;
use rayon::prelude::*;

use super::space::Space;
use crate::decimal::roundest_between;
use crate::learn::request::settings::HypercubeSettings;
use crate::learn::sample::Sample;
use crate::separate::Monitor;

/// A box's ends on every axis. Those of the first box are the training range.
pub type Extent = Vec<[f64; 2]>;

#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub axis: usize,
    pub at: f64,
    /// The fall in weighted Gini impurity.
    pub gain: f64,
    /// Between the rows on either side, as a share of the axis's range.
    gap: f64,
}

impl Cut {
    /// Gains that differ by no more than rounding are a tie, which the wider gap wins.
    fn is_better_than(self, other: Self) -> bool {
        self.gain > other.gain + 1e-13 || (self.gain >= other.gain - 1e-13 && self.gap > other.gap)
    }
}

/// A row's place along one axis.
#[derive(Clone, Copy)]
struct PlacedRow {
    value: f64,
    class: usize,
    weight: f64,
    repeats: usize,
}

pub struct Cutter<'a> {
    pub sample: &'a Sample,
    pub space: &'a Space<'a>,
    pub settings: &'a HypercubeSettings,
    pub monitor: &'a dyn Monitor,
    /// The fewest rows that a cut between rows may leave on either side.
    pub min_rows: usize,
}

impl Cutter<'_> {
    /// The best Gini cut, with ties to the widest gap.
    pub fn best_cut(&self, rows: &[usize], extent: &Extent) -> Option<Cut> {
        let lengths = self.lengths(extent);
        let along = |axis: usize| {
            (rows.len() < 1 << 12 || !self.monitor.should_stop())
                .then(|| self.best_along(axis, rows, self.allowed(axis, extent, &lengths)?))
                .flatten()
        };
        let cuts: Vec<Cut> = (0..extent.len()).into_par_iter().filter_map(along).collect();
        cuts.into_iter()
            .reduce(|best, other| if other.is_better_than(best) { other } else { best })
            .or_else(|| self.trim(rows, extent, &lengths))
    }

    /// Each side as a share of its axis's range. An indicator has no length to speak of.
    fn lengths(&self, extent: &Extent) -> Vec<Option<f64>> {
        self.space
            .dimensions
            .iter()
            .zip(extent)
            .map(|(dimension, [low, high])| (!dimension.is_indicator).then(|| (high - low) / dimension.span()))
            .collect()
    }

    /// Where a cut leaves both halves long enough, and neither too thin for its longest side.
    fn allowed(&self, axis: usize, extent: &Extent, lengths: &[Option<f64>]) -> Option<[f64; 2]> {
        let Some(length) = lengths[axis] else { return Some(extent[axis]) };
        let ratio = self.settings.min_aspect_ratio;
        let others =
            || lengths.iter().enumerate().filter(|(other, _)| *other != axis).filter_map(|(_, length)| *length);
        let (thinnest, longest) = if ratio > 0.0 {
            (others().fold(f64::INFINITY, f64::min), others().fold(0.0, f64::max))
        } else {
            (f64::INFINITY, 0.0)
        };
        let shortest_half = self.settings.min_length.max(ratio * longest).max(length - thinnest / ratio);
        let inset = shortest_half * self.space.dimensions[axis].span();
        (2.0 * shortest_half <= length).then(|| [extent[axis][0] + inset, extent[axis][1] - inset])
    }

    fn best_along(&self, axis: usize, rows: &[usize], allowed: [f64; 2]) -> Option<Cut> {
        let dimension = &self.space.dimensions[axis];
        let sample = self.sample;
        let snap = dimension.grid.snap();
        let placed = |&row: &usize| PlacedRow {
            value: snap(dimension.values[row]),
            class: sample.outcomes.labels[row] as usize,
            weight: sample.weights.whole[row] as f64,
            repeats: sample.repeats(row),
        };
        let mut sorted = rows.iter().map(placed).collect_vec();
        sorted.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        let mut classes = vec![[0.0; 2]; sample.task.target.strata()];
        sorted.iter().for_each(|row| classes[row.class][1] += row.weight);
        let mut sizes = [0.0, classes.iter().map(|sides| sides[1]).sum()];
        let purity = |classes: &[[f64; 2]], side: usize, size: f64| {
            classes.iter().map(|sides| sides[side] * sides[side]).sum::<f64>() / size
        };
        let uncut = purity(&classes, 1, sizes[1]);
        let mut best = None::<(Cut, [f64; 2])>;
        let all_rows: usize = sorted.iter().map(|row| row.repeats).sum();
        let mut lower_rows = 0;
        for pair in sorted.windows(2) {
            let PlacedRow { value: below, class, weight, repeats } = pair[0];
            lower_rows += repeats;
            let above = pair[1].value;
            classes[class] = [classes[class][0] + weight, classes[class][1] - weight];
            sizes = [sizes[0] + weight, sizes[1] - weight];
            let has_room = below < below.midpoint(above)
                && below.midpoint(above) < above
                && below < allowed[1]
                && above > allowed[0];
            if has_room && self.min_rows <= lower_rows.min(all_rows - lower_rows) {
                let gain = purity(&classes, 0, sizes[0]) + purity(&classes, 1, sizes[1]) - uncut;
                let found = Cut {
                    axis,
                    at: below.midpoint(above),
                    gain: gain / sample.weights.scale.total as f64,
                    gap: (above - below) / dimension.span(),
                };
                if best.is_none_or(|(best, _)| found.is_better_than(best)) {
                    best = Some((found, [below, above]));
                }
            }
        }
        let (cut, [below, above]) = best?;
        let low = below.max(allowed[0]);
        let high = above.min(allowed[1]);
        let roundest = roundest_between(low + 0.25 * (high - low), high - 0.25 * (high - low));
        let is_inside = |at: &f64| below < *at && *at < above && (low..=high).contains(at);
        let at = dimension.grid.off_the_grid(roundest).into_iter().chain([roundest]).find(is_inside).unwrap_or(cut.at);
        Some(Cut { at, ..cut })
    }

    /// When the aspect ratio forbids every cut between rows, halving the longest side may allow one.
    /// One half is then empty.
    fn trim(&self, rows: &[usize], extent: &Extent, lengths: &[Option<f64>]) -> Option<Cut> {
        let axis = lengths.iter().position_max_by(|a, b| a.unwrap_or(0.0).total_cmp(&b.unwrap_or(0.0)))?;
        let differ =
            || self.space.dimensions.iter().any(|dimension| !rows.iter().map(|&row| dimension.values[row]).all_equal());
        let [low, high] = self
            .allowed(axis, extent, lengths)
            .filter(|_| self.settings.min_aspect_ratio > 0.0 && lengths[axis].is_some() && differ())?;
        let at = roundest_between(low + 0.4 * (high - low), high - 0.4 * (high - low));
        let dimension = &self.space.dimensions[axis];
        let at = dimension.grid.off_the_grid(at).unwrap_or(at);
        let leaves_one_empty = rows.iter().map(|&row| dimension.values[row] < at).all_equal();
        (leaves_one_empty && !dimension.values.contains(&at) && (low..=high).contains(&at)).then_some(Cut {
            axis,
            at,
            gain: 0.0,
            gap: 0.0,
        })
    }
}
