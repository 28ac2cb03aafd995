//! 95% intervals.

use super::weights::WeightSum;

pub const Z: f64 = 1.959_963_984_540_054;

/// Wilson's, for a share of so many rows.
fn wilson(share: f64, rows: f64) -> [f64; 2] {
    let spread = Z * (share * (1.0 - share) / rows + Z * Z / (4.0 * rows * rows)).sqrt();
    [-spread, spread].map(|side| ((share + Z * Z / (2.0 * rows) + side) / (1.0 + Z * Z / rows)).clamp(0.0, 1.0))
}

/// For an estimate that is about normal. `None` if the rows are too few to tell its variance.
pub fn normal(value: f64, variance: f64, [least, most]: [f64; 2]) -> Option<[f64; 2]> {
    variance.is_finite().then(|| [-Z, Z].map(|z| (value + z * variance.max(0.0).sqrt()).clamp(least, most)))
}

/// A running mean of weighted rows.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    pub value: f64,
    pub size: WeightSum,
    /// The variance of the values around the mean. Sums of large amounts' squares could overflow.
    spread: f64,
    /// The mean and the variance where rows count by their squared weights, as they do in the error of a mean.
    heavy_value: f64,
    heavy_spread: f64,
}

/// Welford's update of a mean and a variance, by other rows that make up `share` of the new total.
fn merge(mean: &mut f64, variance: &mut f64, [other_mean, other_variance]: [f64; 2], share: f64) {
    let apart = other_mean - *mean;
    *variance += share * (other_variance + (1.0 - share) * apart * apart - *variance);
    *mean += share * apart;
}

impl Mean {
    /// Of values with their weights.
    pub fn from_weighted(values: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut mean = Self::default();
        values.into_iter().for_each(|(value, weight)| mean.add(value, WeightSum::new(1, weight)));
        mean
    }

    /// The share of the second set of rows among both.
    pub fn share([rest, part]: [WeightSum; 2]) -> Self {
        let mut mean = Self::default();
        mean.add(0.0, rest);
        mean.add(1.0, part);
        mean
    }

    pub fn add(&mut self, value: f64, size: WeightSum) {
        self.absorb(Self { value, size, spread: 0.0, heavy_value: value, heavy_spread: 0.0 });
    }

    pub fn absorb(&mut self, other: Self) {
        if other.size.weight > 0.0 {
            self.size += other.size;
            let share = other.size.weight / self.size.weight;
            merge(&mut self.value, &mut self.spread, [other.value, other.spread], share);
            let share = other.size.squared / self.size.squared.max(f64::MIN_POSITIVE);
            merge(&mut self.heavy_value, &mut self.heavy_spread, [other.heavy_value, other.heavy_spread], share);
        }
    }

    pub fn spread(&self) -> f64 {
        self.spread
    }

    /// The variance of the mean. Uneven weights count as fewer rows, by Kish's formula. Where the heavy rows lie far
    /// from the mean, the sandwich estimate is greater and is taken instead.
    pub fn variance(&self) -> f64 {
        let sandwich = self.heavy_spread + (self.heavy_value - self.value).powi(2);
        self.spread.max(sandwich) / (self.size.effective_rows() - 1.0)
    }

    /// Wilson's interval for a mean of zeros and ones. Each row was counted `repeats` times.
    pub fn share_interval(&self, repeats: f64) -> Option<[f64; 2]> {
        self.share_interval_between([self.size; 2], repeats)
    }

    /// The same where the zeros and the ones come from two sets of rows, such as two classes, whose weights may differ.
    pub fn share_interval_between(&self, sets: [WeightSum; 2], repeats: f64) -> Option<[f64; 2]> {
        (self.size.weight > 0.0).then(|| wilson(self.value.clamp(0.0, 1.0), self.effective_rows(sets) / repeats))
    }

    /// For such a mean: the number of equally weighted rows that would make it as sure.
    ///
    /// Each side's variance is its weight times its typical weight. That is taken from its whole set if that gives
    /// more, since a few rows often lack the heavy ones by chance. With even weights this counts the rows.
    pub fn effective_rows(&self, sets: [WeightSum; 2]) -> f64 {
        let share = self.value.clamp(0.0, 1.0);
        let shares = [1.0 - share, share];
        let heavy_shares = [1.0 - self.heavy_value, self.heavy_value];
        let [of_zeros, of_ones] = [0, 1].map(|side| {
            let own = if shares[side] > 1e-9 { heavy_shares[side] / shares[side] } else { 0.0 };
            let typical = (own * self.size.typical_weight()).max(sets[side].typical_weight());
            if typical > 0.0 { typical } else { self.size.typical_weight() }
        });
        self.size.weight / (share * of_zeros + (1.0 - share) * of_ones)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilsons_interval_for_81_of_100() {
        assert_eq!(wilson(0.81, 100.0).map(|end| (end * 1e4).round()), [7222.0, 8749.0]);
    }

    #[test]
    fn a_repeat_counts_as_rows_of_its_own() {
        let mut mean = Mean::default();
        [(1.0, 3), (5.0, 1)].into_iter().for_each(|(value, rows)| mean.add(value, WeightSum::new(rows, rows as f64)));
        assert_eq!([mean.value, mean.variance()], [2.0, 1.0]);
    }
}
