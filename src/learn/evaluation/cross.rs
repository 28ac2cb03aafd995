//! Cross-validation: trains anew without each fold, and scores on it.

use std::cmp::Reverse;

use itertools::{Either, Itertools};

use super::scheme::Folds;
use super::{Sizes, Unseen, by_size, time_to_score};
use crate::diagnostics::WarningCode;
use crate::learn::TrainError;
use crate::learn::recipe::Recipe;
use crate::learn::run::{Interruption, Stage};
use crate::learn::sample::Sample;
use crate::learn::split;
use crate::model::Definition;
use crate::separate::Monitor;
use crate::validate::{ChosenColumn, Evaluated, Fold, GroupedErrors, HeldOut, Measurement, Method};

/// Each fold's figures are kept only if their confusion matrices have fewer counts in all.
const MOST_COUNTS: usize = 50_000;

/// `None` if time ran out first.
pub fn cross_validate(
    sample: &Sample,
    recipe: &Recipe,
    folds: &Folds,
    Sizes { models, chosen }: Sizes,
    stage: Stage,
) -> Result<Option<Unseen>, TrainError> {
    let count = folds.count * folds.repeats;
    let classes = sample.task.target.classes();
    let mut pooled = Measurement::by_size(models, chosen);
    // A row's repeats may fall into several folds, unless a column parts the rows.
    let places = |row: usize| if folds.split_column.is_some() { 1 } else { sample.repeats(row).min(folds.count) };
    let mut held_out =
        HeldOut::with_room((0..sample.rows()).map(places).sum::<usize>() * folds.repeats, &sample.task.target);
    let terms = |model: &Definition| sample.task.algorithm.terms(model);
    let mut each = Vec::new();
    let mut columns = Vec::new();
    let groups = folds.split_column.as_ref().and_then(|own| own.groups());
    let mut errors = GroupedErrors::default();
    let mut rushed = 0;
    let mut tested = Vec::new();
    for (done, [training, testing]) in splits(sample, folds, stage.run.seed).enumerate() {
        let fold_stage = Stage { fold: Some(done + 1), ..stage.share(count - done).sparing(time_to_score(&testing)) };
        let (fitted, interruption) =
            stage.run.watching(|| (!stage.should_stop()).then(|| recipe.fit(&training, fold_stage)));
        let Some(fitted) = fitted.transpose()?.filter(|_| interruption != Some(Interruption::Cancel)) else {
            warn_of_an_early_end(stage, done, count);
            return Ok(None);
        };
        rushed += usize::from(interruption.is_some());
        let own = training.model(fitted.rule);
        let sizes = by_size(&training, fitted.path, &own);
        let test = testing.test_set();
        for (index, (measurement, model)) in pooled.iter_mut().zip(models).enumerate() {
            let as_small = sizes.iter().rfind(|other| terms(other) <= terms(model)).unwrap_or(&sizes[0]);
            measurement.add(if index == chosen { &own } else { as_small }, &test);
        }
        groups.iter().for_each(|groups| errors.add(&own, &test, |row| groups[testing.source_rows[row]]));
        let [repeat, fold] = [done / folds.count + 1, done % folds.count + 1];
        held_out.iter_mut().for_each(|held_out| held_out.add(&own, &test, &testing.source_rows, repeat, fold));
        tested.extend(testing.source_rows.iter().filter(|_| repeat == 1));
        if count * classes.len().pow(2) <= MOST_COUNTS {
            each.push(Fold {
                repeat,
                fold,
                terms: terms(&own),
                figures: Measurement::new(&own, &test).figures().in_brief(),
            });
        }
        columns.extend(own.features.into_iter().map(|feature| feature.field.name));
    }
    if rushed > 0 {
        let message = format!(
            "Time ran out in {rushed} of {count} folds, so the evaluation may understate the model. \
             Raise `time_limit_s`, or use fewer folds."
        );
        stage.run.warn(WarningCode::EvaluationRushed, message);
    }
    let mut times = columns.into_iter().counts();
    for feature in &models[chosen].features {
        times.entry(feature.field.name.clone()).or_default();
    }
    let times = times.into_iter().sorted().sorted_by_key(|(_, folds)| Reverse(*folds));
    let evaluated = Evaluated {
        method: Method::Folds,
        figures: pooled[chosen].figures_with_dependence(errors.design_effect().max(folds.repeats as f64)),
        folds: each,
        chosen_columns: times.map(|(name, folds)| ChosenColumn { name, folds }).collect(),
    };
    let source_rows = tested.into_iter().sorted_unstable().dedup().collect();
    Ok(Some(Unseen { by_size: pooled, evaluated, held_out, source_rows }))
}

fn splits<'a>(sample: &'a Sample, folds: &'a Folds, seed: u64) -> impl Iterator<Item = [Sample; 2]> {
    // Far apart, so that neighbouring seeds share no repeat.
    let seeds = (0..folds.repeats as u64).map(move |repeat| seed.wrapping_add(repeat << 40));
    seeds.flat_map(move |seed| match &folds.split_column {
        Some(split_column) => Either::Left(split_column.folds(sample, folds.count, seed)),
        None => Either::Right(split::folds(sample, folds.count, seed)),
    })
}

fn warn_of_an_early_end(stage: Stage, done: usize, count: usize) {
    let message = if stage.run.is_cancelled() {
        format!("The job was cancelled after {done} of {count} folds, so it reports no evaluation.")
    } else {
        format!("Time ran out after {done} of {count} folds, so the job reports no evaluation. Raise `time_limit_s`.")
    };
    stage.run.warn(WarningCode::EvaluationIncomplete, message);
}
