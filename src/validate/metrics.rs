//! All the figures that a model keeps. They are stored, so a new field needs a default.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lines::LineFigures;
use super::measurement::Measured;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    pub train: Measured,
    pub evaluation: Option<Evaluated>,
    pub by_size: Vec<Size>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_line: Vec<LineFigures>,
}

/// The figures on rows that the model had not seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluated {
    pub method: Method,
    #[serde(flatten)]
    pub figures: Measured,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folds: Vec<Fold>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chosen_columns: Vec<ChosenColumn>,
}

/// The model that was trained without one fold, on that fold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fold {
    pub repeat: usize,
    pub fold: usize,
    pub terms: usize,
    #[serde(flatten)]
    pub figures: Measured,
}

/// A column, and how many folds' models use it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ChosenColumn {
    pub name: String,
    pub folds: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = EvaluationMethod)]
pub enum Method {
    Folds,
    Holdout,
    Dataset,
}

/// What one size of model achieves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub terms: usize,
    pub train_accuracy: Option<f64>,
    pub evaluation_accuracy: Option<f64>,
    pub chosen: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub train_r2: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluation_r2: Option<f64>,
}
