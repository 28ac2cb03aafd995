//! A training request, as the API, the model file and the library's `set` spell it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use uuid::Uuid;

use super::params::ParamsView;
use crate::learn::request::{Algorithm, ClassWeights, EvaluationRequest, Request, SpecialValues, TaskKind};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = JobRequest)]
pub struct RequestView {
    /// In a model that was trained outside a server, it is the nil UUID.
    #[serde(serialize_with = "nil_if_none")]
    #[serialize_always]
    #[schema(required, value_type = Uuid)]
    dataset_id: Option<Uuid>,
    /// The column to predict.
    target: String,
    algorithm: Option<Algorithm>,
    params: Option<ParamsView>,
    /// The only columns to learn from. By default: all but identifiers, free text and constants.
    features: Option<Vec<String>>,
    /// Columns not to learn from.
    exclude: Option<Vec<String>>,
    /// With two classes, the one that points count toward. By default 1, true or yes, else the rarer.
    positive_class: Option<String>,
    /// A number column that weights the rows. Whole weights count as repeats.
    weight_column: Option<String>,
    class_weights: Option<ClassWeights>,
    /// For the whole job once it runs. 60 by default.
    #[schema(exclusive_minimum = 0, maximum = 604800)]
    time_limit_s: Option<f64>,
    seed: Option<u64>,
    evaluation: Option<EvaluationRequestView>,
    task: Option<TaskKind>,
    special_values: Option<SpecialValues>,
    /// cpnet, additive: for a category, all its levels from the lowest. It is then cut like a number.
    ordered: Option<BTreeMap<String, Vec<String>>>,
}

/// How to measure the model on rows that it has not seen. Give one of the three.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = EvaluationRequest)]
pub struct EvaluationRequestView {
    /// Stratified cross-validation. The model itself is trained on all rows.
    #[schema(minimum = 2, maximum = 20)]
    folds: Option<usize>,
    /// The share of the rows to keep out of training.
    #[schema(exclusive_minimum = 0, exclusive_maximum = 1)]
    holdout: Option<f64>,
    /// Another dataset with the same columns.
    dataset_id: Option<Uuid>,
}

/// Clients count on a UUID here.
fn nil_if_none<S: Serializer>(id: &Option<Uuid>, serializer: S) -> Result<S::Ok, S::Error> {
    id.unwrap_or(Uuid::nil()).serialize(serializer)
}

impl From<Request> for RequestView {
    fn from(request: Request) -> Self {
        Self {
            dataset_id: request.dataset_id,
            target: request.target,
            algorithm: request.algorithm,
            params: request.params.map(Into::into),
            features: request.features,
            exclude: request.exclude,
            positive_class: request.positive_class,
            weight_column: request.weight_column,
            class_weights: request.class_weights,
            time_limit_s: request.time_limit_s,
            seed: request.seed,
            evaluation: request.evaluation.map(Into::into),
            task: request.task,
            special_values: request.special_values,
            ordered: request.ordered,
        }
    }
}

impl From<RequestView> for Request {
    fn from(view: RequestView) -> Self {
        Self {
            dataset_id: view.dataset_id,
            target: view.target,
            algorithm: view.algorithm,
            params: view.params.map(Into::into),
            features: view.features,
            exclude: view.exclude,
            positive_class: view.positive_class,
            weight_column: view.weight_column,
            class_weights: view.class_weights,
            time_limit_s: view.time_limit_s,
            seed: view.seed,
            evaluation: view.evaluation.map(Into::into),
            task: view.task,
            special_values: view.special_values,
            ordered: view.ordered,
        }
    }
}

impl From<EvaluationRequest> for EvaluationRequestView {
    fn from(request: EvaluationRequest) -> Self {
        Self { folds: request.folds, holdout: request.holdout, dataset_id: request.dataset_id }
    }
}

impl From<EvaluationRequestView> for EvaluationRequest {
    fn from(view: EvaluationRequestView) -> Self {
        Self { folds: view.folds, holdout: view.holdout, dataset_id: view.dataset_id }
    }
}
