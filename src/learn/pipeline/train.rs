//! One run from start to end: the model, its evaluation, its figures and its warnings.

use std::time::Duration;

use super::plan::Plan;
use super::suspect_codes::undeclared_special_values;
use super::{stability, warnings};
use crate::diagnostics::{Warning, WarningCode};
use crate::learn::evaluation::{Evaluation, Resampling, Sizes};
use crate::learn::hyperplane::evidence::Evidence;
use crate::learn::progress::{Progress, StopReason};
use crate::learn::run::{Environment, Run, RunSummary};
use crate::learn::sample::Sample;
use crate::learn::summary::TrainingSummary;
use crate::learn::{TrainError, evaluation, proportionality, reversal, split};
use crate::model::{Definition, Target};
use crate::separate::Monitor;
use crate::table::Column;
use crate::validate::{
    Distribution, HeldOut, Method, Metrics, RowWeights, Size, Slots, TestSet, by_line, set_mean_points,
};

/// A run that is out of time scores the smaller models on its way only if that is this quick.
const LONGEST_SCORING_WHEN_LATE: Duration = Duration::from_millis(100);

pub struct Trained {
    pub model: Definition,
    pub metrics: Metrics,
    pub evidence: Option<Evidence>,
    /// The conditions that a search of the whole network chose among.
    pub candidates: Vec<String>,
    pub held_out: Option<HeldOut>,
    /// If the evaluation tested rows of the training table.
    pub tested_rows: Option<TestedRows>,
    pub summary: TrainingSummary,
    pub reference: Option<Distribution>,
    /// The last search behind the model.
    pub progress: Progress,
    pub stop_reason: StopReason,
    pub warnings: Vec<Warning>,
}

/// Some rows of a table.
#[derive(Clone)]
pub struct TestedRows {
    /// Each one's index in the table, rising.
    pub source_rows: Vec<usize>,
    pub weights: RowWeights,
}

impl TestedRows {
    /// `sample` must hold them.
    fn new(source_rows: Vec<usize>, sample: &Sample) -> Self {
        let places = source_rows.iter().map(|row| sample.source_rows.partition_point(|own| own < row));
        Self { weights: sample.row_weights.part(&places.collect::<Vec<_>>()), source_rows }
    }
}

/// `features` are the columns that the plan's roles name.
pub fn train(
    plan: &Plan,
    features: Vec<Column>,
    test: Option<&TestSet>,
    environment: Environment,
) -> Result<Trained, TrainError> {
    let run = Run::new(environment, plan.seed);
    let stage = run.stage(plan.time_limit);
    let mut sample = plan.sample(features);
    let mut held_out_rows = None;
    if let Evaluation::Holdout(share, split_column) = &plan.evaluation {
        let [training, testing] = match split_column {
            Some(split_column) => split_column.split_off(&sample, *share, plan.seed),
            None => split::split_off(&sample, *share, plan.seed),
        };
        check_events(&training)?;
        sample = training;
        held_out_rows = Some(testing);
    }
    // The model gets its time before the folds and the resamples do. Only a proof would use up any time, so it leaves some.
    let trains_again = matches!(plan.evaluation, Evaluation::Folds(_)) || plan.resampling.is_some();
    let leaves_time = plan.recipe.learner.seeks_a_proof() && trains_again;
    let for_folds = if leaves_time { stage.time_left() / 4 } else { Duration::ZERO };
    let own_stage = stage.sparing(for_folds + evaluation::time_to_score(&sample));
    let (fitted, interruption) = run.watching(|| plan.recipe.fit(&sample, own_stage));
    let fitted = fitted?;
    let mut model = sample.model(fitted.rule.clone());
    set_mean_points(&mut model, &sample.test_set());
    let is_late = stage.should_stop() && evaluation::time_to_score(&sample) > LONGEST_SCORING_WHEN_LATE;
    let models = evaluation::by_size(&sample, if is_late { Vec::new() } else { fitted.path }, &model);

    let chosen = models.iter().position(|other| *other == model).unwrap_or(0);
    let sizes = Sizes { models: &models, chosen };
    let training = sizes.on(&sample.test_set());
    let unseen = match (&plan.evaluation, &held_out_rows, test) {
        (Evaluation::Folds(folds), _, _) => {
            let stage = if leaves_time && plan.resampling.is_some() { stage.share(2) } else { stage };
            evaluation::cross_validate(&sample, &plan.recipe, folds, sizes, stage)?
        }
        (Evaluation::Holdout(_, split_column), Some(held_out), _) => {
            let groups = split_column.as_ref().and_then(|own| own.groups());
            Some(sizes.tested(Method::Holdout, &held_out.test_set(), &held_out.source_rows, groups))
        }
        (Evaluation::Dataset, _, Some(test)) => Some(sizes.tested(Method::Dataset, test, &test.source_rows, None)),
        (Evaluation::None | Evaluation::Holdout(..) | Evaluation::Dataset, ..) => None,
    };
    let size = |(index, model): (usize, &Definition)| {
        let evaluation = unseen.as_ref().map(|unseen| &unseen.by_size[index]);
        Size::new(sample.task.algorithm.terms(model), index == chosen, &training[index], evaluation)
    };
    let by_size = models.iter().enumerate().map(size).collect();
    let tested = unseen.as_ref().filter(|_| test.is_none()).map(|unseen| unseen.source_rows.clone());
    let tested_rows = tested.map(|rows| TestedRows::new(rows, held_out_rows.as_ref().unwrap_or(&sample)));
    let (evaluation, held_out) = unseen.map(|unseen| (unseen.evaluated, unseen.held_out)).unzip();
    let by_line = by_line(&model, &sample.test_set());
    let parent_evaluation = plan.parent_evaluation.clone();
    let train = training[chosen].figures();
    let summary = TrainingSummary::new(&model, &sample, stage);
    let resampled = |own: &Resampling| own.run(&sample, &plan.recipe, (&model, &train, &fitted.last), stage);
    let bootstrap = plan.resampling.as_ref().and_then(resampled);
    let metrics = Metrics { train, evaluation, parent_evaluation, bootstrap, by_size, by_line };
    let reference = environment.keeps_reference.then(|| Slots::new(&model).count_rows(&model, &sample.test_set()));

    warnings::about_figures(&run, &model, &metrics, &sample, interruption);
    if let Some(message) = reversal::reversed_effects(&model, &metrics.by_line, &sample) {
        run.warn(WarningCode::ReversedEffect, message);
    }
    if let Some(message) = proportionality::changing_effects(&model, &sample) {
        run.warn(WarningCode::EffectChangesOverTime, message);
    }
    if let Some(message) = evaluation::leak(&sample) {
        run.warn(WarningCode::PossibleLeak, message);
    }
    let accuracy = metrics.train.for_classes().map(|train| train.weighted_accuracy.unwrap_or(train.accuracy));
    let RunSummary { progress, stop_reason, warnings } = run.close(&fitted.last, accuracy);
    let refused = [
        sample.test_set().refused_rows(&model, "training rows"),
        held_out_rows.and_then(|rows| rows.test_set().refused_rows(&model, "held-out rows")),
        test.and_then(|test| test.refused_rows(&model, "test rows")),
    ];
    let about_the_rows = undeclared_special_values(&sample).into_iter().chain(refused.into_iter().flatten());
    let about_luck = [
        stability::few_cases(&sample).filter(|_| plan.recipe.refit.is_none()),
        metrics.bootstrap.as_ref().and_then(|own| stability::unstable_card(&model, &metrics.train, own)),
    ];
    let warnings = plan.warnings.iter().cloned().chain(about_the_rows).chain(warnings);
    let warnings = warnings.chain(about_luck.into_iter().flatten()).collect();
    Ok(Trained {
        model,
        metrics,
        evidence: fitted.evidence,
        candidates: fitted.candidates,
        held_out: held_out.flatten(),
        tested_rows,
        summary,
        reference,
        progress,
        stop_reason,
        warnings,
    })
}

/// The request's checks on the events and the horizons saw the held-out rows too.
fn check_events(training: &Sample) -> Result<(), TrainError> {
    let (target, outcomes) = (&training.task.target, &training.outcomes);
    let longest = outcomes.exposures.iter().copied().fold(0.0, f64::max);
    let fault = match target.horizons().iter().find(|horizon| **horizon > longest) {
        _ if !matches!(target, Target::Survival(_) | Target::Rate { .. }) => return Ok(()),
        _ if !outcomes.labels.contains(&1) => "have no event".to_owned(),
        Some(&horizon) => format!("were not followed up to the horizon {}", crate::decimal::format(horizon)),
        None => return Ok(()),
    };
    Err(TrainError::TooLittleIsLeft(fault))
}
