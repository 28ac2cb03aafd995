//! The best line over all pairs of features.
//!
//! A line *fires* on one side, and its *gain* is the signed weight of the rows there. Its errors are the positive
//! class's weight minus that gain. A cheap bound first screens every pair (`screen`). The remaining pairs are searched
//! best first (`cone`), in rounds of fixed size, so the answer is the same on any number of threads.

mod axis;
mod cone;
mod frame;
mod screen;
mod sweep;
mod window;

use itertools::Itertools;
use rayon::prelude::*;

pub use axis::Axis;
use cone::HalfPlane;
use window::Example;

use super::{Bounds, Monitor, Outcome, Weight};

/// From this many rows on, a pair is slow to solve, so its bound is tightened in stages.
const STAGED_ROWS: usize = 20_000;

/// Fires where `coefficients · (x, y) >= threshold`, and on rows that lack either if `missing_fires`.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub axes: [usize; 2],
    pub coefficients: [f64; 2],
    pub threshold: f64,
    pub missing_fires: bool,
}

/// The signs of the two coefficients.
pub const QUADRANTS: [[f64; 2]; 4] = [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]];

/// For two axes, which of `QUADRANTS` a line may use.
pub type Allowed<'a> = &'a (dyn Fn([usize; 2]) -> [bool; 4] + Sync);

/// When a search may end before its bounds meet.
#[derive(Clone, Copy)]
pub struct Effort {
    pub tolerance: Weight,
    /// How many pairs are searched after the screening, best bound first. Unlike a deadline, it is deterministic.
    pub max_pairs: usize,
}

/// A pair of axes, with an upper bound on the gain in each quadrant.
struct OpenPair {
    axes: [u32; 2],
    bounds: [Weight; 4],
}

impl OpenPair {
    fn bound(&self) -> Weight {
        self.bounds.into_iter().fold(Weight::MIN, Weight::max)
    }
}

/// The best pair with fewer errors than `to_beat`, if any. The reported bounds treat `to_beat` as the incumbent.
pub fn best_pair(
    axes: &[Axis],
    allowed: Allowed,
    weights: &[Weight],
    to_beat: Weight,
    Effort { tolerance, mut max_pairs }: Effort,
    monitor: &dyn Monitor,
) -> Outcome<Option<Pair>> {
    let positive: Weight = weights.iter().filter(|&&weight| weight > 0).sum();
    let bounds = |gain: Weight, ceiling: Weight| Bounds {
        primal: positive - gain,
        dual: positive - ceiling.clamp(gain, positive),
    };
    let mut best = None;
    let mut gain = positive - to_beat;
    monitor.report(bounds(gain, positive));
    let Some(mut open) = screen_all(axes, allowed, weights, gain, monitor) else {
        return Outcome::new(None, bounds(gain, positive), tolerance, true);
    };
    // The highest bound among the pairs whose search has finished.
    let mut finished_bound = Weight::MIN;
    let by_bound = |open_pair: &OpenPair| (open_pair.bound(), std::cmp::Reverse(open_pair.axes));
    open.sort_unstable_by_key(by_bound);
    for round in 0.. {
        let ceiling = open.last().map_or(finished_bound, |top| top.bound().max(finished_bound));
        monitor.report(bounds(gain, ceiling));
        let promising = open
            .iter()
            .rev()
            .take(2 << (round / 2).min(4))
            .take_while(|open_pair| open_pair.bound() > gain + tolerance)
            .count();
        if promising == 0 || max_pairs == 0 || monitor.should_stop() {
            return Outcome::new(best, bounds(gain, ceiling), tolerance, promising > 0);
        }
        let promising = promising.min(max_pairs);
        max_pairs -= promising;
        let stage = if weights.len() >= STAGED_ROWS { (open[open.len() - 1].bound() - gain) / 4 } else { 0 };
        let worthwhile = stage > tolerance.max(positive / weights.len() as Weight * 16);
        let slack = if worthwhile { stage } else { tolerance };
        let mut taken = open.split_off(open.len() - promising);
        let found: Vec<_> = taken
            .par_iter_mut()
            .rev()
            .with_max_len(1)
            .map(|open_pair| search_pair(open_pair, axes, weights, gain, slack, monitor))
            .collect();
        for (pair_gain, pair) in found.into_iter().flatten() {
            if pair_gain > gain {
                gain = pair_gain;
                best = Some(pair);
            }
        }
        for open_pair in taken {
            if monitor.should_stop() || (worthwhile && open_pair.bound() <= gain + slack) {
                open.insert(open.partition_point(|other| by_bound(other) < by_bound(&open_pair)), open_pair);
            } else {
                finished_bound = finished_bound.max(open_pair.bound());
            }
        }
    }
    unreachable!("the rounds end by returning")
}

/// The pairs that may gain more than `gain`, or `None` if told to stop.
fn screen_all(
    axes: &[Axis],
    allowed: Allowed,
    weights: &[Weight],
    gain: Weight,
    monitor: &dyn Monitor,
) -> Option<Vec<OpenPair>> {
    // Short batches, so that other jobs get their turn on the shared threads.
    let batch = ((1 << 24) / weights.len().max(64)).max(16);
    let mut open = Vec::new();
    let pairs = (0..axes.len()).array_combinations::<2>().map(|pair| (pair, allowed(pair)));
    for pairs in &pairs.filter(|(_, quadrants)| quadrants.contains(&true)).chunks(batch) {
        let pairs = pairs.collect_vec();
        let screened = pairs.par_iter().map(|&(pair, quadrants)| {
            let bounds = (!monitor.should_stop()).then(|| screen::bounds(&axes[pair[0]], &axes[pair[1]], weights))?;
            let bounds =
                std::array::from_fn(|quadrant| if quadrants[quadrant] { bounds[quadrant] } else { Weight::MIN });
            Some(OpenPair { axes: pair.map(|axis| axis as u32), bounds })
        });
        open.extend(screened.collect::<Option<Vec<_>>>()?.into_iter().filter(|open_pair| open_pair.bound() > gain));
    }
    Some(open)
}

/// Tightens a pair's bounds to within `slack` of the best gain, and returns any line that beats `gain`.
fn search_pair(
    open_pair: &mut OpenPair,
    axes: &[Axis],
    weights: &[Weight],
    mut gain: Weight,
    slack: Weight,
    monitor: &dyn Monitor,
) -> Option<(Weight, Pair)> {
    if monitor.should_stop() {
        return None;
    }
    let indices = open_pair.axes.map(|axis| axis as usize);
    let [x, y] = indices.map(|axis| &axes[axis]);
    let (mut examples, missing) = x.merged_with(y, weights);
    let mut best = None;
    let mut facing = QUADRANTS[0];
    for quadrant in (0..4).sorted_by_key(|&quadrant| std::cmp::Reverse(open_pair.bounds[quadrant])) {
        if open_pair.bounds[quadrant] <= gain + slack {
            break;
        }
        let signs = QUADRANTS[quadrant];
        let turn = [signs[0] * facing[0], signs[1] * facing[1]];
        examples
            .iter_mut()
            .for_each(|example: &mut Example| example.at = [example.at[0] * turn[0], example.at[1] * turn[1]]);
        facing = signs;
        let searched = cone::search(&examples, missing.max(0), gain, slack, monitor);
        open_pair.bounds[quadrant] = open_pair.bounds[quadrant].min(searched.bound);
        if let Some(HalfPlane { direction, threshold, gain: line_gain }) = searched.line {
            let coefficients = [direction[0] * signs[0] * x.power, direction[1] * signs[1] * y.power];
            gain = line_gain;
            best = Some((gain, Pair { axes: indices, coefficients, threshold, missing_fires: missing > 0 }));
        }
    }
    best
}
