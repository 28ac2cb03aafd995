//! Exact arithmetic on decimals, for the decisions that are too close to call in floating point.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::decimal::{self, Decimal, EXACT_WHOLE};

/// The values as whole numbers, all multiplied by one power of ten.
pub fn whole(values: impl IntoIterator<Item = f64>) -> Vec<BigInt> {
    let decimals: Vec<Decimal> = values.into_iter().map(Decimal::from_f64).collect();
    let least = decimals.iter().map(|value| value.exponent).min().unwrap_or(0);
    let scale = |value: &Decimal| BigInt::from(value.digits) * BigInt::from(10).pow((value.exponent - least) as u32);
    decimals.iter().map(scale).collect()
}

/// The sign of the cross product of `q - p` and `s - r`.
pub fn cross(p: [f64; 2], q: [f64; 2], r: [f64; 2], s: [f64; 2]) -> Ordering {
    let difference = |to: f64, from: f64| (to - from, if to == from { 0.0 } else { to.abs() + from.abs() });
    let [(ax, ax_size), (ay, ay_size)] = [0, 1].map(|axis| difference(q[axis], p[axis]));
    let [(bx, bx_size), (by, by_size)] = [0, 1].map(|axis| difference(s[axis], r[axis]));
    if (ax == 0.0 || by == 0.0) && (ay == 0.0 || bx == 0.0) {
        return Ordering::Equal;
    }
    let estimate = ax * by - ay * bx;
    if estimate.abs() > 8.0 * f64::EPSILON * (ax_size * by_size + ay_size * bx_size) + f64::MIN_POSITIVE {
        return estimate.total_cmp(&0.0);
    }
    let is_whole = |value: &f64| value.abs() < EXACT_WHOLE && decimal::nearest_whole(*value) == *value;
    if [p, q, r, s].as_flattened().iter().all(is_whole) {
        return (ax as i128 * by as i128).cmp(&(ay as i128 * bx as i128));
    }
    let [x, y] = [0, 1].map(|axis| whole([p[axis], q[axis], r[axis], s[axis]]));
    ((&x[1] - &x[0]) * (&y[3] - &y[2])).cmp(&((&y[1] - &y[0]) * (&x[3] - &x[2])))
}

/// A matrix of whole numbers in reduced row echelon form, scaled so that every pivot is `scale`.
pub struct Echelon {
    rows: Vec<Vec<BigInt>>,
    /// The column of each row's pivot.
    pub pivots: Vec<usize>,
    scale: BigInt,
}

impl Echelon {
    /// Bareiss's elimination, whose divisions leave no remainder. `None` if told to stop.
    pub fn new(mut rows: Vec<Vec<BigInt>>, should_stop: &dyn Fn() -> bool) -> Option<Self> {
        let mut pivots = Vec::new();
        let mut scale = BigInt::one();
        for column in 0..rows.first().map_or(0, Vec::len) {
            let rank = pivots.len();
            let Some(found) = (rank..rows.len()).find(|&row| !rows[row][column].is_zero()) else { continue };
            rows.swap(rank, found);
            let pivot_row = rows[rank].clone();
            for (_, row) in rows.iter_mut().enumerate().filter(|(index, _)| *index != rank) {
                if rank >= 16 && should_stop() {
                    return None;
                }
                let factor = row[column].clone();
                for (entry, above) in row.iter_mut().zip(&pivot_row) {
                    *entry = (&*entry * &pivot_row[column] - &factor * above) / &scale;
                }
            }
            scale = pivot_row[column].clone();
            pivots.push(column);
        }
        Some(Self { rows, pivots, scale })
    }

    /// The null-space vector for the non-pivot column `free`: positive in that column, and in lowest terms.
    pub fn kernel(&self, free: usize) -> Vec<BigInt> {
        let mut vector = vec![BigInt::zero(); self.rows[0].len()];
        vector[free] = self.scale.clone();
        for (row, &pivot) in self.rows.iter().zip(&self.pivots) {
            vector[pivot] = -&row[free];
        }
        let divisor = vector.iter().fold(BigInt::zero(), |divisor, entry| divisor.gcd(entry)) * self.scale.signum();
        vector.iter().map(|entry| entry / &divisor).collect()
    }
}

/// A proof that no hyperplane separates the examples (Lemma 1 of the CPNet paper): non-negative integer coefficients,
/// not all zero, under which both classes have the same weighted sum and the same total. Their convex hulls then meet.
///
/// `features` holds each feature's value at every example. The examples should be a minimal conflict.
pub fn witness(
    features: impl Iterator<Item = Vec<f64>>,
    positive: &[bool],
    should_stop: &dyn Fn() -> bool,
) -> Option<Vec<BigInt>> {
    let signed =
        |row: Vec<BigInt>| row.into_iter().zip(positive).map(|(entry, &up)| if up { entry } else { -entry }).collect();
    let ones = vec![BigInt::one(); positive.len()];
    let varies = |values: &Vec<f64>| values.iter().any(|value| *value != values[0]);
    let rows = features.filter(varies).map(whole).chain([ones]).map(signed).collect();
    let echelon = Echelon::new(rows, should_stop)?;
    let free = (0..positive.len()).filter(|column| !echelon.pivots.contains(column));
    free.map(|column| echelon.kernel(column)).find(|vector| !vector.iter().any(Signed::is_negative))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn witness_of(examples: &[&str], positives: usize) -> Option<Vec<BigInt>> {
        let feature = |index| examples.iter().map(|bits: &&str| f64::from(bits.as_bytes()[index] - b'0')).collect();
        let positive: Vec<bool> = (0..examples.len()).map(|index| index < positives).collect();
        witness((0..examples[0].len()).map(feature), &positive, &|| false)
    }

    #[test]
    fn examples_collinear_in_decimal_are_collinear() {
        assert_eq!(cross([0.1, 0.3], [0.4, 0.2], [0.1, 0.3], [0.7, 0.1]), Ordering::Equal);
        assert_eq!(cross([0.1, 0.3], [0.4, 0.2], [0.1, 0.3], [0.7, 0.100_000_000_000_000_02]), Ordering::Greater);
    }

    #[test]
    fn xor_has_a_witness_of_ones() {
        assert_eq!(witness_of(&["00", "11", "01", "10"], 2), Some([1, 1, 1, 1].map(BigInt::from).to_vec()));
    }

    #[test]
    fn separable_examples_have_no_witness() {
        assert_eq!(witness_of(&["00", "01", "11", "10"], 2), None);
        assert_eq!(witness_of(&["00", "11"], 1), None);
    }

    #[test]
    fn a_witness_may_need_coefficients_above_the_dimension() {
        let examples = ["110111", "110000", "011000", "101101", "000110", "000011", "101010", "010101"];
        assert_eq!(witness_of(&examples, 6), Some([3, 1, 4, 3, 2, 2, 7, 8].map(BigInt::from).to_vec()));
    }
}
