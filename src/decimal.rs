//! Numbers as people write them. An `f64` stands for the shortest decimal that parses to it.

/// Whole numbers below this have at most 15 digits, all of which an `f64` keeps.
pub const EXACT_WHOLE: f64 = 1e15;

/// `digits * 10^exponent`, with no trailing zero in `digits`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decimal {
    pub digits: i64,
    pub exponent: i32,
}

impl Decimal {
    /// The shortest decimal that parses to a finite `value`.
    pub fn from_f64(value: f64) -> Self {
        let text = format!("{value:e}");
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        Self {
            digits: format!("{whole}{fraction}").parse().unwrap_or(0),
            exponent: exponent.parse().unwrap_or(0) - fraction.len() as i32,
        }
    }

    pub fn significant_digits(self) -> u32 {
        self.digits.unsigned_abs().checked_ilog10().map_or(0, |log| log + 1)
    }
}

/// The `f64` nearest to `digits * 10^exponent`. It is parsed from text, because a multiplication would round twice.
pub fn compose(digits: i64, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN)
}

/// `from + steps * step` in exact decimal arithmetic, if the result has at most 15 digits.
pub fn stepped(from: f64, step: f64, steps: usize) -> Option<f64> {
    let [from, step] = [from, step].map(Decimal::from_f64);
    let exponent = if from.digits == 0 { step.exponent } else { from.exponent.min(step.exponent) };
    let whole = |decimal: Decimal| match decimal.digits {
        0 => Some(0),
        digits => digits.checked_mul(10_i64.checked_pow(decimal.exponent.abs_diff(exponent))?),
    };
    let digits = whole(step)?.checked_mul(steps as i64)?.checked_add(whole(from)?)?;
    Some(compose(digits, exponent)).filter(|value| value.is_finite() && digits.unsigned_abs() < EXACT_WHOLE as u64)
}

/// Text that parses back to the same value. Only very large and very small values get an exponent.
pub fn format(value: f64) -> String {
    if value == 0.0 {
        "0".to_owned()
    } else if (1e-6..EXACT_WHOLE).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// The `f64` of the shortest decimal that an `f32` stands for: 0.1, and not 0.10000000149.
pub fn from_f32(single: f32) -> f64 {
    // Rounding to 0, 1, 2… decimal places until the value round-trips is much faster than formatting and parsing.
    let powers = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12].into_iter();
    let mut rounded =
        powers.filter(|_| single.abs() < 1e7).map(|power| nearest_whole(f64::from(single) * power) / power);
    rounded.find(|&value| value as f32 == single).unwrap_or_else(|| single.to_string().parse().unwrap_or(f64::NAN))
}

/// A number for JSON, without a fraction if it is whole.
pub fn as_json(value: f64) -> serde_json::Value {
    match value as i64 {
        whole if whole as f64 == value => whole.into(),
        _ => value.into(),
    }
}

/// Rounds to `digits` significant digits.
pub fn round_to_digits(value: f64, digits: u32) -> f64 {
    format!("{value:.*e}", digits.saturating_sub(1) as usize).parse().unwrap_or(value)
}

/// The nearest decimals with `digits` significant digits below and above a positive value.
pub fn neighbours(value: f64, digits: u32) -> [f64; 2] {
    let exact = Decimal::from_f64(value);
    let dropped = exact.significant_digits().saturating_sub(digits);
    if dropped == 0 {
        return [value; 2];
    }
    let below = exact.digits / 10_i64.pow(dropped);
    [below, below + 1].map(|kept| compose(kept, exact.exponent + dropped as i32))
}

/// The fewest decimal places that all values need. `None` if a value, scaled to an integer, would reach `EXACT_WHOLE`.
/// NaN is ignored.
pub fn places(values: impl IntoIterator<Item = f64>) -> Option<i32> {
    // 1e22 is the last power of ten that an f64 holds exactly.
    const MAX_PLACES: i32 = 22;
    let mut places = 0;
    let mut power = 1.0_f64;
    let mut largest = 0.0_f64;
    for value in values.into_iter().filter(|value| !value.is_nan()) {
        largest = largest.max(value.abs());
        while largest * power < EXACT_WHOLE && nearest_whole(value * power) / power != value {
            if places == MAX_PLACES {
                return None;
            }
            places += 1;
            power *= 10.0;
        }
        if largest * power >= EXACT_WHOLE {
            return None;
        }
    }
    Some(places)
}

/// As `places`, but -3 for values that are all whole thousands, -6 for millions, and so on.
pub fn grid(values: &[f64]) -> Option<i32> {
    let places = places(values.iter().copied())?;
    let are_multiples = |zeros: &i32| {
        let step = compose(1, *zeros);
        places == 0 && values.iter().all(|value| value.is_nan() || value % step == 0.0)
    };
    Some(places - [3, 6, 9, 12].into_iter().take_while(are_multiples).last().unwrap_or(0))
}

/// Rounds a value below `EXACT_WHOLE` to an integer. Unlike `f64::round`, this needs no library call on x86-64.
#[inline(always)]
pub fn nearest_whole(value: f64) -> f64 {
    const NO_FRACTION_BITS: f64 = (3_u64 << 51) as f64;
    (value + NO_FRACTION_BITS) - NO_FRACTION_BITS
}

/// The decimal with the fewest significant digits in `low..=high`. Ties go to the one nearest to the midpoint.
pub fn roundest_between(low: f64, high: f64) -> f64 {
    if low <= 0.0 && high >= 0.0 {
        return 0.0;
    }
    let middle = low.midpoint(high);
    let mut rounded = (1..=17).map(|digits| round_to_digits(middle, digits));
    rounded.find(|candidate| (low..=high).contains(candidate)).unwrap_or(high)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stands_for_its_shortest_decimal() {
        assert_eq!(Decimal::from_f64(-0.35), Decimal { digits: -35, exponent: -2 });
        assert_eq!(Decimal::from_f64(1200.0), Decimal { digits: 12, exponent: 2 });
        assert_eq!(Decimal::from_f64(0.1 + 0.2).significant_digits(), 17);
    }

    #[test]
    fn a_single_stands_for_the_decimal_that_it_prints_as() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let single = (rng.f32() - 0.5) * 10_f32.powi(rng.i32(-9..9));
            let printed: f64 = single.to_string().parse().unwrap();
            // Two decimals of the same length may lie equally near.
            let digits = |value: f64| Decimal::from_f64(value).significant_digits();
            assert!(from_f32(single) as f32 == single && digits(from_f32(single)) == digits(printed), "{single}");
        }
        assert_eq!([0.1, 1234.5, 3e20].map(from_f32), [0.1, 1234.5, 3e20]);
    }

    #[test]
    fn places_make_every_value_whole() {
        assert_eq!(places([1.0, f64::NAN, -7.0]), Some(0));
        assert_eq!(places([33.6, 0.627]), Some(3));
        assert_eq!(places([0.1 + 0.2]), None);
        assert_eq!(places([1e-9, 1e12]), None);
    }

    #[test]
    fn the_roundest_decimal_is_short_and_central() {
        assert_eq!(roundest_between(2.5e-7, 3.5e-7), 3e-7);
        assert_eq!(roundest_between(37.25, 38.75), 38.0);
        assert_eq!(roundest_between(-0.2, 3.0), 0.0);
        assert_eq!(neighbours(2.37, 2), [2.3, 2.4]);
    }

    #[test]
    fn only_extreme_values_print_with_an_exponent() {
        assert_eq!([3e-7, 0.00025, -0.0, 1500.0, 2e21].map(format), ["3e-7", "0.00025", "0", "1500", "2e21"]);
    }
}
