//! Training in order to judge: folds, held-out rows, the smaller models on the way, and suspect columns.

mod leak;
mod split;

use std::time::Duration;

use itertools::Itertools;

pub use leak::leak;
pub use split::{folds, held_out, split_off};

use super::TrainError;
use super::run::{Interruption, Stage};
use super::sample::Sample;
use super::settings::Learner;
use crate::model::{Definition, Rule};
use crate::separate::Monitor;
use crate::validate::Measurement;

/// The code of the warning that folds had too little time.
pub const RUSHED: &str = "evaluation_rushed";

/// A guess at the time that scoring the training rows takes, which a learner must leave.
pub fn time_to_score(sample: &Sample) -> Duration {
    let cards = sample.task.cards();
    Duration::from_nanos(200) * sample.rows() as u32 * cards as u32
}

/// One model of each size on the way: the chosen one, or else the latest.
pub fn by_size(sample: &Sample, path: Vec<Rule>, chosen: &Definition) -> Vec<Definition> {
    let others = path.into_iter().rev().filter(|rule| rule.terms() != chosen.rule.terms()).unique_by(Rule::terms);
    others.map(|rule| sample.model(rule)).chain([chosen.clone()]).sorted_by_key(|model| model.rule.terms()).collect()
}

/// Trains anew without each fold and scores on it, for every size in `models`. `None` if time ran out first.
pub fn cross_validate(
    sample: &Sample,
    learner: &Learner,
    count: usize,
    models: &[Definition],
    chosen: usize,
    stage: Stage,
) -> Result<Option<Vec<Measurement>>, TrainError> {
    let mut counts = Measurement::by_size(models, chosen);
    let mut rushed = 0;
    for (fold, [training, testing]) in folds(sample, count, stage.run.seed).enumerate() {
        let fold_stage = Stage { fold: Some(fold + 1), ..stage.share(count - fold).sparing(time_to_score(&testing)) };
        let (fitted, interruption) =
            stage.run.watching(|| (!stage.should_stop()).then(|| learner.fit(&training, fold_stage)));
        let Some(fitted) = fitted.transpose()?.filter(|_| interruption != Some(Interruption::Cancel)) else {
            let message = if stage.run.is_cancelled() {
                format!("The job was cancelled after {fold} of {count} folds, so it reports no evaluation.")
            } else {
                format!(
                    "Time ran out after {fold} of {count} folds, so the job reports no evaluation. \
                     Raise `time_limit_s`."
                )
            };
            stage.run.warn("evaluation_incomplete", message);
            return Ok(None);
        };
        rushed += usize::from(interruption.is_some());
        let own = training.model(fitted.rule);
        let sizes = by_size(&training, fitted.path, &own);
        let test = testing.test_set();
        for (index, (counts, model)) in counts.iter_mut().zip(models).enumerate() {
            let as_small = sizes.iter().rfind(|other| other.rule.terms() <= model.rule.terms()).unwrap_or(&sizes[0]);
            counts.add(if index == chosen { &own } else { as_small }, &test);
        }
    }
    if rushed > 0 {
        let message = format!(
            "Time ran out in {rushed} of {count} folds, so the evaluation may understate the model. \
             Raise `time_limit_s`, or use fewer folds."
        );
        stage.run.warn(RUSHED, message);
    }
    Ok(Some(counts))
}
