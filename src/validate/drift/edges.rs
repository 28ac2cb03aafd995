//! Where a range of numbers is parted into slots. Stored counts rest on these edges, so they must never change.

use itertools::Itertools;

use crate::decimal::{Decimal, compose};

const MOST_STEPS: usize = 125;
/// Round edges within a power of ten, in tenths. Each is about a quarter more than the one before.
const PREFERRED: [i64; 10] = [10, 12, 15, 20, 25, 30, 40, 50, 60, 80];
/// How far the edges around zero reach below the even step.
const DECADES: i32 = 5;

/// The rising edges of a range's slots. The first is `least`, and the last lies just above `most`.
///
/// Even steps suit most columns, ever smaller ones toward zero suit a long tail, and `landmarks` are the model's own
/// thresholds, where a shift matters however an outlier has stretched the range.
pub fn edges([least, most]: [f64; 2], landmarks: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let round = round_numbers(least, most).into_iter().chain(landmarks);
    let inside = round.filter(|edge| least < *edge && *edge <= most);
    // Adding zero turns -0 into 0.
    inside.chain([least, most.next_up()]).map(|edge| edge + 0.0).sorted_by(f64::total_cmp).dedup().collect()
}

/// Around the range. They are made from decimals, so that every machine gets the same.
pub fn round_numbers(least: f64, most: f64) -> Vec<f64> {
    let finest = (most - least) / MOST_STEPS as f64;
    if !finest.is_normal() || finest < 0.0 {
        return Vec::new();
    }
    let decimal = Decimal::from_f64(finest);
    let power = decimal.exponent + decimal.digits.ilog10() as i32;
    let step = [1, 2, 5].into_iter().find(|&step| compose(step, power) >= finest).unwrap_or(10);
    let first = (least / compose(step, power)) as i64;
    let even =
        (0..=MOST_STEPS as i64 + 1).map(|index| compose(first.saturating_add(index).saturating_mul(step), power));
    let small = (power - DECADES..=power).cartesian_product(PREFERRED).map(|(power, tenths)| compose(tenths, power));
    even.chain(small.flat_map(|edge| [edge, -edge])).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn edges_keep_their_stored_places() {
        let ages = (18..=90).map(f64::from).chain([37.5, 90_f64.next_up()]).sorted_by(f64::total_cmp).collect_vec();
        assert_eq!(edges([18.0, 90.0], [37.5, 200.0]), ages);
        let incomes = edges([0.0, 1e6], []);
        assert_eq!((incomes.len(), &incomes[..4]), (155, &[0.0, 0.1, 0.12, 0.15][..]));
        assert_eq!(edges([7.0, 7.0], []), [7.0, 7_f64.next_up()]);
    }

    proptest! {
        #[test]
        fn any_range_gets_few_rising_edges(one: f64, other: f64) {
            let edges = edges([one.min(other), one.max(other)], []);
            prop_assert!((2..300).contains(&edges.len()) && edges.is_sorted_by(|low, high| low < high));
        }
    }
}
