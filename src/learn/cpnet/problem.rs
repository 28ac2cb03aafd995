//! What stays the same while one card grows.

use crate::learn::refit::GivenLines;
use crate::learn::request::settings::CpNetSettings;
use crate::learn::run::Stage;
use crate::learn::sample::Sample;
use crate::model::Condition;
use crate::separate::Weight;

pub struct Problem<'a> {
    pub sample: &'a Sample,
    pub settings: &'a CpNetSettings,
    /// The class that points count toward.
    pub class: usize,
    /// Positive in that class, and negative in the others.
    pub signed_weights: &'a [Weight],
    /// Each row's weight in a likelihood.
    pub likelihood_weights: &'a [f64],
    /// In a refit, the conditions that part the card whatever points they get.
    pub given: &'a GivenLines,
    pub stage: Stage<'a>,
}

impl Problem<'_> {
    /// Whether its points may not be negative, since one of its columns has a direction.
    pub fn is_directed(&self, condition: &Condition) -> bool {
        matches!(condition, Condition::Threshold { .. })
            && condition.features().into_iter().any(|feature| self.settings.directions[feature].is_some())
    }
}
