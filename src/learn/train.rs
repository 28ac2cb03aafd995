//! One run from start to end: the model, its evaluation, its figures and its warnings.

use std::time::Duration;

use super::evidence::Evidence;
use super::plan::{Evaluation, Plan};
use super::progress::{Progress, StopReason};
use super::run::{Closed, Environment, Run};
use super::settings::Learner;
use super::{TrainError, cautions, evaluation};
use crate::diagnostics::Warning;
use crate::model::Definition;
use crate::separate::Monitor;
use crate::table::Column;
use crate::validate::{Evaluated, Measured, Measurement, Method, Metrics, Size, TestSet};

/// A run that is out of time scores the smaller models on its way only if that is this quick.
const LONGEST_SCORING_WHEN_LATE: Duration = Duration::from_millis(100);

pub struct Trained {
    pub model: Definition,
    pub metrics: Metrics,
    pub evidence: Option<Evidence>,
    /// The last search behind the model.
    pub progress: Progress,
    pub stop_reason: StopReason,
    pub warnings: Vec<Warning>,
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
    let mut held_out = None;
    if let Evaluation::Holdout(share) = plan.evaluation {
        let [training, testing] = evaluation::split_off(&sample, share, plan.seed);
        sample = training;
        held_out = Some(testing);
    }
    // The model gets its time before the folds do. Only a hyperplane's proof would use up any time, so it leaves some.
    let leaves_time = matches!((&plan.learner, plan.evaluation), (Learner::Hyperplane(_), Evaluation::Folds(_)));
    let for_folds = if leaves_time { stage.time_left() / 4 } else { Duration::ZERO };
    let own_stage = stage.sparing(for_folds + evaluation::time_to_score(&sample));
    let (fitted, interruption) = run.watching(|| plan.learner.fit(&sample, own_stage));
    let fitted = fitted?;
    let model = sample.model(fitted.rule.clone());
    let is_late = stage.should_stop() && evaluation::time_to_score(&sample) > LONGEST_SCORING_WHEN_LATE;
    let models = evaluation::by_size(&sample, if is_late { Vec::new() } else { fitted.path }, &model);

    let chosen = models.iter().position(|other| *other == model).unwrap_or(0);
    let on = |test: &TestSet| {
        let mut measurements = Measurement::by_size(&models, chosen);
        measurements.iter_mut().zip(&models).for_each(|(measurement, model)| measurement.add(model, test));
        measurements
    };
    let training = on(&sample.test_set());
    let unseen = match (plan.evaluation, &held_out, test) {
        (Evaluation::Folds(folds), _, _) => {
            evaluation::cross_validate(&sample, &plan.learner, folds, &models, chosen, stage)?
                .map(|counts| (Method::Folds, counts))
        }
        (_, Some(held_out), _) => Some((Method::Holdout, on(&held_out.test_set()))),
        (_, _, test) => test.map(|test| (Method::Dataset, on(test))),
    };
    let size = |(index, model): (usize, &Definition)| Size {
        terms: model.rule.terms(),
        train_accuracy: training[index].accuracy(),
        evaluation_accuracy: unseen.as_ref().and_then(|(_, counts)| counts[index].accuracy()),
        train_r2: training[index].r2(),
        evaluation_r2: unseen.as_ref().and_then(|(_, counts)| counts[index].r2()),
        chosen: index == chosen,
    };
    let metrics = Metrics {
        train: training[chosen].figures(),
        evaluation: unseen
            .as_ref()
            .map(|(method, counts)| Evaluated { method: *method, figures: counts[chosen].figures() }),
        by_size: models.iter().enumerate().map(size).collect(),
    };

    // Folds that were cut short say little about the model, and have a warning of their own.
    let unseen = metrics.evaluation.as_ref().filter(|_| !run.has_warned(evaluation::RUSHED));
    if let Some(train) = metrics.train.of_classes() {
        cautions::unpredicted_classes(&run, &model.classes, train, interruption);
        if let Some(Evaluated { method, figures: Measured::Classes(unseen) }) = unseen {
            cautions::no_better_than_majority(&run, unseen, &sample.weights.by_class);
            if *method == Method::Folds {
                cautions::other_operating_point(&run, &model.classes, train, unseen);
            }
        }
    } else {
        cautions::explains_nothing(&run, &model, unseen.and_then(|unseen| unseen.figures.of_an_amount()), interruption);
    }
    if let Some(message) = evaluation::leak(&sample) {
        run.warn("possible_leak", message);
    }
    let accuracy = metrics.train.of_classes().map(|train| train.weighted_accuracy.unwrap_or(train.accuracy));
    let Closed { progress, stop_reason, warnings } = run.close(&fitted.last, accuracy);
    let warnings = plan.warnings.iter().cloned().chain(warnings).collect();
    Ok(Trained { model, metrics, evidence: fitted.evidence, progress, stop_reason, warnings })
}
