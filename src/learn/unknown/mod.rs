//! Gives a rule its policy for the unknown: after a learner has made it, or when a stored model is adjusted.
//!
//! Only the cells on which training gave no evidence change their scores. So the only training rows that can move are
//! the few with a rare blank or special value. If any do, what was counted or proven on the rows is brought up to date.

mod boxes;
mod card;
mod counts;
mod hyperplane;

pub use counts::recount;

use super::progress::{LossBounds, Progress, Scope};
use super::request::Algorithm;
use super::run::Stage;
use super::sample::Sample;
use super::{Fitted, additive, cpnet};
use crate::model::{Definition, Feature, Rule, UnknownPolicy, Verdict};
use crate::separate::Weight;

/// Changes a model from its present policy, if it has one. Averages are taken over `rows`. Without them, an unknown
/// that is to be refused keeps its score, which only the model's figures use.
pub fn apply(model: &mut Definition, policy: UnknownPolicy, rows: Option<&Sample>) {
    let to_average = rows.filter(|_| model.unknown != Some(UnknownPolicy::Average));
    card::separate_unknown(model);
    match (policy, to_average, &model.rule) {
        (UnknownPolicy::Riskiest, _, Rule::Card(_)) => card::give_riskiest(model),
        (UnknownPolicy::Riskiest, _, Rule::Linear(_)) => hyperplane::give_riskiest(model),
        (UnknownPolicy::Riskiest, _, Rule::Boxes(_)) | (_, None, _) => {}
        (_, Some(rows), Rule::Card(_)) => card::give_average(model, rows),
        (_, Some(rows), Rule::Linear(_)) => hyperplane::give_average(model, rows),
        (_, Some(rows), Rule::Boxes(_)) => boxes::give_average(model, rows),
    }
    model.unknown = Some(policy);
}

/// Applies the job's policy to what a learner returned.
pub(super) fn apply_to_fitted(sample: &Sample, mut fitted: Fitted, stage: Stage) -> Fitted {
    // These two learn the unknown's average points along with the others.
    let has_average = matches!(sample.task.algorithm, Algorithm::Additive | Algorithm::Cpnet);
    if has_average && sample.task.unknown == UnknownPolicy::Average {
        return fitted;
    }
    let mut model =
        Definition { unknown: has_average.then_some(UnknownPolicy::Average), ..sample.model(fitted.rule.clone()) };
    let before = model.features.iter().any(Feature::had_rare_cells).then(|| verdicts(&model, sample));
    apply(&mut model, sample.task.unknown, Some(sample));
    let moved = before.map_or(0, |before| {
        let rows = itertools::izip!(before, verdicts(&model, sample), &sample.weights.whole);
        rows.filter(|(before, after, _)| before != after).map(|(.., weight)| weight).sum()
    });
    if moved > 0 {
        counts::recount_with_risks(&mut model, sample);
        fitted = with_true_bounds(&model, sample, moved, fitted, stage);
    }
    if let Rule::Linear(linear) = &mut model.rule
        && linear.terms.iter().any(|term| term.coefficient != 0.0)
    {
        linear.terms.retain(|term| term.coefficient != 0.0);
    }
    // A learner's rule refers to the sample's columns.
    let positions = sample.positions_of(&model.features);
    model.rule.inputs_mut().into_iter().for_each(|input| *input.feature_mut() = positions[input.feature()]);
    Fitted { rule: model.rule, ..fitted }
}

fn verdicts(model: &Definition, sample: &Sample) -> Vec<Verdict> {
    let mut verdicts = Vec::with_capacity(sample.rows());
    sample.test_set().for_each_answer(model, |_, verdict, _| verdicts.push(verdict));
    verdicts
}

/// For a model that scores some training rows, of the weight `moved`, otherwise than its search did.
fn with_true_bounds(model: &Definition, sample: &Sample, moved: Weight, mut fitted: Fitted, stage: Stage) -> Fitted {
    if let Some(primal) = additive::poisson_loss(model, sample) {
        return Fitted {
            last: stage.report_loss(fitted.last.progress.step, LossBounds { primal, dual: 0.0 }, None),
            ..fitted
        };
    }
    let mut wrong_rows = Vec::new();
    let mut loss = 0.0;
    sample.test_set().for_each_answer(model, |row, verdict, probabilities| {
        let label = sample.outcomes.labels[row] as usize;
        wrong_rows.extend((verdict.class() != Some(label)).then_some(row));
        loss -= sample.weights.frequencies[row] * probabilities[label].ln();
    });
    if let Some(evidence) = &mut fitted.evidence {
        evidence.given_up_rows = wrong_rows.iter().map(|&row| sample.source_rows[row] + 1).collect();
    }
    let errors: Weight = wrong_rows.iter().map(|&row| sample.weights.whole[row]).sum();
    let Progress { scope, step, loss_bounds, .. } = fitted.last.progress;
    // A hyperplane's search was free to give a blank any score, so its dual covers this rule too. No other search
    // covered it, so but for a network's, only the trivial dual is known to hold.
    let last = if sample.task.algorithm == Algorithm::Hyperplane {
        stage.recounted(fitted.last, sample.weights.scale, errors)
    } else if scope == Scope::Network {
        cpnet::with_moved_rows(sample, model, errors, moved, fitted.last, stage)
    } else if loss_bounds.is_some() {
        let primal = loss / sample.weights.frequencies.iter().sum::<f64>();
        stage.report_loss(step, LossBounds { primal, dual: 0.0 }, None)
    } else {
        stage.search(scope, step, sample.weights.scale, None).finish(errors, fitted.last.ending)
    };
    Fitted { last, ..fitted }
}
