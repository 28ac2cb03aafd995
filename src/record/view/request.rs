//! A training request, as the API, the model file and the library's `set` spell it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use uuid::Uuid;

use super::params::ParamsView;
use crate::learn::request::{Algorithm, ClassWeights, Decision, EvaluationRequest, Request, SpecialValues, TaskKind};
use crate::model::Scaling;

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
    decision: Option<Decision>,
    scaling: Option<Scaling>,
    /// A card's id or alias. Its lines are kept, and all else is fitted on this dataset. Settings that are left out
    /// are taken from it.
    refit: Option<String>,
    /// For the job and its model. It need not be unique.
    #[schema(max_length = 200)]
    name: Option<String>,
    /// For the job and its model: up to 32, with no colon in a key.
    tags: Option<BTreeMap<String, String>>,
}

/// How to measure the model on rows that it has not seen. Give one of `folds`, `holdout` and `dataset_id`.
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
    /// With folds: how often the rows are dealt anew.
    #[schema(minimum = 1, maximum = 10)]
    repeats: Option<usize>,
    /// Rows with the same value here, such as one patient's, are never parted.
    group_column: Option<String>,
    /// A date or number column. Rows are tested only by models that were trained on earlier ones.
    time_column: Option<String>,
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
            decision: request.decision,
            scaling: request.scaling,
            refit: request.refit,
            name: request.name,
            tags: request.tags,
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
            decision: view.decision,
            scaling: view.scaling,
            refit: view.refit,
            name: view.name,
            tags: view.tags,
        }
    }
}

impl From<EvaluationRequest> for EvaluationRequestView {
    fn from(request: EvaluationRequest) -> Self {
        Self {
            folds: request.folds,
            holdout: request.holdout,
            dataset_id: request.dataset_id,
            repeats: request.repeats,
            group_column: request.group_column,
            time_column: request.time_column,
        }
    }
}

impl From<EvaluationRequestView> for EvaluationRequest {
    fn from(view: EvaluationRequestView) -> Self {
        Self {
            folds: view.folds,
            holdout: view.holdout,
            dataset_id: view.dataset_id,
            repeats: view.repeats,
            group_column: view.group_column,
            time_column: view.time_column,
        }
    }
}
