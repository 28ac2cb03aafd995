//! Why one row got its label, in the rule text's own words.

use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use super::phrase::Phrases;
use crate::decimal::format;
use crate::model::{Answer, Contribution, Definition};

/// One part of the rule that gave a row its label.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Reason {
    /// The same for every row that has this reason: `F1` is a card's first feature, `F1+F2` a sum of two, `T3` a
    /// hyperplane's third term, and `B1.2` the first box's range on the second axis.
    /// With `reasons_for` it is the `reason_code` of the column's label, or the column's name, or a pair's names with `+` between them.
    pub code: String,
    /// A statement that is true of the row, or with `reasons_for`, the `reason` of the column's label.
    pub text: String,
    /// The columns that the statement speaks of.
    pub columns: Vec<String>,
    /// What the column or term adds to the score. With `reasons_for`: how much nearer to that outcome the row
    /// lies than with the column's best value, or with its mean points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// What the range adds to the box's distance: 0 if the row lies in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
}

impl Reason {
    pub(crate) fn new(model: &Definition, contribution: &Contribution) -> Self {
        let words = Phrases { model };
        let name = |feature: usize| model.features[feature].field.name.clone();
        let points = contribution.points();
        match *contribution {
            Contribution::Attribute { characteristic, attribute, .. } => Self {
                code: characteristic.features().iter().map(|feature| format!("F{}", feature + 1)).join("+"),
                text: words.statement(characteristic, &attribute.span),
                columns: characteristic.features().into_iter().map(name).collect(),
                points,
                distance: None,
            },
            Contribution::Shortfall { ref factor, ref attributes, .. } => {
                let each = factor.characteristics.iter().zip(attributes);
                Self {
                    code: words.code_of(factor),
                    text: each
                        .map(|(own, &index)| words.reason(factor, own, &own.attributes[index].span))
                        .unique()
                        .join(" and "),
                    columns: factor.features.iter().copied().map(name).collect(),
                    points,
                    distance: None,
                }
            }
            Contribution::Term { index, term, cell, .. } => Self {
                code: format!("T{}", index + 1),
                text: match term.input.stand_ins() {
                    Some(_) if cell.is_nan() || cell < 0.0 => {
                        let stand_in = format(term.input.value(cell));
                        format!("{}, which counts {stand_in} for an unknown value", words.formula(&[*term]))
                    }
                    _ => words.formula(&[*term]),
                },
                columns: vec![name(term.input.feature())],
                points,
                distance: None,
            },
            Contribution::Side { boxes, hypercube, side, distance } => Self {
                code: format!("B{}.{}", hypercube + 1, side.axis + 1),
                text: words.side(boxes, side),
                columns: boxes.axes[side.axis]
                    .terms
                    .iter()
                    .map(|term| term.input.feature())
                    .dedup()
                    .map(name)
                    .collect(),
                points,
                distance: Some(distance),
            },
        }
    }

    pub(crate) fn all(model: &Definition, answer: &Answer) -> Vec<Self> {
        answer.contributions.iter().map(|contribution| Self::new(model, contribution)).collect()
    }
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
