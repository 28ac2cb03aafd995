//! The exact best gain within a cone of normals, by a rotational sweep that keeps the examples sorted by height.
//!
//! Bisecting a cone never separates collinear examples, so the search uses this to close such nodes.

use std::cmp::Ordering;

use super::window::Example;
use crate::separate::Weight;
use crate::separate::exact::cross;

/// The best gain of a line whose normal lies in the cone, which runs anticlockwise inside the first quadrant. `None` if
/// the examples change order at more than `max_events` normals.
pub fn best_gain(examples: &[Example], cone: [[f64; 2]; 2], max_events: usize) -> Option<Weight> {
    // Widen the cone a little, since `cross` reads each component as its shortest decimal.
    let first = [cone[0][0], cone[0][1] * (1.0 - 1e-15)];
    let last = [cone[1][0] * (1.0 - 1e-15), cone[1][1]];
    let along =
        |direction: [f64; 2], p: &Example, q: &Example| cross(q.at, p.at, [0.0; 2], [-direction[1], direction[0]]);
    let mut order = examples.to_vec();
    // Highest first. Ties at the first normal are broken by y, as they will be once the normal rotates.
    order.sort_unstable_by(|p, q| along(first, q, p).then(q.at[1].total_cmp(&p.at[1])));

    let mut best = best_prefix(&order);
    for _ in 0..=max_events {
        let overtaken = |pair: &[Example]| along(last, &pair[0], &pair[1]) == Ordering::Less;
        // Two neighbours swap when the normal is perpendicular to their difference. Find the pair that swaps first.
        let sooner = |a: &[Example], b: &[Example]| cross(a[0].at, a[1].at, b[0].at, b[1].at).reverse();
        let Some(next) =
            order.windows(2).filter(|pair| overtaken(pair)).min_by(|a, b| sooner(a, b)).map(<[Example]>::to_vec)
        else {
            return Some(best);
        };
        let collinear = |p: &Example, q: &Example| cross(p.at, q.at, next[0].at, next[1].at) == Ordering::Equal;
        order.chunk_by_mut(collinear).for_each(<[Example]>::reverse);
        best = best.max(best_prefix(&order));
    }
    None
}

fn best_prefix(order: &[Example]) -> Weight {
    let mut sum = 0;
    let mut best = 0;
    for example in order {
        sum += example.weight;
        best = best.max(sum);
    }
    best
}
