//! The warning that things do not happen as often as a model says.
//!
//! A finding must be both sure and large. A small table misses every ideal by chance, and a huge one surely.

use itertools::Itertools;

use super::calibration_line::CalibrationLine;
use super::grades::GradeFigures;
use super::interval::Z;
use super::measurement::Measured;
use crate::decimal::{format, round_to_digits};
use crate::diagnostics::{Warning, WarningCode, listed};

/// How many standard errors a figure must lie off. Chance does that once in 300 times.
const SURE: f64 = 2.935;
const SURE_P_VALUE: f64 = 1.0 / 300.0;
/// A large miss of the intercept in log-odds or log-rates. For an amount it is twice this share of the typical error.
const LARGE_SHIFT: f64 = 0.1;
const FAIR_SLOPES: std::ops::RangeInclusive<f64> = 0.8..=1.25;

impl Measured {
    /// `rows` says which rows these are, and follows "On".
    pub fn miscalibration(&self, rows: &str) -> Option<Warning> {
        let finding = match self {
            Self::Classes(figures) => {
                let noun = if figures.screening.is_some() { "cases" } else { "right labels" };
                fault_of(&figures.calibration.as_ref()?.line, LARGE_SHIFT, noun)
            }
            Self::Amount(figures) => fault_of(&figures.line, 2.0 * LARGE_SHIFT * figures.rmse, "amounts"),
            Self::Rate(figures) => fault_of(&figures.line, LARGE_SHIFT, "counts or costs"),
            Self::Survival(figures) => figures.by_horizon.iter().rev().find_map(|own| {
                Some(format!("by {}, {}", format(own.horizon), fault_of(&own.line, LARGE_SHIFT, "events")?))
            }),
        };
        let findings = finding.into_iter().chain(failing_grades(self.by_grade())).join(", and ");
        let remedy = match self {
            Self::Classes(figures) if figures.screening.is_none() => "Train it anew",
            _ => "Recalibrate a card with `adjust` on recent rows, or train anew",
        };
        let message = format!("On {rows}, {findings}. {remedy} before you rely on the size of its predictions.");
        (!findings.is_empty()).then(|| Warning::new(WarningCode::Miscalibrated, message))
    }
}

fn is_surely_off(value: f64, interval: Option<[f64; 2]>, ideal: f64) -> bool {
    interval.is_some_and(|[low, high]| (value - ideal).abs() > SURE * (high - low) / (2.0 * Z))
}

fn fault_of(line: &CalibrationLine, large_shift: f64, noun: &str) -> Option<String> {
    let is_shifted = match line.calibration_intercept {
        Some(shift) => shift.abs() > large_shift && is_surely_off(shift, line.calibration_intercept_interval, 0.0),
        // With no case at all there is no intercept. The interval ends at about 4 cases, and twice that is sure.
        None => line.observed_to_expected_interval.is_some_and(|[low, high]| high < 0.5 || low > 1.0),
    };
    let level = is_shifted.then(|| match (line.observed_to_expected, line.calibration_intercept) {
        (Some(ratio), _) => format!("the {noun} came to {ratio:.2} times what the model predicts"),
        (None, shift) => format!(
            "the {noun} miss the predictions by {} on average",
            format(round_to_digits(shift.unwrap_or(0.0), 3))
        ),
    });
    let is_tilted =
        |slope: &f64| !FAIR_SLOPES.contains(slope) && is_surely_off(*slope, line.calibration_slope_interval, 1.0);
    let spread = line.calibration_slope.filter(is_tilted).map(|slope| {
        let fault = if slope < 1.0 { "too extreme" } else { "too close together" };
        format!("the predictions are {fault} (a calibration slope of {slope:.2})")
    });
    Some(level.into_iter().chain(spread).join(", and ")).filter(|findings| !findings.is_empty())
}

fn failing_grades(grades: &[GradeFigures]) -> Option<String> {
    let fails = |own: &&GradeFigures| {
        let is_large = own.observed.zip(own.predicted).is_some_and(|(real, said)| real > said * (1.0 + LARGE_SHIFT));
        is_large && own.p_value.is_some_and(|chance| chance < SURE_P_VALUE / grades.len() as f64)
    };
    let names = grades.iter().filter(fails).map(|own| own.grade.as_str()).collect_vec();
    let noun = if names.len() == 1 { "grade" } else { "grades" };
    (!names.is_empty()).then(|| format!("the risk of the {noun} {} is too low", listed(names)))
}
