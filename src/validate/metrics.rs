//! All the figures that a model keeps. They are stored, so a new field needs a default.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::bootstrap::Bootstrap;
use super::lines::LineFigures;
use super::measurement::{Measured, Measurement};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Metrics {
    /// On the training rows. These figures flatter the model.
    pub train: Measured,
    /// On rows that the model had not seen, if the job asked for that.
    pub evaluation: Option<Evaluated>,
    /// For a refit without an `evaluation` of its own: that of the model whose training chose its ranges.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_evaluation: Option<Evaluated>,
    /// If the job's `evaluation` asked for resamples.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bootstrap: Option<Bootstrap>,
    /// The models on the way, by rising size.
    pub by_size: Vec<Size>,
    /// For a card: the training rows in each of its ranges.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_line: Vec<LineFigures>,
}

/// The figures on rows that the model had not seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Evaluated {
    pub method: Method,
    #[serde(flatten)]
    pub figures: Measured,
    /// Each fold's own figures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folds: Vec<Fold>,
    /// With folds: the columns that their models use, from the most often chosen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chosen_columns: Vec<ChosenColumn>,
}

impl Evaluated {
    /// Without the folds' own figures.
    pub fn new(method: Method, figures: Measured) -> Self {
        Self { method, figures, folds: Vec::new(), chosen_columns: Vec::new() }
    }
}

/// The model that was trained without one fold, on that fold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = SizePoint)]
pub struct Size {
    pub terms: usize,
    /// For classes.
    pub train_accuracy: Option<f64>,
    /// With folds, that of each fold's largest model of at most this size.
    pub evaluation_accuracy: Option<f64>,
    /// Whether this is the job's model.
    pub chosen: bool,
    /// For an amount.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub train_r2: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluation_r2: Option<f64>,
    /// For a time to an event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub train_concordance: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluation_concordance: Option<f64>,
    /// For a rate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub train_deviance_explained: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluation_deviance_explained: Option<f64>,
}

impl Size {
    pub fn new(terms: usize, chosen: bool, train: &Measurement, evaluation: Option<&Measurement>) -> Self {
        Self {
            terms,
            chosen,
            train_accuracy: train.accuracy(),
            evaluation_accuracy: evaluation.and_then(Measurement::accuracy),
            train_r2: train.r2(),
            evaluation_r2: evaluation.and_then(Measurement::r2),
            train_concordance: train.concordance(),
            evaluation_concordance: evaluation.and_then(Measurement::concordance),
            train_deviance_explained: train.deviance_explained(),
            evaluation_deviance_explained: evaluation.and_then(Measurement::deviance_explained),
        }
    }
}
