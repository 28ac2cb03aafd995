//! Branch and bound over the lines whose normal lies in the first quadrant.
//!
//! A node is a cone of normals and an interval of intercepts. An example's *height* is its projection on a normal.
//! Anywhere in the cone, it lies between the heights at the cone's two edges. Giving each example the more favourable
//! of the two bounds the gain of every intercept at once.
//!
//! Intercepts whose bound is no better than the incumbent are pruned. Examples that lie on one side of all remaining
//! lines are dropped, and the cone is bisected. Every height carries a bound on its rounding error.

use std::ops::Range;
use std::rc::Rc;

use super::frame::ConeFrame;
use super::sweep;
use super::window::{Example, Point, Window};
use crate::separate::{Monitor, Weight};

/// Up to this many examples, an exact sweep is faster than further bisection.
const MAX_SWEPT_EXAMPLES: usize = 6;
/// A cone that is deeper, or that stays flat for longer, holds no line that `f64` coefficients could express.
const MAX_DEPTH: u32 = 120;
const MAX_FLAT_DEPTH: u32 = 4;

/// Fires where `direction · (x, y) >= threshold`, with no example near enough for rounding to matter.
pub struct HalfPlane {
    pub direction: [f64; 2],
    pub threshold: f64,
    pub gain: Weight,
}

pub struct ConeResult {
    pub line: Option<HalfPlane>,
    /// An upper bound on the gain of any line.
    pub bound: Weight,
}

/// An open node, whose bound is better than the incumbent.
struct ConeNode<'a> {
    window: Rc<Window<'a>>,
    frame: ConeFrame,
    /// The bound on the gain for an intercept in each of the frame's buckets.
    bucket_bounds: Vec<Weight>,
    bound: Weight,
    depth: u32,
    flat_for: u32,
}

struct ConeSearch {
    gain: Weight,
    slack: Weight,
    line: Option<HalfPlane>,
    /// The highest bound among the nodes that were pruned or left unexplored.
    pruned_bound: Weight,
}

/// Looks for a line that gains more than `gain`, and prunes nodes that cannot beat the incumbent by more than `slack`.
/// `fired` is a constant that is added to every line's gain.
pub fn search(examples: &[Example], fired: Weight, gain: Weight, slack: Weight, monitor: &dyn Monitor) -> ConeResult {
    let mut search = ConeSearch { gain, slack, line: None, pruned_bound: Weight::MIN };
    let everything = Window::new(examples.into(), Vec::new(), Vec::new(), fired);
    let mut stack = Vec::from_iter(search.bound(everything, [[1.0, 0.0], [0.0, 1.0]], None));
    let mut work = 0;
    while let Some(node) = stack.pop() {
        work += node.window.examples.len() + 32;
        if work > 1 << 16 {
            work = 0;
            if monitor.should_stop() {
                search.pruned_bound =
                    stack.iter().fold(search.pruned_bound.max(node.bound), |most, open| most.max(open.bound));
                break;
            }
        }
        let siblings = stack.len();
        search.branch(&node, &mut stack);
        stack[siblings..].sort_by_key(|child| child.bound);
    }
    ConeResult { line: search.line, bound: search.pruned_bound.max(search.gain) }
}

impl ConeSearch {
    fn prune(&mut self, bound: Weight) -> bool {
        let is_pruned = bound <= self.gain + self.slack;
        if is_pruned {
            self.pruned_bound = self.pruned_bound.max(bound);
        }
        is_pruned
    }

    fn bound<'a>(
        &mut self,
        window: Rc<Window<'a>>,
        cone: [[f64; 2]; 2],
        parent: Option<&ConeNode>,
    ) -> Option<ConeNode<'a>> {
        let frame = ConeFrame::fit(&window, cone);
        let mut bucket_bounds = vec![0; frame.buckets + 1];
        for example in window.examples.iter() {
            // A positive example can fire for intercepts up to its highest bucket. A negative one must fire below its
            // lowest.
            let [low, high] = frame.range(example.at);
            let positive = example.weight > 0;
            bucket_bounds[frame.bucket(if positive { high } else { low }) + usize::from(positive)] += example.weight;
        }
        bucket_bounds.remove(0);
        bucket_bounds.iter_mut().rev().fold(window.fired, |above, bound| {
            *bound += above;
            *bound
        });
        let lowest = window.floors.iter().map(|&floor| frame.bucket(frame.range(floor)[0])).max().unwrap_or(0);
        let highest = window
            .ceilings
            .iter()
            .map(|&ceiling| frame.bucket(frame.range(ceiling)[1]))
            .min()
            .unwrap_or(frame.buckets - 1);
        bucket_bounds[..lowest].fill(Weight::MIN);
        bucket_bounds[highest + 1..].fill(Weight::MIN);
        let mut bound = bucket_bounds.iter().copied().max()?.min(parent.map_or(Weight::MAX, |parent| parent.bound));
        if self.prune(bound) {
            return None;
        }

        let depth = parent.map_or(0, |parent| parent.depth + 1);
        let flat_for = if frame.is_flat { parent.map_or(0, |parent| parent.flat_for) + 1 } else { 0 };
        let count = window.examples.len();
        if count <= MAX_SWEPT_EXAMPLES || frame.is_flat || (depth >= 24 && depth.is_multiple_of(4)) {
            let exact = sweep::best_gain(&window.examples, cone, if count <= 32 { count * count } else { 8 });
            bound = exact.map_or(bound, |gain| bound.min(window.fired + gain));
        }
        if depth >= MAX_DEPTH || flat_for > MAX_FLAT_DEPTH {
            self.pruned_bound = self.pruned_bound.max(bound);
            return None;
        }
        (!self.prune(bound)).then_some(ConeNode { window, frame, bucket_bounds, bound, depth, flat_for })
    }

    fn branch<'a>(&mut self, node: &ConeNode<'a>, stack: &mut Vec<ConeNode<'a>>) {
        if self.prune(node.bound) {
            return;
        }
        let [first, last] = node.frame.cone;
        let middle = node.frame.middle();
        for buckets in self.live_buckets(node) {
            let window = narrow(&node.window, &node.frame, &buckets);
            self.try_middle(&window, &node.frame, &buckets);
            // If the buckets' width is what loosens the bound, finer buckets help more than bisecting the cone.
            if node.frame.is_coarse && window.examples.len() * 4 < node.window.examples.len() * 3 {
                stack.extend(self.bound(window, [first, last], Some(node)));
            } else {
                stack.extend(self.bound(Rc::clone(&window), [first, middle], Some(node)));
                stack.extend(self.bound(window, [middle, last], Some(node)));
            }
        }
    }

    /// The buckets that are not pruned: one range, or two where splitting drops many examples.
    fn live_buckets(&mut self, node: &ConeNode) -> Vec<Range<usize>> {
        let mut live = None::<Range<usize>>;
        let mut gap = 0..0;
        for (bucket, &bound) in node.bucket_bounds.iter().enumerate() {
            if !self.prune(bound) {
                let live = live.get_or_insert(bucket..bucket);
                if bucket - live.end > gap.len() {
                    gap = live.end..bucket;
                }
                live.end = bucket + 1;
            }
        }
        let Some(live) = live else { return Vec::new() };
        if gap.len() * 3 > live.len() && gap.len() as f64 > 2.0 * node.frame.mean_range {
            vec![live.start..gap.start, gap.end..live.end]
        } else if node.frame.is_coarse && live.len() * 2 > node.frame.buckets {
            let middle = live.start.midpoint(live.end);
            vec![live.start..middle, middle..live.end]
        } else {
            vec![live]
        }
    }

    /// Seeks a better incumbent among the lines with the cone's middle normal and an intercept on a bucket's edge.
    fn try_middle(&mut self, window: &Window, frame: &ConeFrame, buckets: &Range<usize>) {
        let mut sums = vec![0; frame.buckets];
        window
            .examples
            .iter()
            .for_each(|example| sums[frame.bucket(frame.middle_height(example.at))] += example.weight);
        let mut gain = window.fired;
        let mut better = Vec::new();
        for bucket in (buckets.start..frame.buckets).rev() {
            gain += sums[bucket];
            if gain > self.gain && bucket <= buckets.end {
                better.push((gain, bucket));
            }
        }
        better.sort_unstable();
        for &(gain, bucket) in better.iter().rev().take(3) {
            // The first bucket is unbounded below, so its line must pass under the lowest example.
            let lowest = || window.examples.iter().map(|example| frame.middle_height(example.at)).fold(0.0, f64::min);
            let height = if bucket == 0 { 2.0 * lowest() - 1.0 } else { bucket as f64 };
            let clearance = |at: Point| (frame.middle_height(at) - height) / (4.0 * frame.error);
            if window.ceilings.iter().all(|&at| clearance(at) > 1.0)
                && window.floors.iter().all(|&at| clearance(at) < -1.0)
                && window.examples.iter().all(|example| clearance(example.at).abs() > 1.0)
            {
                self.gain = gain;
                self.line =
                    Some(HalfPlane { direction: frame.middle(), threshold: frame.middle_threshold(height), gain });
                return;
            }
        }
    }
}

/// Restricts the intercepts to `buckets`, and drops the examples whose side is then decided.
fn narrow<'a>(window: &Rc<Window<'a>>, frame: &ConeFrame, buckets: &Range<usize>) -> Rc<Window<'a>> {
    let ceiling = (buckets.end < frame.buckets).then(|| frame.boundary(buckets.end as f64, 1.0)).flatten();
    let floor = (buckets.start > 0).then(|| frame.boundary(buckets.start as f64, -1.0)).flatten();
    let top = ceiling.map_or([f64::INFINITY; 2], |boundary| boundary.clear_at);
    let bottom = floor.map_or([f64::NEG_INFINITY; 2], |boundary| boundary.clear_at);
    let above = |heights: [f64; 2]| (heights[0] > top[0]) & (heights[1] > top[1]);
    let below = |heights: [f64; 2]| (heights[0] < bottom[0]) & (heights[1] < bottom[1]);

    // Branch-free, because the examples are unsorted and branches would be mispredicted.
    let mut examples = window.examples.to_vec();
    let mut kept = 0;
    let mut fired = window.fired;
    for example in window.examples.iter() {
        let heights = frame.heights(example.at);
        examples[kept] = *example;
        kept += usize::from(!(above(heights) | below(heights)));
        fired += Weight::from(above(heights)) * example.weight;
    }
    if kept == examples.len() && kept > 1 << 12 {
        return Rc::clone(window);
    }
    examples.truncate(kept);
    examples.shrink_to_fit();
    let ceilings = window
        .ceilings
        .iter()
        .copied()
        .filter(|&at| !above(frame.heights(at)))
        .chain(ceiling.map(|boundary| boundary.at));
    let floors =
        window.floors.iter().copied().filter(|&at| !below(frame.heights(at))).chain(floor.map(|boundary| boundary.at));
    Window::new(examples.into(), ceilings.collect(), floors.collect(), fired)
}
