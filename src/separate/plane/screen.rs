//! A quick upper bound on the gain of any line over a pair of features.
//!
//! On a grid of the two features' bins, a line with fixed signs crosses a staircase of cells.
//! Cells beyond the staircase fire whole, and a crossed cell gains at most its positive weight.
//! The best staircase, found by dynamic programming, therefore bounds the best line.

use super::Axis;
use crate::separate::Weight;

/// One bound for each of `QUADRANTS`.
pub fn bounds(x: &Axis, y: &Axis, weights: &[Weight]) -> [Weight; 4] {
    let columns = x.single_valued.len();
    let height = y.single_valued.len();
    let stride = height + 1;
    // The net weight of each cell, and the weight of its positive rows.
    let mut cells: Vec<[Weight; 2]> = vec![[0; 2]; (columns + 1) * stride];
    for ((&column, &row), &weight) in x.bins.iter().zip(&y.bins).zip(weights) {
        let cell = &mut cells[usize::from(column) * stride + usize::from(row)];
        *cell = [cell[0] + weight, cell[1] + weight.max(0)];
    }
    let (grid, without_x) = cells.split_at_mut(columns * stride);
    let without_y = grid.iter().skip(height).step_by(stride);
    let missing = without_x.iter().chain(without_y).map(|cell| cell[0]).sum::<Weight>().max(0);
    if columns == 0 || height == 0 {
        return [missing; 4];
    }
    for (column, _) in grid.chunks_exact_mut(stride).zip(&x.single_valued).filter(|(_, single)| **single) {
        // A cell of two single-valued bins is one point, so its rows fire together.
        column
            .iter_mut()
            .zip(&y.single_valued)
            .filter(|(_, single)| **single)
            .for_each(|(cell, _)| cell[1] = cell[0].max(0));
    }
    let grid = || grid.chunks_exact(stride).map(|column| &column[..height]);
    let rising = best_staircases(grid(), height);
    let falling = best_staircases(grid().rev(), height);
    [rising[0], rising[1], falling[1], falling[0]].map(|bound| bound + missing)
}

/// Over staircases from the first column's top to the last one's bottom: the best gain when
/// the cells above fire, and the best when those below do.
fn best_staircases<'a>(columns: impl Iterator<Item = &'a [[Weight; 2]]>, height: usize) -> [Weight; 2] {
    const UNREACHED: Weight = Weight::MIN / 2;
    // Crossing a cell never gains less than passing it, so the staircase may start at the very top.
    let mut best = vec![[UNREACHED; 2]; height];
    best[height - 1] = [0; 2];
    for column in columns {
        let total: Weight = column.iter().map(|cell| cell[0]).sum();
        let mut above = 0;
        let mut path = [UNREACHED; 2];
        for (best, &[net, positive]) in best.iter_mut().zip(column).rev() {
            path = [path[0].max(best[0] + above) + positive, path[1].max(best[1]) + positive];
            above += net;
            *best = [path[0], path[1] + total - above];
        }
    }
    best[0]
}
