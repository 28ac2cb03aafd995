//! The simplest numbers that split the training rows as a solver's hyperplane does.

pub(super) mod calendar;

use itertools::Itertools;

use crate::decimal::{self, Decimal, compose, neighbours, round_to_digits, roundest_between};
use crate::separate::Hyperplane;
use crate::table::ColumnType;
use calendar::Calendar;

/// The values that a sum of columns can take.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// They are all multiples of ten to this power, if it is known.
    exponent: Option<i32>,
    /// Whether f64 rounds the sum, so that it may miss a threshold that it meets on paper.
    is_rounded: bool,
    calendar: Option<Calendar>,
}

impl Grid {
    /// The grid of a sum, from each term's coefficient and its column's decimal places.
    pub fn for_sum(terms: impl IntoIterator<Item = (f64, Option<i32>)>) -> Self {
        let terms = terms
            .into_iter()
            .filter(|(coefficient, _)| *coefficient != 0.0)
            .map(|(coefficient, places)| (Decimal::from_f64(coefficient), places))
            .collect_vec();
        let exponent = terms
            .iter()
            .map(|(coefficient, places)| places.map(|places| coefficient.exponent - places))
            .min()
            .flatten();
        let is_whole = terms
            .iter()
            .all(|(coefficient, places)| coefficient.exponent >= 0 && places.is_some_and(|places| places <= 0));
        let is_bare = matches!(terms[..], [(Decimal { digits: 1 | -1, exponent: 0 }, _)]);
        Self { exponent, is_rounded: !is_whole && !is_bare, calendar: None }
    }

    /// The grid of one plain column.
    pub fn for_column(kind: ColumnType, places: Option<i32>) -> Self {
        Self { calendar: Calendar::new(kind), ..Self::for_sum([(1.0, places)]) }
    }

    /// A sum without the noise of its rounding, so that sums which are equal on paper are equal.
    pub fn snap(self) -> impl Fn(f64) -> f64 {
        let power = self
            .exponent
            .filter(|exponent| self.is_rounded && *exponent > -22)
            .map(|exponent| compose(1, -exponent.min(0)));
        move |sum| {
            power
                .filter(|power| (sum * power).abs() < 1e13)
                .map_or(sum, |power| decimal::nearest_whole(sum * power) / power)
        }
    }

    /// A round threshold that `above` meets and `below` does not, well inside the gap.
    pub fn threshold(self, below: f64, above: f64) -> f64 {
        let inset = 0.2 * (above - below);
        let moment = self.calendar.and_then(|calendar| calendar.roundest_between(below + inset, above));
        if let Some(moment) = moment.filter(|moment| *moment > below) {
            return moment;
        }
        if !self.is_rounded && self.exponent.is_some_and(|exponent| exponent >= 0) {
            let low = (below + inset).ceil().max(below + 1.0);
            let high = (above - inset).ceil();
            return roundest_between(low, high.max(low)).ceil().min(above);
        }
        let roundest = roundest_between(below + inset, above - inset);
        // Between neighbours on the grid, the upper one is a digit shorter than any number inside the gap.
        let is_finer = !self.is_rounded
            && self.exponent.is_some_and(|exponent| roundest != 0.0 && Decimal::from_f64(roundest).exponent < exponent);
        if is_finer {
            return above;
        }
        let threshold = if roundest > below { roundest } else { above };
        self.off_the_grid(threshold).filter(|nudged| *nudged > below).unwrap_or(threshold)
    }

    /// The significant digits of a threshold, as a reader sees it.
    pub fn digits(self, threshold: f64) -> u32 {
        match self.calendar {
            Some(calendar) => calendar.digits(threshold),
            None => Decimal::from_f64(self.on_paper(threshold)).significant_digits(),
        }
    }

    /// How long a threshold is to a reader: its digits, of which a last 5 counts half.
    pub fn length(self, threshold: f64) -> f64 {
        let ends_in_five = self.calendar.is_none() && Decimal::from_f64(threshold).digits.abs() % 10 == 5;
        f64::from(self.digits(threshold)) - if ends_in_five { 0.5 } else { 0.0 }
    }

    /// For a plain column of numbers: a threshold such as 650 or 2.5, which lies halfway between two rounder ones.
    pub fn halfway_number(self, below: f64, above: f64) -> Option<f64> {
        let Decimal { digits, exponent } = Decimal::from_f64(roundest_between(2.0 * below.next_up(), 2.0 * above));
        let half = compose(digits.checked_mul(5)?, exponent - 1);
        let is_on_grid = self.exponent.is_none_or(|finest| Decimal::from_f64(half).exponent >= finest);
        (self.calendar.is_none() && is_on_grid && below < half && half <= above).then_some(half)
    }

    /// The round number that a threshold stands for, if it was moved off the grid.
    fn on_paper(self, threshold: f64) -> f64 {
        let Decimal { digits, exponent } = Decimal::from_f64(threshold);
        if self.is_rounded && self.exponent == Some(exponent + 1) { compose(digits + 5, exponent) } else { threshold }
    }

    /// Half a step lower, if a rounded sum could equal the threshold on paper.
    pub fn off_the_grid(self, threshold: f64) -> Option<f64> {
        let step = self.exponent.filter(|_| self.is_rounded)?;
        let Decimal { digits, exponent } = Decimal::from_f64(threshold);
        let shift = if digits == 0 { 0 } else { u32::try_from(exponent - step).ok()? };
        let steps = digits.checked_mul(10_i64.checked_pow(shift)?).filter(|steps| steps.abs() < 10_i64.pow(13))?;
        Some(compose(10 * steps - 5, step - 1))
    }
}

/// Rows that a rule must put on given sides.
pub struct Split<'a> {
    columns: &'a [&'a [f64]],
    places: Vec<Option<i32>>,
    /// For each row, whether it must fire. A row with `None` may go either way.
    sides: &'a [Option<bool>],
    /// Rows that broke an earlier candidate. Most candidates fail on these, without a full pass.
    awkward: Vec<usize>,
}

#[derive(Clone, Copy)]
struct RowSum {
    row: usize,
    sum: f64,
    /// The sum of the products' magnitudes, with which the rounding error grows.
    size: f64,
}

/// What lies between the highest sum that must not fire and the lowest that must.
struct Gap {
    below: RowSum,
    above: RowSum,
    /// Whether it is wider than rounding can move a sum.
    has_room: bool,
}

impl<'a> Split<'a> {
    pub fn new(columns: &'a [&'a [f64]], places: Vec<Option<i32>>, sides: &'a [Option<bool>]) -> Self {
        Self { columns, places, sides, awkward: Vec::new() }
    }

    fn gap(&self, coefficients: &[f64], rows: impl Iterator<Item = usize>) -> Gap {
        let mut below = RowSum { row: 0, sum: f64::NEG_INFINITY, size: 0.0 };
        let mut above = RowSum { row: 0, sum: f64::INFINITY, size: 0.0 };
        for (row, fires) in rows.filter_map(|row| Some((row, self.sides[row]?))) {
            let products = coefficients.iter().zip(self.columns).map(|(coefficient, column)| coefficient * column[row]);
            let (sum, size) =
                products.fold((0.0, 0.0), |(sum, size), product: f64| (sum + product, size + product.abs()));
            if fires && sum < above.sum {
                above = RowSum { row, sum, size };
            } else if !fires && sum > below.sum {
                below = RowSum { row, sum, size };
            }
        }
        let noise = 2.0 * (coefficients.len() + 2) as f64 * f64::EPSILON * (below.size + above.size);
        Gap { below, above, has_room: above.sum - below.sum > noise }
    }

    /// The threshold that makes the split with these coefficients, if there is one.
    fn threshold(&mut self, coefficients: &[f64]) -> Option<f64> {
        if coefficients.iter().any(|coefficient| !coefficient.is_finite())
            || !self.gap(coefficients, self.awkward.iter().copied()).has_room
        {
            return None;
        }
        let Gap { below, above, has_room } = self.gap(coefficients, 0..self.sides.len());
        self.awkward.extend([below.row, above.row]);
        let beside = |end: f64, toward: f64| if end.is_finite() { end + toward * (end.abs() + 2.0) } else { toward };
        let low = if below.sum.is_finite() { below.sum } else { beside(above.sum, -1.0) };
        let high = if above.sum.is_finite() { above.sum } else { beside(below.sum, 1.0) };
        let grid = Grid::for_sum(coefficients.iter().copied().zip(self.places.iter().copied()));
        has_room.then(|| grid.threshold(grid.snap()(low), grid.snap()(high)))
    }

    fn first_that_fits(&mut self, candidates: impl IntoIterator<Item = Vec<f64>>) -> Option<Hyperplane> {
        candidates.into_iter().find_map(|coefficients| {
            self.threshold(&coefficients).map(|threshold| Hyperplane { coefficients, threshold })
        })
    }

    /// For two columns, and keeping both: the coefficients with the fewest digits, and their threshold.
    pub fn simplest_pair(&mut self, found: [f64; 2]) -> Option<Hyperplane> {
        let candidates = (1..=17).flat_map(|digits| rounded_pairs(found, digits)).map(Vec::from);
        self.first_that_fits(candidates)
    }

    /// For any number of columns: small whole coefficients if some fit, else short decimals. Some may become zero.
    pub fn simplest(&mut self, found: &[f64], should_stop: &dyn Fn() -> bool) -> Option<Hyperplane> {
        // Each column counts in the power of ten of its range, so that no unit makes a number long.
        let spans =
            self.columns.iter().map(|column| crate::table::range(column).map_or(1.0, |(least, most)| most - least));
        let magnitudes = spans.map(|span| if span > 0.0 { span.log10().floor() as i32 } else { 0 }).collect_vec();
        let in_units = found
            .iter()
            .zip(&magnitudes)
            .map(|(coefficient, &magnitude)| coefficient * compose(1, magnitude))
            .collect_vec();
        let relative = |sizes: &[f64]| {
            let largest = sizes.iter().fold(0.0, |largest: f64, size| largest.max(size.abs()));
            sizes.iter().map(|size| size / largest).collect_vec()
        };
        let plain = relative(found);
        let in_units = relative(&in_units);
        let whole =
            |sizes: &[f64], top: i32| sizes.iter().map(|size| (size * f64::from(top)).round() + 0.0).collect_vec();
        let per_unit = |sizes: Vec<f64>| {
            sizes
                .into_iter()
                .zip(&magnitudes)
                .map(|(size, magnitude)| {
                    compose(Decimal::from_f64(size).digits, Decimal::from_f64(size).exponent - magnitude)
                })
                .collect_vec()
        };
        let small = (1..=30).map(|top| whole(&plain, top)).chain((1..=99).map(|top| per_unit(whole(&in_units, top))));
        let short =
            (1..=17).map(|digits| per_unit(in_units.iter().map(|size| round_to_digits(10.0 * size, digits)).collect()));
        let mut best = self.first_that_fits(small.take_while(|_| !should_stop()).chain(short))?;
        for index in (0..found.len()).take_while(|_| !should_stop()) {
            let present = best.coefficients[index];
            let rounded = (1..Decimal::from_f64(present).significant_digits())
                .flat_map(|digits| neighbours(present.abs(), digits))
                .map(|size| size.copysign(present));
            let shorter = [0.0].into_iter().filter(|_| present != 0.0).chain(rounded).map(|coefficient| {
                let mut candidate = best.coefficients.clone();
                candidate[index] = coefficient;
                candidate
            });
            best = self.first_that_fits(shorter.collect_vec()).unwrap_or(best);
        }
        Some(best)
    }
}

/// The nearest ratios on either side of `found` that take so many digits. The smaller coefficient
/// is 1, or for two digits, both are single digits.
pub fn rounded_pairs(found: [f64; 2], digits: u32) -> Vec<[f64; 2]> {
    let larger = usize::from(found[1].abs() > found[0].abs());
    let ratio = (found[larger] / found[1 - larger]).abs().min(1e200);
    let arranged = |small: f64, large: f64| {
        let sizes = if larger == 1 { [small, large] } else { [large, small] };
        [sizes[0].copysign(found[0]), sizes[1].copysign(found[1])]
    };
    let with_one = neighbours(ratio, digits).into_iter().map(|large| arranged(1.0, large));
    let others = (2..=if digits == 2 { 9 } else { 1 })
        .map(f64::from)
        .flat_map(|small| neighbours(ratio * small, 1).map(|large| arranged(small, large)));
    let distance = |pair: &[f64; 2]| ((pair[larger] / pair[1 - larger]).abs() / ratio).ln().abs();
    others.chain(with_one.sorted_by(|a, b| distance(a).total_cmp(&distance(b)))).dedup().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_columns_get_whole_thresholds() {
        let whole = Grid::for_sum([(1.0, Some(0))]);
        assert_eq!(
            [(1.0, 2.0), (-1.0, 0.0), (10.0, 90.0), (121.0, 124.0)].map(|(below, above)| whole.threshold(below, above)),
            [2.0, 0.0, 50.0, 123.0]
        );
    }

    #[test]
    fn a_sum_of_decimals_gets_a_threshold_off_its_grid() {
        let tenths = Grid::for_sum([(1.0, Some(1)), (3.0, Some(1))]);
        assert_eq!(tenths.threshold(0.9, 1.0), 0.95);
        assert_eq!(tenths.threshold(0.5, 1.6), 0.95);
        assert_eq!(tenths.threshold(-0.5, 0.5), -0.05);
    }

    #[test]
    fn a_solvers_pair_becomes_small_whole_numbers() {
        let x = [0.0, 4.0, 2.0, 5.0, 1.0, 3.0];
        let y = [2.0, 0.0, 1.0, 0.0, 2.0, 1.0];
        let columns = [&x[..], &y[..]];
        let sides = [false, false, false, true, true, true].map(Some);
        assert_eq!(
            Split::new(&columns, vec![Some(0); 2], &sides).simplest_pair([0.371, 0.797]),
            Some(Hyperplane { coefficients: vec![1.0, 2.0], threshold: 5.0 })
        );
    }
}
