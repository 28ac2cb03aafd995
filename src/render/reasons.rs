//! Why one row got its label, in the rule text's own words.

use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use super::phrase::Phrases;
use crate::decimal::round_to_digits;
use crate::model::{Model, Rule, Tally};

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Reason {
    /// The same for every row that has this reason: `C2` is the card's second condition, `T3` a
    /// hyperplane's third term, and `B1.2` the first box's range on the second axis.
    code: String,
    text: String,
    columns: Vec<String>,
    /// What the condition or term adds to the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<f64>,
    /// What the range adds to the box's distance: 0 if the row lies in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<f64>,
}

/// The conditions that hold, the terms of the sum, or the sides of the deciding box. Most points first.
pub fn reasons(model: &Model, row: &[f64], class: usize) -> Vec<Reason> {
    let words = Phrases(model);
    let names =
        |features: Vec<usize>| features.into_iter().map(|feature| model.features[feature].field.name.clone()).collect();
    let fired = |tally: &Tally| -> Vec<Reason> {
        let items = tally.items.iter().zip(1..).filter(|(item, _)| item.condition.holds(|feature| row[feature]));
        let reasons = items.map(|(item, number): (_, usize)| Reason {
            code: format!("C{number}"),
            text: words.condition(&item.condition),
            columns: names(item.condition.features()),
            points: Some(item.points as f64),
            distance: None,
        });
        reasons.collect()
    };
    let mut reasons = match &model.rule {
        Rule::Scorecard(card) => fired(&card.tally),
        Rule::PerClass(cards) => fired(&cards.cards[class].tally),
        Rule::Linear(linear) => {
            let terms = linear.terms.iter().zip(1..).filter(|(term, _)| term.of(row) != 0.0);
            let reasons = terms.map(|(term, number): (_, usize)| Reason {
                code: format!("T{number}"),
                text: words.formula(&[*term]),
                columns: names(vec![term.input.feature()]),
                points: Some(round_to_digits(term.of(row), 14)),
                distance: None,
            });
            reasons.collect()
        }
        Rule::Boxes(boxes) => {
            let place = boxes.place(row);
            let nearest = boxes.nearest(&place);
            let reasons = boxes.boxes[nearest].sides.iter().map(|side| Reason {
                code: format!("B{}.{}", nearest + 1, side.axis + 1),
                text: words.side(boxes, side),
                columns: names(boxes.axes[side.axis].terms.iter().map(|term| term.input.feature()).dedup().collect()),
                points: None,
                distance: Some(round_to_digits(boxes.axes[side.axis].weight * side.excess(place[side.axis]), 10)),
            });
            reasons.collect()
        }
    };
    reasons.sort_by(|a, b| b.points.unwrap_or(0.0).total_cmp(&a.points.unwrap_or(0.0)));
    reasons
}

impl std::fmt::Display for Reason {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.points, self.distance) {
            (Some(points), _) => write!(formatter, "{}: {} ({points:+})", self.code, self.text),
            (_, Some(distance)) if distance > 0.0 => {
                write!(formatter, "{}: {} (missed by {distance})", self.code, self.text)
            }
            _ => write!(formatter, "{}: {}", self.code, self.text),
        }
    }
}
