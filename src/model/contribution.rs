//! The parts of a rule that gave one row its label.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

use super::{Attribute, Boxes, Card, Characteristic, Definition, Factor, Outcome, Rule, Side, Verdict, WeightedInput};
use crate::decimal::round_to_digits;

#[derive(Clone)]
pub enum Contribution<'a> {
    /// The row's attribute in one characteristic of a card, and its points.
    Attribute { characteristic: &'a Characteristic, attribute: &'a Attribute, points: f64 },
    /// A hyperplane's term, its place in the list, the row's cell, and what it adds to the sum.
    Term { index: usize, term: &'a WeightedInput, cell: f64, points: f64 },
    /// A side of the deciding box, and what it adds to that box's distance.
    Side { boxes: &'a Boxes, hypercube: usize, side: &'a Side, distance: f64 },
    /// By how much a column or a pair draws the row further toward an outcome than its baseline would.
    /// `attributes` has the row's in each of the factor's characteristics.
    Shortfall { factor: Arc<Factor<'a>>, attributes: Vec<usize>, points: f64 },
}

impl<'a> Contribution<'a> {
    /// Most points first.
    pub(super) fn all(model: &'a Definition, cells: &[f64], verdict: &Verdict) -> Vec<Self> {
        let mut contributions = match &model.rule {
            Rule::Card(card) => {
                let total = if card.start.len() > 1 { verdict.class().unwrap_or(0) } else { 0 };
                Self::attributes(card, total, cells)
            }
            Rule::Linear(linear) => Self::terms(&linear.terms, cells),
            Rule::Boxes(boxes) => Self::sides(boxes, cells),
        };
        contributions.sort_by(Self::by_falling_points);
        contributions
    }

    /// Most points first, and equals in the order of the card.
    pub(super) fn shortfalls(outcome: Outcome, factors: &[Arc<Factor<'a>>], cells: &[f64]) -> Vec<Self> {
        let shortfall = |factor: &Arc<Factor<'a>>| {
            let attributes = factor.characteristics.iter().map(|own| own.index_of(|feature| cells[feature]));
            Self::shortfall(outcome, factor, attributes.collect())
        };
        factors.iter().filter_map(shortfall).sorted_by(Self::by_falling_points).collect()
    }

    /// For a row with these attributes, unless it is as good as the baseline.
    pub fn shortfall(outcome: Outcome, factor: &Arc<Factor<'a>>, attributes: Vec<usize>) -> Option<Self> {
        let [multiplier, divisor] = outcome.unit();
        let each = factor.characteristics.iter().zip(&attributes);
        let pull = each.map(|(own, &index)| outcome.pull(&own.attributes[index].units)).sum::<i64>();
        let pull = outcome.rounded(pull as f64 - factor.baseline);
        (pull > 0.0).then(|| Self::Shortfall {
            factor: Arc::clone(factor),
            attributes,
            points: pull * multiplier / divisor,
        })
    }

    pub fn by_falling_points(&self, other: &Self) -> Ordering {
        other.points().unwrap_or(0.0).total_cmp(&self.points().unwrap_or(0.0))
    }

    pub fn points(&self) -> Option<f64> {
        match self {
            Self::Attribute { points, .. } | Self::Term { points, .. } | Self::Shortfall { points, .. } => {
                Some(*points)
            }
            Self::Side { .. } => None,
        }
    }

    fn attributes(card: &'a Card, total: usize, cells: &[f64]) -> Vec<Self> {
        let contribution = |(characteristic, place): (&'a Characteristic, usize)| {
            let attribute = characteristic.attribute_in(cells);
            let points = attribute.points[place];
            (points != 0.0).then_some(Self::Attribute { characteristic, attribute, points })
        };
        card.adding_to(total).filter_map(contribution).collect()
    }

    fn terms(terms: &'a [WeightedInput], row: &[f64]) -> Vec<Self> {
        let adding = terms.iter().enumerate().filter(|(_, term)| term.value(row) != 0.0);
        adding
            .map(|(index, term)| Self::Term {
                index,
                term,
                cell: row[term.input.feature()],
                points: round_to_digits(term.value(row), 14),
            })
            .collect()
    }

    fn sides(boxes: &'a Boxes, row: &[f64]) -> Vec<Self> {
        let place = boxes.place(row);
        let hypercube = boxes.nearest(&place);
        let side = |side: &'a Side| {
            let distance = round_to_digits(boxes.axes[side.axis].weight * side.excess(place[side.axis]), 10);
            Self::Side { boxes, hypercube, side, distance }
        };
        boxes.boxes[hypercube].sides.iter().map(side).collect()
    }
}
