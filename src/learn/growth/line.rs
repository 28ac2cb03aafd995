//! A line while a card grows: its shape on one binned column, and its value in every row.

use std::sync::Arc;

use itertools::Itertools;

use super::binning::{Binned, Gap, Scale};
use super::design::Values;
use super::likelihood::Likelihood;
use super::prior::Prior;
use crate::learn::request::Direction;
use crate::learn::sample::Sample;
use crate::model::{Comparison, Condition};

/// The lines that a card may be made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Vocabulary {
    /// Cuts, sets and gaps, which hold or do not. Each column or level that a line names is a term.
    Neurons,
    /// Cuts, ramps, whole categories and gaps, which add up to a curve on each column. Each column is a term.
    Curves,
}

#[derive(Clone, PartialEq)]
pub enum Shape {
    /// 1 from this place in the column's order of rows.
    Cut { start: usize },
    /// From 0 to 1 between two amounts.
    Ramp { low: f64, high: f64 },
    /// 1 in these bins of a category.
    Set(Vec<usize>),
    /// This value in each bin of a category.
    Levels(Vec<f64>),
    /// 0 on the whole scale, and so 1 only in a gap.
    Flat,
}

/// A line before its values are worked out.
#[derive(Clone)]
pub struct LineSpec {
    pub binned: Arc<Binned>,
    pub shape: Shape,
    /// Its value in each bin past the scale: the column's gaps, and a category's rare levels.
    pub off_scale: Vec<f64>,
    pub prior: Prior,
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
    /// With one output: the covariance of its values with the target, apart from all other lines.
    pub trend: f64,
}

impl Shape {
    /// 1 if its effect on this column may not be negative, -1 if it may not be positive, and else 0.
    pub fn sign(&self, binned: &Binned) -> f64 {
        match self {
            Self::Cut { .. } | Self::Ramp { .. } => binned.direction.map_or(0.0, Direction::sign),
            Self::Set(_) | Self::Levels(_) | Self::Flat => 0.0,
        }
    }
}

impl LineSpec {
    pub fn terms(&self) -> usize {
        if let Shape::Set(bins) = &self.shape { bins.len() } else { self.binned.terms.len() }
    }

    pub fn sign(&self) -> f64 {
        self.shape.sign(&self.binned)
    }

    pub fn evaluated(self, sample: &Sample, likelihood: &Likelihood) -> Arc<Line> {
        let binned = &self.binned;
        let mut by_bin = [0; 256];
        by_bin[binned.scale_bins()..]
            .iter_mut()
            .zip(&self.off_scale)
            .for_each(|(own, &value)| *own = Values::count(value));
        match &self.shape {
            Shape::Set(bins) => bins.iter().for_each(|&bin| by_bin[bin] = Values::FULL),
            Shape::Levels(values) => {
                by_bin.iter_mut().zip(values).for_each(|(own, &value)| *own = Values::count(value))
            }
            Shape::Cut { .. } | Shape::Ramp { .. } | Shape::Flat => {}
        }
        let mut counts = binned.bin_of_row.iter().map(|&bin| by_bin[usize::from(bin)]).collect_vec();
        match (&self.shape, binned.amounts()) {
            (Shape::Cut { start }, Some(amounts)) => {
                amounts.order[*start..].iter().for_each(|&row| counts[row as usize] = Values::FULL)
            }
            (Shape::Ramp { low, high }, _) => {
                let steepness = (high - low).recip();
                for (count, amount) in counts.iter_mut().zip(sample.columns[binned.feature()].amounts().iter()) {
                    *count = if amount.is_nan() { *count } else { Values::count((amount - low) * steepness) };
                }
            }
            _ => {}
        }
        let values = counts.iter().map(|&count| Values::value(count));
        let trend = if likelihood.outputs == 1 { likelihood.covariance(values) } else { 0.0 };
        Arc::new(Line { values: Values { counts, prior: self.prior.clone() }, trend, spec: self })
    }

    /// For a neuron: the condition that holds where it is 1. A gap goes to the side that its value is nearer to.
    pub fn condition(&self, sample: &Sample) -> Condition {
        let feature = self.binned.feature();
        let held =
            || self.binned.gaps.iter().zip(&self.off_scale).filter(|(_, value)| **value > 0.5).map(|(&gap, _)| gap);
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
            _ => {
                specials().next().map_or(Condition::Missing { feature }, |value| Condition::Special { feature, value })
            }
        }
    }
}
