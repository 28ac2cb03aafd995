//! A line while a card grows: its shape on one binned column, and its value in every row.

use std::sync::Arc;

use itertools::Itertools;

use super::binning::{Binned, Gap, Scale};
use super::design::Values;
use crate::learn::request::Direction;
use crate::learn::sample::Sample;
use crate::model::{Comparison, Condition};

/// A ramp's values are kept in so many steps.
const RAMP_STEPS: u8 = 250;

#[derive(Clone, PartialEq)]
pub enum Shape {
    /// 1 from this place in the column's order of rows.
    Cut { start: usize },
    /// From 0 to 1 between two amounts.
    Ramp { low: f64, high: f64 },
    /// 1 in these bins of a category.
    Set(Vec<usize>),
    /// 0 on the whole scale, and so 1 only in a gap.
    Flat,
}

/// A line before its values are worked out.
#[derive(Clone)]
pub struct LineSpec {
    pub binned: Arc<Binned>,
    pub shape: Shape,
    /// Its value in each of the column's gaps.
    pub in_gaps: Vec<f64>,
    /// About the nats that the best of so many candidates on its column would gain on noise.
    pub price: f64,
    /// Whether it stands for a column that must appear.
    pub is_required: bool,
    /// A cut's printed threshold, once it is settled.
    pub threshold: Option<f64>,
}

pub struct Line {
    pub spec: LineSpec,
    pub values: Values,
}

impl LineSpec {
    pub fn terms(&self) -> usize {
        if let Shape::Set(bins) = &self.shape { bins.len() } else { self.binned.terms.len() }
    }

    /// 1 if its points may not be negative, -1 if they may not be positive, and else 0.
    pub fn sign(&self) -> f64 {
        match (&self.shape, self.binned.direction) {
            (Shape::Set(_) | Shape::Flat, _) | (_, None) => 0.0,
            (_, Some(Direction::Increasing)) => 1.0,
            (_, Some(Direction::Decreasing)) => -1.0,
        }
    }

    pub fn evaluated(self, sample: &Sample) -> Arc<Line> {
        let binned = &self.binned;
        let full = if matches!(self.shape, Shape::Ramp { .. }) { RAMP_STEPS } else { 1 };
        let mut by_bin = [0; 256];
        for (count, value) in by_bin[binned.scale_bins()..].iter_mut().zip(&self.in_gaps) {
            *count = (value * f64::from(full)) as u8;
        }
        if let Shape::Set(bins) = &self.shape {
            bins.iter().for_each(|&bin| by_bin[bin] = 1);
        }
        let mut counts = binned.bin_of_row.iter().map(|&bin| by_bin[usize::from(bin)]).collect_vec();
        match (&self.shape, binned.amounts()) {
            (Shape::Cut { start }, Some(amounts)) => {
                amounts.order[*start..].iter().for_each(|&row| counts[row as usize] = 1)
            }
            (Shape::Ramp { low, high }, _) => {
                let steepness = f64::from(full) / (high - low);
                for (count, amount) in counts.iter_mut().zip(sample.columns[binned.feature()].amounts().iter()) {
                    *count =
                        if amount.is_nan() { *count } else { (((amount - low) * steepness + 0.5) as u8).min(full) };
                }
            }
            _ => {}
        }
        Arc::new(Line { values: Values { counts, full: full.into() }, spec: self })
    }

    /// The condition that holds where the line is 1. A ramp gives the cut in its middle.
    pub fn condition(&self, sample: &Sample) -> Condition {
        let feature = self.binned.feature();
        let held =
            || self.binned.gaps.iter().zip(&self.in_gaps).filter(|(_, value)| **value > 0.5).map(|(&gap, _)| gap);
        let or_missing = held().contains(&Gap::Missing);
        let specials = || held().filter_map(|gap| if let Gap::Special(value) = gap { Some(value) } else { None });
        let cut = |threshold: f64| Condition::Threshold {
            terms: self.binned.terms.clone(),
            comparison: Comparison::AtLeast,
            threshold,
            or_missing,
            or_special: specials().collect(),
        };
        match (&self.shape, &self.binned.scale) {
            (Shape::Set(bins), Scale::Levels(levels)) => {
                Condition::OneOf { feature, levels: bins.iter().map(|&bin| levels[bin]).sorted().collect(), or_missing }
            }
            (Shape::Cut { start }, Scale::Amounts(amounts)) => cut(self.threshold.unwrap_or_else(|| {
                let [below, above] =
                    [start - 1, *start].map(|place| self.binned.reader(sample)(amounts.order[place] as usize));
                amounts.grid.threshold(below, above)
            })),
            (Shape::Ramp { low, high }, Scale::Amounts(amounts)) => cut(amounts.grid.threshold(*low, *high)),
            _ => {
                specials().next().map_or(Condition::Missing { feature }, |value| Condition::Special { feature, value })
            }
        }
    }
}
