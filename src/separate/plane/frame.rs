//! The coordinate frame of a node: heights along the cone's two edges, scaled so that the window's examples spread over
//! a histogram of buckets.
//!
//! Any scale and shift of either edge describes the same lines. Giving both the same centre and spread keeps each
//! example's range of heights narrow, whatever the features' units are.

use super::window::{Point, Window};

/// Examples sampled for the centre and the spread.
const SAMPLE: usize = 24;
/// The buckets cover this many mean deviations on either side of the centre. The outer two are unbounded.
const COVERED: f64 = 4.0;
/// Shifts the buckets' edges off round numbers, where examples on a grid would lie.
const OFF_GRID: f64 = std::f64::consts::FRAC_1_PI;

pub struct ConeFrame {
    /// The number of buckets. Bucket `k` holds the heights in `k..k + 1`.
    pub buckets: usize,
    /// The cone's edges before rescaling. Rescaling rounds, and adjacent cones must leave no gap between them.
    pub cone: [[f64; 2]; 2],
    directions: [[f64; 2]; 2],
    shifts: [f64; 2],
    centre: Point,
    /// A bound on the rounding error of any height computed for the window.
    pub error: f64,
    /// The mean number of buckets between an example's two heights.
    pub mean_range: f64,
    /// Whether the buckets' width loosens the bound more than the cone's angle does.
    pub is_coarse: bool,
    /// Whether all examples have the same height along one edge, up to rounding.
    pub is_flat: bool,
}

/// A point that marks one end of a window's interval of intercepts.
#[derive(Clone, Copy)]
pub struct Boundary {
    pub at: Point,
    /// An example whose two heights are both past these is past the boundary, despite rounding.
    pub clear_at: [f64; 2],
}

fn project(direction: [f64; 2], at: Point) -> f64 {
    direction[0] * at[0] + direction[1] * at[1]
}

/// A bound on a height's rounding error: from parsing the decimals, both products, both sums, and the rescaling.
fn rounding(direction: [f64; 2], extent: Point, shift: f64) -> f64 {
    8.0 * f64::EPSILON * (project(direction, extent) + shift.abs()) + f64::MIN_POSITIVE
}

impl ConeFrame {
    pub fn fit(window: &Window, cone: [[f64; 2]; 2]) -> Self {
        let mut sample: Vec<Point> =
            window.examples.iter().step_by(window.examples.len() / SAMPLE + 1).map(|example| example.at).collect();
        if sample.len() < 2 {
            sample.extend(window.ceilings.iter().chain(&window.floors));
        }
        let noise = cone.map(|direction| (1024.0 * rounding(direction, window.extent, 0.0)).max(1e-150));
        let is_flat = |spreads: [f64; 2]| spreads[0] <= noise[0] || spreads[1] <= noise[1];
        let (mut centre, mut spreads) = centre_and_spreads(&sample, cone);
        if is_flat(spreads) && sample.len() < window.examples.len() {
            sample = window.examples.iter().map(|example| example.at).collect();
            (centre, spreads) = centre_and_spreads(&sample, cone);
        }
        let units = match sample.len() {
            // One example has no spread, so the window's extent serves as the scale.
            0 | 1 => cone.map(|direction| project(direction, window.extent.map(|extent| extent + 1.0))),
            _ => [0, 1].map(|edge| spreads[edge].max(noise[edge])),
        };
        let standard =
            |at: Point| [0, 1].map(|edge| project(cone[edge], [at[0] - centre[0], at[1] - centre[1]]) / units[edge]);

        let floor = window.floors.iter().map(|&at| standard(at)).map(|[a, b]| a.min(b)).fold(-COVERED, f64::max);
        let ceiling = window.ceilings.iter().map(|&at| standard(at)).map(|[a, b]| a.max(b)).fold(COVERED, f64::min);
        let (low, high) = if ceiling - floor > 1e-3 { (floor, ceiling) } else { (-COVERED, COVERED) };
        let buckets = window.examples.len().clamp(16, 4096);
        let per_unit = (buckets - 2) as f64 / (high - low);
        let directions = [0, 1].map(|edge| cone[edge].map(|part| part * (per_unit / units[edge])));
        let shifts = directions.map(|direction| 1.0 + OFF_GRID - low * per_unit - project(direction, centre));
        let error =
            rounding(directions[0], window.extent, shifts[0]).max(rounding(directions[1], window.extent, shifts[1]));
        let mean_range = sample.iter().map(|&at| standard(at)).map(|[a, b]| (a - b).abs()).sum::<f64>() * per_unit
            / sample.len().max(1) as f64;
        Self {
            buckets,
            cone,
            directions,
            shifts,
            centre,
            error,
            mean_range,
            is_coarse: mean_range < 0.5,
            is_flat: sample.len() > 1 && is_flat(spreads),
        }
    }

    #[inline(always)]
    pub fn heights(&self, at: Point) -> [f64; 2] {
        [project(self.directions[0], at) + self.shifts[0], project(self.directions[1], at) + self.shifts[1]]
    }

    /// Bounds on an example's height, for any normal in the cone.
    #[inline(always)]
    pub fn range(&self, at: Point) -> [f64; 2] {
        let [a, b] = self.heights(at);
        [if a < b { a } else { b } - self.error, if a < b { b } else { a } + self.error]
    }

    #[inline(always)]
    pub fn bucket(&self, height: f64) -> usize {
        (height as u32 as usize).min(self.buckets - 1)
    }

    pub fn middle(&self) -> [f64; 2] {
        [0, 1].map(|axis| 0.5 * (self.directions[0][axis] + self.directions[1][axis]))
    }

    #[inline(always)]
    pub fn middle_height(&self, at: Point) -> f64 {
        project(self.middle(), at) + 0.5 * (self.shifts[0] + self.shifts[1])
    }

    pub fn middle_threshold(&self, height: f64) -> f64 {
        height - 0.5 * (self.shifts[0] + self.shifts[1])
    }

    /// A point just past `height` for every normal in the cone: above it for `side` 1, below it for -1.
    pub fn boundary(&self, height: f64, side: f64) -> Option<Boundary> {
        let [[a, b], [c, d]] = self.directions;
        let [first, last] = self.heights(self.centre).map(|from| height + side * (0.01 + 4.0 * self.error) - from);
        let across = a * d - b * c;
        let meeting =
            [self.centre[0] + (first * d - last * b) / across, self.centre[1] + (last * a - first * c) / across];
        // If the edges are too near parallel to intersect reliably, step from the centre along the middle normal.
        let rise = side * (side * first).max(side * last);
        let straight = [0, 1].map(|axis| {
            self.centre[axis] + if self.middle()[axis] > 0.0 { 0.5 * rise / self.middle()[axis] } else { 0.0 }
        });
        [meeting, straight].into_iter().find_map(|at| {
            let size = at.map(f64::abs);
            let error =
                self.error + rounding(self.directions[0], size, 0.0).max(rounding(self.directions[1], size, 0.0));
            let heights = self.heights(at);
            let is_past = heights.iter().all(|own| side * (own - height) > error);
            (is_past && error < 64.0 * self.error + 1e-6)
                .then(|| Boundary { at, clear_at: heights.map(|own| own + side * 2.0 * error) })
        })
    }
}

/// The centroid, and the mean absolute deviation of the heights along each edge.
fn centre_and_spreads(sample: &[Point], cone: [[f64; 2]; 2]) -> (Point, [f64; 2]) {
    let count = sample.len().max(1) as f64;
    let origin = sample.first().copied().unwrap_or_default();
    let centre = [0, 1].map(|axis| origin[axis] + sample.iter().map(|at| at[axis] - origin[axis]).sum::<f64>() / count);
    let deviation = |direction| {
        sample.iter().map(|at| project(direction, [at[0] - centre[0], at[1] - centre[1]]).abs()).sum::<f64>() / count
    };
    (centre, cone.map(deviation))
}
