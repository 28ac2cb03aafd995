//! Adverse-action reasons: how far each column of a card draws a row toward one outcome.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Card, Characteristic, Definition, Output, Target, class_of};
use crate::diagnostics::{ErrorCode, Refusal};

/// The outcomes of a target without classes.
const DIRECTIONS: [&str; 2] = ["lower", "higher"];

/// One outcome of a card, for which reasons are given: a class, or a direction of an amount, a risk or a rate.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    card: &'a Card,
    target: &'a Target,
    pub index: usize,
}

/// The characteristics on one column, or on one pair. Together they make one reason.
pub struct Factor<'a> {
    pub characteristics: Vec<&'a Characteristic>,
    /// The columns, rising.
    pub features: Vec<usize>,
    /// The pull of their best attributes together.
    pub baseline: i64,
}

impl<'a> Outcome<'a> {
    /// A rule that is no card has none.
    pub fn all(model: &'a Definition) -> impl Iterator<Item = Self> + Clone {
        let target = &model.target;
        let count = match target {
            Target::Binary { classes, .. } | Target::Multiclass { classes } => classes.len(),
            Target::Amount | Target::Survival(_) | Target::Rate { .. } => DIRECTIONS.len(),
        };
        model.card().into_iter().flat_map(move |card| (0..count).map(move |index| Self { card, target, index }))
    }

    /// Without a label it is the positive class, or else "higher".
    pub fn named(model: &'a Definition, label: Option<&str>) -> Result<Self, Refusal> {
        let invalid = |detail: &str| Refusal::new(ErrorCode::InvalidParameter, format!("reasons_for: {detail}"));
        let card = model
            .card()
            .ok_or_else(|| invalid("a hyperplane or a box has no best value for a column. Use explain=true."))?;
        let labels = Self::all(model).map(|outcome| outcome.label().to_owned()).collect_vec();
        let unknown = |label| {
            let known = labels.iter().map(String::as_str);
            Refusal::unknown(ErrorCode::UnknownClass, "reasons_for", label, "outcomes", known)
        };
        let index = match (label, &model.target) {
            (Some(label), _) => class_of(&labels, label).ok_or_else(|| unknown(label))?,
            (None, Target::Binary { .. } | Target::Amount | Target::Survival(_) | Target::Rate { .. }) => {
                model.target.sides()[1]
            }
            (None, Target::Multiclass { .. }) => return Err(invalid("name the class that the reasons speak for.")),
        };
        Ok(Self { card, target: &model.target, index })
    }

    pub fn label(self) -> &'a str {
        match self.target {
            Target::Binary { classes, .. } | Target::Multiclass { classes } => &classes[self.index],
            Target::Amount | Target::Survival(_) | Target::Rate { .. } => DIRECTIONS[self.index],
        }
    }

    /// In the order of the card.
    pub fn factors(self) -> Vec<Arc<Factor<'a>>> {
        let mut by_features = IndexMap::<Vec<usize>, Vec<&Characteristic>>::new();
        for characteristic in &self.card.characteristics {
            if characteristic.class_index().is_none_or(|class| class == self.index) {
                by_features.entry(characteristic.features()).or_default().push(characteristic);
            }
        }
        let factor = |(features, characteristics): (Vec<usize>, Vec<&'a Characteristic>)| {
            let baseline = characteristics.iter().map(|own| self.baseline(own)).sum();
            Arc::new(Factor { characteristics, features, baseline })
        };
        by_features.into_iter().map(factor).collect()
    }

    /// How far an attribute's points draw a row toward the outcome, as a whole number. If it has points for several
    /// classes, that is the outcome's points against the mean of the others.
    pub fn pull(self, units: &[i64]) -> i64 {
        match &self.card.output {
            Output::RiskByClass(_) => units[0],
            Output::Shares(_) => units.len() as i64 * units[self.index] - units.iter().sum::<i64>(),
            Output::Risk(_) | Output::Amount(_) | Output::Survival(_) | Output::Rate(_) => {
                let side = if self.index == self.target.sides()[1] { 1 } else { -1 };
                side * self.card.output.direction() * units[0]
            }
        }
    }

    /// The multiplier and the divisor that turn a pull into printed points.
    pub fn unit(self) -> [f64; 2] {
        match &self.card.output {
            Output::Shares(_) => [1.0, self.target.classes().len() as f64 - 1.0],
            Output::Risk(_) | Output::RiskByClass(_) | Output::Amount(_) | Output::Survival(_) | Output::Rate(_) => {
                self.card.output.unit().ratio()
            }
        }
    }

    /// The pull of the characteristic's best attribute. A blank or a special value that training never saw cannot be
    /// the best, so it is no baseline for a reason.
    pub fn baseline(self, characteristic: &Characteristic) -> i64 {
        let seen = characteristic.attributes.iter().filter(|attribute| attribute.is_seen);
        seen.map(|attribute| self.pull(&attribute.units)).min().unwrap_or(0)
    }
}
