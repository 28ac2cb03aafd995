//! A hypercube network's boxes. The nearest box decides, and the first of equals.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Input, Predicted, Verdict, WeightedInput, weighted_sum};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Boxes {
    pub shape: BoxShape,
    pub axes: Vec<Axis>,
    /// In the order of their classes, so that the first class of equals is also the first box's.
    pub boxes: Vec<Hypercube>,
    /// Each box adds this to its distance once more than the one before. Distances that are equal
    /// on paper then go to the first box, whatever rounding or order of summation does to them.
    pub tie_step: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BoxShape {
    /// Shrunk to their training rows. A row may lie outside them all.
    Tight,
    /// As cut. Together they cover every row.
    Cells,
}

/// One input, or a projection of several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Axis {
    pub terms: Vec<WeightedInput>,
    /// The distance that one unit of this axis counts for.
    pub weight: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Hypercube {
    pub class: usize,
    /// In the order of the axes. An axis without one is unlimited.
    pub sides: Vec<Side>,
    /// The training rows in the box.
    pub rows: usize,
    /// Each class's share of them, in rows, by their weights if they have any.
    pub counts: Vec<f64>,
}

/// A box's range on an axis, ends included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Side {
    pub axis: usize,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Axis {
    pub fn is_projection(&self) -> bool {
        !matches!(self.terms[..], [WeightedInput { coefficient: 1.0, .. }])
    }
}

impl Hypercube {
    /// The network's softmax is no probability, so these are the box's counts, with one row more
    /// spread over all classes.
    pub fn probabilities(&self) -> impl Iterator<Item = f64> {
        let total = self.counts.iter().sum::<f64>() + 1.0;
        let prior = 1.0 / self.counts.len() as f64;
        self.counts.iter().map(move |count| (count + prior) / total)
    }
}

impl Side {
    /// How far a value lies outside the range.
    pub fn excess(&self, value: f64) -> f64 {
        let relu = |beyond: Option<f64>| beyond.map_or(0.0, |beyond| beyond.max(0.0));
        relu(self.high.map(|high| value - high)) + relu(self.low.map(|low| low - value))
    }
}

impl Boxes {
    pub fn place(&self, row: &[f64]) -> Vec<f64> {
        self.axes.iter().map(|axis| weighted_sum(&axis.terms, row)).collect()
    }

    /// The article's Theta: zero inside the box.
    pub fn distance(&self, hypercube: &Hypercube, place: &[f64]) -> f64 {
        hypercube.sides.iter().fold(0.0, |sum, side| sum + self.axes[side.axis].weight * side.excess(place[side.axis]))
    }

    /// Whether the side denies a level, or a missing value, of a category whose level another side names.
    pub fn is_implied(&self, hypercube: &Hypercube, side: &Side) -> bool {
        let input = |side: &Side| {
            Some(&self.axes[side.axis]).filter(|axis| !axis.is_projection()).map(|axis| axis.terms[0].input)
        };
        let names_a_level = |other: &Side, own: Input| {
            other.low.is_some()
                && matches!(input(other), Some(Input::Level { feature, .. }) if feature == own.feature())
        };
        side.low.is_none()
            && input(side)
                .is_some_and(|own| own.is_indicator() && hypercube.sides.iter().any(|other| names_a_level(other, own)))
    }

    /// The index of the box that decides.
    pub fn nearest(&self, place: &[f64]) -> usize {
        let handicapped = |(index, hypercube)| (self.distance(hypercube, place) + index as f64 * self.tie_step, index);
        self.boxes.iter().enumerate().map(handicapped).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, index)| index)
    }

    pub(super) fn predict(&self, row: &[f64], probabilities: &mut [f64]) -> Verdict {
        let hypercube = &self.boxes[self.nearest(&self.place(row))];
        probabilities.iter_mut().zip(hypercube.probabilities()).for_each(|(probability, own)| *probability = own);
        Verdict { predicted: Predicted::Class(hypercube.class), score: None, support: hypercube.rows }
    }

    /// One for each side of a box, and for each coefficient of a projection.
    pub fn terms(&self) -> usize {
        let formulas: usize = self.axes.iter().filter(|axis| axis.is_projection()).map(|axis| axis.terms.len()).sum();
        formulas + self.boxes.iter().map(|hypercube| hypercube.sides.len()).sum::<usize>()
    }
}
