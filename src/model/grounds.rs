//! What draws a row toward one outcome, column by column: the reasons that a letter gives.

use std::sync::Arc;

use itertools::Itertools;

use super::additive::{Additive, Output};
use super::characteristic::Characteristic;
use super::classes::class_of;
use super::definition::{Definition, Rule};
use crate::diagnostics::{ErrorCode, Refusal};

/// What stands for the classes where the target is an amount.
const DIRECTIONS: [&str; 2] = ["lower", "higher"];

/// One outcome of a card, which reasons speak for.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    model: &'a Definition,
    pub index: usize,
}

/// The characteristics on one column, or on one pair.
pub struct Factor {
    pub characteristics: Vec<Characteristic>,
}

impl<'a> Outcome<'a> {
    /// None for a rule that is no card.
    pub fn all(model: &'a Definition) -> impl Iterator<Item = Self> + Clone {
        let count = if model.rule.is_card() { model.classes.len().max(DIRECTIONS.len()) } else { 0 };
        (0..count).map(move |index| Self { model, index })
    }

    /// Without a label it is the positive class, or a higher amount.
    pub fn named(model: &'a Definition, label: Option<&str>) -> Result<Self, Refusal> {
        let invalid = |detail: &str| Refusal::new(ErrorCode::InvalidParameter, format!("reasons_for: {detail}"));
        if !model.rule.is_card() {
            return Err(invalid("a hyperplane or a box has no best value for a column. Use explain=true."));
        }
        let labels = Self::all(model).map(|outcome| outcome.label().to_owned()).collect_vec();
        let unknown = |label| {
            Refusal::unknown(
                ErrorCode::UnknownClass,
                "reasons_for",
                label,
                "outcomes",
                labels.iter().map(String::as_str),
            )
        };
        let index = match label {
            Some(label) => class_of(&labels, label).ok_or_else(|| unknown(label))?,
            None if labels.len() == 2 => model.sides()[1],
            None => return Err(invalid("name the class that the reasons speak for.")),
        };
        Ok(Self { model, index })
    }

    pub fn label(self) -> &'a str {
        self.model.classes.get(self.index).map_or_else(|| DIRECTIONS[self.index], String::as_str)
    }

    /// In the order of the card.
    pub fn factors(self) -> Vec<Arc<Factor>> {
        let characteristics = self.model.characteristics(self.index).into_iter();
        let mut by_features = indexmap::IndexMap::<_, Vec<_>>::new();
        characteristics.for_each(|own| by_features.entry(own.features.clone()).or_default().push(own));
        by_features.into_values().map(|characteristics| Arc::new(Factor { characteristics })).collect()
    }

    /// How far these points draw a row toward it, as a whole number. Among several classes, that is against the
    /// mean of the others.
    pub fn pull(self, points: &[i64]) -> i64 {
        match (&self.model.rule, points) {
            (Rule::PerClass(_), _) => points[0],
            (rule, &[points]) => {
                let sign = if self.index == self.model.sides()[1] { 1 } else { -1 };
                sign * points * rule.scale().map_or(1, |scale| scale.step)
            }
            _ => points.len() as i64 * points[self.index] - points.iter().sum::<i64>(),
        }
    }

    /// The multiplier and the divisor that make points of a pull.
    pub fn unit(self) -> [f64; 2] {
        match &self.model.rule {
            Rule::Additive(Additive { output: Output::Amount(tariff), .. }) => {
                [tariff.unit.max(1.0), tariff.divisor().unwrap_or(1.0)]
            }
            Rule::Additive(Additive { output: Output::Classes(_), .. }) => [1.0, self.model.classes.len() as f64 - 1.0],
            _ => [1.0, 1.0],
        }
    }

    /// The pull of the characteristic's best value. One that training never had is nobody's way out.
    pub fn least(self, characteristic: &Characteristic) -> i64 {
        let known = characteristic.attributes.iter().filter(|attribute| attribute.is_known);
        known.map(|attribute| self.pull(&attribute.points)).min().unwrap_or(0)
    }
}

impl Factor {
    pub fn features(&self) -> &[usize] {
        &self.characteristics[0].features
    }
}
