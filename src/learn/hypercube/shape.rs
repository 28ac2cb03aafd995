//! A cover's cells as the boxes that are printed.

use itertools::Itertools;

use super::cover::Cell;
use super::space::{Dimension, Space};
use crate::decimal::{Decimal, compose, round_to_digits, roundest_between};
use crate::learn::knob;
use crate::learn::sample::Sample;
use crate::model::{Axis, BoxShape, Boxes, Hypercube, Side};

/// The distance from one end of an axis's training range to the other, roughly.
const FULL_RANGE: f64 = 100.0;
/// A tight box's end may move out by this share of the range, to be shorter to print.
const END_SLACK: f64 = 0.004;

pub fn boxes(sample: &Sample, space: &Space, cells: &[&Cell], shape: BoxShape) -> Boxes {
    let is_cut = |axis: &usize| cells.iter().any(|cell| cell.extent[*axis] != space.0[*axis].range);
    let mut used = (0..space.0.len()).filter(is_cut).collect_vec();
    if shape == BoxShape::Tight && !used.is_empty() {
        let separation = |axis: &usize| {
            let values = &space.0[*axis].values;
            let mean = |rows: &[usize]| rows.iter().map(|&row| values[row]).sum::<f64>() / rows.len().max(1) as f64;
            let all = values.iter().sum::<f64>() / values.len() as f64;
            cells.iter().map(|cell| cell.rows.len() as f64 * (mean(&cell.rows) - all).powi(2)).sum::<f64>()
                / values.iter().map(|value| (value - all).powi(2)).sum::<f64>()
        };
        let extra = (0..space.0.len())
            .filter(|axis| !used.contains(axis))
            .map(|axis| (separation(&axis), axis))
            .filter(|(share, _)| *share > knob("ETA", 0.5))
            .sorted_by(|a, b| b.0.total_cmp(&a.0));
        used.extend(
            extra.map(|(_, axis)| axis).take((knob("AXES", 6.0) as usize).saturating_sub(used.len())).collect_vec(),
        );
        used.sort_unstable();
    }
    let weight = |dimension: &Dimension| {
        if shape == BoxShape::Tight { round_to_digits((FULL_RANGE / dimension.span()).min(1e150), 1) } else { 1.0 }
    };
    let axes = used
        .iter()
        .map(|&axis| Axis { terms: space.0[axis].terms.clone(), weight: weight(&space.0[axis]) })
        .collect_vec();
    let hypercube = |cell: &&Cell| {
        let sides = used.iter().enumerate().map(|(index, &axis)| {
            let dimension = &space.0[axis];
            let [low, high] = if shape == BoxShape::Tight {
                tight_ends(dimension, cell, axis)
            } else {
                cut_ends(dimension, cell.extent[axis])
            };
            Side { axis: index, low, high }
        });
        let mut counts = vec![0.0; sample.task.classes.len()];
        cell.rows.iter().for_each(|&row| counts[sample.labels[row] as usize] += sample.weights.evidence[row]);
        let counts = counts
            .into_iter()
            .map(|count: f64| if count.fract() == 0.0 { count } else { round_to_digits(count, 3) })
            .collect();
        Hypercube {
            class: cell.class,
            sides: sides.filter(|side| side.low.or(side.high).is_some()).collect(),
            rows: cell.rows.len(),
            counts,
        }
    };
    // An empty cell has nothing to shrink to, and its space falls to the nearest box.
    let boxes = cells.iter().filter(|cell| shape == BoxShape::Cells || !cell.rows.is_empty()).map(hypercube).collect();
    let mut boxes = Boxes { shape, axes, boxes, tie_step: 0.0 };
    if shape == BoxShape::Tight && !used.is_empty() {
        boxes.tie_step = tie_step(&boxes);
    }
    boxes
}

/// The ends that cuts made. The others are open, so that the cells cover rows beyond the training range.
fn cut_ends(dimension: &Dimension, extent: [f64; 2]) -> [Option<f64>; 2] {
    [0, 1].map(|end| {
        (extent[end] != dimension.range[end]).then_some(if dimension.is_indicator {
            1.0 - end as f64
        } else {
            extent[end]
        })
    })
}

fn tight_ends(dimension: &Dimension, cell: &Cell, axis: usize) -> [Option<f64>; 2] {
    let ends: [f64; 2] =
        cell.rows.iter().map(|&row| dimension.values[row]).minmax().into_option().unwrap_or_default().into();
    if dimension.is_indicator {
        return cut_ends(dimension, ends);
    }
    [0, 1].map(|end| {
        let to_cut = cut_ends(dimension, cell.extent[axis])[end].map_or(f64::INFINITY, |cut| (cut - ends[end]).abs());
        let slack = (END_SLACK * dimension.span()).min(to_cut / 2.0);
        let rounder = if end == 0 {
            roundest_between(ends[0] - slack, ends[0])
        } else {
            roundest_between(ends[1], ends[1] + slack)
        };
        let digits = |value: f64| Decimal::of(value).significant_digits();
        Some(if digits(rounder) < digits(ends[end]) { rounder } else { ends[end] })
    })
}

/// Far above rounding, and far below the distance between any two boxes.
fn tie_step(boxes: &Boxes) -> f64 {
    let apart = |a: &Hypercube, b: &Hypercube| {
        let shared = a.sides.iter().flat_map(|first| {
            b.sides.iter().filter(|second| second.axis == first.axis).map(move |second| (first, second))
        });
        let gap = |low: Option<f64>, high: Option<f64>| low.zip(high).map_or(0.0, |(low, high)| low - high);
        shared.map(|(a, b)| boxes.axes[a.axis].weight * gap(a.low, b.high).max(gap(b.low, a.high))).fold(0.0, f64::max)
    };
    let nearest = boxes.boxes.iter().array_combinations().map(|[a, b]| apart(a, b)).fold(1.0, f64::min);
    compose(1, ((nearest / boxes.boxes.len() as f64).log10().floor() as i32).saturating_sub(1).clamp(-300, -9))
}
