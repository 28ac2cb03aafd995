//! A training request, before any check. `Plan` is the checked form.
//!
//! It is stored with jobs and models, so a new field must be optional. Unknown fields are refused,
//! so that no worker trains on a request that it only partly understands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::model::{BoxShape, Costs, Scaling};

pub type Tags = BTreeMap<String, String>;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// Only a server has datasets.
    pub dataset_id: Option<Uuid>,
    pub target: String,
    pub algorithm: Option<Algorithm>,
    pub params: Option<Params>,
    pub features: Option<Vec<String>>,
    pub exclude: Option<Vec<String>>,
    pub positive_class: Option<String>,
    pub weight_column: Option<String>,
    pub class_weights: Option<ClassWeights>,
    pub time_limit_s: Option<f64>,
    pub seed: Option<u64>,
    pub evaluation: Option<EvaluationRequest>,
    pub task: Option<TaskKind>,
    pub special_values: Option<SpecialValues>,
    pub ordered: Option<BTreeMap<String, Vec<String>>>,
    pub decision: Option<Decision>,
    pub scaling: Option<Scaling>,
    /// A stored job has the model's id here, where its submission may have had an alias.
    pub refit: Option<String>,
    pub name: Option<String>,
    pub tags: Option<Tags>,
}

/// Where the cut-off goes, by the training rows. Give one of these. It needs two classes.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// Flag as few rows as find this share of the positive ones.
    #[schema(minimum = 0, maximum = 1)]
    pub min_sensitivity: Option<f64>,
    /// Flag as many rows as leave this share of the negative ones clear.
    #[schema(minimum = 0, maximum = 1)]
    pub min_specificity: Option<f64>,
    /// Flag at most this share of all rows.
    #[schema(minimum = 0, maximum = 1)]
    pub max_positive_rate: Option<f64>,
    /// Flag the rows whose printed risk is this or more.
    #[schema(minimum = 0, maximum = 1)]
    pub min_probability: Option<f64>,
    pub costs: Option<Costs>,
}

/// What the target is. An amount needs the algorithm `additive`, which is then the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Task)]
pub enum TaskKind {
    #[default]
    Classification,
    Regression,
}

/// cpnet, additive: codes that are no amounts, for all number columns or by column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected a list of numbers, or an object of columns and their lists")]
pub enum SpecialValues {
    Everywhere(Vec<f64>),
    ByColumn(BTreeMap<String, Vec<f64>>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Algorithm {
    #[default]
    Cpnet,
    Hyperplane,
    Hypercube,
    Additive,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    pub max_terms: Option<usize>,
    pub max_neurons: Option<usize>,
    pub max_features: Option<usize>,
    pub max_output_weights: Option<usize>,
    pub max_points: Option<usize>,
    pub tolerance: Option<f64>,
    pub step_time_limit_s: Option<f64>,
    pub growth: Option<Growth>,
    pub engine: Option<Engine>,
    pub objective: Option<Objective>,
    pub monotone: Option<BTreeMap<String, Direction>>,
    pub required: Option<Vec<String>>,
    pub min_length: Option<f64>,
    pub min_aspect_ratio: Option<f64>,
    pub max_boxes: Option<usize>,
    pub min_rows: Option<usize>,
    pub boxes: Option<BoxShape>,
    pub projection: Option<Projection>,
}

/// cpnet: how the next neuron is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Growth {
    /// On rows weighted by what the present neurons leave unexplained.
    #[default]
    Refit,
    /// On the misclassified rows, as in the paper's Algorithm 2.
    Paper,
}

/// cpnet, hyperplane: the solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    #[default]
    Auto,
    /// The paper's primal and dual, on CBC.
    Milp,
}

/// cpnet: what the points minimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Objective {
    #[default]
    Errors,
    /// For ranking risk, and for a rare class.
    LogLoss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Increasing,
    Decreasing,
}

/// hypercube: the axes that are cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Projection {
    #[default]
    None,
    /// Principal components.
    Pca,
    /// Linear discriminants.
    Lda,
    /// The best of the three, by cross-validation inside the training rows.
    Auto,
}

/// `"balanced"`, or a weight for each label. A label that is left out has weight 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected \"balanced\", or an object of labels and their weights")]
pub enum ClassWeights {
    Balanced(Balanced),
    ByLabel(BTreeMap<String, f64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Balanced {
    Balanced,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EvaluationRequest {
    pub folds: Option<usize>,
    pub holdout: Option<f64>,
    pub dataset_id: Option<Uuid>,
    pub repeats: Option<usize>,
    pub group_column: Option<String>,
    pub time_column: Option<String>,
}

impl Request {
    pub fn is_regression(&self) -> bool {
        self.task == Some(TaskKind::Regression)
    }

    pub fn chosen_algorithm(&self) -> Algorithm {
        self.algorithm.unwrap_or(if self.is_regression() { Algorithm::Additive } else { Algorithm::Cpnet })
    }

    pub fn test_dataset(&self) -> Option<Uuid> {
        self.evaluation.as_ref()?.dataset_id
    }
}
