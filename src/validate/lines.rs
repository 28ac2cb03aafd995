//! The rows behind each part of a card, and what became of them.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rows::columns_for;
use super::test_set::TestSet;
use super::weights::{RowWeights, WeightSum};
use crate::model::{Attribute, Characteristic, Definition, Target};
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
    /// For each entry of `points`: the share of the rows that are of its class, or their mean amount.
    /// It follows the rows' weights, and is empty without rows.
    pub observed: Vec<f64>,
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
}

pub fn by_line(model: &Definition, test: &TestSet) -> Vec<LineFigures> {
    let Some(card) = model.card() else { return Vec::new() };
    let attributes = card.characteristics.iter().flat_map(|characteristic| &characteristic.attributes);
    if attributes.map(|attribute| attribute.points.len()).sum::<usize>() > MOST_POINTS {
        return Vec::new();
    }
    let columns = columns_for(model, &test.columns);
    let figures = |characteristic: &Characteristic| {
        let empty = Sums { size: WeightSum::default(), outcomes: vec![0.0; model.target.strata()] };
        let mut all = vec![empty; characteristic.attributes.len()];
        for row in 0..test.rows() {
            let sums = &mut all[characteristic.index_of(|feature| columns[feature][row])];
            let size = test.weights.sum(row);
            sums.size += size;
            match model.target {
                Target::Binary { .. } | Target::Multiclass { .. } => {
                    sums.outcomes[test.labels[row] as usize] += size.weight
                }
                Target::Amount => sums.outcomes[0] += size.weight * test.amounts[row],
            }
        }
        let first = model.target.positive().or(characteristic.class_index()).unwrap_or(0);
        let names =
            characteristic.features().into_iter().map(|own| model.features[own].field.name.clone()).collect_vec();
        let total: f64 = all.iter().map(|sums| sums.size.weight).sum();
        let line = |(attribute, sums): (&Attribute, Sums)| {
            let means = sums.outcomes[first..][..attribute.points.len()].iter().map(|sum| sum / sums.size.weight);
            LineFigures {
                columns: names.clone(),
                text: Phrases { model }.statement(characteristic, &attribute.span),
                class: characteristic.class.clone(),
                points: attribute.points.clone(),
                rows: sums.size.rows,
                share: matches!(*test.weights, RowWeights::Sampling(_)).then_some(sums.size.weight / total),
                observed: means.filter(|mean| mean.is_finite()).collect(),
            }
        };
        let lines = characteristic.attributes.iter().zip(all).map(line);
        lines.filter(|line| line.rows > 0 || line.points.iter().any(|points| *points != 0.0)).collect_vec()
    };
    card.characteristics.par_iter().flat_map_iter(figures).collect()
}
