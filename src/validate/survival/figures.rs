//! The figures of a model of a time to an event, as they are stored and shown.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::validate::calibration::CalibrationBand;
use crate::validate::calibration_line::CalibrationLine;
use crate::validate::grades::GradeFigures;
use crate::validate::net_benefit::NetBenefit;
use crate::validate::screening::Screening;

/// How a model of a time to an event does on some rows. Every figure allows for censoring, and takes a competing
/// event for censoring. Intervals are of 95%, and a figure is null where no row bears on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct SurvivalFigures {
    /// The rows that have a target.
    pub rows: usize,
    /// Those of them whose event was seen.
    pub events: usize,
    /// Harrell's C: the chance that of two rows, the one whose event came first has the higher score. With folds,
    /// their mean.
    pub concordance: Option<f64>,
    /// By the infinitesimal jackknife.
    pub concordance_interval: Option<[f64; 2]>,
    /// Twice the concordance, less 1, which is Somers' D.
    pub gini: Option<f64>,
    /// One for each of the model's horizons.
    #[schema(inline)]
    pub by_horizon: Vec<HorizonFigures>,
    /// Kaplan-Meier curves up to the last horizon, for about each fifth of the rows by rising score.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub curves: Vec<RiskCurve>,
    /// For a model with grades: the back-test of each, at their horizon.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub by_grade: Vec<GradeFigures>,
}

/// The figures of the risk by one horizon. A row whose outcome is known also stands for those censored before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct HorizonFigures {
    /// In the unit of the duration.
    pub horizon: f64,
    /// The rows that were followed so long.
    pub at_risk: usize,
    /// The rows' mean risk, by the model.
    pub predicted: f64,
    /// Their risk by Kaplan-Meier.
    pub observed: Option<f64>,
    /// From Greenwood's variance, on the log-log scale.
    pub observed_interval: Option<[f64; 2]>,
    /// The chance that a row with its event by then has a higher score than one without. With folds, their mean.
    pub auc: Option<f64>,
    /// DeLong's, which takes the weights for censoring as known.
    pub auc_interval: Option<[f64; 2]>,
    /// The mean squared error of the risk.
    pub brier: Option<f64>,
    /// Its interval, which also takes those weights as known.
    pub brier_interval: Option<[f64; 2]>,
    /// The calibration slope and intercept, and observed over expected.
    #[serde(flatten)]
    #[schema(inline)]
    pub line: CalibrationLine,
    /// The decision curve, by rising threshold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub net_benefit: Vec<NetBenefit>,
    /// For the bands of `curves`, as far as their rows were followed so long.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    pub calibration: Vec<CalibrationBand>,
    /// At the horizon of the model's `decision`. A row is positive if it has its event by then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(inline)]
    pub decision: Option<Screening>,
}

/// What became of the rows in one band of the score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct RiskCurve {
    /// Its lowest and its highest score. Null for folds, whose cards have only their risks in common.
    pub scores: Option<[f64; 2]>,
    /// Evenly spaced, from 0 to the last horizon.
    pub times: Vec<f64>,
    /// The rows whose duration is at least each time.
    pub at_risk: Vec<usize>,
    /// The Kaplan-Meier risk by each time. It ends early if all rows left were censored.
    pub risks: Vec<f64>,
}
