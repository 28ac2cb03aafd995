//! A cover's cells as the boxes that are printed.

use itertools::Itertools;

use super::cover::Cell;
use super::space::{Dimension, Space};
use crate::decimal::round_to_digits;
use crate::learn::sample::Sample;
use crate::model::{Axis, BoxShape, Boxes, Hypercube, Side};

/// The axes along which any of the cells was cut.
pub fn cut_axes(space: &Space, cells: &[&Cell]) -> Vec<usize> {
    (0..space.dimensions.len())
        .filter(|&axis| cells.iter().any(|cell| cell.extent[axis] != space.dimensions[axis].range))
        .collect()
}

pub fn cells(sample: &Sample, space: &Space, cells: &[&Cell]) -> Boxes {
    let used = cut_axes(space, cells);
    let boxes = cells.iter().map(|cell| {
        hypercube(
            sample,
            cell.class,
            &cell.rows,
            used.iter().map(|&axis| cut_ends(&space.dimensions[axis], cell.extent[axis])),
        )
    });
    let axes = used.iter().map(|&axis| Axis { terms: space.dimensions[axis].terms.clone(), weight: 1.0 });
    Boxes { shape: BoxShape::Cells, axes: axes.collect(), boxes: boxes.collect(), tie_step: 0.0 }
}

/// `ends` holds the low and the high end on each of the model's axes.
pub fn hypercube(
    sample: &Sample,
    class: usize,
    rows: &[usize],
    ends: impl Iterator<Item = [Option<f64>; 2]>,
) -> Hypercube {
    let sides = ends
        .enumerate()
        .map(|(axis, [low, high])| Side { axis, low, high })
        .filter(|side| side.low.or(side.high).is_some());
    let mut counts = vec![0.0; sample.task.target.strata()];
    rows.iter().for_each(|&row| counts[sample.outcomes.labels[row] as usize] += sample.weights.frequencies[row]);
    let counts =
        counts.into_iter().map(|count: f64| if count.fract() == 0.0 { count } else { round_to_digits(count, 3) });
    Hypercube {
        class,
        sides: sides.collect_vec(),
        rows: rows.iter().map(|&row| sample.repeats(row)).sum(),
        counts: counts.collect(),
    }
}

/// The ends that lie inside the training range. The others are open, so that cells cover rows beyond it.
pub fn cut_ends(dimension: &Dimension, extent: [f64; 2]) -> [Option<f64>; 2] {
    let printed = match extent {
        _ if dimension.is_indicator => [1.0, 0.0],
        [low, high] if dimension.is_time => [low.ceil(), high.floor()],
        ends => ends,
    };
    [0, 1].map(|end| (extent[end] != dimension.range[end]).then_some(printed[end]))
}
