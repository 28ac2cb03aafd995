//! Conditions with whole points, and the risk that goes with each total.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Condition, Line, Predicted, Row, Scale, Test, Verdict};
use crate::decimal::nearest_whole;

/// Predicts the positive class when the points add up to `cutoff` or more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Scorecard {
    pub tally: Tally,
    pub cutoff: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
}

/// One card for each class, in the classes' order. The highest risk times `weight` wins, and the first of equals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PerClass {
    pub cards: Vec<ClassCard>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClassCard {
    pub tally: Tally,
    /// The class's weight. It is whole, so that products compare exactly.
    pub weight: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    pub items: Vec<Item>,
    /// By rising total. The first starts at the lowest total possible.
    pub bands: Vec<Band>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub points: i64,
    pub condition: Condition,
    /// Training rows that meet the condition.
    pub rows: usize,
}

/// The totals from `from` up to the next band's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Band {
    pub from: i64,
    pub risk: Risk,
}

/// The chance of a class among some training rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Risk {
    /// Never 0 or 100. It has at most one decimal, or four on an additive or a scaled card.
    pub percent: f64,
    pub rows: usize,
    /// Those of the rows that are of the class.
    pub cases: usize,
}

impl Risk {
    pub fn per_thousand(&self) -> i64 {
        nearest_whole(self.percent * 10.0) as i64
    }

    pub fn per_million(&self) -> i64 {
        nearest_whole(self.percent * 1e4) as i64
    }

    pub fn probability(&self) -> f64 {
        self.per_million() as f64 / 1e6
    }

    pub fn complement(&self) -> f64 {
        (1_000_000 - self.per_million()) as f64 / 1e6
    }
}

pub fn risk_at(bands: &[Band], total: i64) -> &Risk {
    &bands[bands.partition_point(|band| band.from <= total).saturating_sub(1)].risk
}

impl Tally {
    pub fn total(&self, row: Row) -> i64 {
        self.items.iter().filter(|item| item.condition.holds(row)).map(|item| item.points).sum()
    }

    /// The items in the form that every kind of card prints in.
    pub fn lines(&self) -> Vec<Line> {
        let line = |item: &Item| Line {
            test: Test::Condition(item.condition.clone()),
            points: vec![item.points],
            rows: item.rows,
        };
        self.items.iter().map(line).collect()
    }

    pub fn terms(&self) -> usize {
        self.items.iter().map(|item| item.condition.terms()).sum()
    }

    pub fn lowest_total(&self) -> i64 {
        self.items.iter().map(|item| item.points.min(0)).sum()
    }

    pub fn highest_total(&self) -> i64 {
        self.items.iter().map(|item| item.points.max(0)).sum()
    }

    /// Each band with the highest total that some choice of the points gives in it.
    pub fn bands_with_ends(&self) -> Vec<(&Band, i64)> {
        let add = |totals: BTreeSet<i64>, item: &Item| {
            totals.iter().flat_map(|&total| [total, total + item.points]).collect()
        };
        // With large points there are too many totals to list, and a band simply ends where the next begins.
        let ends = || self.bands.iter().map(|band| band.from - 1).chain([self.highest_total()]).collect();
        let totals = if self.highest_total() - self.lowest_total() > 2000 {
            ends()
        } else {
            self.items.iter().fold(BTreeSet::from([0]), add)
        };
        let limits = self.bands.iter().skip(1).map(|next| next.from).chain([i64::MAX]);
        self.bands
            .iter()
            .zip(limits)
            .map(|(band, limit)| (band, totals.range(..limit).next_back().map_or(band.from, |&end| end.max(band.from))))
            .collect()
    }
}

impl PerClass {
    /// The probabilities are the cards' risks, scaled to add up to 1.
    pub(super) fn predict(&self, row: Row, probabilities: &mut [f64]) -> Verdict {
        let mut verdict = Verdict { predicted: Predicted::Class(0), score: None, support: 0 };
        let mut highest = i64::MIN;
        for (class, (card, probability)) in self.cards.iter().zip(&mut *probabilities).enumerate() {
            let total = card.tally.total(row);
            let risk = risk_at(&card.tally.bands, total);
            *probability = risk.per_thousand() as f64;
            if risk.per_thousand() * card.weight > highest {
                highest = risk.per_thousand() * card.weight;
                verdict = Verdict { predicted: Predicted::Class(class), score: Some(total as f64), support: risk.rows };
            }
        }
        let sum: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|probability| *probability /= sum);
        verdict
    }
}
