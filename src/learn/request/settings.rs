//! Each learner's parameters, checked and with their defaults filled in.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use itertools::Itertools;

use super::{Algorithm, Direction, Engine, Growth, Objective, Params, Projection};
use crate::diagnostics::{ErrorCode, Refusal, listed, quoted};
use crate::model::{BoxShape, Target};
use crate::separate::network::{MAX_FLAGS, MAX_POINTS};
use crate::table::{ColumnType, Profile};

const MOST_TERMS: usize = 400;
/// The defaults of growth `exact`. Most tables get their proof for so many conditions within seconds.
const EXACT_TERMS: usize = 5;
const EXACT_POINTS: i64 = 5;
pub const MOST_RANGES: usize = 100;
pub const MOST_ADDITIVE_POINTS: usize = 100;
/// A hyperplane's solvers take time and memory that grow with the square of its inputs.
const MOST_HYPERPLANE_INPUTS: usize = 1000;
pub const LONGEST_TIME_S: f64 = 604_800.0;

#[derive(Clone, Debug)]
pub enum Learner {
    CpNet(CpNetSettings),
    Additive(AdditiveSettings),
    Hyperplane(HyperplaneSettings),
    Hypercube(HypercubeSettings),
}

#[derive(Clone, Debug)]
pub struct CpNetSettings {
    pub max_terms: usize,
    pub max_neurons: usize,
    pub allows_pairs: bool,
    pub max_output_weights: usize,
    pub max_points: Option<i64>,
    /// Without one, each search takes the tolerance that suits it.
    pub tolerance: Option<f64>,
    pub step_time_limit: Duration,
    pub growth: Growth,
    pub engine: Engine,
    pub objective: Objective,
    /// One for each feature.
    pub directions: Vec<Option<Direction>>,
    pub required: Vec<usize>,
    /// For growth `exact`. As in [`AdditiveSettings`].
    pub bins: Vec<Option<GivenRanges>>,
}

#[derive(Clone, Debug)]
pub struct AdditiveSettings {
    /// The most columns.
    pub max_terms: usize,
    /// The most ranges or groups in a column that has no `bins`.
    pub max_ranges: usize,
    /// The most points that one column spans.
    pub max_points: usize,
    /// One for each feature.
    pub directions: Vec<Option<Direction>>,
    /// It includes the features that have `bins`.
    pub required: Vec<usize>,
    /// One for each feature. `Prepared::new` fills them in, since they depend on the columns' fields.
    pub bins: Vec<Option<GivenRanges>>,
}

/// A column's ranges, in the terms of its cells.
#[derive(Clone, Debug, PartialEq)]
pub enum GivenRanges {
    /// The least value of each range but the lowest, rising. None is a special value.
    Starts(Vec<f64>),
    /// Levels by their indexes, rising in each group. No level is in two groups, and some may be in none.
    /// An ordered category's groups hold every level: each a run of neighbours, and the lowest group first.
    Groups(Vec<Vec<usize>>),
}

#[derive(Clone, Debug)]
pub struct HyperplaneSettings {
    pub max_features: Option<usize>,
    pub tolerance: f64,
    pub engine: Engine,
    /// Whether the answer is a CPNet neuron, with its way of treating categories and missing values.
    pub is_one_condition: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct HypercubeSettings {
    pub min_length: f64,
    pub min_aspect_ratio: f64,
    pub max_boxes: usize,
    pub min_rows: Option<usize>,
    pub shape: BoxShape,
    pub projection: Projection,
}

pub fn invalid(field: &str, detail: impl Display) -> Refusal {
    Refusal::new(ErrorCode::InvalidParameter, format!("{field}: {detail}"))
}

pub fn within<T: PartialOrd + Display + Copy>(
    field: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<Option<T>, Refusal> {
    match value {
        Some(value) if !range.contains(&value) => {
            Err(invalid(field, format!("{value} is out of range. Use {} to {}.", range.start(), range.end())))
        }
        value => Ok(value),
    }
}

pub fn seconds(field: &str, value: Option<f64>) -> Result<Option<Duration>, Refusal> {
    match value {
        Some(value) if value <= 0.0 || value > LONGEST_TIME_S => Err(invalid(
            field,
            format!("{value} is out of range. Use more than 0 and at most {LONGEST_TIME_S} seconds."),
        )),
        value => Ok(value.map(Duration::from_secs_f64)),
    }
}

fn at_least_one(field: &str, value: Option<usize>) -> Result<Option<usize>, Refusal> {
    if value == Some(0) { Err(invalid(field, "0 is out of range. Use 1 or more.")) } else { Ok(value) }
}

/// What a learner's parameters are checked against.
pub struct Context<'a> {
    pub features: &'a [&'a Profile],
    pub target: &'a Target,
    /// The categories that were given an order.
    pub ordered: Vec<&'a str>,
    /// The columns that were given `bins`.
    pub binned: Vec<&'a str>,
    pub time_limit: Duration,
    /// Whether the cut-off or the scale is given, so that the points need only rank the rows.
    pub is_for_ranking: bool,
    pub is_refit: bool,
}

impl Learner {
    /// Whether it searches for the best whole model, whose proof can use up any time.
    pub fn seeks_a_proof(&self) -> bool {
        matches!(self, Self::Hyperplane(_) | Self::CpNet(CpNetSettings { growth: Growth::Exact, .. }))
    }

    pub fn check(algorithm: Algorithm, params: &Params, context: &Context) -> Result<Self, Refusal> {
        let (name, own): (_, &[&str]) = match algorithm {
            Algorithm::Cpnet => (
                "cpnet",
                &[
                    "max_terms",
                    "max_neurons",
                    "max_features",
                    "max_output_weights",
                    "max_points",
                    "tolerance",
                    "step_time_limit_s",
                    "growth",
                    "engine",
                    "objective",
                    "monotone",
                    "required",
                ],
            ),
            Algorithm::Additive => ("additive", &["max_terms", "max_ranges", "max_points", "monotone", "required"]),
            Algorithm::Hyperplane => ("hyperplane", &["max_features", "tolerance", "engine"]),
            Algorithm::Hypercube => {
                ("hypercube", &["min_length", "min_aspect_ratio", "max_boxes", "min_rows", "boxes", "projection"])
            }
        };
        let given = serde_json::to_value(params).unwrap_or_default();
        if let Some(foreign) =
            given.as_object().into_iter().flat_map(|given| given.keys()).find(|key| !own.contains(&key.as_str()))
        {
            return Err(invalid(
                &format!("params.{foreign}"),
                format!("{name} has no such parameter. It takes {}.", own.join(", ")),
            ));
        }
        Ok(match algorithm {
            Algorithm::Cpnet => Self::CpNet(CpNetSettings::check(params, context)?),
            Algorithm::Additive => Self::Additive(AdditiveSettings::check(params, context)?),
            Algorithm::Hyperplane => Self::Hyperplane(HyperplaneSettings::check(params, context)?),
            Algorithm::Hypercube => Self::Hypercube(HypercubeSettings::check(params, context)?),
        })
    }
}

impl CpNetSettings {
    /// Whether each neuron is sought on all rows and pairs, without a budget.
    pub fn has_no_budget(&self) -> bool {
        self.tolerance.is_some() || self.engine == Engine::Milp || self.growth == Growth::Paper
    }

    fn check(params: &Params, context: &Context) -> Result<Self, Refusal> {
        let growth = params.growth.filter(|_| !context.is_refit).unwrap_or_default();
        let classes = context.target.classes().len();

        let mut settings = Self {
            max_terms: context.max_terms(params)?,
            max_neurons: at_least_one("params.max_neurons", params.max_neurons)?.unwrap_or(usize::MAX),
            allows_pairs: within("params.max_features", params.max_features, 1..=2)? != Some(1),
            max_output_weights: at_least_one("params.max_output_weights", params.max_output_weights)?
                .filter(|_| !context.is_refit)
                .unwrap_or(if growth == Growth::Paper { 3 } else { usize::MAX }),
            max_points: within("params.max_points", params.max_points, 1..=10_000)?.map(|points| points as i64),
            tolerance: within("params.tolerance", params.tolerance, 0.0..=1.0)?,
            step_time_limit: seconds("params.step_time_limit_s", params.step_time_limit_s)?
                .unwrap_or(context.time_limit / 6),
            growth,
            engine: params.engine.unwrap_or_default(),
            objective: params.objective.unwrap_or(if context.is_for_ranking {
                Objective::LogLoss
            } else {
                Objective::Errors
            }),
            directions: context.directions(params)?,
            required: context.required(params)?,
            bins: vec![None; context.features.len()],
        };
        if growth == Growth::Exact {
            settings.check_exact(params, classes)?;
        }
        if classes > 2 && settings.max_terms < classes {
            return Err(invalid(
                "params.max_terms",
                format!("each of the {classes} classes gets a card, so allow at least {classes} terms."),
            ));
        }
        if classes > 2 && !settings.required.is_empty() {
            return Err(invalid("params.required", format!("it needs two classes, and the target has {classes}.")));
        }
        if settings.engine == Engine::Milp && settings.directions.iter().any(Option::is_some) {
            return Err(invalid("params.monotone", "the paper's models cannot keep a direction. Use engine \"auto\"."));
        }
        check_room(&settings.required, "max_terms", settings.max_terms)?;
        check_room(&settings.required, "max_neurons", settings.max_neurons)?;
        check_room(&settings.required, "max_output_weights", settings.max_output_weights)?;
        Ok(settings)
    }

    /// Refuses what growth `exact` cannot do, and fills in its own defaults.
    fn check_exact(&mut self, params: &Params, classes: usize) -> Result<(), Refusal> {
        let faults = [
            ("growth", classes > 2, format!("needs two classes, and the target has {classes}")),
            ("max_features", params.max_features == Some(2), "has only conditions on one column".to_owned()),
            ("engine", self.engine == Engine::Milp, "has a solver of its own".to_owned()),
            (
                "step_time_limit_s",
                params.step_time_limit_s.is_some(),
                "is one search, within `time_limit_s`".to_owned(),
            ),
            ("max_terms", params.max_terms > Some(MAX_FLAGS), format!("takes at most {MAX_FLAGS} conditions")),
            ("max_points", self.max_points > Some(MAX_POINTS), format!("takes at most {MAX_POINTS} points")),
        ];
        if let Some((field, _, fault)) = faults.into_iter().find(|(_, applies, _)| *applies) {
            return Err(invalid(&format!("params.{field}"), format!("growth \"exact\" {fault}.")));
        }
        self.max_terms = params.max_terms.unwrap_or(EXACT_TERMS);
        self.max_points = self.max_points.or(Some(EXACT_POINTS));
        Ok(())
    }
}

impl AdditiveSettings {
    fn check(params: &Params, context: &Context) -> Result<Self, Refusal> {
        let (default_ranges, default_points) = match context.target {
            Target::Amount if params.max_points.is_some() => {
                return Err(invalid("params.max_points", "the ranges of a regression give amounts, and no points."));
            }
            Target::Binary { .. } | Target::Survival(_) | Target::Rate { .. } => (6, 20),
            // One column may have to tell all classes apart.
            Target::Multiclass { classes } => (classes.len().clamp(6, MOST_RANGES), 30),
            Target::Amount => (12, 0),
        };
        let max_terms = context.max_terms(params)?;
        let required = context.required(params)?;
        check_room(&required, "max_terms", max_terms)?;
        let binned: Vec<usize> = context.binned.iter().map(|name| context.feature("bins", name)).try_collect()?;
        let required = required.into_iter().chain(binned).unique().collect_vec();
        if required.len() > max_terms {
            let detail = format!(
                "its columns all appear in the model. With the required ones they are {}, and max_terms is {max_terms}.",
                required.len()
            );
            return Err(invalid("bins", detail));
        }
        Ok(Self {
            max_terms,
            max_ranges: within("params.max_ranges", params.max_ranges, 2..=MOST_RANGES)?.unwrap_or(default_ranges),
            max_points: within("params.max_points", params.max_points, 1..=MOST_ADDITIVE_POINTS)?
                .unwrap_or(default_points),
            directions: context.directions(params)?,
            required,
            bins: vec![None; context.features.len()],
        })
    }
}

fn check_room(required: &[usize], limit: &str, room: usize) -> Result<(), Refusal> {
    if required.len() <= room {
        return Ok(());
    }
    Err(invalid("params.required", format!("{} columns do not fit, since {limit} is {room}.", required.len())))
}

impl Context<'_> {
    fn max_terms(&self, params: &Params) -> Result<usize, Refusal> {
        let default = (4 * self.target.classes().len()).clamp(8, MOST_TERMS);
        Ok(within("params.max_terms", params.max_terms, 1..=MOST_TERMS)?.unwrap_or(default))
    }

    fn feature(&self, field: &str, name: &str) -> Result<usize, Refusal> {
        feature_named(self.features.iter().map(|profile| profile.name.as_str()), field, name)
    }

    fn directions(&self, params: &Params) -> Result<Vec<Option<Direction>>, Refusal> {
        const FIELD: &str = "params.monotone";
        let mut directions = vec![None; self.features.len()];
        for (name, &direction) in params.monotone.iter().flatten() {
            if let Target::Multiclass { classes } = self.target {
                return Err(invalid(FIELD, format!("it needs two classes, and the target has {}.", classes.len())));
            }
            let index = self.feature(FIELD, name)?;
            if !self.features[index].kind.is_ordered() && !self.ordered.contains(&name.trim()) {
                let detail = format!(
                    "{} does not hold numbers, so it has no direction. Give its levels one in `ordered`.",
                    quoted(name)
                );
                return Err(invalid(FIELD, detail));
            }
            directions[index] = Some(direction);
        }
        Ok(directions)
    }

    fn required(&self, params: &Params) -> Result<Vec<usize>, Refusal> {
        let names = params.required.iter().flatten().unique_by(|name| name.trim());
        names.map(|name| self.feature("params.required", name)).collect()
    }
}

impl HyperplaneSettings {
    fn check(params: &Params, context: &Context) -> Result<Self, Refusal> {
        if let Target::Multiclass { classes } = context.target {
            let classes = listed(classes.iter().map(String::as_str));
            return Err(Refusal::new(
                ErrorCode::TooManyClasses,
                format!(
                    "A hyperplane parts two classes, and the target has {classes}. Use additive, cpnet or hypercube."
                ),
            ));
        }
        let engine = params.engine.unwrap_or_default();
        // A neuron pairs only numbers, where a hyperplane pairs any two columns.
        let all_pair = context.features.iter().all(|profile| profile.kind == ColumnType::Number);
        let settings = Self {
            is_one_condition: engine == Engine::Auto
                && params.max_features.is_some_and(|most| most == 1 || (most == 2 && all_pair)),
            max_features: at_least_one("params.max_features", params.max_features)?,
            tolerance: within("params.tolerance", params.tolerance, 0.0..=1.0)?.unwrap_or(0.0),
            engine,
        };
        let inputs: usize = context.features.iter().map(|profile| profile.inputs(usize::MAX)).sum();
        if inputs > MOST_HYPERPLANE_INPUTS && !settings.is_one_condition {
            let detail = format!(
                "the columns make {inputs} inputs, one for each number and category, and a hyperplane takes \
                 {MOST_HYPERPLANE_INPUTS}. Choose fewer, or set max_features to 1, or to 2 with number columns alone."
            );
            return Err(invalid("features", detail));
        }
        Ok(settings)
    }
}

impl HypercubeSettings {
    fn check(params: &Params, context: &Context) -> Result<Self, Refusal> {
        Ok(Self {
            min_length: within("params.min_length", params.min_length, 0.0..=1.0)?.unwrap_or(0.0),
            min_aspect_ratio: within("params.min_aspect_ratio", params.min_aspect_ratio, 0.0..=1.0)?.unwrap_or(0.0),
            max_boxes: within("params.max_boxes", params.max_boxes, 1..=256)?
                .unwrap_or((2 * context.target.classes().len()).max(12)),
            min_rows: at_least_one("params.min_rows", params.min_rows)?,
            shape: params.boxes.unwrap_or(BoxShape::Tight),
            projection: params.projection.unwrap_or_default(),
        })
    }
}

/// The position among `names` of the column that a request's `field` names.
pub fn feature_named<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    field: &str,
    name: &str,
) -> Result<usize, Refusal> {
    let position = names.clone().position(|other| other == name.trim());
    position.ok_or_else(|| Refusal::unknown(ErrorCode::UnknownColumn, field, name, "columns to learn from", names))
}
