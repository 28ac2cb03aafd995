//! What a model predicts, and how a user's labels name its classes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Exposure;
use crate::decimal::format;

/// So many columns of risks fit a page.
pub const MOST_HORIZONS: usize = 8;

/// The kind of target. Match it without a wildcard, so that the compiler lists what a new kind must handle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[schema(description = "The kind of target, with its classes.")]
pub enum Target {
    Binary {
        classes: Vec<String>,
        /// The index of the class whose probability the rule speaks of.
        positive: usize,
    },
    Multiclass {
        classes: Vec<String>,
    },
    Amount,
    Survival(#[schema(inline)] Survival),
    /// A count or a cost, for each unit of exposure. Without an exposure, each row is one unit.
    Rate {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        exposure: Option<Exposure>,
    },
}

/// A time to an event. The target column says whether a row's time ended in the event, or was censored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Survival {
    /// The label of the rows whose event was seen.
    pub event: String,
    /// The other labels of training.
    pub censored: Vec<String>,
    pub duration: Exposure,
    /// The times by which the model gives the risk, rising.
    pub horizons: Vec<f64>,
}

impl Target {
    /// The labels, in the order of the probabilities. Other targets have none.
    pub fn classes(&self) -> &[String] {
        match self {
            Self::Binary { classes, .. } | Self::Multiclass { classes } => classes,
            Self::Amount | Self::Survival(_) | Self::Rate { .. } => &[],
        }
    }

    /// Only a time to an event has any.
    pub fn horizons(&self) -> &[f64] {
        if let Self::Survival(survival) = self { &survival.horizons } else { &[] }
    }

    pub fn horizon_index(&self, horizon: f64) -> Option<usize> {
        self.horizons().iter().position(|own| *own == horizon)
    }

    /// The number of probabilities in an answer: one for each class, or for each horizon.
    pub fn probabilities(&self) -> usize {
        self.classes().len() + self.horizons().len()
    }

    /// The class or the horizon of each of those.
    pub fn probability_names(&self) -> Vec<String> {
        self.classes().iter().cloned().chain(self.horizons().iter().copied().map(format)).collect()
    }

    /// A survival's duration, or a rate's exposure.
    pub fn exposure(&self) -> Option<&Exposure> {
        match self {
            Self::Survival(survival) => Some(&survival.duration),
            Self::Rate { exposure } => exposure.as_ref(),
            Self::Binary { .. } | Self::Multiclass { .. } | Self::Amount => None,
        }
    }

    pub fn positive(&self) -> Option<usize> {
        match self {
            Self::Binary { positive, .. } => Some(*positive),
            Self::Multiclass { .. } | Self::Amount | Self::Survival(_) | Self::Rate { .. } => None,
        }
    }

    pub fn positive_label(&self) -> Option<&str> {
        self.positive().map(|class| self.classes()[class].as_str())
    }

    /// The label that a request's `positive_class` names: that of the positive class, or of the event.
    pub fn risky_label(&self) -> Option<&str> {
        if let Self::Survival(survival) = self { Some(&survival.event) } else { self.positive_label() }
    }

    /// The indexes of the negative and of the positive class. Only a binary target gives them a meaning.
    pub fn sides(&self) -> [usize; 2] {
        let positive = self.positive().unwrap_or(1);
        [1 - positive, positive]
    }

    /// The number of groups into which splits and samples divide the rows: one for each class, the rows
    /// without and with an event, or one in all.
    pub fn strata(&self) -> usize {
        match self {
            Self::Binary { classes, .. } | Self::Multiclass { classes } => classes.len(),
            Self::Survival(_) | Self::Rate { .. } => 2,
            Self::Amount => 1,
        }
    }

    /// The number of totals that a card adds up for this target.
    pub fn totals(&self) -> usize {
        match self {
            Self::Binary { .. } | Self::Amount | Self::Survival(_) | Self::Rate { .. } => 1,
            Self::Multiclass { classes } => classes.len(),
        }
    }
}

/// What two spellings of one label have in common.
pub fn label_key(label: &str) -> String {
    let label = label.trim();
    let is_code = label.len() > 1
        && label.bytes().all(|byte| byte.is_ascii_digit())
        && (label.starts_with('0') || label.len() > 15);
    match label.parse::<f64>() {
        Ok(number) if number.is_finite() && !is_code => (number + 0.0).to_string(),
        _ => label.to_lowercase(),
    }
}

/// The class that a user's label names, however its case or digits are written.
pub fn class_of(classes: &[String], label: &str) -> Option<usize> {
    classes.iter().position(|class| label_key(class) == label_key(label))
}
