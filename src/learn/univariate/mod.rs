//! One column at a time against the target: its bins, their weights of evidence, and its information value.
//!
//! The bins come from the card learner's parts: its candidate boundaries, and its choice of ranges and groups.

mod ranges;
mod sums;

use itertools::Itertools;
use serde::Serialize;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use ranges::learned_ranges;
use sums::{Baseline, Sums};

use super::additive::characteristic_of;
use super::partition::{Partition, with_other_levels};
use super::request::settings::GivenRanges;
use super::sample::Sample;
use crate::model::{Attribute, Card, Output, Rule, Span, Target, When};
use crate::render::Phrases;
use crate::table::ColumnType;

/// What one column alone tells of the target. Rows count by their weights in all but `rows` and `cases`.
#[derive(Serialize, ToSchema)]
pub struct ScreenedColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// Over the bins: the share of the non-cases less that of the cases, times the weight of evidence. With more than
    /// two classes it is the mean of each against the rest. For an amount it is the mean size of `woe`.
    pub information_value: f64,
    pub missing_share: f64,
    /// Those that have rows, in the order of a card.
    #[schema(inline)]
    pub bins: Vec<ScreenedBin>,
}

#[skip_serializing_none]
#[derive(Default, Serialize, ToSchema)]
pub struct ScreenedBin {
    /// As a card prints it.
    pub text: String,
    /// As a card stores it. `unknown` holds the levels past the 200 commonest.
    #[schema(required, value_type = When)]
    pub when: Option<When>,
    pub rows: usize,
    pub share: f64,
    /// The rows of the positive class, or with an event.
    pub cases: Option<usize>,
    /// The share of cases, the mean amount, or the events for each unit of duration or exposure.
    pub rate: Option<f64>,
    /// The logarithm of its share of all non-cases over its share of all cases, so the safer bins lie above 0. With a
    /// duration or an exposure, that takes the place of the non-cases. If one share is 0, both get half a row more. For
    /// an amount it is the bin's mean less the table's.
    pub woe: Option<f64>,
    /// With more than two classes, in their order and in place of `rate`.
    pub rate_by_class: Option<Vec<f64>>,
    /// The same for `woe`, with each class against the rest.
    pub woe_by_class: Option<Vec<f64>>,
}

/// Screens the columns of one sample.
pub struct Screener<'a> {
    sample: &'a Sample,
    baseline: Baseline,
    max_ranges: usize,
}

impl<'a> Screener<'a> {
    pub fn new(sample: &'a Sample, max_ranges: usize) -> Self {
        Self { sample, baseline: Baseline::new(sample), max_ranges }
    }

    /// Without `given` ranges, they are learned.
    pub fn column(&self, feature: usize, given: Option<&GivenRanges>) -> ScreenedColumn {
        let (sample, target) = (self.sample, &self.sample.task.target);
        let field = &sample.columns[feature].field;
        let ranges = given.cloned().unwrap_or_else(|| learned_ranges(sample, feature, &self.baseline, self.max_ranges));
        let partition = Partition::new(sample, &with_other_levels(sample, &characteristic_of(field, &ranges)));
        let mut by_attribute = vec![Sums::none(target); partition.attributes()];
        for (row, &attribute) in partition.attribute_of_row.iter().enumerate() {
            by_attribute[usize::from(attribute)].add_row(sample, row);
        }
        // A card without totals, which only lends its words.
        let characteristic = &partition.characteristic;
        let card = Card {
            start: Vec::new(),
            characteristics: vec![characteristic.clone()],
            output: Output::RiskByClass(Vec::new()),
        };
        let words = Phrases { model: &sample.model(Rule::Card(card)) };
        let filled =
            characteristic.attributes.iter().zip(&by_attribute).filter(|(_, sums)| sums.weight > 0.0).collect_vec();
        let bin = |&(attribute, sums): &(&Attribute, &Sums)| ScreenedBin {
            text: words.printed_cell(characteristic, &attribute.span),
            when: Some(attribute.when.clone()),
            ..self.figures(sums)
        };
        let evidence = filled.iter().flat_map(|(_, sums)| self.baseline.evidence(sums, target));
        let missing = filled.iter().find(|(attribute, _)| attribute.span == Span::Missing);
        ScreenedColumn {
            name: field.name.clone(),
            kind: field.kind,
            information_value: evidence.map(|own| own.information).sum::<f64>() / target.totals() as f64,
            missing_share: missing.map_or(0.0, |(_, sums)| sums.weight / self.baseline.all.weight),
            bins: filled.iter().map(bin).collect(),
        }
    }

    fn figures(&self, sums: &Sums) -> ScreenedBin {
        let target = &self.sample.task.target;
        let (rates, woes): (Vec<f64>, Vec<f64>) =
            self.baseline.evidence(sums, target).map(|own| (own.rate, own.woe)).unzip();
        let common =
            ScreenedBin { rows: sums.rows, share: sums.weight / self.baseline.all.weight, ..ScreenedBin::default() };
        match target {
            Target::Multiclass { .. } => ScreenedBin { rate_by_class: Some(rates), woe_by_class: Some(woes), ..common },
            Target::Binary { .. } | Target::Amount | Target::Survival(_) | Target::Rate { .. } => ScreenedBin {
                cases: Some(sums.cases[0]).filter(|_| *target != Target::Amount),
                rate: Some(rates[0]).filter(|rate| rate.is_finite()),
                woe: Some(woes[0]),
                ..common
            },
        }
    }
}
