//! Arithmetic that the compiler turns into vector instructions, with the same result on every processor.
//!
//! The standard `exp` and `ln` are library calls for one number at a time, and took most of a fit.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

/// Two of the widest vectors, so that one sum need not wait for the last.
const LANES: usize = 16;
/// Added to a small number, it leaves the nearest whole one in the low bits.
const SHIFT: f64 = (3_u64 << 51) as f64;

/// The sum of `x^k / divisors[k]` by Estrin's scheme, whose products do not wait for each other as Horner's do.
#[inline(always)]
fn series<const N: usize>(mut x: f64, divisors: [f64; N]) -> f64 {
    let mut terms = [0.0; N];
    for order in 0..N {
        terms[order] = 1.0 / divisors[order];
    }
    for span in [1, 2, 4, 8] {
        for pair in 0..(N + span - 1) / (2 * span) {
            terms[2 * span * pair] += x * terms[2 * span * pair + span];
        }
        x *= x;
    }
    terms[0]
}

/// e to a power of at most 700. Below -700 it gives about 1e-304.
#[inline(always)]
pub fn exp(power: f64) -> f64 {
    let power = if power < -700.0 { -700.0 } else { power };
    let shifted = power * LOG2_E + SHIFT;
    let rest = power - (shifted - SHIFT) * LN_2;
    let factorials = [1., 1., 2., 6., 24., 120., 720., 5040., 40320., 362880., 3628800., 39916800.];
    series(rest, factorials) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// The natural logarithm of a value from 1e-300 to 1e300.
#[inline(always)]
pub fn ln(value: f64) -> f64 {
    let exponent = (value * SQRT_2).to_bits() >> 52;
    let mantissa = value * f64::from_bits(2046_u64.wrapping_sub(exponent) << 52);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = series(ratio * ratio, [1., 3., 5., 7., 9., 11., 13., 15., 17.]);
    (f64::from_bits(SHIFT.to_bits() | exponent) - (SHIFT + 1023.0)) * LN_2 + 2.0 * ratio * series
}

#[inline(always)]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let (left, left_rest) = left.as_chunks::<LANES>();
    let (right, right_rest) = right.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
    }
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            sums[lane] += sums[lane + half];
        }
    }
    sums[0] + left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum::<f64>()
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    chunks.iter().for_each(|chunk| add_scaled(&mut sums, 1.0, chunk));
    sums.iter().chain(rest).sum()
}

#[inline(always)]
pub fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_ln_match_the_standard_ones() {
        for step in 0..5000 {
            let size = f64::from(step) * 0.0137;
            assert!((exp(-size) / (-size).exp() - 1.0).abs() < 1e-13, "{size}");
            assert!((ln(1.0 + size) - size.ln_1p()).abs() < 1e-14, "{size}");
            assert!((exp(size) / size.exp() - 1.0).abs() < 1e-13, "{size}");
            assert!((ln((-size).exp()) + size).abs() < 1e-13, "{size}");
        }
    }
}
