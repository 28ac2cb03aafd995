//! The rows behind each part of a card, and what became of them.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rows::columns_for;
use super::test_set::TestSet;
use crate::model::{Attribute, Cells, Characteristic, Definition};
use crate::render::Phrases;

/// A card with more points than this gets no such table, which would be too long to read and to store.
const MOST_POINTS: usize = 4000;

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
    /// For each entry of `points`: the share of the rows that are of its class, or their mean amount.
    /// It follows the rows' weights, and is empty without rows.
    pub observed: Vec<f64>,
}

#[derive(Clone, Copy)]
struct TestRow<'a> {
    model: &'a Definition,
    columns: &'a [&'a [f64]],
    row: usize,
}

impl Cells for TestRow<'_> {
    fn cell(self, feature: usize) -> f64 {
        self.columns[feature][self.row]
    }

    fn amount(self, feature: usize) -> f64 {
        self.model.features[feature].field.amount(self.cell(feature))
    }
}

/// Of one attribute.
#[derive(Clone)]
struct Sums {
    rows: usize,
    weight: f64,
    /// Weighted: of each class's rows, or of the amounts.
    outcomes: Vec<f64>,
}

/// `weights` take the place of the test set's own, which may hold class weights.
pub fn by_line(model: &Definition, test: &TestSet, weights: Option<&[f64]>) -> Vec<LineFigures> {
    let cards = model.cards();
    let outputs = if cards == 1 && model.classes.len() > 2 { model.classes.len() } else { 1 };
    if model.rule.neurons().is_none_or(|neurons| neurons * outputs > MOST_POINTS) {
        return Vec::new();
    }
    let of_card = |card: usize| model.characteristics(card).into_iter().map(move |own| (card, own));
    let columns = columns_for(model, &test.columns);
    let figures = |(card, characteristic): (usize, Characteristic)| {
        let empty = Sums { rows: 0, weight: 0.0, outcomes: vec![0.0; model.classes.len().max(1)] };
        let mut all = vec![empty; characteristic.attributes.len()];
        for row in 0..test.rows() {
            let sums = &mut all[characteristic.attribute_of(TestRow { model, columns: &columns, row })];
            let weight = weights.map_or_else(|| test.weight(row), |weights| weights[row]);
            sums.rows += test.repeats(row);
            sums.weight += weight;
            match test.amounts.get(row) {
                Some(amount) => sums.outcomes[0] += weight * amount,
                None => sums.outcomes[test.labels[row] as usize] += weight,
            }
        }
        let first = model.positive_class.unwrap_or(card);
        let line = |(attribute, sums): (&Attribute, Sums)| LineFigures {
            columns: characteristic.features.iter().map(|&own| model.features[own].field.name.clone()).collect(),
            text: Phrases { model }.attribute(&characteristic, attribute),
            class: (cards > 1).then(|| model.classes[card].clone()),
            points: attribute.points.iter().map(|&points| model.printed(points)).collect(),
            rows: sums.rows,
            observed: sums.outcomes[first..][..outputs]
                .iter()
                .map(|sum| sum / sums.weight)
                .filter(|mean| mean.is_finite())
                .collect(),
        };
        let mut lines = characteristic.attributes.iter().zip(all).map(line).collect_vec();
        // The missing value is tested first, and read last.
        lines.rotate_left(1);
        lines.retain(|line| line.rows > 0 || line.points.iter().any(|points| *points != 0.0));
        lines
    };
    (0..cards).flat_map(of_card).collect_vec().into_par_iter().flat_map_iter(figures).collect()
}
