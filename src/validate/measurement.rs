//! Figures for either kind of target.

use serde::{Deserialize, Serialize};

use super::amounts::{Errors, RegressionFigures};
use super::figures::{Counts, Figures};
use super::test_set::TestSet;
use crate::model::Definition;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "there are few, and most are of classes")]
pub enum Measured {
    Classes(Figures),
    Amount(RegressionFigures),
}

/// Figures in the making.
#[derive(Clone)]
pub enum Measurement {
    Classes(Counts),
    Amount(Errors),
}

impl Measured {
    pub fn of_classes(&self) -> Option<&Figures> {
        if let Self::Classes(figures) = self { Some(figures) } else { None }
    }

    /// Without the tables of calibration and of cut-offs.
    pub fn in_brief(mut self) -> Self {
        match &mut self {
            Self::Classes(Figures { calibration, screening, .. }) => {
                calibration.iter_mut().for_each(|own| own.calibration.clear());
                screening.iter_mut().for_each(|own| own.by_cutoff.clear());
            }
            Self::Amount(figures) => figures.calibration.clear(),
        }
        self
    }

    pub fn of_an_amount(&self) -> Option<&RegressionFigures> {
        if let Self::Amount(figures) = self { Some(figures) } else { None }
    }
}

impl Measurement {
    pub fn empty(model: &Definition) -> Self {
        if model.tariff().is_some() { Self::Amount(Errors::default()) } else { Self::Classes(Counts::empty(model)) }
    }

    /// One for each of `models`. All but the `chosen` one give only their accuracy or R².
    pub fn by_size(models: &[Definition], chosen: usize) -> Vec<Self> {
        let empty = |(index, model)| match Self::empty(model) {
            Self::Classes(counts) if index != chosen => Self::Classes(counts.without_probabilities()),
            whole => whole,
        };
        models.iter().enumerate().map(empty).collect()
    }

    pub fn of(model: &Definition, test: &TestSet) -> Self {
        let mut measurement = Self::empty(model);
        measurement.add(model, test);
        measurement
    }

    pub fn add(&mut self, model: &Definition, test: &TestSet) {
        match self {
            Self::Classes(counts) => counts.add(model, test),
            Self::Amount(errors) => errors.add(model, test),
        }
    }

    pub fn accuracy(&self) -> Option<f64> {
        if let Self::Classes(counts) = self { Some(counts.accuracy()) } else { None }
    }

    pub fn r2(&self) -> Option<f64> {
        if let Self::Amount(errors) = self { errors.r2() } else { None }
    }

    pub fn figures(&self) -> Measured {
        self.figures_of_repeats(1)
    }

    /// Where each row was scored so many times.
    pub fn figures_of_repeats(&self, repeats: usize) -> Measured {
        match self {
            Self::Classes(counts) => Measured::Classes(counts.figures(repeats as f64)),
            Self::Amount(errors) => Measured::Amount(errors.figures(repeats as f64)),
        }
    }
}
