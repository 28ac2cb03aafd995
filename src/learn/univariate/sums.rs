//! What became of some rows, and how that differs from what became of all.

use crate::learn::growth::Derivatives;
use crate::learn::sample::Sample;
use crate::learn::segments::Segment;
use crate::model::Target;

/// The lists have an entry for each class if there are more than two, and else one.
#[derive(Clone)]
pub struct Sums {
    pub rows: usize,
    pub weight: f64,
    /// The weighted duration or exposure. Without one it is the weight.
    exposure: f64,
    /// The rows of the class, or with an event.
    pub cases: Vec<usize>,
    /// Their weight, or the weighted sum of the amounts.
    observed: Vec<f64>,
}

/// All rows of a sample, against which some are held.
pub struct Baseline {
    pub all: Sums,
    /// An amount's variance, or a rate's over its mean. Other targets have 1.
    dispersion: f64,
}

/// What some rows say of one class, or of the one outcome.
pub struct Evidence {
    pub rate: f64,
    pub woe: f64,
    /// Their part of the information value.
    pub information: f64,
}

impl Sums {
    pub fn none(target: &Target) -> Self {
        Self {
            rows: 0,
            weight: 0.0,
            exposure: 0.0,
            cases: vec![0; target.totals()],
            observed: vec![0.0; target.totals()],
        }
    }

    pub fn of_rows(sample: &Sample, rows: impl Iterator<Item = usize>) -> Self {
        let mut sums = Self::none(&sample.task.target);
        rows.for_each(|row| sums.add_row(sample, row));
        sums
    }

    #[inline]
    pub fn add_row(&mut self, sample: &Sample, row: usize) {
        let (outcomes, weight, rows) = (&sample.outcomes, sample.weights.frequencies[row], sample.repeats(row));
        let label = outcomes.labels[row] as usize;
        let (place, is_case) = if self.cases.len() > 1 { (label, true) } else { (0, label == sample.positive()) };
        self.rows += rows;
        self.weight += weight;
        self.exposure += weight * outcomes.exposures.get(row).unwrap_or(&1.0);
        self.cases[place] += rows * usize::from(is_case);
        self.observed[place] += weight * outcomes.amounts.get(row).copied().unwrap_or(f64::from(is_case));
    }

    fn rate(&self, place: usize) -> f64 {
        self.observed[place] / self.exposure
    }
}

impl Baseline {
    pub fn new(sample: &Sample) -> Self {
        let all = Sums::of_rows(sample, 0..sample.rows());
        let error = |(row, amount): (usize, &f64)| {
            let expected = all.rate(0) * sample.outcomes.exposures.get(row).unwrap_or(&1.0);
            sample.weights.frequencies[row] * (amount - expected).powi(2)
        };
        let squares: f64 = sample.outcomes.amounts.iter().enumerate().map(error).sum();
        let divisor = if sample.task.target == Target::Amount { all.weight } else { all.observed[0] };
        Self { dispersion: Some(squares / divisor).filter(|own| own.is_normal()).unwrap_or(1.0), all }
    }

    /// The rows' slopes and curvature in the model that gives all rows one rate. Twice their gain is their part of
    /// Pearson's chi-squared.
    pub fn segment(&self, sums: &Sums, target: &Target) -> Segment {
        let slope = |place: usize| {
            let rate = self.all.rate(place);
            let variance = match target {
                Target::Binary { .. } => rate * (1.0 - rate),
                Target::Multiclass { .. } | Target::Survival(_) | Target::Rate { .. } => rate * self.dispersion,
                Target::Amount => self.dispersion,
            };
            if variance > 0.0 { (sums.observed[place] - rate * sums.exposure) / variance.sqrt() } else { 0.0 }
        };
        let curvature = sums.exposure.max(1e-12 * self.all.exposure);
        Segment {
            derivatives: Derivatives { slopes: (0..sums.cases.len()).map(slope).collect(), curvature },
            weight: sums.weight,
        }
    }

    pub fn evidence<'a>(&'a self, sums: &'a Sums, target: &'a Target) -> impl Iterator<Item = Evidence> + 'a {
        let all = &self.all;
        (0..sums.cases.len()).map(move |place| {
            let rate = sums.rate(place);
            if *target == Target::Amount {
                let woe = rate - all.rate(0);
                return Evidence { rate, woe, information: woe.abs() * sums.weight / all.weight };
            }
            let has_classes = !target.classes().is_empty();
            let others = |own: &Sums| own.exposure - if has_classes { own.observed[place] } else { 0.0 };
            let other_rows = |own: &Sums| own.rows - if has_classes { own.cases[place] } else { 0 };
            let mut shares = [others(sums) / others(all), sums.observed[place] / all.observed[place]];
            if other_rows(sums) == 0 || shares.iter().any(|share| *share <= 0.0) {
                shares = [shares[0] + 0.5 / other_rows(all) as f64, shares[1] + 0.5 / all.cases[place] as f64];
            }
            // A sample may lack a class altogether.
            let woe = Some((shares[0] / shares[1]).ln()).filter(|woe| woe.is_finite());
            Evidence {
                rate,
                woe: woe.unwrap_or(0.0),
                information: woe.map_or(0.0, |woe| (shares[0] - shares[1]) * woe),
            }
        })
    }
}
