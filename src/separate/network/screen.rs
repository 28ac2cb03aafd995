//! Bounds for the chosen flags with each one further flag, for eight of those at a time.

use multiversion::multiversion;

use super::cells::Partition;
use super::problem::MAX_FLAGS;
use super::regression::{DEPENDENT, Margin, NEAR_THE_EDGE, Regression, entropy_lost, share_of_the_way};
use crate::separate::vector::{LANES, Vector};

/// A network is a function of the cell, so it errs at least on the lighter class of each. The sums are exact.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn fewest_errors(partition: &Partition, block: usize) -> Vector {
    let mut errors = Vector::default();
    for (cell, &[negative, positive]) in partition.cells.iter().zip(partition.counts(block)) {
        let [other_negative, other_positive] = cell.weights.map(Vector::splat);
        errors += negative.min(positive) + (other_negative - negative).min(other_positive - positive);
    }
    errors
}

pub struct Screened {
    /// As `Solved::bound`. It is not above 0 where the step would take some risk out of range.
    pub bounds: Vector,
    /// Twice the fall in the loss that each flag promises.
    pub gains: Vector,
}

/// The bound of `regression.rs`, from one Newton step in which the further flag joins. `fit` is that of the chosen
/// flags, and serves all further ones, which is what makes this quick.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
pub fn least_loss(partition: &Partition, fit: &Regression, block: usize, margin: Margin) -> Screened {
    // With a fixed number of columns, their sums stay in registers.
    match partition.depth {
        0..5 => with_columns::<5>(partition, fit, block, margin),
        5..7 => with_columns::<7>(partition, fit, block, margin),
        _ => with_columns::<MAX_FLAGS>(partition, fit, block, margin),
    }
}

/// The intercept's and the chosen flags' values in a cell, for each pattern.
static COLUMNS: [[f64; MAX_FLAGS]; 1 << (MAX_FLAGS - 1)] = {
    let mut table = [[1.0; MAX_FLAGS]; 1 << (MAX_FLAGS - 1)];
    let mut entry = 0;
    while entry < table.len() * MAX_FLAGS {
        let (pattern, column) = (entry / MAX_FLAGS, entry % MAX_FLAGS);
        table[pattern][column] = ((2 * pattern + 1) >> column & 1) as f64;
        entry += 1;
    }
    table
};

#[inline(always)]
fn with_columns<const WIDTH: usize>(partition: &Partition, fit: &Regression, block: usize, margin: Margin) -> Screened {
    let cells = || partition.cells.iter().zip(partition.counts(block)).enumerate();
    let zero = Vector::default();

    // The further flag's slope after the chosen flags' own step, and its curvature with each of their columns.
    let (mut slope, mut overlaps) = (zero, [zero; WIDTH]);
    for (index, (cell, &[negative, positive])) in cells() {
        let (risks, lane) = (&fit.risks[index / LANES], index % LANES);
        let [no, yes] = [risks.chances[0].0[lane], risks.chances[1].0[lane]];
        let curvature = (negative + positive) * (no * yes);
        slope += positive * no - negative * yes - curvature * risks.change.0[lane];
        for (overlap, &value) in overlaps.iter_mut().zip(&COLUMNS[cell.pattern as usize]) {
            *overlap += curvature * value;
        }
    }
    let own_curvature = overlaps[0];
    let (explained, projection) = project(overlaps, &fit.factors, partition.depth + 1);
    let left = own_curvature - explained;
    let step = slope.zip(left, |slope, left| slope / left).where_positive(left - own_curvature * DEPENDENT - 1e-200);

    let (mut entropy, mut furthest) = (zero, zero);
    let (mut own_residual, mut residuals) = (zero, [zero; WIDTH]);
    for (index, (cell, &[negative, positive])) in cells() {
        let (risks, lane) = (&fit.risks[index / LANES], index % LANES);
        let [no, yes] = [risks.chances[0].0[lane], risks.chances[1].0[lane]];
        let (weight, columns) = (cell.weights[0] + cell.weights[1], &COLUMNS[cell.pattern as usize]);
        let mut projected = zero;
        for (&coefficient, &value) in projection.iter().zip(columns) {
            projected += coefficient * value;
        }
        let without = Vector::splat(risks.change.0[lane]) - step * projected;
        let with = negative + positive;
        let mut moved = [zero; 2];
        for (side, (weight, change)) in
            [(Vector::splat(weight) - with, without), (with, without + step)].into_iter().enumerate()
        {
            let curvature = weight * (no * yes);
            let share = share_of_the_way([Vector::splat(no), Vector::splat(yes)], change);
            furthest = furthest.max(share.where_positive(curvature));
            entropy -= curvature * entropy_lost(Vector::splat(risks.log_odds.0[lane]), change, share);
            moved[side] = curvature * change;
        }
        entropy = entropy + weight * risks.entropy.0[lane];
        own_residual += moved[1] + negative * yes - positive * no;
        let residual = moved[0] + moved[1] + (cell.weights[0] * yes - cell.weights[1] * no);
        for (sum, &value) in residuals.iter_mut().zip(columns) {
            *sum += residual * value;
        }
    }
    let mut residual = own_residual.abs();
    for own in residuals {
        residual += own.abs();
    }
    let bounds = entropy - residual.map(|residual| margin.at(residual, partition.cells.len()));
    Screened { bounds: bounds.where_positive(Vector::splat(NEAR_THE_EDGE) - furthest), gains: step * slope }
}

/// The regression of each further flag on the first `width` columns: the curvature that it explains, and its
/// coefficients. `factors` are those of the columns' own curvature.
#[inline(always)]
fn project<const WIDTH: usize>(
    mut values: [Vector; WIDTH],
    factors: &[f64],
    width: usize,
) -> (Vector, [Vector; WIDTH]) {
    let factor = |row: usize, column: usize| if row < width { factors[row * width + column] } else { 0.0 };
    let mut explained = Vector::default();
    for row in 0..WIDTH {
        for column in 0..row {
            values[row] -= values[column] * factor(row, column);
        }
    }
    for (row, value) in values.iter_mut().enumerate() {
        let scaled = *value * factor(row, row);
        explained += scaled * *value;
        *value = scaled;
    }
    for row in (0..WIDTH).rev() {
        for column in 0..row {
            values[column] -= values[row] * factor(row, column);
        }
    }
    (explained, values)
}
