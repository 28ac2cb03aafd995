//! Cells shrunk to their rows, and joined where no other class is in the way.
//!
//! Every training row stays inside a box of its cell's class, and outside all boxes of other
//! classes. So it keeps its label, and the cover's bounds hold for the result.

use itertools::Itertools;

use super::cover::Cell;
use super::cut::Extent;
use super::shape::{cut_axes, cut_ends, hypercube};
use super::space::{Dimension, Space};
use crate::decimal::{Decimal, compose, round_to_digits, roundest_between};
use crate::learn::sample::Sample;
use crate::model::{Axis, BoxShape, Boxes};

/// The distance from one end of an axis's training range to the other, roughly.
const FULL_RANGE: f64 = 100.0;
/// An end may move out by this share of the range, to be shorter to print.
const END_SLACK: f64 = 0.004;

/// Axes that were not cut are added only up to this many in all.
const SHORT_TABLE: usize = 6;

struct Hull {
    class: usize,
    rows: Vec<usize>,
    /// On the model's axes.
    extent: Extent,
}

pub fn boxes(sample: &Sample, space: &Space, cells: &[&Cell]) -> Boxes {
    let used = axes(space, cells);
    let dimensions = used.iter().map(|&axis| &space.dimensions[axis]).collect_vec();
    let weights =
        dimensions.iter().map(|dimension| round_to_digits((FULL_RANGE / dimension.span()).min(1e150), 1)).collect_vec();
    let shrunk = |cell: &&Cell| Hull {
        class: cell.class,
        rows: cell.rows.clone(),
        extent: used.iter().map(|&axis| ends(&space.dimensions[axis], cell, axis)).collect(),
    };
    // An empty cell has nothing to shrink to, and its space falls to the nearest box.
    let mut hulls = cells.iter().filter(|cell| !cell.rows.is_empty()).map(shrunk).collect_vec();
    join(&mut hulls, &weights);

    // Far above rounding, and far below the distance between any two classes.
    let rivals = hulls.iter().array_combinations().filter(|[a, b]| a.class != b.class);
    let nearest = rivals.map(|[a, b]| apart(&a.extent, &b.extent, &weights)).fold(1.0, f64::min);
    let tie_step =
        compose(1, ((nearest / hulls.len() as f64).log10().floor() as i32).saturating_sub(1).clamp(-300, -9));
    let boxes = hulls.iter().map(|hull| {
        let ends = dimensions
            .iter()
            .zip(&hull.extent)
            .map(|(dimension, &ends)| if dimension.is_indicator { cut_ends(dimension, ends) } else { ends.map(Some) });
        hypercube(sample, hull.class, &hull.rows, ends)
    });
    let axes =
        dimensions.iter().zip(&weights).map(|(dimension, &weight)| Axis { terms: dimension.terms.clone(), weight });
    let mut tight = Boxes { shape: BoxShape::Tight, axes: axes.collect(), boxes: boxes.collect(), tie_step };
    for (index, whole) in tight.boxes.clone().iter().enumerate() {
        tight.boxes[index].sides = whole.sides.iter().copied().filter(|side| !tight.is_implied(whole, side)).collect();
    }
    tight
}

/// The axes that were cut, and, while the table is short, others on which the boxes lie well apart.
fn axes(space: &Space, cells: &[&Cell]) -> Vec<usize> {
    let used = cut_axes(space, cells);
    let between_boxes = |axis: usize| {
        let values = &space.dimensions[axis].values;
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let scatter = |cell: &&Cell| {
            cell.rows.iter().map(|&row| values[row] - mean).sum::<f64>().powi(2) / cell.rows.len().max(1) as f64
        };
        cells.iter().map(scatter).sum::<f64>() / values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
    };
    let room = if used.is_empty() { 0 } else { SHORT_TABLE.saturating_sub(used.len()) };
    let others = (0..space.dimensions.len())
        .filter(|axis| room > 0 && !used.contains(axis))
        .map(|axis| (between_boxes(axis), axis));
    let telling = others.filter(|(share, _)| *share > 0.5).k_largest_by(room, |a, b| a.0.total_cmp(&b.0));
    telling.map(|(_, axis)| axis).chain(used.iter().copied()).sorted().collect()
}

/// The range of a cell's rows, rounded outward but short of any cut.
fn ends(dimension: &Dimension, cell: &Cell, axis: usize) -> [f64; 2] {
    let ends: [f64; 2] =
        cell.rows.iter().map(|&row| dimension.values[row]).minmax().into_option().unwrap_or_default().into();
    [0, 1].map(|end| {
        let to_cut = cut_ends(dimension, cell.extent[axis])[end].map_or(f64::INFINITY, |cut| (cut - ends[end]).abs());
        let slack = (END_SLACK * dimension.span()).min(to_cut / 2.0);
        let rounder = if end == 0 {
            roundest_between(ends[0] - slack, ends[0])
        } else {
            roundest_between(ends[1], ends[1] + slack)
        };
        let digits = |value: f64| Decimal::from_f64(value).significant_digits();
        if digits(rounder) < digits(ends[end]) && !dimension.is_time { rounder } else { ends[end] }
    })
}

/// The widest gap between two boxes on any axis. It is zero if they touch.
fn apart(a: &Extent, b: &Extent, weights: &[f64]) -> f64 {
    a.iter().zip(b).zip(weights).map(|((a, b), weight)| weight * (a[0] - b[1]).max(b[0] - a[1])).fold(0.0, f64::max)
}

/// A box that could take in a smaller one, and what it would become.
struct Merger {
    host: usize,
    growth: f64,
    extent: Extent,
}

/// Folds each box, from the smallest, into the box of its class that has to grow least for it.
fn join(hulls: &mut Vec<Hull>, weights: &[f64]) {
    let girth =
        |extent: &Extent| extent.iter().zip(weights).map(|([low, high], weight)| weight * (high - low)).sum::<f64>();
    for small in (0..hulls.len()).rev() {
        let hosts = (0..small).filter(|&host| hulls[host].class == hulls[small].class).map(|host| {
            let both: Extent = hulls[host]
                .extent
                .iter()
                .zip(&hulls[small].extent)
                .map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])])
                .collect();
            Merger { host, growth: girth(&both) - girth(&hulls[host].extent), extent: both }
        });
        let is_clear = |both: &Extent| {
            hulls.iter().all(|other| other.class == hulls[small].class || apart(both, &other.extent, weights) > 0.0)
        };
        let mut mergers = hosts.sorted_by(|a, b| a.growth.total_cmp(&b.growth));
        if let Some(Merger { host, extent, .. }) = mergers.find(|merger| is_clear(&merger.extent)) {
            let rows = hulls.remove(small).rows;
            hulls[host].rows.extend(rows);
            hulls[host].extent = extent;
        }
    }
}
