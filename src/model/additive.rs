//! The additive card: lines with whole points, and what their total stands for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cells::Row;
use super::line::Line;
use super::scale::Scale;
use super::scorecard::Band;
use super::verdict::{Estimate, Predicted, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Additive {
    /// Each is on one column.
    pub lines: Vec<Line>,
    pub output: Output,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = AdditiveOutput)]
pub enum Output {
    Risk(RiskCurve),
    Classes(Softmax),
    Amount(Tariff),
}

/// Predicts the positive class when the points add up to `cutoff` or more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RiskCurve {
    pub cutoff: i64,
    /// By rising total. The first starts at the lowest total possible.
    pub bands: Vec<Band>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
}

/// A total for each class. A class's probability is its share, divided by the sum of all classes' shares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Softmax {
    /// The points that each class starts with.
    pub start: Vec<i64>,
    /// A class's share when it is 0, 1, 2… points behind the highest total. The last holds for all beyond.
    pub shares: Vec<u32>,
    /// From the class weights. The highest total plus this wins, and the first of equals.
    pub bonus: Vec<i64>,
    /// The training rows.
    pub rows: usize,
}

/// The value is `base` plus the points, times `unit`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tariff {
    /// A power of ten.
    pub unit: f64,
    pub base: i64,
    /// The share of new rows whose true value the intervals are made to hold.
    pub coverage: f64,
    /// By rising total. The first also holds for all totals below it.
    pub margins: Vec<Margin>,
}

/// How far the interval reaches either way, in units, for the totals from `from` up to the next margin's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Margin {
    pub from: i64,
    pub below: i64,
    pub above: i64,
    /// The training rows with such a total.
    pub rows: usize,
}

impl Additive {
    pub fn terms(&self) -> usize {
        self.lines.iter().map(|line| line.test.terms()).sum()
    }

    /// Of a card with one column of points.
    #[inline]
    pub(super) fn total(&self, row: Row) -> i64 {
        self.lines.iter().map(|line| line.points[0] * line.test.count(row) as i64).sum()
    }
}

impl Softmax {
    pub fn share(&self, behind: usize) -> f64 {
        f64::from(self.shares[behind.min(self.shares.len() - 1)])
    }

    pub(super) fn predict(&self, lines: &[Line], row: Row, probabilities: &mut [f64]) -> Verdict {
        // Totals are whole and small, so the doubles that will hold the probabilities add them exactly.
        let totals = &mut *probabilities;
        totals.iter_mut().zip(&self.start).for_each(|(total, &start)| *total = start as f64);
        for line in lines {
            let count = line.test.count(row) as i64;
            totals.iter_mut().zip(&line.points).for_each(|(total, points)| *total += (points * count) as f64);
        }
        let standing = |class: usize| totals[class] + self.bonus[class] as f64;
        let class =
            (0..totals.len()).fold(0, |best, class| if standing(class) > standing(best) { class } else { best });
        let verdict = Verdict { predicted: Predicted::Class(class), score: Some(totals[class]), support: self.rows };
        let highest = totals.iter().copied().fold(f64::MIN, f64::max);
        totals.iter_mut().for_each(|total| *total = self.share((highest - *total) as usize));
        let sum: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|probability| *probability /= sum);
        verdict
    }
}

impl Tariff {
    /// The whole number that takes the place of a unit below 1, since 3 / 10 is 0.3 in doubles and 3 * 0.1 is not.
    pub fn divisor(&self) -> Option<f64> {
        (self.unit < 1.0).then(|| self.unit.recip().round())
    }

    pub fn amount(&self, units: i64) -> f64 {
        self.divisor().map_or(units as f64 * self.unit, |divisor| units as f64 / divisor)
    }

    pub(super) fn predict(&self, points: i64) -> Verdict {
        let total = self.base + points;
        let margin = self.margins[self.margins.partition_point(|margin| margin.from <= total).saturating_sub(1)];
        let interval = [total - margin.below, total + margin.above].map(|end| self.amount(end));
        let estimate = Estimate { value: self.amount(total), interval };
        Verdict { predicted: Predicted::Amount(estimate), score: None, support: margin.rows }
    }
}
