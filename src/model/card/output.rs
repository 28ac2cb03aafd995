//! What a card's totals stand for: a risk, a choice among classes, an amount, or a rate.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rate::RateTable;
use super::survival::SurvivalTable;
use crate::model::{Band, Estimate, Predicted, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = CardOutput)]
pub enum Output {
    /// For two classes.
    Risk(RiskTable),
    /// For more, where each class has characteristics of its own. The highest risk times its weight wins, and the
    /// first of equals.
    RiskByClass(Vec<ClassRisks>),
    /// For more, where each attribute has points for every class.
    Shares(Softmax),
    Amount(AmountOutput),
    Survival(SurvivalTable),
    Rate(RateTable),
}

/// The risk at each score, and the cut-off. The risk rises with the score, or with `scaling` it falls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RiskTable {
    /// This score and all riskier ones predict the positive class.
    pub cutoff: i64,
    /// By rising risk. The first starts at the least risky score that a row can have.
    pub bands: Vec<Band>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
}

/// The score is `points` at `odds` negatives to one positive, and `double` more each time those odds double.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    pub points: f64,
    pub odds: f64,
    pub double: f64,
}

/// The risk of one class against the rest, at each total of that class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClassRisks {
    /// The class's weight. It is whole, so that products compare exactly.
    pub weight: i64,
    /// By rising total. The first starts at the lowest total that a row can have.
    pub bands: Vec<Band>,
}

/// A class's probability is its share, divided by the sum of all classes' shares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Softmax {
    /// A class's share when it is 0, 1, 2… points behind the highest total. The last holds for all beyond.
    pub shares: Vec<u32>,
    /// From the class weights. The highest total plus this wins, and the first of equals.
    pub bonus: Vec<i64>,
    /// The training rows.
    pub rows: usize,
}

/// The total is the predicted amount, as far as it lies within the limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AmountOutput {
    pub unit: Unit,
    /// The share of new rows whose true value the intervals are made to hold.
    pub coverage: f64,
    /// By rising prediction. The first also holds for all predictions below it.
    pub margins: Vec<Margin>,
    /// The least that the target can be. No prediction and no interval goes below it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub least: Option<f64>,
    /// The most that it can be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub most: Option<f64>,
}

/// How far the interval reaches either way, for the predictions from `from` up to the next margin's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Margin {
    pub from: f64,
    pub below: f64,
    pub above: f64,
    /// The training rows with such a prediction.
    pub rows: usize,
}

/// The power of ten of which all amounts on a card are whole multiples. Totals are added in it, and so are exact.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Unit(pub f64);

impl Unit {
    pub const ONE: Self = Self(1.0);

    /// The multiplier and the divisor that turn units into an amount, of which one is 1. A unit below 1 is a divisor,
    /// since 3 / 10 is 0.3 in doubles and 3 * 0.1 is not.
    #[inline]
    pub fn ratio(self) -> [f64; 2] {
        if self.0 < 1.0 { [1.0, self.0.recip().round()] } else { [self.0, 1.0] }
    }

    #[inline]
    pub fn amount(self, units: i64) -> f64 {
        let [multiplier, divisor] = self.ratio();
        units as f64 * multiplier / divisor
    }

    /// The whole units in an amount.
    #[inline]
    pub fn count(self, amount: f64) -> i64 {
        if self == Self::ONE {
            return amount as i64;
        }
        let [multiplier, divisor] = self.ratio();
        (amount * divisor / multiplier).round() as i64
    }
}

impl Output {
    #[inline]
    pub fn unit(&self) -> Unit {
        match self {
            Self::Amount(output) => output.unit,
            Self::Risk(_) | Self::RiskByClass(_) | Self::Shares(_) | Self::Survival(_) | Self::Rate(_) => Unit::ONE,
        }
    }

    /// 1 if the risk or the amount rises with a total, and -1 if it falls.
    pub fn direction(&self) -> i64 {
        match self {
            Self::Risk(table) => table.direction(),
            Self::RiskByClass(_) | Self::Shares(_) | Self::Amount(_) | Self::Survival(_) | Self::Rate(_) => 1,
        }
    }

    /// A total's bands with the risk of a class, if it has any.
    pub fn bands(&self, total: usize) -> &[Band] {
        match self {
            Self::Risk(table) => &table.bands,
            Self::RiskByClass(tables) => &tables[total].bands,
            Self::Shares(_) | Self::Amount(_) | Self::Survival(_) | Self::Rate(_) => &[],
        }
    }
}

impl RiskTable {
    /// The same table on a scale, where the score is `base` less `step` for each point of the total.
    pub fn on_scale(mut self, scaling: Scaling, base: i64, step: i64) -> Self {
        self.bands.iter_mut().for_each(|band| band.from = base - step * band.from);
        Self { cutoff: base - step * self.cutoff, scaling: Some(scaling), ..self }
    }

    /// 1 if the risk rises with the score, and -1 if it falls.
    #[inline]
    pub fn direction(&self) -> i64 {
        if self.scaling.is_some() { -1 } else { 1 }
    }

    /// Whether a score predicts the positive class.
    #[inline]
    pub fn flags(&self, score: i64) -> bool {
        self.direction() * (score - self.cutoff) >= 0
    }

    /// The least risky score whose probability is `least` or more, if there is one.
    pub fn first_reaching(&self, least: f64) -> Option<i64> {
        self.bands.iter().find(|band| band.risk.probability() >= least).map(|band| band.from)
    }
}

impl Scaling {
    /// What one point of the score is worth in log-odds.
    pub fn unit(self) -> f64 {
        LN_2 / self.double
    }

    /// The score at these log-odds of the positive class.
    pub fn score(self, log_odds: f64) -> f64 {
        self.points - (log_odds + self.odds.ln()) / self.unit()
    }

    /// The risk of the positive class at this score, as a percent with the four decimals that a model can hold.
    pub fn percent(self, score: i64) -> f64 {
        (1e6 / (1.0 + (-self.log_odds(score as f64)).exp())).round().clamp(1.0, 999_999.0) / 1e4
    }

    /// The log-odds of the positive class at this score.
    pub fn log_odds(self, score: f64) -> f64 {
        (self.points - score) * self.unit() - self.odds.ln()
    }
}

impl ClassRisks {
    /// Turns each class's total into its probability: its risk, divided by the sum of all risks.
    pub(super) fn decide(tables: &[Self], totals: &mut [f64]) -> Verdict {
        let mut verdict = Verdict { predicted: Predicted::Class(0), score: None, support: 0 };
        let mut highest = i64::MIN;
        for (class, (table, total)) in tables.iter().zip(&mut *totals).enumerate() {
            let risk = Band::risk_at(&table.bands, 1, *total as i64);
            if risk.per_thousand() * table.weight > highest {
                highest = risk.per_thousand() * table.weight;
                verdict = Verdict { predicted: Predicted::Class(class), score: Some(*total), support: risk.rows };
            }
            *total = risk.per_thousand() as f64;
        }
        normalise(totals);
        verdict
    }
}

impl Softmax {
    pub fn share(&self, behind: usize) -> f64 {
        f64::from(self.shares[behind.min(self.shares.len() - 1)])
    }

    /// Turns each class's total into its probability.
    pub(super) fn decide(&self, totals: &mut [f64]) -> Verdict {
        let standing = |class: usize| totals[class] + self.bonus[class] as f64;
        let class =
            (0..totals.len()).fold(0, |best, class| if standing(class) > standing(best) { class } else { best });
        let verdict = Verdict { predicted: Predicted::Class(class), score: Some(totals[class]), support: self.rows };
        let highest = totals.iter().copied().fold(f64::MIN, f64::max);
        totals.iter_mut().for_each(|total| *total = self.share((highest - *total) as usize));
        normalise(totals);
        verdict
    }
}

fn normalise(shares: &mut [f64]) {
    let sum: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= sum);
}

impl AmountOutput {
    /// The nearest total within the limits, in whole units.
    #[inline]
    pub fn limited(&self, total: i64) -> i64 {
        let total = self.least.map_or(total, |least| total.max(self.unit.count(least)));
        self.most.map_or(total, |most| total.min(self.unit.count(most)))
    }

    /// The lower and the upper limit, if a total within this range can pass them.
    pub fn limits_within(&self, [lowest, highest]: [i64; 2]) -> [Option<f64>; 2] {
        [self.least.filter(|_| self.limited(lowest) > lowest), self.most.filter(|_| self.limited(highest) < highest)]
    }

    /// The prediction for a total in whole units, and the training rows behind its interval.
    pub(super) fn estimate(&self, total: i64) -> (Estimate, usize) {
        let total = self.limited(total);
        let value = self.unit.amount(total);
        let margin = self.margins[self.margins.partition_point(|margin| margin.from <= value).saturating_sub(1)];
        let ends = [total - self.unit.count(margin.below), total + self.unit.count(margin.above)];
        (Estimate { value, interval: ends.map(|end| self.unit.amount(self.limited(end))) }, margin.rows)
    }
}
