//! Arithmetic that the compiler turns into vector instructions, with the same result on every processor.
//!
//! The standard `exp` and `ln` are library calls for one number at a time, and took most of a fit.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

const LANES: usize = 8;
/// Added to a small number, it leaves the nearest whole one in the low bits.
const SHIFT: f64 = (3_u64 << 51) as f64;

/// For a power of at most 0. Below -700 it gives about 1e-304.
#[inline(always)]
pub fn exp(power: f64) -> f64 {
    let power = if power < -700.0 { -700.0 } else { power };
    let shifted = power * LOG2_E + SHIFT;
    let rest = power - (shifted - SHIFT) * LN_2;
    let mut series = 1.0;
    for order in [12.0, 11.0, 10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        series = 1.0 + series * (rest * (1.0 / order));
    }
    series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// For a value of at least 1.
#[inline(always)]
pub fn ln(value: f64) -> f64 {
    let exponent = (value * SQRT_2).to_bits() >> 52;
    let mantissa = value * f64::from_bits(2046_u64.wrapping_sub(exponent) << 52);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let mut series = 0.0;
    for order in [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = 1.0 / order + series * (ratio * ratio);
    }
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
    sums.iter().sum::<f64>() + left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum::<f64>()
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
        }
    }
}
