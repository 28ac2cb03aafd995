//! The parts of a rule that gave one row its label.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

use super::{
    Additive, Boxes, Definition, Factor, Item, Outcome, Row, Rule, Schedule, Side, Span, Tally, Verdict, WeightedInput,
};
use crate::decimal::round_to_digits;

/// Each `index` is the part's place in its own list.
#[derive(Clone)]
pub enum Contribution<'a> {
    /// A condition that holds.
    Condition { index: usize, item: &'a Item, points: f64 },
    /// What one column of an additive card adds, and the cells that get the same.
    Column { feature: usize, span: Span, points: f64 },
    /// A hyperplane's term, and what it adds to the sum.
    Term { index: usize, term: &'a WeightedInput, points: f64 },
    /// A side of the deciding box, and what it adds to that box's distance.
    Side { boxes: &'a Boxes, hypercube: usize, side: &'a Side, distance: f64 },
    /// By how much a column or a pair draws the row further toward an outcome than its best value would.
    /// `attributes` has the row's in each of the factor's characteristics.
    Shortfall { factor: Arc<Factor>, attributes: Vec<usize>, points: f64 },
}

impl<'a> Contribution<'a> {
    /// Most points first.
    pub(super) fn all(model: &'a Definition, cells: &[f64], verdict: &Verdict) -> Vec<Self> {
        let row = Row { features: &model.features, cells };
        let class = verdict.class().unwrap_or(0);
        let mut contributions = match &model.rule {
            Rule::Scorecard(card) => Self::conditions(model, &card.tally, row),
            Rule::PerClass(cards) => Self::conditions(model, &cards.cards[class].tally, row),
            Rule::Linear(linear) => Self::terms(&linear.terms, cells),
            Rule::Boxes(boxes) => Self::sides(boxes, cells),
            Rule::Additive(card) => Self::columns(model, card, row, class),
        };
        contributions.sort_by(Self::by_falling_points);
        contributions
    }

    /// Most points first, and equals in the order of the card.
    pub(super) fn shortfalls(outcome: Outcome, factors: &[Arc<Factor>], row: Row) -> Vec<Self> {
        let shortfall = |factor: &Arc<Factor>| {
            Self::shortfall(outcome, factor, factor.characteristics.iter().map(|own| own.attribute_of(row)).collect())
        };
        factors.iter().filter_map(shortfall).sorted_by(Self::by_falling_points).collect()
    }

    /// For a row with these attributes, unless it is as good as the best.
    pub fn shortfall(outcome: Outcome, factor: &Arc<Factor>, attributes: Vec<usize>) -> Option<Self> {
        let [multiplier, divisor] = outcome.unit();
        let each = factor.characteristics.iter().zip(&attributes);
        let pull: i64 =
            each.map(|(own, &index)| outcome.pull(&own.attributes[index].points) - outcome.least(own)).sum();
        (pull > 0).then(|| Self::Shortfall {
            factor: Arc::clone(factor),
            attributes,
            points: pull as f64 * multiplier / divisor,
        })
    }

    pub fn by_falling_points(&self, other: &Self) -> Ordering {
        other.points().unwrap_or(0.0).total_cmp(&self.points().unwrap_or(0.0))
    }

    pub fn points(&self) -> Option<f64> {
        match self {
            Self::Condition { points, .. }
            | Self::Term { points, .. }
            | Self::Column { points, .. }
            | Self::Shortfall { points, .. } => Some(*points),
            Self::Side { .. } => None,
        }
    }

    fn conditions(model: &Definition, tally: &'a Tally, row: Row) -> Vec<Self> {
        let holding = tally.items.iter().enumerate().filter(|(_, item)| item.condition.holds(row));
        holding.map(|(index, item)| Self::Condition { index, item, points: model.printed(item.points) }).collect()
    }

    fn columns(model: &Definition, card: &Additive, row: Row, class: usize) -> Vec<Self> {
        let column = |feature: usize| {
            let schedule = Schedule::of(&model.features, &card.lines, feature);
            let points = schedule.points(row)[if model.classes.len() > 2 { class } else { 0 }];
            let points = model.printed(points);
            (points != 0.0).then(|| Self::Column { feature, span: schedule.span_of(row.cells[feature]), points })
        };
        (0..model.features.len()).filter_map(column).collect()
    }

    fn terms(terms: &'a [WeightedInput], row: &[f64]) -> Vec<Self> {
        let adding = terms.iter().enumerate().filter(|(_, term)| term.of(row) != 0.0);
        adding.map(|(index, term)| Self::Term { index, term, points: round_to_digits(term.of(row), 14) }).collect()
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
