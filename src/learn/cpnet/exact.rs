//! Growth `exact`: the best card of a few candidate conditions, with bounds on the whole model.

use std::collections::BTreeMap;

use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::candidates::{Candidates, candidates, in_words};
use super::card::{self, Scorecard};
use super::hidden::{Hidden, Unit};
use super::points::PointSearch;
use super::problem::Problem;
use crate::diagnostics::{WarningCode, quoted};
use crate::learn::progress::{LossBounds, Scope};
use crate::learn::request::Objective;
use crate::learn::risk::{self, Curve};
use crate::learn::run::{SearchResult, Stage};
use crate::learn::sample::Sample;
use crate::learn::weights::{ClassWeighting, SolverWeights};
use crate::learn::{Fitted, TrainError};
use crate::model::{Condition, Definition};
use crate::separate::network::{self, Flag, Network, Status, best_network};
use crate::separate::{Bounds, Monitor, Termination, Weight};

pub fn fit(problem: &Problem) -> Result<Fitted, TrainError> {
    let Problem { sample, settings, stage, .. } = *problem;
    let Candidates { conditions, are_complete } = candidates(sample, settings, stage);
    let is_offered = |feature: &usize| conditions.iter().any(|condition| condition.features() == [*feature]);
    let (required, constant): (Vec<usize>, Vec<usize>) = settings.required.iter().copied().partition(is_offered);
    // A fold may lack the few rows in which a required column differs.
    if let Some(&feature) = constant.first().filter(|_| stage.fold.is_none()) {
        return Err(TrainError::RequiredIsConstant(quoted(&sample.columns[feature].field.name)));
    }
    let flags: Vec<Flag> = conditions.par_iter().map(|condition| flag(problem, condition, &required)).collect();
    let (objective, weights) = match settings.objective {
        Objective::Errors => (network::Objective::Errors, problem.signed_weights.to_vec()),
        Objective::LogLoss => (network::Objective::LogLoss, without_class_weights(problem)),
    };
    let total = weights.iter().map(|weight| weight.abs()).sum::<Weight>() as f64;
    let limits = network::Settings {
        objective,
        max_flags: settings.max_terms.min(settings.max_neurons).min(settings.max_output_weights),
        max_points: settings.max_points.unwrap_or(network::MAX_POINTS),
        tolerance: settings.tolerance.unwrap_or(0.0),
    };

    let search = stage.search(Scope::Network, 0, sample.weights.scale, None);
    let by_size = Mutex::new(BTreeMap::new());
    let report = |status: &Status| {
        by_size.lock().insert(status.best.points.len(), status.best.clone());
        search.set_step(status.best.points.len());
        // A bound on some of the candidates is none on all.
        let (primal, dual) = (status.best.loss, if are_complete { status.dual } else { 0.0 });
        search.set_share_done(status.done.filter(|_| are_complete));
        match settings.objective {
            Objective::Errors => search.report(Bounds { primal: primal as Weight, dual: dual as Weight }),
            Objective::LogLoss => search.report_loss(LossBounds { primal: primal / total, dual: dual / total }),
        }
    };
    let status = best_network(&flags, &weights, limits, &|| stage.should_stop(), &report);
    let ending = match status.done {
        Some(1.0) if limits.tolerance > 0.0 => Termination::Tolerance,
        Some(1.0) => Termination::Converged,
        _ => Termination::Stopped,
    };

    let (card, errors_as_searched) = scorecard(problem, &conditions, &status.best);
    let mut last = match settings.objective {
        Objective::Errors => search.finish(errors_as_searched, ending),
        Objective::LogLoss => search.finish_loss(ending),
    };
    if card.moved > 0 {
        last = with_moved_rows(sample, &sample.model(card.rule()), card.errors, card.moved, last, stage);
    }
    let by_size = by_size.into_inner();
    let smaller = by_size.range(..status.best.points.len()).take_while(|_| !stage.should_stop());
    Ok(Fitted {
        path: smaller.map(|(_, network)| scorecard(problem, &conditions, network).0.rule()).collect(),
        last,
        rule: card.rule(),
        evidence: None,
        candidates: conditions.iter().map(|condition| in_words(condition, &sample.columns)).collect(),
    })
}

fn flag(problem: &Problem, condition: &Condition, required: &[usize]) -> Flag {
    let feature = condition.features()[0];
    let word = |rows: &[bool]| rows.iter().rev().fold(0, |bits, &holds| bits << 1 | u64::from(holds));
    Flag {
        fires: problem.sample.where_holds(condition).chunks(64).map(word).collect(),
        is_directed: problem.is_directed(condition),
        required_group: required.iter().position(|&own| own == feature),
    }
}

/// Class weights say where to cut, and nothing about how rows rank.
fn without_class_weights(problem: &Problem) -> Vec<Weight> {
    let (sample, equal) = (problem.sample, ClassWeighting::Given(vec![1.0; 2]));
    let whole = SolverWeights::new(&sample.outcomes.labels, &sample.row_weights, 2, &equal).whole;
    whole.iter().zip(problem.signed_weights).map(|(weight, signed)| weight * signed.signum()).collect()
}

/// Also returns the errors that it makes with every gap on its side.
fn scorecard(problem: &Problem, conditions: &[Condition], network: &Network) -> (Scorecard, Weight) {
    let mut owed = problem.settings.required.clone();
    let unit = |&(flag, _): &(usize, i64)| {
        let place = owed.iter().position(|&feature| feature == conditions[flag].features()[0]);
        Unit::new(problem, conditions[flag].clone(), place.map(|place| owed.swap_remove(place)).is_some())
    };
    let hidden = Hidden::new(problem, network.points.iter().map(unit).collect());
    let weights = hidden.weights_by_pattern(problem);
    let search = PointSearch::new(problem, &hidden, &weights);
    let points = network.points.iter().map(|(_, points)| *points).collect_vec();
    let direction = points.iter().map(|&points| points as f64).collect_vec();
    // The same card with smaller numbers.
    let divisor = points.iter().copied().fold(0, num_integer::gcd).max(1);
    let found = search.card(points.iter().map(|points| points / divisor).collect());
    // Other points for two conditions of a required column might cancel out.
    let features = hidden.units.iter().map(|unit| unit.condition.features()[0]);
    let may_change = features.filter(|feature| problem.settings.required.contains(feature)).all_unique();
    let output = match problem.settings.objective {
        // Many points make the fewest errors, and the likeliest of them rank the rows best.
        Objective::Errors if may_change => search.as_few_errors(found.errors, &direction, found),
        Objective::Errors | Objective::LogLoss => found,
    };
    (card::build(problem, &hidden, &output), output.errors)
}

/// The bounds of a card that scores some training rows, of the weight `moved`, otherwise than the search did. The search
/// puts each rare gap on a side of each condition, and the card follows its policy for the unknown.
pub fn with_moved_rows(
    sample: &Sample,
    model: &Definition,
    errors: Weight,
    moved: Weight,
    last: SearchResult,
    stage: Stage,
) -> SearchResult {
    let was_proven = last.progress.proven_optimal;
    let scale = sample.weights.scale;
    let last = match last.progress.bounds {
        None => stage.with_other_loss(last, loss_at_the_best_scale(sample, model)),
        // It makes as few errors as the card that the search found, which may not be so at another cut-off.
        Some(bounds) if bounds.primal == scale.accuracy(errors) => last.with_free_rows(moved),
        Some(_) => stage.recounted(last.with_free_rows(moved), scale, errors),
    };
    if was_proven && !last.progress.proven_optimal {
        let message = "The search ran to its end. But a few training rows have a blank or a value that is too rare for \
            points of its own. The card scores those as unknown, which the search cannot try, so it is not called \
            optimal. To get the proof, fill in those cells or drop those rows.";
        stage.run.warn(WarningCode::RareValuesUnproven, message);
    }
    last
}

fn loss_at_the_best_scale(sample: &Sample, model: &Definition) -> f64 {
    let totals = model.card().map(|card| sample.totals(card, 0, &sample.positions_of(&model.features)));
    let by_total = risk::by_total(sample, &totals.unwrap_or_default(), sample.positive());
    let curve = Curve::fitted(&by_total, 1e-9);
    let loss: f64 = by_total.iter().map(|(&total, &count)| curve.loss(total as f64, count)).sum();
    loss / sample.weights.frequencies.iter().sum::<f64>()
}
