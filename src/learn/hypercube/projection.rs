//! Principal components and linear discriminants, as formulas short enough to print.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use crate::decimal::round_to_digits;
use crate::learn::request::Projection;
use crate::learn::sample::{InputColumn, Sample};

/// The directions come from about this many rows, and from the inputs that tell the classes apart best.
const SAMPLED_ROWS: usize = 20_000;
const MOST_INPUTS: usize = 128;
const MOST_AXES: usize = 6;
/// A term that moves the axis by less than this share of the strongest term's effect is left out.
const FAINT: f64 = 0.08;

/// An input with a mean of 0 and a deviation of 1.
struct Standardised {
    index: usize,
    /// In the user's units.
    deviation: f64,
    values: DVector<f64>,
    class_means: DVector<f64>,
}

/// Each formula is a list of inputs, by index, with their coefficients in the user's units.
pub fn formulas(sample: &Sample, inputs: &[InputColumn], projection: Projection) -> Vec<Vec<(usize, f64)>> {
    let rows = (0..sample.rows()).step_by(sample.rows() / SAMPLED_ROWS + 1).collect_vec();
    let shares = DVector::from_iterator(rows.len(), rows.iter().map(|&row| sample.weights.whole[row] as f64));
    let shares = &shares / shares.sum();
    let membership = DMatrix::from_fn(sample.task.target.strata(), rows.len(), |class, index| {
        f64::from(sample.outcomes.labels[rows[index]] as usize == class) * shares[index]
    });
    let class_roots = membership.column_sum().map(|share| share.sqrt().max(1e-9));
    // Each class's mean, times the root of its share, so that its square is the scatter between classes.
    let between = |values: &DVector<f64>| (&membership * values).component_div(&class_roots);

    let standardised = inputs.iter().enumerate().filter_map(|(index, input)| {
        let values = DVector::from_iterator(rows.len(), rows.iter().map(|&row| input.values[row]));
        let centred = values.add_scalar(-values.dot(&shares));
        let deviation = centred.component_mul(&centred).dot(&shares).sqrt();
        (deviation > 1e-100 && !values.iter().all_equal()).then(|| {
            let values = centred / deviation;
            Standardised { index, deviation, class_means: between(&values), values }
        })
    });
    let telling = standardised.k_largest_by(MOST_INPUTS, |a, b| a.class_means.norm().total_cmp(&b.class_means.norm()));
    let kept = telling.sorted_by_key(|input| input.index).collect_vec();
    if kept.len() < 2 {
        return Vec::new();
    }
    let roots = shares.map(f64::sqrt);
    let weighted = DMatrix::from_columns(&kept.iter().map(|input| input.values.component_mul(&roots)).collect_vec());
    let total = weighted.transpose() * &weighted;
    let directions = match projection {
        Projection::Lda => discriminants(
            &total,
            &DMatrix::from_columns(&kept.iter().map(|input| input.class_means.clone()).collect_vec()),
            rows.len(),
        ),
        _ => leading(total, 0.8, 2),
    };
    let formula = |direction: DVector<f64>| {
        let strongest = direction[direction.iamax()];
        let terms = kept.iter().zip(&direction).filter(|(_, weight)| (*weight / strongest).abs() >= FAINT);
        terms
            .map(|(input, weight)| (input.index, round_to_digits(weight / strongest / input.deviation, 2)))
            .collect_vec()
    };
    directions.into_iter().filter(|direction| direction.amax() > 0.0).map(formula).collect()
}

/// The eigenvectors that together hold `share` of the trace, and at least so many.
fn leading(matrix: DMatrix<f64>, share: f64, at_least: usize) -> Vec<DVector<f64>> {
    let Some(eigen) = matrix.try_symmetric_eigen(1e-12, 10_000) else { return Vec::new() };
    let trace = eigen.eigenvalues.sum();
    let mut held = 0.0;
    let falling =
        (0..eigen.eigenvalues.len()).sorted_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let needed = falling.enumerate().take(MOST_AXES).take_while(|&(rank, index)| {
        let is_needed = (rank < at_least || held < share * trace) && eigen.eigenvalues[index] > 1e-9 * trace;
        held += eigen.eigenvalues[index];
        is_needed
    });
    needed.map(|(_, index)| eigen.eigenvectors.column(index).into_owned()).collect()
}

/// The directions along which the classes lie furthest apart for their own spread.
fn discriminants(total: &DMatrix<f64>, class_means: &DMatrix<f64>, rows: usize) -> Vec<DVector<f64>> {
    let between = class_means.transpose() * class_means;
    let mut within = total - &between;
    // With few rows for each input, the inputs' correlations are mostly noise.
    let shrinkage = total.nrows() as f64 / rows as f64;
    (0..total.nrows()).for_each(|index| within[(index, index)] = within[(index, index)] * (1.0 + shrinkage) + 1e-6);
    let Some(whitening) = within.cholesky().and_then(|factors| factors.l().try_inverse()) else { return Vec::new() };
    leading(&whitening * between * whitening.transpose(), 0.98, 1)
        .into_iter()
        .map(|direction| whitening.tr_mul(&direction))
        .collect()
}
