//! 95% intervals.

use super::weights::WeightSum;

const Z: f64 = 1.959_963_984_540_054;

/// Wilson's, for a share of so many rows.
pub fn wilson(share: f64, rows: f64) -> [f64; 2] {
    let spread = Z * (share * (1.0 - share) / rows + Z * Z / (4.0 * rows * rows)).sqrt();
    [-spread, spread].map(|side| ((share + Z * Z / (2.0 * rows) + side) / (1.0 + Z * Z / rows)).clamp(0.0, 1.0))
}

/// For an estimate that is about normal. `None` if the rows are too few to tell its variance.
pub fn normal(value: f64, variance: f64, [least, most]: [f64; 2]) -> Option<[f64; 2]> {
    variance.is_finite().then(|| [-Z, Z].map(|z| (value + z * variance.max(0.0).sqrt()).clamp(least, most)))
}

/// A running mean, by Welford's method.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    pub value: f64,
    pub size: WeightSum,
    /// The variance of the values around the mean. Sums of large amounts' squares could overflow.
    spread: f64,
}

impl Mean {
    pub fn add(&mut self, value: f64, size: WeightSum) {
        self.absorb(Self { value, size, spread: 0.0 });
    }

    pub fn absorb(&mut self, other: Self) {
        if other.size.weight > 0.0 {
            self.size += other.size;
            let share = other.size.weight / self.size.weight;
            let apart = other.value - self.value;
            self.spread += share * (other.spread + (1.0 - share) * apart * apart - self.spread);
            self.value += share * apart;
        }
    }

    pub fn spread(&self) -> f64 {
        self.spread
    }

    /// The variance of the mean. Uneven weights count as fewer rows, by Kish's formula.
    pub fn variance(&self) -> f64 {
        self.spread / (self.size.effective_rows() - 1.0)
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
        [(1.0, 3), (5.0, 1)].into_iter().for_each(|(value, rows)| mean.add(value, WeightSum::unweighted(rows)));
        assert_eq!([mean.value, mean.variance()], [2.0, 1.0]);
    }
}
