//! The rows behind each part of a card, and what became of them.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::interval::Mean;
use super::rows::columns_for;
use super::survival::FollowUp;
use super::test_set::TestSet;
use super::weights::{RowWeights, WeightSum};
use crate::decimal::round_to_digits;
use crate::model::{Attribute, Characteristic, Definition, Rule, Target};
use crate::render::Phrases;

/// A card with more points than this gets no such table, which would be too long to read and to store.
const MOST_POINTS: usize = 8000;

/// One range, set of levels or special value of a card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LineFigures {
    pub columns: Vec<String>,
    pub text: String,
    /// Where each class has a card of its own: whose this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// As printed. A joint card has them for each class.
    pub points: Vec<f64>,
    pub rows: usize,
    /// Their share of all rows' weight, if the rows have sampling weights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    /// For each entry of `points`: the share of the rows that are of its class, their mean amount, their
    /// rate, or their Kaplan-Meier risk by the last horizon. It follows the rows' weights, and is empty without rows.
    pub observed: Vec<f64>,
    /// For a rate or a time to an event: what the model predicts in place of `observed`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<f64>,
}

impl LineFigures {
    /// In proportion to the weight of its rows.
    pub fn weight(&self) -> f64 {
        self.share.unwrap_or(self.rows as f64)
    }
}

/// The rows that have one attribute.
#[derive(Clone)]
struct Sums {
    size: WeightSum,
    /// The weight of each class's rows, or the weighted sum of the amounts.
    outcomes: Vec<f64>,
    /// The weight, or for a rate the weighted exposure, by which those and `expected` are divided.
    divisor: f64,
    expected: f64,
}

pub fn by_line(model: &Definition, test: &TestSet) -> Vec<LineFigures> {
    let Some(card) = model.card() else { return Vec::new() };
    let attributes = card.characteristics.iter().flat_map(|characteristic| &characteristic.attributes);
    if attributes.map(|attribute| attribute.points.len()).sum::<usize>() > MOST_POINTS {
        return Vec::new();
    }
    let predictions = predictions(model, test);
    let figures = |characteristic: &Characteristic| {
        let all = sums_by_attribute(model, test, characteristic, &predictions);
        let first = model.target.positive().or(characteristic.class_index()).unwrap_or(0);
        let names =
            characteristic.features().into_iter().map(|own| model.features[own].field.name.clone()).collect_vec();
        let total: f64 = all.iter().map(|sums| sums.size.weight).sum();
        let line = |(attribute, sums): (&Attribute, Sums)| {
            let means = sums.outcomes[first..][..attribute.points.len()].iter().map(|sum| sum / sums.divisor);
            LineFigures {
                columns: names.clone(),
                text: Phrases { model }.statement(characteristic, &attribute.span),
                class: characteristic.class.clone(),
                points: attribute.points.clone(),
                rows: sums.size.rows,
                share: matches!(*test.weights, RowWeights::Sampling(_)).then_some(sums.size.weight / total),
                observed: means.filter(|mean| mean.is_finite()).collect(),
                expected: Some(sums.expected / sums.divisor).filter(|mean| mean.is_finite() && !predictions.is_empty()),
            }
        };
        let lines = characteristic.attributes.iter().zip(all).map(line);
        lines.filter(|line| line.rows > 0 || line.points.iter().any(|points| *points != 0.0)).collect_vec()
    };
    card.characteristics.par_iter().flat_map_iter(figures).collect()
}

/// Notes each characteristic's mean points over a card's training rows.
pub fn set_mean_points(model: &mut Definition, training: &TestSet) {
    let columns = columns_for(model, &training.columns);
    let Rule::Card(card) = &mut model.rule else { return };
    card.characteristics.par_iter_mut().for_each(|characteristic| {
        let mut weights = vec![0.0; characteristic.attributes.len()];
        for row in 0..training.rows() {
            weights[characteristic.index_of(|feature| columns[feature][row])] += training.weights.weight(row);
        }
        let mean = |place: usize| {
            let points = characteristic.attributes.iter().map(|attribute| attribute.points[place]);
            round_to_digits(Mean::from_weighted(points.zip(weights.iter().copied())).value, 10)
        };
        characteristic.mean_points = (0..characteristic.attributes[0].points.len()).map(mean).collect();
    });
}

/// Each row's rate, or its risk by the last horizon. Other targets have none.
fn predictions(model: &Definition, test: &TestSet) -> Vec<f64> {
    let mut predictions = Vec::new();
    if let Target::Survival(_) | Target::Rate { .. } = model.target {
        test.for_each_answer(model, |_, verdict, risks| predictions.extend(verdict.value().or(risks.last().copied())));
    }
    predictions
}

fn sums_by_attribute(
    model: &Definition,
    test: &TestSet,
    characteristic: &Characteristic,
    predictions: &[f64],
) -> Vec<Sums> {
    let columns = columns_for(model, &test.columns);
    let attribute_of = |row: usize| characteristic.index_of(|feature| columns[feature][row]) as u32;
    let attribute_of_row = (0..test.rows()).map(attribute_of).collect_vec();
    let outcomes = &*test.outcomes;
    let empty =
        Sums { size: WeightSum::default(), outcomes: vec![0.0; model.target.strata()], divisor: 0.0, expected: 0.0 };
    let mut all = vec![empty; characteristic.attributes.len()];
    for (row, &attribute) in attribute_of_row.iter().enumerate() {
        let (sums, size) = (&mut all[attribute as usize], test.weights.sum(row));
        let mut divisor = size.weight;
        match model.target {
            Target::Binary { .. } | Target::Multiclass { .. } => {
                sums.outcomes[outcomes.labels[row] as usize] += size.weight
            }
            Target::Amount => sums.outcomes[0] += size.weight * outcomes.amounts[row],
            Target::Rate { .. } => {
                sums.outcomes[0] += size.weight * outcomes.amounts[row];
                divisor *= outcomes.exposures[row];
            }
            Target::Survival(_) => {}
        }
        sums.size += size;
        sums.divisor += divisor;
        sums.expected += divisor * predictions.get(row).unwrap_or(&0.0);
    }
    if let Some(&horizon) = model.target.horizons().last() {
        let rows = FollowUp::new(outcomes, &test.weights, |row| attribute_of_row[row]);
        let estimates = rows.kaplan_meier(all.len(), |attribute| attribute as usize, &[horizon]);
        for (sums, estimates) in all.iter_mut().zip(estimates) {
            sums.outcomes[0] = sums.divisor * estimates[0].risk().unwrap_or(f64::NAN);
        }
    }
    all
}
