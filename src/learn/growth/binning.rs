//! A column, or a sum of two, put into bins once. One pass of histograms then rates all of its candidates.

use itertools::Itertools;

use super::tuning::*;
use crate::decimal;
use crate::learn::request::Direction;
use crate::learn::rounding::Grid;
use crate::learn::sample::Sample;
use crate::model::Term;
use crate::table::Column;

/// Only a category's commonest levels can be listed. The others share a bin.
const MOST_LEVELS: usize = 200;
/// Toward each end of a column the bins halve, down to so many rows or this share of them, whichever is more.
const LEAST_TAIL_ROWS: f64 = 10.0;
const LEAST_TAIL_SHARE: f64 = 1e-4;

/// Rows that have no amount.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    Missing,
    Special(f64),
}

pub struct Binned {
    /// A plain column is one term with the coefficient 1, and a sum has two.
    pub terms: Vec<Term>,
    /// The scale's bins come first, then one for each gap, then one for a category's rare levels.
    pub bin_of_row: Vec<u8>,
    pub scale: Scale,
    pub gaps: Vec<Gap>,
    /// The weight of each bin's rows.
    pub weights: Vec<f64>,
    /// The only way in which risk may move as the amount rises.
    pub direction: Option<Direction>,
}

pub enum Scale {
    Amounts(Amounts),
    /// Each bin's level.
    Levels(Vec<usize>),
}

pub struct Amounts {
    /// The rows that have an amount, from the lowest.
    pub order: Vec<u32>,
    /// Where in that order each bin starts, and last where they end.
    pub starts: Vec<usize>,
    pub means: Vec<f64>,
    /// Where a ramp may begin or end, rising.
    pub ends: Vec<f64>,
    pub grid: Grid,
}

/// A double's bits, in the order of the doubles.
fn sort_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value < 0.0 { !bits } else { bits | 1 << 63 }
}

impl Binned {
    pub fn column(sample: &Sample, feature: usize, weights: &[f64], direction: Option<Direction>) -> Self {
        let column = &sample.columns[feature];
        let terms = vec![Term { feature, coefficient: 1.0 }];
        let mut bin_of_row = vec![0; sample.rows()];
        let scale = if column.field.has_order() {
            let amounts = column.amounts();
            let grid = Grid::for_column(column.field.kind, decimal::grid(&amounts));
            Scale::Amounts(Amounts::new(&amounts, weights, grid, &mut bin_of_row))
        } else {
            Scale::Levels(bin_levels(column, weights, &mut bin_of_row))
        };
        let mut binned = Self { terms, bin_of_row, scale, gaps: Vec::new(), weights: Vec::new(), direction };
        binned.add_gap(Gap::Missing, column.values.iter().map(|cell| cell.is_nan()));
        for &special in &column.field.special_values {
            binned.add_gap(Gap::Special(special), column.values.iter().map(|&cell| cell == special));
        }
        binned.weighed(weights)
    }

    /// A special value in either column counts as missing. `places` has each column's [`decimal::grid`].
    pub fn sum(
        sample: &Sample,
        terms: [Term; 2],
        places: &[Option<i32>],
        weights: &[f64],
        direction: Option<Direction>,
    ) -> Self {
        let [first, second] = terms.map(|term| sample.columns[term.feature].amounts());
        let places = terms.map(|term| places[term.feature]);
        let grid = Grid::for_sum(terms.iter().map(|term| term.coefficient).zip(places));
        let snap = grid.snap();
        let sum = |(first, second): (&f64, &f64)| snap(terms[0].coefficient * first + terms[1].coefficient * second);
        let sums = first.iter().zip(second.iter()).map(sum).collect_vec();
        let mut bin_of_row = vec![0; sample.rows()];
        let scale = Scale::Amounts(Amounts::new(&sums, weights, grid, &mut bin_of_row));
        let mut binned =
            Self { terms: terms.into(), bin_of_row, scale, gaps: Vec::new(), weights: Vec::new(), direction };
        binned.add_gap(Gap::Missing, sums.iter().map(|sum| sum.is_nan()));
        binned.weighed(weights)
    }

    pub fn feature(&self) -> usize {
        self.terms[0].feature
    }

    /// The bin of the first gap.
    pub fn scale_bins(&self) -> usize {
        match &self.scale {
            Scale::Amounts(amounts) => amounts.means.len(),
            Scale::Levels(levels) => levels.len(),
        }
    }

    pub fn bins(&self) -> usize {
        let has_rare_levels = matches!(&self.scale, Scale::Levels(levels) if levels.len() == MOST_LEVELS);
        if has_rare_levels { MOST_LEVELS + 2 } else { self.scale_bins() + self.gaps.len() }
    }

    pub fn amounts(&self) -> Option<&Amounts> {
        if let Scale::Amounts(amounts) = &self.scale { Some(amounts) } else { None }
    }

    /// Gives each row's amount, or NaN.
    pub fn reader<'a>(&'a self, sample: &'a Sample) -> impl Fn(usize) -> f64 + 'a {
        let snap = self.amounts().map(|amounts| amounts.grid.snap());
        move |row| {
            let product = |term: &Term| {
                let column = &sample.columns[term.feature];
                term.coefficient * column.field.amount(column.values[row])
            };
            let sum = self.terms.iter().map(product).sum();
            snap.as_ref().map_or(sum, |snap| snap(sum))
        }
    }

    fn weighed(mut self, weights: &[f64]) -> Self {
        self.weights = vec![0.0; self.bins()];
        self.bin_of_row.iter().zip(weights).for_each(|(&bin, weight)| self.weights[usize::from(bin)] += weight);
        self
    }

    fn add_gap(&mut self, gap: Gap, is_in_gap: impl Iterator<Item = bool>) {
        let bin = (self.scale_bins() + self.gaps.len()) as u8;
        if is_in_gap.positions(|is_in_gap| is_in_gap).map(|row| self.bin_of_row[row] = bin).count() > 0 {
            self.gaps.push(gap);
        }
    }
}

impl Amounts {
    fn new(amounts: &[f64], weights: &[f64], grid: Grid, bin_of_row: &mut [u8]) -> Self {
        let present = amounts.iter().zip(0_u32..).filter(|(amount, _)| !amount.is_nan());
        let mut sorted = present.map(|(&amount, row)| (sort_key(amount), row)).collect_vec();
        sorted.sort_unstable_by_key(|&(key, _)| key);
        let runs = || sorted.chunk_by(|(a, _), (b, _)| a == b);
        let weight_of = |run: &[(u64, u32)]| run.iter().map(|&(_, row)| weights[row as usize]).sum::<f64>();
        let total = weight_of(&sorted);
        let full = if runs().nth(BINS).is_none() { 0.0 } else { total / BINS as f64 };

        let mut starts = Vec::new();
        let mut means: Vec<f64> = Vec::new();
        let mut ends = Vec::new();
        let mut quantiles = RAMP_ENDS.iter().peekable();
        let least = LEAST_TAIL_ROWS.max(total * LEAST_TAIL_SHARE);
        let mut filled = full;
        let mut passed = 0.0;
        let mut start = 0;
        for run in runs() {
            let amount = amounts[run[0].1 as usize];
            let weight = weight_of(run);
            // A bin in a tail is full once it is as heavy as all that lies beyond it, so that a step there has an edge.
            let beyond = f64::min(passed - filled, total - passed);
            // A value that fills a bin has it to itself.
            if filled >= full.min(beyond.max(least)) || weight >= full {
                starts.push(start);
                means.push(amount);
                filled = 0.0;
            }
            let bin = means.len() - 1;
            filled += weight;
            means[bin] += (amount - means[bin]) * (weight / filled);
            run.iter().for_each(|&(_, row)| bin_of_row[row as usize] = bin as u8);
            start += run.len();
            passed += weight;
            if quantiles.peeking_take_while(|quantile| passed >= *quantile * total).count() > 0 {
                ends.push(amount);
            }
        }
        starts.push(start);
        let order = sorted.iter().map(|&(_, row)| row).collect();
        Self { order, starts, means, ends, grid }
    }
}

/// The levels of a category that a card can list, rising.
pub fn commonest_levels(column: &Column, weights: &[f64]) -> Vec<usize> {
    let mut sizes = vec![0.0; column.field.levels.len()];
    let rows = column.values.iter().zip(weights).filter(|(cell, _)| !cell.is_nan());
    rows.for_each(|(&level, weight)| sizes[level as usize] += weight);
    let seen = sizes.iter().positions(|size| *size > 0.0).sorted_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    seen.take(MOST_LEVELS).sorted().collect()
}

fn bin_levels(column: &Column, weights: &[f64], bin_of_row: &mut [u8]) -> Vec<usize> {
    let levels = commonest_levels(column, weights);
    let mut bin_of_level = vec![MOST_LEVELS as u8 + 1; column.field.levels.len()];
    levels.iter().zip(0..).for_each(|(&level, bin)| bin_of_level[level] = bin);
    let rows = column.values.iter().zip(bin_of_row).filter(|(cell, _)| !cell.is_nan());
    rows.for_each(|(&level, bin)| *bin = bin_of_level[level as usize]);
    levels
}
