//! All the figures that a model keeps. They are stored, so a new field needs a default.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::measurement::Measured;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    pub train: Measured,
    pub evaluation: Option<Evaluated>,
    pub by_size: Vec<Size>,
}

/// The figures on rows that the model had not seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluated {
    pub method: Method,
    #[serde(flatten)]
    pub figures: Measured,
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
