//! The most promising lines on one binned column.

use std::sync::Arc;

use itertools::Itertools;

use super::binning::{Amounts, Binned, Scale};
use super::levels::{Noise, ShrunkLevels};
use super::likelihood::Likelihood;
use super::line::{Line, LineSpec, Shape, Vocabulary};
use super::pricing::{Pricing, thin_price};
use super::prior::Prior;
use super::residuals::{Residuals, Sums};
use super::tuning::*;
use crate::model::FEW_ROWS;

/// Promises that differ by fewer nats are equal, and the first wins. The histograms' rounding follows the order of the
/// rows, and must not choose between lines that part them alike.
pub const TIE: f64 = 1e-3;
/// A longer list of levels is no quicker to read than two lines.
const LONGEST_SET: usize = 8;
/// The prior on a whole category gives way only far beyond the effects that its levels were shrunk to.
const CATEGORY_SCALE: f64 = 6.0;

pub struct Candidate {
    pub spec: LineSpec,
    /// The nats that one Newton step would gain with it.
    pub promise: f64,
}

/// One search of all columns.
pub struct Scan<'a> {
    pub likelihood: &'a Likelihood,
    pub residuals: &'a Residuals,
    pub present: &'a [Arc<Line>],
    pub vocabulary: Vocabulary,
    pub max_terms: usize,
    pub pricing: Pricing,
}

struct Histogram<'a> {
    scan: &'a Scan<'a>,
    binned: &'a Arc<Binned>,
    bins: Vec<Sums>,
    /// The sums of all gaps together.
    gaps: Sums,
    /// The weight of the rows on the scale, and of all rows.
    scale_weight: f64,
    total_weight: f64,
}

/// A line's sums over the rows on its column's scale, and its mean value there.
#[derive(Clone)]
struct OnScale {
    sums: Sums,
    mean: f64,
}

impl Scan<'_> {
    /// The best cut and the best ramp, or the whole category or its sets of each size, and each gap alone.
    pub fn candidates(&self, binned: &Arc<Binned>) -> Vec<Candidate> {
        let histogram = Histogram::new(self, binned);
        let mut candidates = if binned.terms.len() == 1 { histogram.gaps_alone() } else { Vec::new() };
        let has_curves = self.vocabulary == Vocabulary::Curves;
        match &binned.scale {
            Scale::Levels(levels) if has_curves && levels.len() > 2 => candidates.extend(histogram.whole_category()),
            Scale::Levels(_) => candidates.extend(histogram.sets()),
            Scale::Amounts(amounts) => {
                candidates.extend(histogram.best_cut(amounts));
                candidates.extend(has_curves.then(|| histogram.best_ramp(amounts)).flatten());
            }
        }
        candidates
    }

    pub fn surplus(&self, candidate: &Candidate) -> f64 {
        candidate.promise - self.pricing.price(&candidate.spec)
    }

    fn lines_on<'a>(&'a self, binned: &'a Arc<Binned>) -> impl Iterator<Item = &'a LineSpec> {
        self.present.iter().map(|line| &line.spec).filter(|spec| Arc::ptr_eq(&spec.binned, binned))
    }
}

/// The best so far among the lines of one shape on one column. The first of equals stays.
struct Contest<'a> {
    histogram: &'a Histogram<'a>,
    /// Room for a line's sums with its gaps.
    tried: Sums,
    best: Option<(f64, Shape, f64, OnScale)>,
}

impl Contest<'_> {
    /// Rates a line whose gaps all have its mean value.
    fn enter(&mut self, shape: Shape, price: f64, line: &OnScale) {
        let Histogram { scan, binned, gaps, .. } = self.histogram;
        self.tried.copy_from(&line.sums);
        self.tried.add(line.mean, gaps);
        let promise = scan.residuals.promise(&self.tried, scan.residuals.usual_ridge, shape.sign(binned));
        let surplus = promise - scan.pricing.strictness.shape * price;
        if self.best.as_ref().is_none_or(|(best, ..)| surplus > best + TIE) {
            self.best = Some((surplus, shape, price, line.clone()));
        }
    }

    fn winner(self) -> Option<Candidate> {
        let (_, shape, price, line) = self.best?;
        Some(self.histogram.rated(self.histogram.spec(shape, price), line))
    }
}

impl<'a> Histogram<'a> {
    fn new(scan: &'a Scan, binned: &'a Arc<Binned>) -> Self {
        let bins = scan.residuals.by_bin(binned);
        let mut gaps = scan.residuals.nothing();
        bins[binned.scale_bins()..].iter().for_each(|bin| gaps.add(1.0, bin));
        let scale_weight = binned.weights[..binned.scale_bins()].iter().sum();
        Self { scan, binned, bins, gaps, scale_weight, total_weight: binned.weights.iter().sum() }
    }

    fn contest(&self) -> Contest<'_> {
        Contest { histogram: self, tried: self.scan.residuals.nothing(), best: None }
    }

    fn empty_line(&self) -> OnScale {
        OnScale { sums: self.scan.residuals.nothing(), mean: 0.0 }
    }

    fn add_bin(&self, line: &mut OnScale, bin: usize, value: f64) {
        line.sums.add(value, &self.bins[bin]);
        line.mean += value * self.binned.weights[bin] / self.scale_weight;
    }

    fn spec(&self, shape: Shape, price: f64) -> LineSpec {
        LineSpec {
            binned: Arc::clone(self.binned),
            shape,
            off_scale: vec![0.0; self.bins.len() - self.binned.scale_bins()],
            prior: Prior::usual(self.scan.likelihood),
            price,
            is_required: false,
            threshold: None,
        }
    }

    /// Each gap starts with the line's mean value, and moves to one of its ends only if that pays. A neuron has no value
    /// between its ends, so there a gap with enough rows goes to the better one.
    fn rated(&self, mut spec: LineSpec, OnScale { mut sums, mean }: OnScale) -> Candidate {
        let (ridge, sign) = (spec.prior.precision, spec.sign());
        let promise_of = |sums: &Sums| self.scan.residuals.promise(sums, ridge, sign);
        spec.off_scale.fill(mean);
        sums.add(mean, &self.gaps);
        let bins = (self.binned.scale_bins()..).take(self.binned.gaps.len());
        for (value, bin) in spec.off_scale.iter_mut().zip(bins) {
            let [low, high] = [0.0, 1.0].map(|end| (end, sums.with_value_moved(&self.bins[bin], mean, end)));
            let (end, moved) = if promise_of(&high.1) > promise_of(&low.1) { high } else { low };
            if self.scan.vocabulary == Vocabulary::Neurons && self.binned.weights[bin] >= FEW_ROWS as f64 {
                (*value, sums) = (end, moved);
            } else if promise_of(&moved) > promise_of(&sums) + GAP_PRICE {
                (*value, sums) = (end, moved);
                spec.price += GAP_PRICE;
            }
        }
        Candidate { spec, promise: promise_of(&sums) }
    }

    /// The price of a line that sets apart rows of this weight.
    fn thin_price(&self, weight: f64) -> f64 {
        thin_price(weight.min(self.total_weight - weight), self.total_weight)
    }

    fn gaps_alone(&self) -> Vec<Candidate> {
        let alone = |gap: usize| {
            let bin = self.binned.scale_bins() + gap;
            let mut spec = self.spec(Shape::Flat, self.thin_price(self.binned.weights[bin]));
            spec.off_scale[gap] = 1.0;
            let promise = self.scan.residuals.promise(&self.bins[bin], spec.prior.precision, 0.0);
            Candidate { spec, promise }
        };
        let varies = self.binned.bins() > 1;
        (0..self.binned.gaps.len()).filter(|_| varies).map(alone).collect()
    }

    fn best_cut(&self, amounts: &Amounts) -> Option<Candidate> {
        let cuts = amounts.means.len().saturating_sub(1);
        let price = 1.0 + 0.5 * (cuts as f64).ln();
        let weight_from = |bin: usize| self.binned.weights[bin..amounts.means.len()].iter().sum::<f64>();
        let present = self.scan.lines_on(self.binned).filter_map(|spec| match spec.shape {
            Shape::Cut { start } => Some(weight_from(amounts.starts.partition_point(|&other| other < start))),
            _ => None,
        });
        // The weight above each end of the column, and above each cut that it has already.
        let edges = [0.0, self.scale_weight].into_iter().chain(present).collect_vec();
        let mut contest = self.contest();
        let mut line = self.empty_line();
        let mut above = 0.0;
        for bin in (1..=cuts).rev() {
            self.add_bin(&mut line, bin, 1.0);
            above += self.binned.weights[bin];
            let thinnest = edges.iter().map(|edge| (edge - above).abs()).fold(f64::INFINITY, f64::min);
            contest.enter(Shape::Cut { start: amounts.starts[bin] }, price + self.thin_price(thinnest), &line);
        }
        contest.winner()
    }

    fn best_ramp(&self, amounts: &Amounts) -> Option<Candidate> {
        let last = amounts.ends.len().checked_sub(1)?;
        let mut contest = self.contest();
        for [first, second] in (0..=last).array_combinations() {
            let [low, high] = [first, second].map(|end| amounts.ends[end]);
            if !amounts.means.iter().any(|&mean| low < mean && mean < high) {
                continue;
            }
            let mut line = self.empty_line();
            for (bin, mean) in amounts.means.iter().enumerate().filter(|(_, mean)| **mean > low) {
                self.add_bin(&mut line, bin, ((mean - low) / (high - low)).min(1.0));
            }
            let inner_ends = f64::from(first > 0) + f64::from(second < last);
            contest.enter(Shape::Ramp { low, high }, INNER_END_PRICE * inner_ends, &line);
        }
        contest.winner()
    }

    /// The best set of levels of each size. Each adds the most promising level to the one before.
    fn sets(&self) -> Vec<Candidate> {
        let levels = self.binned.scale_bins();
        let mut sets = Vec::new();
        let mut chosen: Vec<usize> = Vec::new();
        let mut line = self.empty_line();
        let mut price = 0.0;
        while chosen.len() < self.scan.max_terms.min(levels / 2).min(LONGEST_SET) {
            // The log of the number of sets of this size. Either of two levels says the same.
            price += if levels == 2 { 0.0 } else { ((levels - chosen.len()) as f64 / (chosen.len() + 1) as f64).ln() };
            let mut contest = self.contest();
            for bin in (0..levels).filter(|bin| !chosen.contains(bin)) {
                let mut larger = line.clone();
                self.add_bin(&mut larger, bin, 1.0);
                let thin_price = self.thin_price(larger.mean * self.scale_weight);
                contest.enter(Shape::Set([&chosen[..], &[bin]].concat()), price + thin_price, &larger);
            }
            let Some(best) = contest.winner() else { break };
            if let Shape::Set(bins) = &best.spec.shape {
                self.add_bin(&mut line, bins[chosen.len()], 1.0);
                chosen.clone_from(bins);
            }
            sets.push(best);
        }
        sets
    }

    /// One line that gives each level its shrunk effect. Its prior is that of the levels, along this line.
    fn whole_category(&self) -> Option<Candidate> {
        let residuals = self.scan.residuals;
        let levels = self.bins[..self.binned.scale_bins()].iter().map(|bin| residuals.derivatives(bin)).collect();
        let shrunk = ShrunkLevels::new(levels, self.scan.likelihood, &residuals.shares, Noise::WithLevels);
        let scores = shrunk.scores();
        let (least, most) = scores.iter().copied().minmax().into_option().filter(|(least, most)| least < most)?;
        let values = scores.iter().map(|score| (score - least) / (most - least)).collect_vec();
        let mut line = self.empty_line();
        values.iter().enumerate().for_each(|(bin, &value)| self.add_bin(&mut line, bin, value));
        let squares: f64 = scores.iter().map(|score| (score / (most - least)).powi(2)).sum();
        let prior = Prior { mean: Vec::new(), precision: shrunk.precision * squares, scale: CATEGORY_SCALE };
        let spec = self.spec(Shape::Levels(values), FREEDOM_PRICE * shrunk.freedom());
        Some(self.rated(LineSpec { prior, ..spec }, line))
    }
}
