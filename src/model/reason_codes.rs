//! Adverse-action reasons: how far each column of a card draws a row toward one outcome.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Card, Characteristic, ColumnLabel, Definition, Output, Target, class_of, label_key};
use crate::diagnostics::{ErrorCode, Refusal};

/// The outcomes of a target without classes.
const DIRECTIONS: [&str; 2] = ["lower", "higher"];
/// A shortfall from the mean is counted in so many parts of a card's unit, so that equal ones tie in every export.
const PARTS_OF_A_UNIT: f64 = 1e6;

/// One outcome of a card, for which reasons are given: a class, or a direction of an amount, a risk or a rate.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    model: &'a Definition,
    card: &'a Card,
    target: &'a Target,
    pub index: usize,
    baseline: Baseline,
}

/// What a row's points are held against. `best`: each column's best value. `average`: the training rows' mean points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Baseline {
    /// Each column's best value.
    #[default]
    Best,
    /// The training rows' mean points.
    Average,
}

/// The characteristics on one column, or on one pair. Together they make one reason.
pub struct Factor<'a> {
    pub characteristics: Vec<&'a Characteristic>,
    /// The columns, rising.
    pub features: Vec<usize>,
    /// The pull of their baselines together.
    pub baseline: f64,
    /// The column's label, if it has a wording or a code for this outcome. A pair has none.
    pub wording: Option<&'a ColumnLabel>,
}

impl<'a> Outcome<'a> {
    /// A rule that is no card has none.
    pub fn all(model: &'a Definition) -> impl Iterator<Item = Self> + Clone {
        let target = &model.target;
        let count = Self::labels(target).len();
        let outcome = move |card, index| Self { model, card, target, index, baseline: Baseline::Best };
        model.card().into_iter().flat_map(move |card| (0..count).map(move |index| outcome(card, index)))
    }

    /// What the outcomes of a target are called.
    pub fn labels(target: &Target) -> Vec<String> {
        match target {
            Target::Binary { classes, .. } | Target::Multiclass { classes } => classes.clone(),
            Target::Amount | Target::Survival(_) | Target::Rate { .. } => DIRECTIONS.map(str::to_owned).into(),
        }
    }

    /// Without a label it is the positive class, or else "higher".
    pub fn named(model: &'a Definition, label: Option<&str>) -> Result<Self, Refusal> {
        let invalid = |detail: &str| Refusal::new(ErrorCode::InvalidParameter, format!("reasons_for: {detail}"));
        let card = model
            .card()
            .ok_or_else(|| invalid("a hyperplane or a box has no best value for a column. Use explain=true."))?;
        let labels = Self::labels(&model.target);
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
        Ok(Self { model, card, target: &model.target, index, baseline: Baseline::Best })
    }

    pub fn with_baseline(self, baseline: Baseline) -> Result<Self, Refusal> {
        if baseline == Baseline::Average && self.card.characteristics.iter().any(|own| own.mean_points.is_empty()) {
            let detail = "reasons_from: this card does not know its training rows' mean points, since it was edited or \
                is of an earlier version. Refit it, or use \"best\".";
            return Err(Refusal::new(ErrorCode::InvalidParameter, detail));
        }
        Ok(Self { baseline, ..self })
    }

    /// The column's label, if it words a reason for this outcome.
    pub fn wording(self, feature: usize) -> Option<&'a ColumnLabel> {
        let speaks_for_it = |label: &&ColumnLabel| match &label.reason_for {
            Some(outcome) => label_key(outcome) == label_key(self.label()),
            None => self.target.totals() == 1 && self.index == self.target.sides()[1],
        };
        self.model.label(feature).filter(|label| label.words_a_reason()).filter(speaks_for_it)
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
            let wording = features.iter().exactly_one().ok().and_then(|&feature| self.wording(feature));
            Arc::new(Factor { characteristics, features, baseline, wording })
        };
        by_features.into_iter().map(factor).collect()
    }

    /// How far an attribute's points draw a row toward the outcome, as a whole number. If it has points for several
    /// classes, that is the outcome's points against the mean of the others.
    pub fn pull(self, units: &[i64]) -> i64 {
        match &self.card.output {
            Output::Shares(_) => units.len() as i64 * units[self.index] - units.iter().sum::<i64>(),
            _ => self.sign() * units[0],
        }
    }

    /// For a card whose attributes have one number: 1 if more points draw a row toward the outcome, and else -1.
    pub fn sign(self) -> i64 {
        let is_rising = self.target.totals() > 1 || self.index == self.target.sides()[1];
        self.card.output.direction() * if is_rising { 1 } else { -1 }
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

    /// The pull of the characteristic's best attribute, or its mean pull. A blank or a special value that training never
    /// saw cannot be the best.
    pub fn baseline(self, characteristic: &Characteristic) -> f64 {
        if self.baseline == Baseline::Best {
            let seen = characteristic.attributes.iter().filter(|attribute| attribute.is_seen);
            return seen.map(|attribute| self.pull(&attribute.units)).min().unwrap_or(0) as f64;
        }
        let means = &characteristic.mean_points;
        self.rounded(match &self.card.output {
            Output::Shares(_) => means.len() as f64 * means[self.index] - means.iter().sum::<f64>(),
            output => self.sign() as f64 * means[0] / output.unit().0,
        })
    }

    /// The least by which two pulls against the baseline can differ.
    pub fn resolution(self) -> f64 {
        if self.baseline == Baseline::Best { self.card.step(0) as f64 } else { PARTS_OF_A_UNIT.recip() }
    }

    /// A pull without the digits that only subtraction made. A whole one stays as it is.
    #[inline]
    pub fn rounded(self, pull: f64) -> f64 {
        if pull.fract() == 0.0 { pull } else { (pull * PARTS_OF_A_UNIT).round_ties_even() / PARTS_OF_A_UNIT }
    }
}
