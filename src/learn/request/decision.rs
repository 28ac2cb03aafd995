//! The checks on a request's `decision`, `scaling`, `grades` and `unknown`.

use itertools::Itertools;

use super::settings::{invalid, within};
use super::{Algorithm, Decision, Objective, Request};
use crate::diagnostics::Refusal;
use crate::model::{Aim, Grade, Scaling, Target, UnknownPolicy};

fn need_two(field: &str, target: &Target) -> Result<(), Refusal> {
    match target {
        Target::Binary { .. } => Ok(()),
        Target::Multiclass { classes } => {
            Err(invalid(field, format!("it needs two classes, and the target has {}.", classes.len())))
        }
        Target::Amount => Err(invalid(field, "it needs two classes, and task \"regression\" has none.")),
        Target::Survival(_) => Err(invalid(field, "it needs two classes, and task \"survival\" has none.")),
        Target::Rate { .. } => Err(invalid(field, "it needs two classes, and task \"rate\" has none.")),
    }
}

pub fn check_decision(request: &Request, target: &Target) -> Result<Option<Aim>, Refusal> {
    let Some(decision) = request.decision else { return Ok(None) };
    let trains_again = request.evaluation.as_ref().is_some_and(|own| own.folds.is_some() || own.bootstrap.is_some());
    match check_aim(decision, target, request.chosen_algorithm())? {
        Aim::Score(_) if request.chosen_algorithm() == Algorithm::Hyperplane => Err(invalid(
            "decision.score",
            "a hyperplane's sum has no scale until it is trained. Train it, and then adjust the model.",
        )),
        Aim::Score(_) if request.scaling.is_none() && trains_again => Err(invalid(
            "decision.score",
            "without `scaling`, a score means another risk on the card of each fold or resample. Train first, \
                 and then adjust the model.",
        )),
        _ if request.class_weights.is_some() => {
            Err(invalid("decision", "it and `class_weights` both place the cut-off. Give one of the two."))
        }
        aim => Ok(Some(aim)),
    }
}

/// What a decision asks of a rule of this algorithm's kind.
pub fn check_aim(decision: Decision, target: &Target, algorithm: Algorithm) -> Result<Aim, Refusal> {
    check_horizon(decision.horizon, target)?;
    let share = |name: &str, share: Option<f64>| within(&format!("decision.{name}"), share, 0.0..=1.0);
    if let Some(costs) = decision.costs {
        within("decision.costs.false_positive", Some(costs.false_positive), 0.000_001..=1e12)?;
        within("decision.costs.false_negative", Some(costs.false_negative), 0.000_001..=1e12)?;
    }
    let aims = [
        share("min_sensitivity", decision.min_sensitivity)?.map(Aim::MinSensitivity),
        share("min_specificity", decision.min_specificity)?.map(Aim::MinSpecificity),
        share("max_positive_rate", decision.max_positive_rate)?.map(Aim::MaxPositiveRate),
        share("min_probability", decision.min_probability)?.map(Aim::MinProbability),
        decision.costs.map(Aim::Costs),
        decision.score.map(Aim::Score),
    ];
    let aim = aims.into_iter().flatten().exactly_one().map_err(|_| {
        invalid(
            "decision",
            "give exactly one of min_sensitivity, min_specificity, max_positive_rate, min_probability, costs and score.",
        )
    })?;
    match (algorithm, aim) {
        (Algorithm::Hypercube, _) => {
            Err(invalid("decision", "the boxes of hypercube have no score to cut. Use `class_weights`."))
        }
        (Algorithm::Hyperplane, Aim::MinProbability(_)) => Err(invalid(
            "decision.min_probability",
            "a hyperplane has only one probability on each side. Use additive or cpnet, or another decision.",
        )),
        _ => Ok(aim),
    }
}

/// A decision needs two classes, which for a time to an event are the rows with and without one by some horizon.
fn check_horizon(horizon: Option<f64>, target: &Target) -> Result<(), Refusal> {
    let fault = match (horizon, target) {
        (Some(horizon), Target::Survival(survival)) if survival.horizons.contains(&horizon) => return Ok(()),
        (_, Target::Survival(_)) => format!(
            "name the horizon that the decision is about. The model's are {}.",
            target.probability_names().join(", ")
        ),
        (Some(_), _) => "only task \"survival\" has horizons.".to_owned(),
        (None, _) => return need_two("decision", target),
    };
    Err(invalid("decision.horizon", fault))
}

pub fn check_scaling(request: &Request, target: &Target) -> Result<Option<Scaling>, Refusal> {
    let Some(scaling) = request.scaling else { return Ok(None) };
    if !matches!(request.chosen_algorithm(), Algorithm::Cpnet | Algorithm::Additive) {
        return Err(invalid("scaling", "only the algorithms cpnet and additive take it."));
    }
    need_two("scaling", target)?;
    if request.has_exact_growth() {
        return Err(invalid(
            "scaling",
            "it fits the points anew, which would undo the proof of growth \"exact\". Refit the proven card on the scale.",
        ));
    }
    if request.params.as_ref().is_some_and(|params| params.objective == Some(Objective::Errors)) {
        return Err(invalid("scaling", "its points follow the odds, so it cannot go with the objective \"errors\"."));
    }
    within("scaling.points", Some(scaling.points), -1e6..=1e6)?;
    within("scaling.odds", Some(scaling.odds), 0.000_001..=1e6)?;
    within("scaling.double", Some(scaling.double), 1.0..=1000.0)?;
    Ok(Some(scaling))
}

pub fn check_grades(grades: &[Grade], target: &Target, algorithm: Algorithm) -> Result<(), Refusal> {
    let is_a_card = matches!(algorithm, Algorithm::Cpnet | Algorithm::Additive);
    Grade::check_all(grades, target, is_a_card).map_err(|fault| invalid("grades", format!("{fault}.")))
}

/// Refuses a policy that has no meaning for a rule of this algorithm's kind.
pub fn check_unknown(policy: UnknownPolicy, target: &Target, algorithm: Algorithm) -> Result<(), Refusal> {
    let fault = match target {
        _ if policy != UnknownPolicy::Riskiest => return Ok(()),
        Target::Binary { .. } if algorithm != Algorithm::Hypercube => return Ok(()),
        Target::Survival(_) | Target::Rate { .. } => return Ok(()),
        Target::Binary { .. } => "boxes give a column's values no order of risk",
        Target::Multiclass { .. } => "among more than two classes, none is the risky one",
        Target::Amount => "an amount has no risky side",
    };
    Err(invalid("unknown", format!("\"riskiest\" does not apply, since {fault}. Use \"average\" or \"refuse\".")))
}
