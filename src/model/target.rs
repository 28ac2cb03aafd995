//! What a model predicts, and how a user's labels name its classes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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
}

impl Target {
    /// The labels, in the order of the probabilities. An amount has none.
    pub fn classes(&self) -> &[String] {
        match self {
            Self::Binary { classes, .. } | Self::Multiclass { classes } => classes,
            Self::Amount => &[],
        }
    }

    pub fn positive(&self) -> Option<usize> {
        match self {
            Self::Binary { positive, .. } => Some(*positive),
            Self::Multiclass { .. } | Self::Amount => None,
        }
    }

    pub fn positive_label(&self) -> Option<&str> {
        self.positive().map(|class| self.classes()[class].as_str())
    }

    /// The indexes of the negative and of the positive class. Only a binary target gives them a meaning.
    pub fn sides(&self) -> [usize; 2] {
        let positive = self.positive().unwrap_or(1);
        [1 - positive, positive]
    }

    /// The number of groups into which splits and samples divide the rows: one for each class, or one in all.
    pub fn strata(&self) -> usize {
        match self {
            Self::Binary { classes, .. } | Self::Multiclass { classes } => classes.len(),
            Self::Amount => 1,
        }
    }

    /// The number of totals that a card adds up for this target.
    pub fn totals(&self) -> usize {
        match self {
            Self::Binary { .. } | Self::Amount => 1,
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
