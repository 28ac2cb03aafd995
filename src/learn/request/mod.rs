//! A training request, before any check. `Plan` is the checked form.
//!
//! It is stored with jobs and models, so a new field must be optional. Unknown fields are refused,
//! so that no worker trains on a request that it only partly understands.

pub(super) mod adjustment;
pub(super) mod ambiguity;
pub(super) mod bins;
pub(super) mod column_labels;
pub(super) mod decision;
pub(super) mod declared;
pub(super) mod events;
pub(super) mod horizons;
pub(super) mod inheritance;
pub(super) mod labels;
pub(super) mod naming;
pub(super) mod roles;
pub(super) mod settings;
pub(super) mod task;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::model::{
    Basis, BoxShape, Characteristic, ColumnLabel, ColumnLabels, Costs, Definition, Grade, Rule, Scaling, UnknownPolicy,
};
use crate::validate::{WeightColumn, WeightKind};

pub type Tags = BTreeMap<String, String>;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = JobRequest)]
pub struct Request {
    /// The table to train on. A job needs it, and it is null for a model that was trained outside a server.
    #[serialize_always]
    #[schema(required)]
    pub dataset_id: Option<Uuid>,
    /// The column to predict.
    pub target: String,
    pub algorithm: Option<Algorithm>,
    pub params: Option<Params>,
    /// The only columns to learn from. By default: all but identifiers, free text and constants.
    pub features: Option<Vec<String>>,
    /// Columns not to learn from.
    pub exclude: Option<Vec<String>>,
    /// With two classes, the one that points count toward. By default yes, true or the greater number. Other
    /// labels need it for `decision`, `scaling`, `monotone`, `grades`, a worded reason and the riskiest `unknown`, and
    /// else take the rarer class.
    /// For task `survival`, the label of the event. All other labels then count as censored.
    pub positive_class: Option<String>,
    /// A number column that weights the rows.
    pub weight_column: Option<String>,
    /// Whole weights other than 0 and 1 need it. Others are `sampling`.
    pub weight_kind: Option<WeightKind>,
    pub class_weights: Option<ClassWeights>,
    /// For the whole job once it runs. 60 by default.
    #[schema(exclusive_minimum = 0, maximum = 604800)]
    pub time_limit_s: Option<f64>,
    pub seed: Option<u64>,
    pub evaluation: Option<EvaluationRequest>,
    pub task: Option<TaskKind>,
    /// survival: a number or a duration, which says how long each row was followed.
    pub duration_column: Option<String>,
    /// rate: a number or a duration, which says how long each row was at risk. Without any, each row is one unit.
    pub exposure_column: Option<String>,
    /// survival, rate: with `end_column`, two date columns. The days between them are the duration or the exposure.
    pub start_column: Option<String>,
    pub end_column: Option<String>,
    /// survival: the times by which to give the risk, in the duration's unit. By default up to three round ones.
    #[schema(max_items = 8)]
    pub horizons: Option<Vec<f64>>,
    pub special_values: Option<SpecialValues>,
    /// cpnet, additive: for a category, all its levels from the lowest. It is then cut like a number.
    pub ordered: Option<BTreeMap<String, Vec<String>>>,
    /// additive: for a column, your own ranges. Give the start of each but the lowest, or groups of levels. These
    /// columns appear in the model, and the others are chosen as usual. With growth `exact` they are a column's candidates.
    pub bins: Option<BTreeMap<String, Vec<BinEntry>>>,
    pub unknown: Option<UnknownPolicy>,
    pub decision: Option<Decision>,
    pub scaling: Option<Scaling>,
    /// By column: the words that the card and the reasons use for it.
    #[schema(value_type = Option<BTreeMap<String, ColumnLabel>>)]
    pub labels: Option<ColumnLabels>,
    /// cpnet, additive: names for bands of the risk or the rate, from the lowest.
    #[schema(max_items = 50)]
    pub grades: Option<Vec<Grade>>,
    pub promote: Option<PromoteRequest>,
    /// A card's id or alias. Its ranges are kept, and all else is fitted on this dataset. Settings that are left out
    /// are taken from it.
    pub refit: Option<String>,
    /// With `refit`: an edited table, which takes the place of that card's. It has the form of
    /// `definition.rule.card.characteristics`, and needs no points.
    pub characteristics: Option<Vec<Characteristic>>,
    /// For the job and its model. It need not be unique.
    #[schema(max_length = 200)]
    pub name: Option<String>,
    /// For the job and its model: up to 32, with no colon in a key.
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    pub tags: Option<Tags>,
}

/// Moves an alias to the job's model as the job ends, if that is no worse than the live model on the rows that the
/// `evaluation` tests, and its callers need no change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PromoteRequest {
    pub alias: String,
    /// Whether the new model may need columns that the live one does not.
    #[serde(default)]
    pub allow_other_columns: bool,
}

/// The start of a range, as a number or as a date in ISO 8601, or a group of levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected a number, a date as text, or a list of levels as text")]
pub enum BinEntry {
    Number(f64),
    Date(String),
    Group(Vec<String>),
}

/// Where the cut-off goes. Give one of these. It needs two classes, or task `survival` and a `horizon`.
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
    /// Flag this score and all riskier ones: the higher ones, or with `scaling` the lower ones.
    pub score: Option<f64>,
    /// survival: the horizon that the decision is about. A row is positive if it has its event by then.
    pub horizon: Option<f64>,
}

/// What the target is. `classification`: a class. `regression`: an amount. `survival`: whether a row's event was seen.
/// `rate`: a count or a cost, never negative. All but the first need the algorithm `additive`, which is then the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[schema(as = Task)]
pub enum TaskKind {
    #[default]
    Classification,
    Regression,
    Survival,
    Rate,
}

/// cpnet, additive: codes that are no amounts, for all number columns or by column. A row with one as its target is
/// left out.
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

/// A parameter that the algorithm does not have is refused.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Params {
    /// cpnet: the size of the whole model. additive: its columns. 8 by default, or 4 for each class if there are more
    /// than two. With growth `exact` it counts conditions: 5 by default, and at most 10.
    #[schema(minimum = 1, maximum = 400)]
    pub max_terms: Option<usize>,
    /// additive: the most ranges or groups in a column, special values and the unknown aside. 6 by default, or 1
    /// for each class if that is more, or 12 for an amount.
    #[schema(minimum = 2, maximum = 100)]
    pub max_ranges: Option<usize>,
    /// cpnet: the most conditions on a card (the paper's l).
    #[schema(minimum = 1)]
    pub max_neurons: Option<usize>,
    /// cpnet: columns in a condition, 1 or 2 (the default). hyperplane: columns in all, with no limit by default.
    #[schema(minimum = 1)]
    pub max_features: Option<usize>,
    /// cpnet: the most conditions that get points (the paper's c). 3 with growth `paper`, else no limit.
    #[schema(minimum = 1)]
    pub max_output_weights: Option<usize>,
    /// cpnet: the most points of one condition, with growth `exact` 5 by default and at most 20. additive: the most points that one column spans, 20 by default, or 30
    /// with more than two classes.
    #[schema(minimum = 1)]
    pub max_points: Option<usize>,
    /// cpnet, hyperplane: a search may end once its bounds are this near in accuracy (the paper's epsilon). With
    /// growth `exact` under `log_loss`, it is a gap in the mean loss.
    #[schema(minimum = 0, maximum = 1)]
    pub tolerance: Option<f64>,
    /// cpnet: the time for one search (the paper's delta). A sixth of the job's by default.
    #[schema(exclusive_minimum = 0)]
    pub step_time_limit_s: Option<f64>,
    pub growth: Option<Growth>,
    pub engine: Option<Engine>,
    pub objective: Option<Objective>,
    /// cpnet, additive: for columns with an order, the only way in which the risk or the amount may move as they rise.
    pub monotone: Option<BTreeMap<String, Direction>>,
    /// cpnet, additive: columns that must appear in the model.
    pub required: Option<Vec<String>>,
    /// hypercube: no cut leaves a box shorter than this share of a column's range (the article's l). 0 by default.
    #[schema(minimum = 0, maximum = 1)]
    pub min_length: Option<f64>,
    /// hypercube: no cut leaves a box whose shortest side is below this share of its longest (r*). 0 by default.
    #[schema(minimum = 0, maximum = 1)]
    pub min_aspect_ratio: Option<f64>,
    /// hypercube: 12 by default, or twice the number of classes if that is more.
    #[schema(minimum = 1, maximum = 256)]
    pub max_boxes: Option<usize>,
    /// hypercube: the fewest training rows that a cut may split off. By default 1 to 3, by the table's size.
    #[schema(minimum = 1)]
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
    /// All at once: the best card of `max_terms` candidate conditions, with a proof. It needs two classes.
    Exact,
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

impl Direction {
    pub fn sign(self) -> f64 {
        if self == Self::Increasing { 1.0 } else { -1.0 }
    }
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

/// How to measure the model on rows that it has not seen. Give one of `folds`, `holdout` and `dataset_id`, or
/// `bootstrap`, or both.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EvaluationRequest {
    /// Stratified cross-validation. The model itself is trained on all rows.
    #[schema(minimum = 2, maximum = 20)]
    pub folds: Option<usize>,
    /// The share of the rows to keep out of training.
    #[schema(exclusive_minimum = 0, exclusive_maximum = 1)]
    pub holdout: Option<f64>,
    /// Another dataset with the same columns.
    pub dataset_id: Option<Uuid>,
    /// Repeats the whole training on so many resamples of the training rows.
    #[schema(minimum = 10, maximum = 2000)]
    pub bootstrap: Option<usize>,
    /// With folds: how often the rows are dealt anew.
    #[schema(minimum = 1, maximum = 10)]
    pub repeats: Option<usize>,
    /// Rows with the same value here, such as one patient's, are never parted.
    pub group_column: Option<String>,
    /// A date or number column. Rows are tested only by models that were trained on earlier ones.
    pub time_column: Option<String>,
}

impl Algorithm {
    /// The size of a model in the terms that this algorithm counts.
    pub fn terms(self, model: &Definition) -> usize {
        match &model.rule {
            Rule::Card(_) if self == Self::Additive => model.features.len(),
            Rule::Card(card) => card.network_terms(&model.features),
            Rule::Linear(linear) => linear.terms.len(),
            Rule::Boxes(boxes) => boxes.terms(),
        }
    }
}

impl Request {
    pub fn chosen_algorithm(&self) -> Algorithm {
        self.algorithm.unwrap_or(match self.task.unwrap_or_default() {
            TaskKind::Classification => Algorithm::Cpnet,
            TaskKind::Regression | TaskKind::Survival | TaskKind::Rate => Algorithm::Additive,
        })
    }

    pub fn has_exact_growth(&self) -> bool {
        self.refit.is_none() && self.params.as_ref().is_some_and(|params| params.growth == Some(Growth::Exact))
    }

    /// The weights that this request gave the rows of `model`.
    pub fn weights_of(&self, model: &Definition) -> Option<WeightColumn<'_>> {
        let kind = self.weight_kind_of(model).unwrap_or(WeightKind::Sampling);
        Some(WeightColumn { name: self.weight_column.as_deref()?, kind })
    }

    /// A request need not name the kind, and its model then tells it.
    pub fn weight_kind_of(&self, model: &Definition) -> Option<WeightKind> {
        self.weight_kind.or(match model.basis {
            Basis::Repeats => Some(WeightKind::Counts),
            Basis::WeightedRows => Some(WeightKind::Sampling),
            Basis::Rows | Basis::Edited => None,
        })
    }

    pub fn test_dataset(&self) -> Option<Uuid> {
        self.evaluation.as_ref()?.dataset_id
    }
}
