//! The learners' parameters, as a request spells them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::learn::request::{Direction, Engine, Growth, Objective, Params, Projection};
use crate::model::BoxShape;

/// A parameter that the algorithm does not have is refused.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Params)]
pub struct ParamsView {
    /// cpnet, additive: the size of the whole model. 8 by default, or 4 for each class if there are more than two.
    #[schema(minimum = 1, maximum = 400)]
    max_terms: Option<usize>,
    /// cpnet: the most conditions on a card (the paper's l).
    #[schema(minimum = 1)]
    max_neurons: Option<usize>,
    /// cpnet: columns in a condition, 1 or 2 (the default). hyperplane: columns in all, with no limit by default.
    #[schema(minimum = 1)]
    max_features: Option<usize>,
    /// cpnet: the most conditions that get points (the paper's c). 3 with growth `paper`, else no limit.
    #[schema(minimum = 1)]
    max_output_weights: Option<usize>,
    /// cpnet, additive: the most points, up or down, that a line may give. For additive it is 10 by default, or 30
    /// with more than two classes.
    #[schema(minimum = 1)]
    max_points: Option<usize>,
    /// cpnet, hyperplane: a search may end once its bounds are this near in accuracy (the paper's epsilon).
    #[schema(minimum = 0, maximum = 1)]
    tolerance: Option<f64>,
    /// cpnet: the time for one search (the paper's delta). A sixth of the job's by default.
    #[schema(exclusive_minimum = 0)]
    step_time_limit_s: Option<f64>,
    growth: Option<Growth>,
    engine: Option<Engine>,
    objective: Option<Objective>,
    /// cpnet, additive: for columns with an order, the only way in which the risk or the amount may move as they rise.
    monotone: Option<BTreeMap<String, Direction>>,
    /// cpnet, additive: columns that must appear in the model.
    required: Option<Vec<String>>,
    /// hypercube: no cut leaves a box shorter than this share of a column's range (the article's l). 0 by default.
    #[schema(minimum = 0, maximum = 1)]
    min_length: Option<f64>,
    /// hypercube: no cut leaves a box whose shortest side is below this share of its longest (r*). 0 by default.
    #[schema(minimum = 0, maximum = 1)]
    min_aspect_ratio: Option<f64>,
    /// hypercube: 12 by default, or twice the number of classes if that is more.
    #[schema(minimum = 1, maximum = 256)]
    max_boxes: Option<usize>,
    /// hypercube: the fewest training rows that a cut may split off. By default 1 to 3, by the table's size.
    #[schema(minimum = 1)]
    min_rows: Option<usize>,
    boxes: Option<BoxShape>,
    projection: Option<Projection>,
}

impl From<Params> for ParamsView {
    fn from(params: Params) -> Self {
        Self {
            max_terms: params.max_terms,
            max_neurons: params.max_neurons,
            max_features: params.max_features,
            max_output_weights: params.max_output_weights,
            max_points: params.max_points,
            tolerance: params.tolerance,
            step_time_limit_s: params.step_time_limit_s,
            growth: params.growth,
            engine: params.engine,
            objective: params.objective,
            monotone: params.monotone,
            required: params.required,
            min_length: params.min_length,
            min_aspect_ratio: params.min_aspect_ratio,
            max_boxes: params.max_boxes,
            min_rows: params.min_rows,
            boxes: params.boxes,
            projection: params.projection,
        }
    }
}

impl From<ParamsView> for Params {
    fn from(view: ParamsView) -> Self {
        Self {
            max_terms: view.max_terms,
            max_neurons: view.max_neurons,
            max_features: view.max_features,
            max_output_weights: view.max_output_weights,
            max_points: view.max_points,
            tolerance: view.tolerance,
            step_time_limit_s: view.step_time_limit_s,
            growth: view.growth,
            engine: view.engine,
            objective: view.objective,
            monotone: view.monotone,
            required: view.required,
            min_length: view.min_length,
            min_aspect_ratio: view.min_aspect_ratio,
            max_boxes: view.max_boxes,
            min_rows: view.min_rows,
            boxes: view.boxes,
            projection: view.projection,
        }
    }
}
