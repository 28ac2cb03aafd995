//! The most promising lines on one binned column.

use std::sync::Arc;

use itertools::Itertools;

use super::binning::{Amounts, Binned, Scale};
use super::line::{Line, LineSpec, Shape};
use super::pricing::Pricing;
use super::residuals::{Residuals, Sums};
use super::tuning::*;

/// A longer list of levels is no quicker to read than two lines.
const LONGEST_SET: usize = 8;

pub struct Candidate {
    pub spec: LineSpec,
    /// The nats that one Newton step would gain with it.
    pub promise: f64,
}

/// One search of all columns.
pub struct Scan<'a> {
    pub residuals: &'a Residuals,
    pub present: &'a [Arc<Line>],
    pub has_ramps: bool,
    pub max_terms: usize,
    pub pricing: Pricing,
}

struct Histogram<'a> {
    scan: &'a Scan<'a>,
    binned: &'a Arc<Binned>,
    bins: Vec<Sums>,
}

impl Scan<'_> {
    /// The best cut and the best ramp, or sets of each size, and each gap alone.
    pub fn candidates(&self, binned: &Arc<Binned>) -> Vec<Candidate> {
        let histogram = Histogram { scan: self, binned, bins: self.residuals.by_bin(binned) };
        let mut candidates = if binned.terms.len() == 1 { histogram.gaps_alone() } else { Vec::new() };
        match &binned.scale {
            Scale::Levels(_) => candidates.extend(histogram.sets()),
            Scale::Amounts(amounts) => {
                candidates.extend(histogram.best_cut(amounts));
                candidates.extend(self.has_ramps.then(|| histogram.best_ramp(amounts)).flatten());
            }
        }
        candidates
    }

    pub fn surplus(&self, candidate: &Candidate) -> f64 {
        candidate.promise - self.pricing.price(&candidate.spec)
    }

    /// The first of equals.
    fn best(&self, candidates: impl Iterator<Item = Candidate>) -> Option<Candidate> {
        candidates.min_by(|a, b| self.surplus(b).total_cmp(&self.surplus(a)))
    }
}

impl Histogram<'_> {
    fn spec(&self, shape: Shape, price: f64) -> LineSpec {
        LineSpec {
            binned: Arc::clone(self.binned),
            shape,
            in_gaps: vec![0.0; self.binned.gaps.len()],
            price,
            is_required: false,
            threshold: None,
        }
    }

    /// Gives each gap in turn the value that promises most. `on_scale` are the line's sums without the gaps.
    fn rated(&self, mut spec: LineSpec, on_scale: &Sums) -> Candidate {
        let sign = spec.sign();
        let promise_of = |sums: &Sums| {
            let promise = self.scan.residuals.promise(sums);
            if sign == 0.0 { promise.abs() } else { sign * promise }
        };
        let mut promise = promise_of(on_scale);
        if !spec.in_gaps.is_empty() {
            let values: &[f64] = if matches!(spec.shape, Shape::Ramp { .. }) { &[0.5, 1.0] } else { &[1.0] };
            let mut sums = on_scale.clone();
            let mut tried = on_scale.clone();
            for (chosen, gap) in spec.in_gaps.iter_mut().zip(&self.bins[self.binned.scale_bins()..]) {
                for &value in values {
                    tried.copy_from(&sums);
                    tried.add(value, gap);
                    if promise_of(&tried) > promise {
                        promise = promise_of(&tried);
                        *chosen = value;
                    }
                }
                sums.add(*chosen, gap);
            }
        }
        Candidate { spec, promise }
    }

    fn gaps_alone(&self) -> Vec<Candidate> {
        let alone = |gap: usize| {
            let mut spec = self.spec(Shape::Flat, 0.0);
            spec.in_gaps[gap] = 1.0;
            Candidate { spec, promise: self.scan.residuals.promise(&self.bins[self.binned.scale_bins() + gap]).abs() }
        };
        let varies = self.binned.bins() > 1;
        (0..self.binned.gaps.len()).filter(|_| varies).map(alone).collect()
    }

    fn best_cut(&self, amounts: &Amounts) -> Option<Candidate> {
        let cuts = amounts.means.len().saturating_sub(1);
        let price = 1.0 + 0.5 * (cuts as f64).ln();
        let mut above = self.scan.residuals.nothing();
        self.scan.best((1..=cuts).rev().map(|bin| {
            above.add(1.0, &self.bins[bin]);
            self.rated(self.spec(Shape::Cut { start: amounts.starts[bin] }, price), &above)
        }))
    }

    fn best_ramp(&self, amounts: &Amounts) -> Option<Candidate> {
        let last = amounts.ends.len().checked_sub(1)?;
        let ramp = |[first, second]: [usize; 2]| {
            let [low, high] = [first, second].map(|end| amounts.ends[end]);
            let is_gradual = amounts.means.iter().any(|&mean| low < mean && mean < high);
            (is_gradual && self.has_room_for_a_ramp(low, high)).then(|| {
                let mut sums = self.scan.residuals.nothing();
                for (mean, bin) in amounts.means.iter().zip(&self.bins).filter(|(mean, _)| **mean > low) {
                    sums.add(((mean - low) / (high - low)).min(1.0), bin);
                }
                let inner_ends = f64::from(first > 0) + f64::from(second < last);
                self.rated(self.spec(Shape::Ramp { low, high }, INNER_END_PRICE * inner_ends), &sums)
            })
        };
        self.scan.best((0..=last).array_combinations().filter_map(ramp))
    }

    /// Ladders that overlap cannot be printed as two ranges. Two that share an end can be laid end to end.
    fn has_room_for_a_ramp(&self, low: f64, high: f64) -> bool {
        let overlapped = self.scan.present.iter().filter_map(|line| match line.spec.shape {
            Shape::Ramp { low: from, high: to }
                if Arc::ptr_eq(&line.spec.binned, self.binned) && from < high && low < to =>
            {
                Some((from == low) != (to == high))
            }
            _ => None,
        });
        overlapped.at_most_one().is_ok_and(|shares_an_end| shares_an_end.unwrap_or(true))
    }

    /// The best set of levels of each size. Each adds the most promising level to the one before.
    fn sets(&self) -> Vec<Candidate> {
        let levels = self.binned.scale_bins();
        let mut sets = Vec::new();
        let mut chosen: Vec<usize> = Vec::new();
        let mut sums = self.scan.residuals.nothing();
        let mut price = 0.0;
        while chosen.len() < self.scan.max_terms.min(levels / 2).min(LONGEST_SET) {
            // The log of the number of sets of this size. Either of two levels says the same.
            price += if levels == 2 { 0.0 } else { ((levels - chosen.len()) as f64 / (chosen.len() + 1) as f64).ln() };
            let larger = (0..levels).filter(|bin| !chosen.contains(bin)).map(|bin| {
                let mut tried = sums.clone();
                tried.add(1.0, &self.bins[bin]);
                self.rated(self.spec(Shape::Set([&chosen[..], &[bin]].concat()), price), &tried)
            });
            let Some(best) = self.scan.best(larger) else { break };
            if let Shape::Set(bins) = &best.spec.shape {
                sums.add(1.0, &self.bins[bins[chosen.len()]]);
                chosen.clone_from(bins);
            }
            sets.push(best);
        }
        sets
    }
}
